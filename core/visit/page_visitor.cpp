#include "core/visit/page_visitor.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace precept {
namespace {

constexpr std::uint32_t rest_after_poor_sift = 7;
constexpr std::uint32_t packed_tiles = 4;

/// Whether the rule's condition is about entities, and no visit can alter it for another.
bool is_worth_sifting(const RuleParts& rule) {
  bool reads_entities = false;
  for (const std::uint32_t input : rule.kernel.traits().condition_terms) {
    const Term& term = rule.plan.terms[input];
    if (term.subject == Subject::resource && rule.plan.writes(term)) return false;
    reads_entities |= term.subject != Subject::resource;
  }
  return rule.kernel.traits().sifts_faster && reads_entities;
}

/// The blocks of `page` that are below `limit`.
BlockMask blocks_below(PageIndex page, Block limit) {
  if (page_of(limit) == page) return bit(place_of(limit)) - 1;
  return page < page_of(limit) ? all_lanes : 0;
}

}  // namespace

[[gnu::cold]] PageVisitor::PageVisitor(RuleParts& rule)
    : rule_(rule), selection_(rule.own_list().selection()), sifts_(is_worth_sifting(rule)) {
  const BoundKernel& kernel = rule.kernel;
  const std::uint32_t threads = rule.context.executor.threads();
  if (kernel.layout().columns != 0) {
    follows_.emplace(rule.context.state, rule.plan, kernel.layout(), threads);
  } else if (kernel.traits().takes_scattered && kernel.traits().vectorised) {
    packer_.emplace(rule.context.state, rule.plan, kernel.tuple_layout(), true);
  }
  workers_.reserve(threads);
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    const std::size_t words = packer_ ? packed_tiles * kernel.tuple_layout().tile_words() : 0;
    workers_.push_back({kernel.make_frame(kernel.tuple_layout()), std::vector<Word>(words)});
    rule.bind(workers_.back().frame, thread);
    workers_.back().frame.concurrent = true;
  }
}

void PageVisitor::start() {
  for (Worker& worker : workers_) worker.has_packed = false;
  rule_.take_snapshots();
  if (follows_) follows_->start(selection_.pages());
}

void PageVisitor::describe(RuleReport& report) const {
  report.kept = follows_ && follows_->was_kept();
  if (std::ranges::any_of(workers_, &Worker::has_packed)) report.frames = FrameKind::tuples;
}

std::uint32_t PageVisitor::blocks_per_grain() const {
  return 1 + ((std::max(rule_.hints.grain, 1U) - 1) / lanes_per_block);
}

Workload PageVisitor::estimate() const {
  const std::uint32_t blocks = selection_.block_count();
  return {rule_.nanoseconds_per_block() * blocks, 1 + ((blocks - 1) / blocks_per_grain())};
}

std::uint32_t PageVisitor::cut(std::uint32_t wanted) {
  const Bitset& pages = selection_.pages();
  // A page to a part costs the least, if that gives the threads enough to share.
  const bool by_page = rule_.hints.grain == 0 && pages.size() * 2 >= wanted;
  const std::uint32_t size =
      rule_.hints.grain != 0 ? blocks_per_grain() : 1 + ((selection_.block_count() - 1) / wanted);
  part_starts_.clear();
  std::uint32_t taken = 0;
  pages.for_each([&](PageIndex page) {
    if (by_page) return part_starts_.push_back(block_at(page, 0));
    for_each_bit(selection_.blocks(page), [&](std::uint32_t place) {
      if (taken++ % size == 0) part_starts_.push_back(block_at(page, place));
    });
  });
  part_starts_.push_back(block_of(max_entities));
  return static_cast<std::uint32_t>(part_starts_.size() - 1);
}

void PageVisitor::visit_all(std::uint32_t thread) {
  visit_blocks(0, block_of(max_entities), thread);
}

void PageVisitor::visit_part(std::uint32_t part, std::uint32_t thread) {
  visit_blocks(part_starts_[part], part_starts_[part + 1], thread);
}

