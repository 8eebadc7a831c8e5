#include "core/visit/page_visitor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace precept {
namespace {

constexpr std::uint32_t rest_after_poor_sift = 7;
/// Under a mask, a group of four lanes of a cheap kernel takes about twice as long.
constexpr std::uint32_t groups_worth_filling = 9;

/// The blocks of `page` that are below `limit`.
BlockMask blocks_below(PageIndex page, Block limit) {
  if (page_of(limit) == page) return bit(place_of(limit)) - 1;
  return page < page_of(limit) ? all_lanes : 0;
}

}  // namespace

[[gnu::cold]] PageVisitor::PageVisitor(RuleParts& rule)
    : rule_(rule),
      selection_(rule.own_list().selection()),
      has_follows_(rule.kernel.layout().columns != 0),
      workers_(rule.buffers.size()) {
  State& state = rule.context.state;
  const Store& store = state.store;
  const QueryPlan& plan = rule.plan;
  const KernelTraits& traits = rule.kernel.traits();
  if (has_follows_ || (traits.takes_scattered && traits.vectorised)) {
    binder_.emplace(state, plan, has_follows_ ? rule.kernel.layout() : rule.kernel.tuple_layout(),
                    true);
  }
  const TermGroup& list = plan.lists[plan.each_lists.front()];
  if (list.filter.required.empty()) sets_.push_back(&store.entities().alive());
  for (const ComponentId id : list.components) sets_.push_back(&store.component(id).set);
  // The condition must be about entities, and no visit may alter it for another.
  bool reads_own_writes = false;
  for (const std::uint32_t input : traits.condition_terms) {
    const bool is_resource = plan.terms[input].subject == Subject::resource;
    sifts_ |= !is_resource;
    reads_own_writes |= is_resource && plan.writes(plan.terms[input]);
  }
  sifts_ &= traits.sifts_faster && !reads_own_writes;
  in_place_ = traits.in_place && rule.mode.visit == Visit::independent && rule.lists.size() == 1 &&
              plan.follows.empty() && plan.lookups.empty();
}

void PageVisitor::start() {
  for (Worker& worker : workers_) worker.has_packed = false;
  part_starts_.clear();
  rule_.take_snapshots();
  keeps_frames_ = selection_.is_plain() && !sifts_;
  if (has_follows_) redirected_.clear();
  holds_ = has_follows_ && !binder_->take_changes(selection_.block_count(), &redirected_) &&
           !pages_.empty();
  for (PageIndex page = 0; has_follows_ && page < pages_.size(); ++page) {
    if (!pages_[page] || (holds_ && redirected_.blocks(page) == 0)) continue;
    pages_[page]->edition = 0;
    for (std::uint32_t place = 0; LaneMask& bound : pages_[page]->bound) {
      bound &= holds_ ? ~(*redirected_.page(page))[place++] : 0;
    }
  }
  if (!keeps_frames_ && !has_follows_) return;
  selection_.pages().for_each([&](PageIndex page) {
    if (page >= pages_.size()) pages_.resize(page + 1);
    std::unique_ptr<KeptPage>& kept = pages_[page];
    if (!kept) kept = std::make_unique<KeptPage>(rule_.kernel.make_frame(rule_.kernel.layout()));
    if (!has_follows_) return;
    // A small world needs only the first few blocks of its page.
    const unsigned living =
        std::bit_width(rule_.context.state.store.entities().alive().page(page)->blocks);
    const std::size_t words = std::bit_ceil(living) * rule_.kernel.layout().tile_words();
    kept->bound.resize(blocks_per_page);
    if (kept->tiles.size() >= words) return;
    // Lanes that are no match are read too.
    kept->tiles.resize(words, absent_address);
    kept->edition = 0;
  });
}

void PageVisitor::describe(RuleReport& report) const {
  report.kept = holds_;
  if (std::ranges::any_of(workers_, &Worker::has_packed)) report.frames = FrameKind::tuples;
}

Workload PageVisitor::estimate() const {
  const std::uint32_t blocks = selection_.block_count();
  return {rule_.nanoseconds_per_block() * blocks, 1 + ((blocks - 1) / blocks_per_grain())};
}

