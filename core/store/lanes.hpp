#pragma once

#include <bit>
#include <cstdint>

#include "core/store/geometry.hpp"

namespace precept {

/// Some lanes of one block: the unit of every structural change.
struct BlockLanes {
  Block block = 0;
  LaneMask lanes = 0;
};

constexpr Block block_of(Slot slot) { return slot / lanes_per_block; }
constexpr std::uint32_t lane_of(Slot slot) { return slot % lanes_per_block; }
constexpr PageIndex page_of(Block block) { return block / blocks_per_page; }
/// A block's position in its page, 0 to 63.
constexpr std::uint32_t place_of(Block block) { return block % blocks_per_page; }
constexpr Block block_at(PageIndex page, std::uint32_t place) {
  return (page * blocks_per_page) + place;
}
constexpr Slot slot_at(Block block, std::uint32_t lane) { return (block * lanes_per_block) + lane; }
constexpr BlockLanes only(Slot slot) { return {block_of(slot), bit(lane_of(slot))}; }

constexpr std::uint32_t count_bits(std::uint64_t mask) {
  return static_cast<std::uint32_t>(std::popcount(mask));
}

/// `mask` must not be empty.
constexpr std::uint32_t lowest_bit(std::uint64_t mask) {
  return static_cast<std::uint32_t>(std::countr_zero(mask));
}

}  // namespace precept
