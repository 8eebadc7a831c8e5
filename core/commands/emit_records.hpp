#pragma once

#include <cstdint>
#include <span>

#include "core/commands/record_order.hpp"
#include "core/state/state.hpp"

namespace precept {

/// Appends to an event's log the records that a run has buffered for one `emits` term. `spawned`
/// answers their pending ids.
void emit_records(State& state, EventLog& event, std::uint32_t term,
                  std::span<const CommandBuffer> buffers, RecordOrder& order,
                  const PendingIds& spawned);

}  // namespace precept
