#include "core/visit/selection.hpp"

#include <algorithm>
#include <utility>

#include "core/store/time.hpp"

namespace precept {
namespace {

/// Rough times, in nanoseconds: of joining a page, of collecting and clearing a page's marks, and
/// of reaching a block or a lane that is not next to the last.
constexpr std::uint64_t join_page_time = 100;
constexpr std::uint64_t page_marks_time = 150;
constexpr std::uint64_t lone_block_time = 16;
constexpr std::uint64_t lone_lane_time = 3;

/// From this many blocks on, joining a whole page beats joining each.
constexpr std::uint32_t many_stale_blocks = 12;

std::uint64_t count_lanes(const PageLanes& lanes, BlockMask blocks) {
  std::uint64_t count = 0;
  for_each_bit(blocks, [&](std::uint32_t place) { count += count_bits(lanes[place]); });
  return count;
}

/// A kernel jumps over each group of four lanes that has no match.
std::uint64_t masked_time(std::uint64_t block_time, std::uint64_t lanes, std::uint64_t blocks) {
  return std::min(lanes * ((block_time * 4 / lanes_per_block) + lone_lane_time),
                  blocks * (block_time + (block_time / 4) + lone_lane_time));
}

}  // namespace

[[gnu::cold]] Selection::Selection(RunContext& context, const QueryPlan& plan,
                                   const TermGroup& list, const Cursors& cursors,
                                   const RunHints& hints, BoundKernel* list_test,
                                   RuleTests rule_tests)
    : context_(context),
      store_(context.state.store),
      plan_(plan),
      filter_(list.filter),
      hints_(hints),
      list_test_(list_test),
      pushed_down_(rule_tests.pushed_down) {
  for (const std::uint32_t term : list.terms) {
    const RuleCursor* cursor = cursors.of(term);
    if (cursor != nullptr && cursor->members) narrowing_.push_back(cursor);
    if (const RuleCursor* adds = cursors.left_out_by(term)) left_out_.push_back(adds);
  }
  // A list that is narrowed to what has changed has nothing left to save.
  if (narrowing_.empty() && hints.impure != true &&
      (list_test == nullptr || take_inputs(*list_test))) {
    if (rule_tests.whole != nullptr && take_inputs(*rule_tests.whole))
      rule_test_ = rule_tests.whole;
    if (list_test != nullptr || rule_test_ != nullptr) policy_ = CachePolicy(hints.impure);
  }
  needs_updates_ = list_test != nullptr || rule_test_ != nullptr || pushed_down_ != nullptr ||
                   !narrowing_.empty();
}

[[gnu::cold]] bool Selection::take_inputs(const BoundKernel& test) {
  const KernelTraits& traits = test.traits();
  if (!traits.pure_condition) return false;
  bool reads_entities = false;
  bool reads_time = false;
  for (const std::uint32_t input : traits.condition_terms) {
    const Term& term = plan_.terms[input];
    const Holding holding = test.layout().terms[input].holding;
    if (is_snapshot(holding) || holding == Holding::column || term.subject == Subject::random) {
      return false;
    }
    if (term.subject != Subject::resource) {
      reads_entities = true;
    } else if (&test != list_test_ && plan_.writes(term)) {
      // It may change from one visit to the next.
      return false;
    } else {
      reads_time |= term.definitions.front() == time_resource;
    }
  }
  if (!hints_.impure.has_value() && (reads_time || !reads_entities)) return false;
  inputs_.insert(inputs_.end(), traits.condition_terms.begin(), traits.condition_terms.end());
  return true;
}

bool Selection::may_have_members() const {
  return join_driver(store_, filter_).size() != 0 &&
         std::ranges::none_of(narrowing_, [](const RuleCursor* cursor) {
           return cursor->members->pending().used_pages().empty();
         });
}

std::optional<std::uint64_t> Selection::edition() const {
  if (tabled_) return std::nullopt;
  std::uint64_t sum = filter_.required.empty() ? store_.entities().alive().edition() : 0;
  for_each_component(filter_, [&](ComponentId id) { sum += store_.component(id).set.edition(); });
  return sum;
}

std::uint64_t Selection::count() const {
  if (tabled_) return totals_.matched;
  if (const auto now = edition(); std::exchange(counted_edition_, now) != now) {
    count_ = count_matches(store_, filter_);
  }
  return count_;
}

BlockMask Selection::blocks(PageIndex page) const {
  return tabled_ ? table_[page]->blocks.any : driver_->page(page)->blocks;
}

std::uint32_t Selection::block_count() const {
  return tabled_ ? static_cast<std::uint32_t>(totals_.held_blocks) : driver_->block_count();
}

void Selection::refresh() {
  follow_policy();
  totals_.evaluations = 0;
  if (tabled_) {
    const bool was_sound = std::exchange(table_is_sound_, false);
    if (watch_) watch_->collect();
    const bool all_stale = !watch_ || watch_->take_resources() || !was_sound;
    find_stale_pages(all_stale);
    sift_stale_pages(all_stale);
    add_up();
    if (watch_) watch_->clear();
    table_is_sound_ = watch_ != nullptr;
  }
  if (!policy_.adapts()) return;
  const CachePolicy::Stance stance = policy_.stance();
  policy_.note_run(plain_nanoseconds(), cached_nanoseconds());
  if (policy_.stance() != stance) ++context_.watching_edition;
}

void Selection::follow_policy() {
  const CachePolicy::Stance stance = policy_.stance();
  if ((stance == CachePolicy::Stance::caching) != (watch_ != nullptr)) {
    ++context_.watching_edition;
    watch_ = watch_ ? nullptr : watch_inputs();
  }
  tests_rule_ = rule_test_ != nullptr && stance != CachePolicy::Stance::resting;
  tabled_ = tests_rule_ || list_test_ != nullptr || pushed_down_ != nullptr || !narrowing_.empty();
}

[[gnu::cold]] std::unique_ptr<ReaderGroup> Selection::watch_inputs() const {
  Store& store = context_.state.store;
  auto watch = std::make_unique<ReaderGroup>(store, context_.state.changes);
  for (const std::uint32_t input : inputs_) {
    const Term& term = plan_.terms[input];
    if (term.subject == Subject::resource) watch->follow(store.resource(term.definitions.front()));
    if (term.subject != Subject::component) continue;
    watch->follow(store.component(term.definitions.front()).set, Marks::all);
  }
  watch->follow(filter_);
  return watch;
}

void Selection::find_stale_pages(bool all_stale) {
  if (all_stale) {
    // A page outside `matched_pages_` has no lane, even after an update that failed.
    matched_pages_.for_each([&](PageIndex page) { *table_[page] = {}; });
    matched_pages_.clear();
    tabled_pages_.clear();
  }
  const Bitset& pages = !all_stale           ? watch_->pending().used_pages()
                        : narrowing_.empty() ? driver_->occupied_pages()
                                             : narrowing_.front()->members->pending().used_pages();
  stale_pages_.clear();
  pages.for_each([&](PageIndex page) {
    if (page >= table_.size()) {
      tabled_pages_.make_room(page);
      matched_pages_.make_room(page);
      table_.resize(page + 1);
    }
    if (!table_[page]) table_[page] = std::make_unique<Sifted>();
    stale_pages_.push_back(page);
    matched_pages_.insert(page);
  });
}

void Selection::sift_stale_pages(bool all_stale) {
  const auto count = static_cast<std::uint32_t>(stale_pages_.size());
  const auto stays_on_main = [](const BoundKernel* test) {
    return test != nullptr && test->traits().main_thread_only;
  };
  std::uint64_t nanoseconds = 0;
  if (hints_.parallel && !stays_on_main(list_test_) && !stays_on_main(rule_test_)) {
    // The last update is the best guess at how much is stale.
    const std::uint64_t blocks =
        all_stale && narrowing_.empty() ? driver_->block_count() : totals_.stale_blocks;
    nanoseconds = (count * join_page_time) + (blocks * test_nanoseconds_per_block());
  }
  context_.executor.split(count, nanoseconds, [&](std::uint32_t part, std::uint32_t thread) {
    sift(stale_pages_[part], all_stale, thread);
  });
}

BlockMask Selection::restart(PageIndex page, PageLanes& lanes) {
  BlockMask blocks = join_page(store_, filter_, page, lanes).any;
  for (const RuleCursor* cursor : narrowing_) {
    const LaneSet& pending = cursor->members->pending();
    const LaneSet::Masks* marks = pending.page(page);
    blocks &= pending.blocks(page);
    for_each_bit(blocks, [&](std::uint32_t place) { lanes[place] &= (*marks)[place]; });
  }
  for (const RuleCursor* cursor : left_out_) {
    for_each_bit(blocks, [&](std::uint32_t place) {
      lanes[place] &= ~cursor->members->pending().lanes(block_at(page, place));
    });
  }
  return blocks;
}

BlockMask Selection::reopen(PageIndex page, PageLanes& lanes) {
  const PageLanes& stale = *watch_->pending().page(page);
  const BlockMask blocks = watch_->pending().blocks(page);
  const bool joins_page = count_bits(blocks) >= many_stale_blocks;
  const BlockMask joined = joins_page ? join_page(store_, filter_, page, lanes).any : 0;
  Sifted& sifted = *table_[page];
  for_each_bit(blocks, [&](std::uint32_t place) {
    if ((joined & bit(place)) == 0) {
      lanes[place] = joins_page ? 0 : join_block(store_, filter_, block_at(page, place));
    }
    lanes[place] &= stale[place];
    sifted.counts.matched -= count_bits(sifted.matched[place] & stale[place]);
    sifted.counts.held -= count_bits(sifted.held[place] & stale[place]);
    sifted.matched[place] &= ~stale[place];
    sifted.held[place] &= ~stale[place];
  });
  return blocks;
}

void Selection::sift(PageIndex page, bool all_stale, std::uint32_t thread) {
  PageLanes lanes;
  const BlockMask blocks = all_stale ? restart(page, lanes) : reopen(page, lanes);
  Sifted& sifted = *table_[page];
  Counts& counts = sifted.counts;
  std::uint64_t remaining = count_lanes(lanes, blocks);
  counts.stale = remaining;
  counts.stale_blocks = count_bits(blocks);
  counts.evaluations = 0;
  const auto apply = [&](BoundKernel& test) {
    counts.evaluations += remaining;
    PageLanes& matches = test.frame(thread).matches;
    const MatchedBlocks tested = summarise(lanes, blocks);
    for_each_bit(tested.any, [&](std::uint32_t place) { matches[place] = lanes[place]; });
    const LaneMask possible = tested.any != 0 && test.sift(thread, page, tested) ? all_lanes : 0;
    for_each_bit(tested.any,
                 [&](std::uint32_t place) { lanes[place] &= matches[place] & possible; });
    remaining = count_lanes(lanes, blocks);
  };

  if (list_test_ != nullptr) apply(*list_test_);
  counts.matched += remaining;
  for_each_bit(blocks, [&](std::uint32_t place) { sifted.matched[place] |= lanes[place]; });
  if (tests_rule_) apply(*rule_test_);
  if (pushed_down_ != nullptr) {
    apply(*pushed_down_);
    // The rule counts those that pass, as it tests them again.
    counts.evaluations -= remaining;
  }
  counts.held += remaining;

  MatchedBlocks summary{sifted.blocks.any & ~blocks, sifted.blocks.full & ~blocks};
  for_each_bit(blocks, [&](std::uint32_t place) {
    const LaneMask held = sifted.held[place] |= lanes[place];
    summary.any |= static_cast<BlockMask>(held != 0) << place;
    summary.full |= static_cast<BlockMask>(held == all_lanes) << place;
  });
  sifted.blocks = summary;
}

void Selection::add_up() {
  totals_ = {};
  for (const PageIndex page : stale_pages_) {
    const Sifted& sifted = *table_[page];
    totals_.stale += sifted.counts.stale;
    totals_.stale_blocks += sifted.counts.stale_blocks;
    totals_.evaluations += sifted.counts.evaluations;
    if (sifted.counts.matched == 0) matched_pages_.erase(page);
    if (sifted.blocks.any != 0) {
      tabled_pages_.insert(page);
    } else {
      tabled_pages_.erase(page);
    }
  }
  matched_pages_.for_each([&](PageIndex page) {
    const Sifted& sifted = *table_[page];
    totals_.matched += sifted.counts.matched;
    totals_.held += sifted.counts.held;
    totals_.held_blocks += count_bits(sifted.blocks.any);
  });
}

std::uint64_t Selection::test_nanoseconds_per_block() const {
  const BoundKernel* first = list_test_ != nullptr ? list_test_ : pushed_down_;
  return (first != nullptr ? first->traits().nanoseconds_per_block : 0) +
         (rule_test_ != nullptr ? rule_test_->traits().condition_nanoseconds_per_block : 0);
}

/// With or without the cache, a kernel skips a costly body where the condition fails.
std::uint64_t Selection::body_nanoseconds() const {
  if (!tests_rule_) return 0;
  const KernelTraits& traits = rule_test_->traits();
  const std::uint32_t block_time =
      traits.nanoseconds_per_block -
      std::min(traits.nanoseconds_per_block, traits.condition_nanoseconds_per_block);
  return masked_time(block_time, totals_.held, totals_.held_blocks);
}

std::uint64_t Selection::plain_nanoseconds() const {
  const std::uint64_t blocks = driver_->block_count();
  return (blocks * (test_nanoseconds_per_block() + lone_lane_time)) + body_nanoseconds();
}

std::uint64_t Selection::cached_nanoseconds() const {
  if (!watch_) return body_nanoseconds();
  return (stale_pages_.size() * page_marks_time) + (totals_.stale_blocks * lone_block_time) +
         masked_time(test_nanoseconds_per_block(), totals_.stale, totals_.stale_blocks) +
         body_nanoseconds();
}

}  // namespace precept
