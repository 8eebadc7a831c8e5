#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "core/rollback/set_image.hpp"
#include "core/schedule/schedule_image.hpp"
#include "core/state/state.hpp"

namespace precept {

/// A copy of an event's records, of a component's removals, or of a resource's one value or none.
struct Records {
  Records() = default;
  explicit Records(RecordSpan copied)
      : values(copied.all_values().begin(), copied.all_values().end()),
        count(copied.count),
        width(copied.width) {}

  [[nodiscard]] RecordSpan span() const { return {values.data(), count, width}; }

  std::vector<double> values;
  std::uint32_t count = 0;
  std::uint32_t width = 0;
  /// For a resource: its buffers. One that is null or past the end has its default.
  std::vector<BufferVersion> buffers;
};

struct EventImage {
  /// The last tick's, and then those emitted since.
  Records records;
  std::uint32_t from_last_tick = 0;
  /// The number that the first had in this world's log. Without one they count as new records.
  std::optional<RecordNumber> first = {};
};

/// One of a save's objects, under a new handle.
struct SavedObject {
  /// Where it was first met.
  DefinitionId owner;
  std::uint32_t field = 0;
  Handle handle = 0;
  /// What the host gave for it.
  std::u16string text;
};

/// Sets are numbered from the living, whose rows are `Entities::BlockState`s, to the components.
inline constexpr std::uint32_t living_set = 0;
constexpr std::uint32_t set_of(ComponentId id) { return id + 1; }

[[nodiscard]] inline std::uint32_t set_count(const State& state) {
  return set_of(state.store.component_count());
}
[[nodiscard]] inline BlockSet& numbered_set(State& state, std::uint32_t set) {
  return set == living_set ? state.store.entities().alive() : state.store.component(set - 1).set;
}

/// All of one world's state at one moment, in that world's own numbers and handles. Definitions
/// that lie past the end of its lists are as if newly added.
struct Snapshot {
  [[nodiscard]] const SetImage& set(std::uint32_t number) const {
    static const SetImage empty;
    return number < sets.size() ? sets[number] : empty;
  }

  [[nodiscard]] Entities::BlockState slots(Block block) const {
    Entities::BlockState state;
    const std::byte* row = set(living_set).block(block).row;
    if (row != nullptr) std::memcpy(&state, row, sizeof state);
    return state;
  }

  std::vector<SetImage> sets;
  /// See `Entities::reach`.
  std::uint32_t reach = 0;
  /// See `Entities`. A save has none, so installing it begins a new era.
  std::optional<std::uint32_t> era = {};
  /// Each component's removal log.
  std::vector<Records> removals;
  std::vector<Records> resources;
  std::vector<EventImage> events;
  ScheduleImage schedule;
  /// For a save: the objects that the host has to make before it is installed.
  std::vector<SavedObject> objects = {};
};

/// A copy of the resource's value, without its buffers.
[[nodiscard]] Records copy_of(const Resource& resource);

}  // namespace precept
