#pragma once

#include <cstdint>

#include "core/state/state.hpp"

namespace precept {

/// Of the data, the unexpired records and the id allocator. Definitions count by name, and only
/// while they differ from newly added ones. Strings count by content, and objects not at all.
[[nodiscard]] std::uint64_t hash_state(const State& state);

}  // namespace precept
