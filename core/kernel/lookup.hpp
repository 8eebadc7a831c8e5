#pragma once

// How a kernel reads entities that it names by their ids.

#include <cstdint>

#include "core/kernel/frame.hpp"
#include "core/query/join.hpp"

namespace precept {

/// The binding of a term with `Holding::lookup`.
struct LookupBinding {
  /// `wanted` is what the lookup asks of an entity, and must last.
  LookupBinding(const Store& world, const Filter& wanted, const Term& term);

  const Store* store;
  /// The term's component, or the living.
  const BlockSet* set;
  /// Null if being in the set is all that the lookup asks.
  const Filter* filter = nullptr;
};

/// The entity's row of the term plus its lane, which can be told apart since rows are aligned to 64
/// bytes. It is 0 unless `id` names an entity that matches the lookup and has the term.
Word locate(const Frame* frame, std::uint32_t term, double id);

}  // namespace precept
