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

/// A kernel jumps over each group of four lanes that has no match.
std::uint64_t masked_time(std::uint64_t block_time, std::uint64_t lanes, std::uint64_t blocks) {
  return std::min(lanes * ((block_time * 4 / lanes_per_block) + lone_lane_time),
                  blocks * (block_time + (block_time / 4) + lone_lane_time));
}

}  // namespace

[[gnu::cold]] Selection::Selection(RunContext& context, const QueryPlan& plan,
                                   const TermGroup& list, const Cursors& cursors,
                                   const RunMode& mode, BoundKernel* list_test,
                                   BoundKernel* rule_test)
    : context_(context),
      store_(context.state.store),
      plan_(plan),
      filter_(list.filter),
      mode_(mode),
      list_test_(list_test),
      rule_test_(rule_test),
      is_pushed_down_(rule_test != nullptr && rule_test->layout().only_tests) {
  for (const std::uint32_t index : list.terms) {
    const Term& term = plan.terms[index];
    const RuleCursor* cursor = cursors.of(term, term.since);
    if (cursor != nullptr && cursor->members) narrowing_.push_back(cursor);
    if (term.since == Since::updated) left_out_.push_back(cursors.of(term, Since::added));
  }
  tabled_ = is_always_tabled_ = list_test != nullptr || is_pushed_down_ || !narrowing_.empty();
  if (is_pushed_down_) return;
  // A list that is narrowed to what has changed has nothing left to save.
  const bool may_cache = narrowing_.empty() && mode.impure != true &&
                         (list_test == nullptr || take_inputs(*list_test));
  if (!may_cache || rule_test == nullptr || !take_inputs(*rule_test)) rule_test_ = nullptr;
  if (may_cache && (list_test != nullptr || rule_test_ != nullptr)) {
    policy_ = CachePolicy(mode.impure);
  }
}

[[gnu::cold]] bool Selection::take_inputs(const BoundKernel& test) {
  const KernelTraits& traits = test.traits();
  if (!traits.pure_condition) return false;
  bool reads_entities = false;
  bool reads_time = false;
  for (const std::uint32_t input : traits.condition_terms) {
    const Term& term = plan_.terms[input];
    const Holding holding = test.layout().terms[input].holding;
    const bool is_resource = term.subject == Subject::resource;
    // A resource that the rule writes may change from one visit to the next.
    if (is_snapshot(holding) || holding == Holding::column || term.subject == Subject::random ||
        (is_resource && &test != list_test_ && plan_.writes(term))) {
      return false;
    }
    reads_entities |= !is_resource;
    reads_time |= is_resource && term.definitions.front() == time_resource;
  }
  if (!mode_.impure.has_value() && (reads_time || !reads_entities)) return false;
  inputs_.insert(inputs_.end(), traits.condition_terms.begin(), traits.condition_terms.end());
  return true;
}

bool Selection::may_have_members() const {
  return join_driver(store_, filter_).size() != 0 &&
         std::ranges::none_of(narrowing_, [](const RuleCursor* cursor) {
           return cursor->members->pending().used_pages().empty();
         });
}

std::uint64_t Selection::edition() const {
  if (tabled_) return 0;
  std::uint64_t sum = 1 + (filter_.required.empty() ? store_.entities().alive().edition() : 0);
  for_each_component(filter_, [&](ComponentId id) { sum += store_.component(id).set.edition(); });
  return sum;
}