void PageVisitor::visit_blocks(Block first, Block end, std::uint32_t thread) {
  const Bitset& pages = selection_.pages();
  for (PageIndex page = pages.next(page_of(first));
       page <= page_of(end - 1) && !rule_.kernel.is_idle(); page = pages.next(page + 1)) {
    visit_page(page, blocks_below(page, end) & ~blocks_below(page, first), thread);
    // A visit may have removed a resource that the rule needs.
    if (rule_.plan.writes_resource && !rule_.plan.resources_allow()) break;
  }
}

void PageVisitor::visit_page(PageIndex page, BlockMask blocks, std::uint32_t thread) {
  BoundFrame& frame = rule_.kernel.frame(thread);
  PageLanes& lanes = frame.matches;
  const MatchedBlocks whole = selection_.load(page, lanes);
  MatchedBlocks matched{whole.any & blocks, whole.full & blocks};
  if (matched.any == 0) return;
  Phase phase = Phase::body;
  if (!selection_.tests_rule()) {
    const std::uint32_t count = count_matched(lanes, matched);
    rule_.counts[thread].matches += count;
    rule_.counts[thread].evaluations += count;
    std::uint32_t& resting = workers_[thread].pages_to_rest;
    if (!sifts_ || resting != 0) {
      resting -= std::min(resting, 1U);
      phase = Phase::whole;
    } else {
      if (!rule_.kernel.sift(thread, page, matched)) return;
      matched = summarise(lanes, matched.any);
      if (matched.any == 0) return;
      if (rule_.kernel.traits().vectorised && count_matched(lanes, matched) > count / 2) {
        resting = rest_after_poor_sift;
      }
    }
  }
  if (packer_ && repays_packing(lanes, matched, phase)) {
    workers_[thread].frame.phase = phase;
    return visit_packed(page, matched.any, thread);
  }
  rule_.kernel.turn_to(frame, thread, page, matched, phase);
  if (follows_) frame.tiles = follows_->bind(page, lanes, matched.any, thread);
  rule_.kernel.call_marking_failure(frame, thread);
}

bool PageVisitor::repays_packing(const PageLanes& lanes, MatchedBlocks matched, Phase phase) const {
  // These are for one lane, in 64ths of a nanosecond.
  std::uint64_t visit = rule_.nanoseconds_per_block();
  if (phase == Phase::body) {
    if (rule_.kernel.traits().scalar_body) return false;
    visit -= std::min<std::uint64_t>(visit, rule_.kernel.traits().condition_nanoseconds_per_block);
  }
  const std::uint64_t binding = rule_.kernel.tuple_layout().columns * lanes_per_block / 2;
  if (2 * visit <= binding) return false;
  // In place, a match is likely to keep three more lanes busy for nothing.
  const std::uint32_t matches = count_matched(lanes, matched);
  return matches * (visit + binding) < std::min(matches, 16 * count_bits(matched.any)) * visit * 3;
}

void PageVisitor::visit_packed(PageIndex page, BlockMask blocks, std::uint32_t thread) {
  Worker& worker = workers_[thread];
  worker.has_packed = true;
  const PageLanes& lanes = rule_.kernel.frame(thread).matches;
  std::array<Slot, slots_per_page + 3> slots;
  Slot* end = slots.data();
  for_each_bit(blocks, [&](std::uint32_t place) {
    end = append_slots(end, {block_at(page, place), lanes[place]});
  });
  std::fill_n(end, 3, end[-1]);
  for (const Slot* next = slots.data(); next < end;) {
    const auto count =
        std::min(static_cast<std::uint32_t>(end - next), packed_tiles * lanes_per_block);
    TileRange tuples{worker.tiles.data()};
    for (std::uint32_t first = 0; first < count; first += lanes_per_block) {
      tuples.last = std::min((count - first + 3) / 4 * 4, lanes_per_block);
      for (std::uint32_t lane = 0; lane < tuples.last; ++lane)
        tuples.tile[lane] = next[first + lane];
      packer_->bind(tuples, false);
      tuples.tile += worker.frame.layout->tile_words();
    }
    next += count;
    worker.frame.hold_tuples(worker.tiles.data(), count);
    if (!rule_.kernel.call_marking_failure(worker.frame, thread)) return;
  }
}

}  // namespace precept
