#pragma once

#include <functional>

#include "core/changes/batch.hpp"
#include "core/state/state.hpp"

namespace precept {

using HandleVisitor = std::function<void(Handle, Meaning)>;

/// Visits the handles in some lanes of a row.
void visit_row(const Definition& definition, const std::byte* row, LaneMask lanes,
               const HandleVisitor& visit);
/// Visits the handles in records, each of which ends with the definition's fields.
void visit_records(const Definition& definition, RecordSpan records, const HandleVisitor& visit);

/// Visits every handle in a set whose rows are laid out as the definition says.
void for_each_held_handle(const Definition& definition, const BlockSet& set,
                          const HandleVisitor& visit);
/// Visits every handle in defaults, components, resources, events and removal logs.
void for_each_held_handle(const State& state, const HandleVisitor& visit);
/// Visits every handle in a batch of this state's.
void for_each_held_handle(const State& state, const Batch& batch, const HandleVisitor& visit);

}  // namespace precept
