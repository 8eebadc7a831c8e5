#pragma once

#include <cstdint>

#include "core/store/store.hpp"

namespace precept {

/// Of the data and of the id allocator. Definitions count by name, and only while they differ from
/// newly added ones.
[[nodiscard]] std::uint64_t hash_state(const Store& store);

}  // namespace precept
