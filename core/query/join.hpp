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

/// The matches within one block, which need not exist.
[[nodiscard]] LaneMask join_block(const Store& store, const Filter& filter, Block block);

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

[[nodiscard]] std::uint32_t count_matches(const Store& store, const Filter& filter);

}  // namespace precept
