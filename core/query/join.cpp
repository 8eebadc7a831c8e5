#include "core/query/join.hpp"

#include <span>

#include "core/store/vectors.hpp"

namespace precept {
namespace {

/// From this many blocks on, a vectorised pass over a whole page beats picking out the blocks.
constexpr std::uint32_t dense_blocks = 16;

/// ANDs `lanes` with `other ^ flip`, for `blocks` at least.
void narrow(LaneMask* __restrict lanes, const LaneMask* __restrict other, LaneMask flip,
            BlockMask blocks) {
  if (count_bits(blocks) >= dense_blocks) {
    for (std::uint32_t place = 0; place < blocks_per_page; ++place) {
      lanes[place] &= other[place] ^ flip;
    }
  } else {
    for_each_bit(blocks, [&](std::uint32_t place) { lanes[place] &= other[place] ^ flip; });
  }
}

/// ANDs `lanes` with the union of the group's members, for `blocks`.
void narrow_to_any(const Store& store, std::span<const ComponentId> group, PageIndex page,
                   PageLanes& lanes, BlockMask blocks) {
  PageLanes any{};
  for (const ComponentId id : group) {
    const Page* other = store.component(id).set.page(page);
    if (other == nullptr) continue;
    for_each_bit(blocks & other->blocks,
                 [&](std::uint32_t place) { any[place] |= other->lanes[place]; });
  }
  narrow(lanes.data(), any.data(), 0, blocks);
}

}  // namespace

MatchedBlocks summarise(const PageLanes& lanes, BlockMask candidates) {
  if (count_bits(candidates) >= dense_blocks) {
    const BlockMask full = candidates & masks_equal_to(lanes.data(), all_lanes);
    return {full == candidates ? full : candidates & ~masks_equal_to(lanes.data(), 0), full};
  }
  MatchedBlocks matched;
  for_each_bit(candidates, [&](std::uint32_t place) {
    matched.any |= static_cast<BlockMask>(lanes[place] != 0) << place;
    matched.full |= static_cast<BlockMask>(lanes[place] == all_lanes) << place;
  });
  return matched;
}

const BlockSet& join_driver(const Store& store, const Filter& filter) {
  const BlockSet* rarest = &store.entities().alive();
  for (const ComponentId id : filter.required) {
    const BlockSet& set = store.component(id).set;
    if (set.block_count() <= rarest->block_count()) rarest = &set;
  }
  return *rarest;
}

MatchedBlocks join_page(const Store& store, const Filter& filter, PageIndex page,
                        PageLanes& lanes) {
  std::span<const ComponentId> others = filter.required;
  const Page* first = nullptr;
  if (others.empty()) {
    first = store.entities().alive().page(page);
  } else {
    first = store.component(others.front()).set.page(page);
    others = others.subspan(1);
  }
  if (first == nullptr) return {};

  BlockMask candidates = first->blocks;
  for (const ComponentId id : others) {
    const Page* other = store.component(id).set.page(page);
    if (other == nullptr) return {};
    candidates &= other->blocks;
  }

  if (count_bits(candidates) >= dense_blocks) {
    lanes = first->lanes;
  } else {
    for_each_bit(candidates, [&](std::uint32_t place) { lanes[place] = first->lanes[place]; });
  }
  for (const ComponentId id : others) {
    narrow(lanes.data(), store.component(id).set.page(page)->lanes.data(), 0, candidates);
  }
  for (const ComponentId id : filter.excluded) {
    if (const Page* other = store.component(id).set.page(page)) {
      narrow(lanes.data(), other->lanes.data(), all_lanes, candidates & other->blocks);
    }
  }
  for (const auto& group : filter.any_of) narrow_to_any(store, group, page, lanes, candidates);
  return summarise(lanes, candidates);
}

LaneMask join_block(const Store& store, const Filter& filter, Block block) {
  const auto lanes_of = [&](ComponentId id) { return store.component(id).set.lanes(block); };
  LaneMask lanes = store.entities().alive().lanes(block);
  for (const ComponentId id : filter.required) lanes &= lanes_of(id);
  for (const ComponentId id : filter.excluded) lanes &= ~lanes_of(id);
  for (const auto& group : filter.any_of) {
    LaneMask any = 0;
    for (const ComponentId id : group) any |= lanes_of(id);
    lanes &= any;
  }
  return lanes;
}

std::uint32_t count_matches(const Store& store, const Filter& filter) {
  if (filter.excluded.empty() && filter.any_of.empty() && filter.required.size() <= 1) {
    return join_driver(store, filter).size();
  }
  std::uint32_t count = 0;
  for_each_match(store, filter, [&](BlockLanes matches) { count += count_bits(matches.lanes); });
  return count;
}

}  // namespace precept