void Selection::refresh() {
  const CachePolicy::Stance stance = policy_.stance();
  if ((stance == CachePolicy::Stance::caching) != (watch_ != nullptr)) {
    ++context_.watching_edition;
    watch_ = watch_ ? nullptr : watch_inputs();
  }
  tests_rule_ = is_pushed_down_ || (rule_test_ && stance != CachePolicy::Stance::resting);
  tabled_ = tests_rule_ || is_always_tabled_;
  if (tabled_) {
    const bool was_sound = std::exchange(table_is_sound_, false);
    if (watch_) watch_->collect();
    sift_pages(watch_ && !watch_->take_resources() && was_sound ? &watch_->pending() : nullptr);
    add_up();
    if (watch_) watch_->clear();
    table_is_sound_ = watch_ != nullptr;
  } else {
    totals_ = {};
  }
  if (policy_.adapts()) inform_policy();
  if (policy_.stance() != stance) ++context_.watching_edition;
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

void Selection::sift_pages(const LaneSet* stale) {
  if (stale == nullptr) {
    used_pages_.for_each([&](PageIndex page) { *table_[page] = {}; });
    used_pages_.clear();
  }
  const LaneSet* const only = narrowing_.empty() ? stale : &narrowing_.front()->members->pending();
  stale_pages_.clear();
  (only != nullptr ? only->used_pages() : driver_->occupied_pages()).for_each([&](PageIndex page) {
    tabled_pages_.make_room(page);
    used_pages_.make_room(page);
    if (page >= table_.size()) table_.resize(page + 1);
    if (!table_[page]) table_[page] = std::make_unique<Sifted>();
    stale_pages_.push_back(page);
    used_pages_.insert(page);
  });
  const bool parallel = mode_.parallel && !(list_test_ && list_test_->traits().main_thread_only) &&
                        !(rule_test_ && rule_test_->traits().main_thread_only);
  // The last update is the best guess at how much is stale.
  const std::uint64_t blocks = only != nullptr ? totals_.stale_blocks : driver_->block_count();
  const std::uint64_t nanoseconds =
      (stale_pages_.size() * join_page_time) + (blocks * test_nanoseconds_per_block());
  context_.executor.split(
      stale_pages_.size(), parallel ? nanoseconds : 0,
      [&](std::uint32_t part, std::uint32_t thread) { sift(stale_pages_[part], stale, thread); });
}

void Selection::sift(PageIndex page, const LaneSet* stale, std::uint32_t thread) {
  Sifted& sifted = *table_[page];
  Counts& counts = sifted.counts;
  PageLanes lanes;
  BlockMask blocks = join_page(store_, filter_, page, lanes).any;
  const auto narrow = [&](const LaneSet& marks, LaneMask flip) {
    if (flip == 0) blocks &= marks.blocks(page);
    for_each_bit(blocks & marks.blocks(page),
                 [&](std::uint32_t place) { lanes[place] &= (*marks.page(page))[place] ^ flip; });
  };
  for (const RuleCursor* cursor : narrowing_) narrow(cursor->members->pending(), 0);
  for (const RuleCursor* cursor : left_out_) narrow(cursor->members->pending(), all_lanes);
  if (stale != nullptr) narrow(*stale, 0);
  const BlockMask changed = stale != nullptr ? stale->blocks(page) : blocks;
  for_each_bit(stale != nullptr ? changed : 0, [&](std::uint32_t place) {
    const LaneMask marks = (*stale->page(page))[place];
    counts.held -= count_bits(sifted.held[place] & marks);
    counts.rejected -= count_bits(sifted.rejected[place] & marks);
    sifted.held[place] &= ~marks;
    sifted.rejected[place] &= ~marks;
  });

  // Moves the lanes that fail from `lanes` to `failed`, and counts those that are left.
  const auto apply = [&](BoundKernel& test, PageLanes& failed) {
    PageLanes& passed = test.frame(thread).matches = lanes;
    const MatchedBlocks tested = summarise(lanes, blocks);
    if (tested.any != 0 && !test.sift(thread, page, tested)) passed = {};
    for_each_bit(tested.any, [&](std::uint32_t place) {
      failed[place] |= lanes[place] & ~passed[place];
      lanes[place] &= passed[place];
    });
    return count_matched(lanes, {blocks});
  };
  PageLanes left_out{};
  counts.stale = count_matched(lanes, {blocks});
  counts.stale_blocks = count_bits(changed);
  const std::uint32_t matched = list_test_ ? apply(*list_test_, left_out) : counts.stale;
  const std::uint32_t held = tests_rule_ ? apply(*rule_test_, sifted.rejected) : matched;
  // The rule counts those that pass a part of its condition, as it tests them again.
  counts.evaluations =
      (list_test_ ? counts.stale : 0) + (tests_rule_ ? matched : 0) - (is_pushed_down_ ? held : 0);
  counts.held += held;
  counts.rejected += matched - held;
  for_each_bit(blocks, [&](std::uint32_t place) { sifted.held[place] |= lanes[place]; });
  const auto [any, full] = summarise(sifted.held, changed);
  sifted.blocks = {(sifted.blocks.any & ~changed) | any, (sifted.blocks.full & ~changed) | full};
}

void Selection::add_up() {
  totals_ = {};
  for (const PageIndex page : stale_pages_) {
    const Counts& counts = table_[page]->counts;
    totals_.stale += counts.stale;
    totals_.stale_blocks += counts.stale_blocks;
    totals_.evaluations += counts.evaluations;
  }
  tabled_pages_.clear();
  used_pages_.for_each([&](PageIndex page) {
    const Sifted& sifted = *table_[page];
    totals_.held += sifted.counts.held;
    totals_.rejected += sifted.counts.rejected;
    totals_.held_blocks += count_bits(sifted.blocks.any);
    if (sifted.blocks.any != 0) tabled_pages_.insert(page);
  });
}

std::uint64_t Selection::test_nanoseconds_per_block() const {
  return (list_test_ != nullptr ? list_test_->traits().nanoseconds_per_block : 0) +
         (rule_test_ != nullptr ? rule_test_->traits().condition_nanoseconds_per_block : 0);
}

void Selection::inform_policy() {
  const std::uint64_t test = test_nanoseconds_per_block();
  // With or without the cache, a kernel skips a costly body where the condition fails.
  std::uint64_t body = 0;
  if (tests_rule_) {
    const KernelTraits& traits = rule_test_->traits();
    const std::uint32_t whole = traits.nanoseconds_per_block;
    body = masked_time(whole - std::min(whole, traits.condition_nanoseconds_per_block),
                       totals_.held, totals_.held_blocks);
  }
  const std::uint64_t upkeep = (stale_pages_.size() * page_marks_time) +
                               (totals_.stale_blocks * lone_block_time) +
                               masked_time(test, totals_.stale, totals_.stale_blocks);
  policy_.note_run((driver_->block_count() * (test + lone_lane_time)) + body,
                   (watch_ ? upkeep : 0) + body);
}

}  // namespace precept
