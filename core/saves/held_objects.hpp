#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/state/state.hpp"

namespace precept {

/// An object in a field that saves hold.
struct HeldObject {
  DefinitionId owner;
  std::uint32_t field = 0;
  /// Counts the definition's values: a component's in slot order and then its removals.
  std::uint32_t row = 0;
  Handle handle = 0;
};

/// By handle: the host's text for each object in a save. One without is saved as no object.
using ObjectTexts = std::vector<std::u16string>;

/// The objects in the fields whose `Saving` is `least` or a later one.
[[nodiscard]] std::vector<HeldObject> held_objects(const State& state, Saving least);

}  // namespace precept
