#include "core/visit/page_run.hpp"

#include <algorithm>

namespace precept {
namespace {

std::uint64_t count_matched(const PageLanes& lanes, MatchedBlocks blocks) {
  std::uint64_t count = std::uint64_t{count_bits(blocks.full)} * lanes_per_block;
  for_each_bit(blocks.any ^ blocks.full,
               [&](std::uint32_t place) { count += count_bits(lanes[place]); });
  return count;
}

/// The blocks of `page` that are below `limit`.
BlockMask blocks_below(PageIndex page, Block limit) {
  if (page_of(limit) == page) return bit(place_of(limit)) - 1;
  return page < page_of(limit) ? all_lanes : 0;
}

}  // namespace

PageRun::PageRun(RunContext& context, const QueryPlan& plan, Cursors& cursors, RuleSpec& spec,
                 RunMode mode)
    : Run(context, plan, cursors, spec, mode),
      selection_(own_list().selection()),
      sifts_(kernel_.traits().sifts_faster &&
             std::ranges::none_of(kernel_.traits().condition_terms, [&](std::uint32_t input) {
               const Term& term = plan.terms[input];
               return term.subject == Subject::resource && plan.writes(term);
             })) {}

std::uint32_t PageRun::blocks_per_grain() const {
  return 1 + ((std::max(hints_.grain, 1U) - 1) / lanes_per_block);
}

Workload PageRun::estimate() const {
  std::uint64_t listed = 0;
  for (const auto& list : lists_) listed += list->count();
  const std::uint32_t blocks = selection_.block_count();
  return {nanoseconds_per_block(listed) * blocks, 1 + ((blocks - 1) / blocks_per_grain())};
}

std::uint32_t PageRun::cut(std::uint32_t wanted) {
  const Bitset& pages = selection_.pages();
  // A page to a part costs the least, if that gives the threads enough to share.
  const bool by_page = hints_.grain == 0 && pages.size() * 2 >= wanted;
  const std::uint32_t size =
      hints_.grain != 0 ? blocks_per_grain() : 1 + ((selection_.block_count() - 1) / wanted);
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

void PageRun::visit_all(std::uint32_t thread) {
  const Bitset& pages = selection_.pages();
  for (PageIndex page = pages.next(0); page != Bitset::none; page = pages.next(page + 1)) {
    if (!visit_page(page, all_lanes, thread)) break;
    // A visit may have removed a resource that the rule needs.
    if (mode_.visit == Visit::ordered && !plan_.resources_allow()) break;
  }
}

void PageRun::visit_part(std::uint32_t part, std::uint32_t thread) {
  const Bitset& pages = selection_.pages();
  const Block first = part_starts_[part];
  const Block end = part_starts_[part + 1];
  for (PageIndex page = page_of(first); page <= page_of(end - 1); page = pages.next(page + 1)) {
    if (idle_.load(std::memory_order_relaxed)) break;
    if (!visit_page(page, blocks_below(page, end) & ~blocks_below(page, first), thread)) {
      idle_.store(true, std::memory_order_relaxed);
    }
  }
}

bool PageRun::visit_page(PageIndex page, BlockMask blocks, std::uint32_t thread) {
  PageLanes& lanes = kernel_.desk(thread).frame.matches;
  const MatchedBlocks whole = selection_.load(page, lanes);
  MatchedBlocks matched{whole.any & blocks, whole.full & blocks};
  if (matched.any == 0) return true;
  const bool tested = selection_.tests_rule();
  if (!tested) {
    Tally& tally = tallies_[thread];
    const std::uint64_t count = count_matched(lanes, matched);
    tally.matches += count;
    tally.evaluations += count;
    if (sifts_) {
      if (!kernel_.sift(thread, page, lanes, matched.any)) return false;
      matched = summarise(lanes, matched.any);
      if (matched.any == 0) return true;
    }
  }
  kernel_.turn_to(thread, page, matched, tested || sifts_ ? Phase::body : Phase::whole);
  try {
    return kernel_.call(thread);
  } catch (...) {
    kernel_.mark_unfinished_writes(thread);
    throw;
  }
}

}  // namespace precept