std::uint32_t PageVisitor::cut(std::uint32_t wanted) {
  const Bitset& pages = selection_.pages();
  // A page to a part costs the least, if that gives the threads enough to share.
  const bool by_page = rule_.mode.grain == 0 && pages.size() * 2 >= wanted;
  const std::uint32_t size =
      rule_.mode.grain != 0 ? blocks_per_grain() : 1 + ((selection_.block_count() - 1) / wanted);
  std::uint32_t taken = 0;
  pages.for_each([&](PageIndex page) {
    if (by_page) return part_starts_.push_back(block_at(page, 0));
    for_each_bit(selection_.blocks(page), [&](std::uint32_t place) {
      if (taken++ % size == 0) part_starts_.push_back(block_at(page, place));
    });
  });
  return part_starts_.size();
}

void PageVisitor::visit_part(std::uint32_t part, std::uint32_t thread) {
  const Block first = part != 0 ? part_starts_[part] : 0;
  const Block end =
      part + 1 < part_starts_.size() ? part_starts_[part + 1] : block_of(max_entities);
  const Bitset& pages = selection_.pages();
  for (PageIndex page = pages.next(page_of(first));
       page <= page_of(end - 1) && !rule_.kernel.is_idle(); page = pages.next(page + 1)) {
    visit_page(page, blocks_below(page, end) & ~blocks_below(page, first), thread);
    // A visit may have removed a resource that the rule needs.
    if (rule_.plan.writes_resource && !rule_.plan.resources_allow()) break;
  }
}

std::uint64_t PageVisitor::edition_of(PageIndex page) const {
  std::uint64_t sum = 1 + rule_.context.watching_edition;
  for (const BlockSet* set : sets_) {
    if (const Page* members = set->page(page)) sum += members->edition;
  }
  return sum;
}

void PageVisitor::visit_page(PageIndex page, BlockMask blocks, std::uint32_t thread) {
  if (rule_.kernel.is_idle()) return;
  KeptPage* const kept = keeps_frames_ && blocks == all_lanes ? pages_[page].get() : nullptr;
  const std::uint64_t edition = kept != nullptr ? edition_of(page) : 0;
  if (kept != nullptr && (kept->edition != edition || kept->thread != thread)) {
    kept->edition = 0;
    rule_.bind(kept->frame, kept->thread = thread);
    kept->count = fill(kept, page, blocks, thread);
    kept->edition = edition;
  }
  const std::uint32_t count = kept != nullptr ? kept->count : fill(nullptr, page, blocks, thread);
  rule_.counts[thread].matches += count;
  if (!selection_.tests_rule()) rule_.counts[thread].evaluations += count;
  Frame& frame = kept != nullptr ? kept->frame : rule_.kernel.frame(thread);
  if (frame.blocks == 0) return;
  if (frame.kind == FrameKind::tuples) workers_[thread].has_packed = true;
  rule_.kernel.call(frame, thread);
}

std::uint32_t PageVisitor::fill(KeptPage* kept, PageIndex page, BlockMask blocks,
                                std::uint32_t thread) {
  Worker& worker = workers_[thread];
  BoundFrame& frame = kept != nullptr ? kept->frame : rule_.kernel.frame(thread);
  const MatchedBlocks whole = selection_.load(page, frame.matches);
  MatchedBlocks matched{whole.any & blocks, whole.full & blocks};
  const std::uint32_t count = count_matched(frame.matches, matched);
  Phase phase = selection_.tests_rule() ? Phase::body : Phase::whole;
  if (worker.pages_to_rest != 0) {
    --worker.pages_to_rest;
  } else if (sifts_ && phase == Phase::whole && count != 0) {
    phase = Phase::body;
    matched = summarise(frame.matches, rule_.kernel.sift(thread, page, matched) ? matched.any : 0);
    const bool is_poor = count_matched(frame.matches, matched) > count / 2;
    if (is_poor && rule_.kernel.traits().vectorised) worker.pages_to_rest = rest_after_poor_sift;
  }
  frame.blocks = matched.any;
  if (matched.any == 0) return count;
  const bool is_too_wide = kept && rule_.kernel.tuple_layout().columns > most_kept_columns;
  if (binder_ && !has_follows_ && !is_too_wide && repays_packing(frame.matches, matched, phase)) {
    rule_.kernel.turn_to_tuples(frame, phase, true);
    pack(frame, page, matched.any, kept != nullptr ? kept->tiles : worker.tiles);
    return count;
  }
  rule_.kernel.turn_to(frame, thread, page, matched, phase);
  if (has_follows_) bind_targets(frame, page, worker.tiles);
  if (kept != nullptr && in_place_) fill_gaps(frame);
  return count;
}

