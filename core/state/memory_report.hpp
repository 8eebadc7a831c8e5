#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace precept {

class State;

/// The bytes that a world's state has allocated, in use or kept for reuse.
struct MemoryReport {
  /// The id allocator.
  std::size_t entity_bytes = 0;
  /// By component: its pages and rows.
  std::vector<std::size_t> component_bytes;
  std::size_t resource_bytes = 0;
  std::size_t event_bytes = 0;
  std::size_t removal_bytes = 0;
  /// The reverse indices of entity fields.
  std::size_t reference_bytes = 0;
  /// The strings and the table of handles.
  std::size_t handle_bytes = 0;
  std::size_t total_bytes = 0;

  /// These include the ones that nothing holds and that have yet to be freed.
  std::uint32_t strings = 0;
  std::uint32_t objects = 0;
};

[[nodiscard]] MemoryReport measure_memory(const State& state);

}  // namespace precept
