#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/store/store.hpp"

namespace precept {

/// The living entities that have all of `required`, none of `excluded`, and at least one of each
/// group in `any_of`.
struct Filter {
  std::vector<ComponentId> required;
  std::vector<ComponentId> excluded;
  std::vector<std::vector<ComponentId>> any_of = {};
};

/// Calls `visit(ComponentId)` for each component that the filter names.
template <class Visit>
void for_each_component(const Filter& filter, const Visit& visit) {
  for (const ComponentId id : filter.required) visit(id);
  for (const ComponentId id : filter.excluded) visit(id);
  for (const auto& group : filter.any_of) {
    for (const ComponentId id : group) visit(id);
  }
}

struct MatchedBlocks {
  BlockMask any = 0;
  /// Those in which every lane matches.
  BlockMask full = 0;
};

using PageLanes = std::array<LaneMask, blocks_per_page>;

/// Which of `candidates` have a lane, and which have all.
[[nodiscard]] MatchedBlocks summarise(const PageLanes& lanes, BlockMask candidates);

/// The set whose pages a join walks: the required component with the fewest blocks, or the living.
[[nodiscard]] const BlockSet& join_driver(const Store& store, const Filter& filter);

/// Finds the matches within one page. `lanes` is meaningful only for the blocks returned.
MatchedBlocks join_page(const Store& store, const Filter& filter, PageIndex page, PageLanes& lanes);

inline std::uint32_t count_matched(const PageLanes& lanes, MatchedBlocks blocks) {
  std::uint32_t count = count_bits(blocks.full) * lanes_per_block;
  for_each_bit(blocks.any ^ blocks.full,
               [&](std::uint32_t place) { count += count_bits(lanes[place]); });
  return count;
}

/// The matches within one block, which need not exist.
[[nodiscard]] LaneMask join_block(const Store& store, const Filter& filter, Block block);

[[nodiscard]] inline bool is_match(const Store& store, const Filter& filter, Slot slot) {
  return (join_block(store, filter, block_of(slot)) & bit(lane_of(slot))) != 0;
}

/// Calls `visit(BlockLanes)` for each block with a match, in slot order.
template <class Visit>
void for_each_match(const Store& store, const Filter& filter, const Visit& visit) {
  PageLanes lanes{};
  join_driver(store, filter).occupied_pages().for_each([&](PageIndex page) {
    for_each_bit(join_page(store, filter, page, lanes).any, [&](std::uint32_t place) {
      visit(BlockLanes{block_at(page, place), lanes[place]});
    });
  });
}

/// The same from block `first` on, for at most `most_blocks` of them. Returns the next block that
/// may have a match, or 0 if none can.
template <class Visit>
Block for_some_matches(const Store& store, const Filter& filter, Block first,
                       std::uint32_t most_blocks, const Visit& visit) {
  PageLanes lanes{};
  const Bitset& pages = join_driver(store, filter).occupied_pages();
  for (PageIndex page = pages.next(page_of(first)); page != Bitset::none;
       page = pages.next(page + 1)) {
    if (most_blocks == 0) return block_at(page, 0);
    BlockMask blocks = join_page(store, filter, page, lanes).any;
    if (page == page_of(first)) blocks &= ~(bit(place_of(first)) - 1);
    for (; blocks != 0; blocks &= blocks - 1, --most_blocks) {
      const std::uint32_t place = lowest_bit(blocks);
      if (most_blocks == 0) return block_at(page, place);
      visit(BlockLanes{block_at(page, place), lanes[place]});
    }
  }
  return 0;
}

[[nodiscard]] std::uint32_t count_matches(const Store& store, const Filter& filter);

}  // namespace precept
