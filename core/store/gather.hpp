#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "core/store/block_set.hpp"
#include "core/store/layout.hpp"

namespace precept {

/// Calls `visit` with a zero of the unsigned type that is as wide as the storage.
template <class Visit>
void with_width(Storage storage, const Visit& visit) {
  switch (bytes_of(storage)) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    case 4:
      return visit(std::uint32_t{});
    default:
      return visit(std::uint64_t{});
  }
}

/// For members in rising order, calls `visit(zero, in_row, index, count)` for each whole block
/// among them and for each other slot: `count` values as wide as `zero`, from that of
/// `slots[index]` on. Going by slots spares a thin list a mispredicted loop for each block, and
/// overlaps its misses.
template <class Visit>
void for_each_field_span(const BlockSet& set, std::span<const Slot> slots, const FieldLayout& field,
                         const Visit& visit) {
  with_width(field.storage, [&set, slots, visit, offset = field.offset]<class T>(T zero) {
    constexpr std::uint32_t last_lane = lanes_per_block - 1;
    for (std::size_t index = 0; index < slots.size(); ++index) {
      const Slot slot = slots[index];
      std::byte* in_row = set.row(block_of(slot)) + offset + (lane_of(slot) * sizeof(T));
      if (lane_of(slot) == 0 && index + last_lane < slots.size() &&
          slots[index + last_lane] == slot + last_lane) {
        visit(zero, in_row, index, std::integral_constant<std::size_t, lanes_per_block>());
        index += last_lane;
      } else {
        visit(zero, in_row, index, std::integral_constant<std::size_t, 1>());
      }
    }
  });
}

/// Copies one field of these members, which rise, side by side to `out`. NaNs keep their bits.
void gather_field(const BlockSet& set, std::span<const Slot> slots, const FieldLayout& field,
                  std::byte* out) noexcept;
/// The reverse. It marks no change.
void scatter_field(BlockSet& set, std::span<const Slot> slots, const FieldLayout& field,
                   const std::byte* values) noexcept;
/// The same for each run's lanes, lowest first.
void scatter_field(BlockSet& set, std::span<const BlockLanes> runs, const FieldLayout& field,
                   const std::byte* values) noexcept;

}  // namespace precept
