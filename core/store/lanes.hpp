#pragma once

#include <bit>
#include <cstdint>

#include "core/store/geometry.hpp"

namespace precept {

/// Some lanes of one block: the unit of every structural change.
struct BlockLanes {
  Block block = 0;
  LaneMask lanes = 0;

  bool operator==(const BlockLanes&) const = default;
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
/// One slot, as lanes of its block.
constexpr BlockLanes only(Slot slot) { return {block_of(slot), bit(lane_of(slot))}; }

constexpr std::uint32_t count_bits(std::uint64_t mask) {
  return static_cast<std::uint32_t>(std::popcount(mask));
}

/// The index of the lowest set bit. `mask` must not be empty.
constexpr std::uint32_t lowest_bit(std::uint64_t mask) {
  return static_cast<std::uint32_t>(std::countr_zero(mask));
}

/// The lowest `count` bits of `mask`, or all that it has.
constexpr std::uint64_t lowest_bits(std::uint64_t mask, std::uint32_t count) {
  if (count >= count_bits(mask)) return mask;
  std::uint64_t rest = mask;
  for (; count > 0; --count) rest &= rest - 1;
  return mask ^ rest;
}

/// How many slots `append_slots` may write past its result.
inline constexpr std::uint32_t spare_slots = 3;

/// Writes the slots, lowest first, and returns their end. It writes four at a time, since a loop
/// that ends after each is mispredicted for most thin blocks.
template <class Number>
constexpr Number* append_slots(Number* out, BlockLanes slots) {
  const Slot first = slot_at(slots.block, 0);
  Number* const end = out + count_bits(slots.lanes);
  if (slots.lanes == all_lanes) {
    for (std::uint32_t lane = 0; lane < lanes_per_block; ++lane) out[lane] = first + lane;
    return end;
  }
  for (LaneMask rest = slots.lanes; rest != 0; out += 4) {
    for (std::uint32_t index = 0; index < 4; ++index, rest &= rest - 1) {
      out[index] = first + static_cast<std::uint32_t>(std::countr_zero(rest));
    }
  }
  return end;
}

/// Calls `visit(first, length)` for stretches of lanes that together cover `lanes`, lowest first.
/// A nearly full block comes in long stretches, over which a loop vectorises.
template <class Visit>
constexpr void for_each_stretch(LaneMask lanes, const Visit& visit) {
  constexpr std::uint32_t nearly_full = 58;
  if (count_bits(lanes) < nearly_full) {
    for_each_bit(lanes, [&](std::uint32_t lane) { visit(lane, 1U); });
    return;
  }
  while (lanes != 0) {
    const std::uint32_t first = lowest_bit(lanes);
    visit(first, static_cast<std::uint32_t>(std::countr_one(lanes >> first)));
    // The carry runs through the stretch and clears it.
    lanes &= lanes + bit(first);
  }
}

}  // namespace precept
