#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/state/state.hpp"

namespace precept {

/// Checked changes that take effect together: destructions, adoptions, the steps in order, and
/// only then cascades and nulling.
struct Patch {
  /// In a step's slots: one to pass over.
  static constexpr Slot skipped = ~Slot{0};

  enum class Action : std::uint8_t {
    /// Gives the component, with its defaults, to those of the slots that lack it.
    add,
    /// Stores a value for each slot in one field, where the slot has the component.
    write,
    /// As if the component were removed and added again with the same values.
    renew,
    remove,
    /// These two add and write a resource, and have no slots.
    add_resource,
    write_resource,
    /// Stores one value in every element of a buffer.
    fill_buffer,
    /// Its slots are rising indices, unless it has every element. Its values are in `elements`.
    write_buffer,
    remove_resource,
    /// The values are the first field of every record, then the second, and so on.
    emit,
  };

  struct Step {
    Action action = Action::add;
    std::uint32_t definition = 0;
    std::uint32_t field = 0;
    /// How many slots or records it has.
    std::uint32_t count = 0;
    std::size_t first_slot = 0;
    std::size_t first_value = 0;
  };

  [[nodiscard]] std::span<const Slot> slots_of(const Step& step) const {
    return std::span(slots).subspan(step.first_slot, step.count);
  }

  /// Keeps the memory.
  void clear() noexcept {
    destroyed.clear();
    adopted.clear();
    births.clear();
    steps.clear();
    slots.clear();
    values.clear();
    elements.clear();
  }

  std::vector<Slot> destroyed;
  /// New entities, whose slots are free once those of `destroyed` are.
  std::vector<EntityId> adopted;
  /// A foreign birth for each of those, or none at all.
  std::vector<std::uint32_t> births;
  std::vector<Step> steps;
  /// The steps' slots, whose entities are alive once the adoptions are done.
  std::vector<Slot> slots;
  std::vector<double> values;
  /// The elements for `write_buffer`, each in its buffer's storage.
  std::vector<std::byte> elements;
};

/// A replica that does not tick keeps this many earlier records of an event, besides a patch's own.
inline constexpr std::uint32_t max_waiting_records = 1U << 16U;

/// Applies all of it, or throws `std::bad_alloc` and applies none.
void apply_patch(State& state, const Patch& patch);

}  // namespace precept
