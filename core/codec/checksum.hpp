#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace precept {

/// XXH32 with a seed of 0. It finds accidents, and is no defence against forgery.
[[nodiscard]] std::uint32_t checksum(std::span<const std::byte> bytes);

}  // namespace precept
