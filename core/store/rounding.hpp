#pragma once

#include <bit>
#include <cstdint>

namespace precept {

/// Adding this to a number less than 2^51 from 0 rounds it to a whole one. The sum's last bit is
/// worth 1, so its low bits are that whole number, wrapped.
constexpr double whole_rounder = 0x1.8p52;

/// The nearest whole number, wrapped to 32 bits. It must be less than 2^51 from 0. Unlike
/// WebAssembly's own conversions, this has no checks, and vectorises.
constexpr std::uint32_t nearest_word(double value) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value + whole_rounder));
}

}  // namespace precept
