#include "core/state/changed_ids.hpp"

#include <bit>

#include "core/store/unaligned.hpp"
#include "core/store/vectors.hpp"

namespace precept {
namespace {

/// This many lanes are listed with no branch on how many there are, and with no comparison.
constexpr std::uint32_t few_lanes = 8;

/// The lanes in which two columns of 64 doubles differ.
LaneMask differing_lanes(const std::byte* one, const std::byte* other) {
  TwoMasks lanes{};
#pragma GCC unroll 32
  for (std::uint32_t pair = lanes_per_block / 2; pair-- > 0;) {
    // A comparison that holds gives -1.
    lanes = (lanes << 2) -
            std::bit_cast<TwoMasks>(load<TwoDoubles>(one, pair) != load<TwoDoubles>(other, pair));
  }
  return lanes[0] | (lanes[1] << 1U);
}

}  // namespace

std::span<const std::uint16_t> find_changed_ids(const Page& page, std::uint32_t offset,
                                                const LaneSet::Masks& marks,
                                                BlockMask marked_blocks, const double* known,
                                                PagePositions& room) {
  static constexpr std::array<double, lanes_per_block> nulls{};
  std::uint16_t* end = room.data();
  for (BlockMask blocks = marked_blocks & page.blocks; blocks != 0; blocks &= blocks - 1) {
    const std::uint32_t place = lowest_bit(blocks);
    const std::uint32_t first = place * lanes_per_block;
    LaneMask lanes = marks[place] & page.lanes[place];
    if (count_bits(lanes) > few_lanes || known == nullptr) {
      const std::span ids(known != nullptr ? known + first : nulls.data(), lanes_per_block);
      lanes &= differing_lanes(page.rows[place] + offset, std::as_bytes(ids).data());
    }
    std::uint16_t* next = end;
    end += count_bits(lanes);
    while (lanes != 0) {
#pragma GCC unroll 8
      for (std::uint32_t turn = 0; turn < few_lanes; ++turn, lanes &= lanes - 1) {
        *next++ =
            static_cast<std::uint16_t>(first + static_cast<std::uint32_t>(std::countr_zero(lanes)));
      }
    }
  }
  return {room.data(), end};
}

}  // namespace precept
