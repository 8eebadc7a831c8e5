#include "core/visit/follow_table.hpp"

#include <bit>

namespace precept {

[[gnu::cold]] FollowTable::FollowTable(State& state, const QueryPlan& plan,
                                       const FrameLayout& layout, std::uint32_t threads)
    : binder_(state, plan, layout, true),
      columns_(layout.columns),
      scratches_(threads, std::vector<Word>(layout.tile_words() + (2 * lanes_per_block))) {}

void FollowTable::start(const Bitset& pages) {
  redirected_.clear();
  was_kept_ = !binder_.take_changed_follows(&redirected_) && !pages_.empty();
  for (PageIndex page = 0; page < pages_.size(); ++page) {
    if (!pages_[page] || (was_kept_ && redirected_.blocks(page) == 0)) continue;
    PageLanes& bound = pages_[page]->bound;
    if (!was_kept_) {
      bound = {};
      continue;
    }
    const LaneSet::Masks& marks = *redirected_.page(page);
    for (std::uint32_t place = 0; place < blocks_per_page; ++place) bound[place] &= ~marks[place];
  }
  const Store& store = binder_.store();
  pages.for_each([&](PageIndex page) {
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<Targets>();
    // A small world needs only the first few blocks of its page.
    const BlockMask living = store.entities().alive().page(page)->blocks;
    const std::size_t words =
        std::size_t{std::bit_ceil(static_cast<unsigned>(std::bit_width(living)))} * columns_ *
        lanes_per_block;
    std::vector<Word>& tiles = pages_[page]->tiles;
    // Lanes that are no match are read too.
    if (tiles.size() < words) tiles.resize(words, absent_address);
  });
}

Word* FollowTable::bind(PageIndex page, const PageLanes& lanes, BlockMask blocks,
                        std::uint32_t thread) {
  Targets& targets = *pages_[page];
  TileRange gathered{scratches_[thread].data()};
  Word* const slots = gathered.column(columns_);
  const auto flush = [&] {
    binder_.bind(gathered, false);
    for (std::uint32_t column = 0; column < columns_; ++column) {
      Word* const out = targets.tiles.data() + (column * lanes_per_block);
      const Word* const words = gathered.column(column);
      for (std::uint32_t lane = 0; lane < gathered.last; ++lane) {
        const auto slot = static_cast<Slot>(slots[lane]);
        out[(place_of(block_of(slot)) * columns_ * lanes_per_block) + lane_of(slot)] = words[lane];
      }
    }
    gathered.last = 0;
  };
  for_each_bit(blocks, [&](std::uint32_t place) {
    const LaneMask unbound = lanes[place] & ~targets.bound[place];
    if (unbound == 0) return;
    targets.bound[place] |= unbound;
    if (gathered.last + count_bits(unbound) > lanes_per_block) flush();
    gathered.last = static_cast<std::uint32_t>(
        append_slots(slots + gathered.last, {block_at(page, place), unbound}) - slots);
  });
  if (gathered.last != 0) flush();
  return targets.tiles.data();
}

}  // namespace precept