bool PageVisitor::repays_packing(const PageLanes& lanes, MatchedBlocks matched, Phase phase) const {
  const KernelTraits& traits = rule_.kernel.traits();
  if (phase == Phase::body && traits.scalar_body) return false;
  // These are for one lane, in 64ths of a nanosecond.
  const std::uint64_t whole = rule_.nanoseconds_per_block();
  const std::uint64_t tested = phase == Phase::body ? traits.condition_nanoseconds_per_block : 0;
  const std::uint64_t visit = whole - std::min(whole, tested);
  const std::uint64_t binding = rule_.kernel.tuple_layout().columns * lanes_per_block / 2;
  // In place, a match is likely to keep three more lanes busy for nothing.
  const std::uint32_t matches = count_matched(lanes, matched);
  return matches * (visit + binding) < std::min(matches, 16 * count_bits(matched.any)) * visit * 3;
}

void PageVisitor::pack(BoundFrame& frame, PageIndex page, BlockMask blocks,
                       std::vector<Word>& tiles) const {
  std::array<Slot, slots_per_page + overrun> slots;
  Slot* end = slots.data();
  for_each_bit(blocks, [&](std::uint32_t place) {
    end = append_slots(end, {block_at(page, place), frame.matches[place]});
  });
  std::fill_n(end, 3, end[-1]);
  const auto count = static_cast<std::uint32_t>(end - slots.data());
  const std::size_t words = (1 + ((count - 1) / lanes_per_block)) * frame.layout->tile_words();
  if (tiles.size() < words) tiles.resize(words);
  for (std::uint32_t first = 0; first < count; first += lanes_per_block) {
    const TileRange tuples{&tiles[first * frame.layout->columns], 0,
                           std::min((count - first + 3) / 4 * 4, lanes_per_block)};
    for (std::uint32_t lane = 0; lane < tuples.last; ++lane)
      tuples.tile[lane] = slots[first + lane];
    binder_->bind(tuples, false);
  }
  frame.hold_tuples(tiles.data(), count);
}

void PageVisitor::bind_targets(Frame& frame, PageIndex page, std::vector<Word>& scratch) {
  KeptPage& kept = *pages_[page];
  const std::uint32_t columns = frame.layout->columns;
  frame.tiles = kept.tiles.data();
  scratch.resize((columns + 2) * lanes_per_block);
  TileRange gathered{scratch.data()};
  Word* const slots = gathered.column(columns);
  const auto flush = [&] {
    binder_->bind(gathered, false);
    for (std::uint32_t column = 0; column < columns; ++column) {
      Word* const out = kept.tiles.data() + (column * lanes_per_block);
      for (std::uint32_t lane = 0; lane < gathered.last; ++lane) {
        const auto slot = static_cast<Slot>(slots[lane]);
        out[(place_of(block_of(slot)) * columns * lanes_per_block) + lane_of(slot)] =
            gathered.column(column)[lane];
      }
    }
    gathered.last = 0;
  };
  for_each_bit(frame.blocks, [&](std::uint32_t place) {
    const LaneMask unbound = frame.matches[place] & ~kept.bound[place];
    if (unbound == 0) return;
    kept.bound[place] |= unbound;
    if (gathered.last + count_bits(unbound) > lanes_per_block) flush();
    gathered.last = append_slots(slots + gathered.last, {block_at(page, place), unbound}) - slots;
  });
  if (gathered.last != 0) flush();
}

void PageVisitor::fill_gaps(Frame& frame) const {
  BlockMask filled = frame.blocks ^ frame.full_blocks;
  for_each_bit(filled, [&](std::uint32_t place) {
    const LaneMask pairs = frame.matches[place] | (frame.matches[place] >> 1U);
    const LaneMask groups = (pairs | (pairs >> 2U)) & 0x1111'1111'1111'1111U;
    if (count_bits(groups) < groups_worth_filling) filled ^= bit(place);
  });
  for (std::uint32_t term = 0; term < rule_.plan.terms.size(); ++term) {
    const TermShape& shape = frame.layout->terms[term];
    if (shape.holding != Holding::page || shape.access != Access::write) continue;
    // The gaps would be marked as changed.
    if (frame.tracked[term] != 0) return;
    const Page& written = *static_cast<const Page*>(frame.bindings[term]);
    for_each_bit(filled, [&](std::uint32_t place) {
      if ((written.lanes[place] & ~frame.matches[place]) != 0) filled ^= bit(place);
    });
  }
  for_each_bit(filled, [&](std::uint32_t place) { frame.matches[place] = all_lanes; });
  frame.full_blocks |= filled;
}

}  // namespace precept
