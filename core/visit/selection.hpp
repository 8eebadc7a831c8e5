#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/changes/reader_group.hpp"
#include "core/query/join.hpp"
#include "core/visit/bound_kernel.hpp"
#include "core/visit/cache_policy.hpp"
#include "core/visit/cursors.hpp"

namespace precept {

/// The ways in which a rule's own condition can narrow its list. It has at most one.
struct RuleTests {
  /// The kernel of a rule that visits the list on pages. It narrows while its condition is cached.
  BoundKernel* whole = nullptr;
  /// A part of the condition, which always narrows. The list then has no `when` of its own.
  BoundKernel* pushed_down = nullptr;
};

/// Which entities a list has in one run, as masks by page. A plain list is joined a page at a time,
/// on demand. One with `added`, `changed` or a condition is sifted into a table as the rule starts,
/// and while its conditions are cached only the stale lanes of that table are sifted again.
class Selection {
 public:
  /// `list_test` is the list's `when`, on pages, or null.
  Selection(RunContext& context, const QueryPlan& plan, const TermGroup& list,
            const Cursors& cursors, const RunHints& hints, BoundKernel* list_test,
            RuleTests rule_tests);

  /// Once the cursors are collected: false if it is certain to be empty.
  [[nodiscard]] bool may_have_members() const;
  /// As the rule starts. It may start or stop watching the conditions' inputs.
  void update() {
    driver_ = &join_driver(store_, filter_);
    if (needs_updates_) refresh();
  }

  /// Whether the next `update` will test nothing, and neither start nor stop watching.
  [[nodiscard]] bool stays_plain() const {
    return list_test_ == nullptr && pushed_down_ == nullptr && narrowing_.empty() && !watch_ &&
           policy_.stance() == CachePolicy::Stance::resting;
  }

  /// These all hold from `update` until the store's structure changes, for any thread.
  [[nodiscard]] const Bitset& pages() const {
    return tabled_ ? tabled_pages_ : driver_->occupied_pages();
  }
  /// Finds the members in one of `pages()`. `lanes` is meaningful only for the blocks returned.
  MatchedBlocks load(PageIndex page, PageLanes& lanes) const {
    if (!tabled_) return join_page(store_, filter_, page, lanes);
    lanes = table_[page]->held;
    return table_[page]->blocks;
  }
  /// For a plain list: it has the same members for as long as this is the same.
  [[nodiscard]] std::optional<std::uint64_t> edition() const;
  /// Whether it is spread over blocks that have, on average, fewer members than this.
  [[nodiscard]] bool is_thinner_than(std::uint32_t lanes) const {
    return driver_->size() < driver_->block_count() * lanes;
  }
  /// These two may overstate.
  [[nodiscard]] BlockMask blocks(PageIndex page) const;
  [[nodiscard]] std::uint32_t block_count() const;

  /// Whether the rule's own condition holds for every member.
  [[nodiscard]] bool tests_rule() const { return tests_rule_; }
  /// With `tests_rule`: the entities that matched before that condition.
  [[nodiscard]] std::uint64_t matches() const { return totals_.matched; }
  /// The same for any list, for a run that ends before it has met them all.
  [[nodiscard]] std::uint64_t count() const;
  /// The entities that a pushed-down condition has left out.
  [[nodiscard]] std::uint64_t rejected() const {
    return pushed_down_ != nullptr ? totals_.matched - totals_.held : 0;
  }
  /// In the last `update`.
  [[nodiscard]] std::uint64_t evaluations() const { return totals_.evaluations; }

 private:
  struct Counts {
    std::uint64_t matched = 0;
    std::uint64_t held = 0;
    std::uint64_t held_blocks = 0;
    /// These three are for the last update alone.
    std::uint64_t stale = 0;
    std::uint64_t stale_blocks = 0;
    std::uint64_t evaluations = 0;
  };

  struct alignas(cache_line_bytes) Sifted {
    /// Before and after the rule's condition.
    PageLanes matched{};
    PageLanes held{};
    MatchedBlocks blocks;
    Counts counts;
  };

  /// Appends the terms that the condition reads to `inputs_`, if it may be cached.
  bool take_inputs(const BoundKernel& test);
  void refresh();
  void follow_policy();
  [[nodiscard]] std::unique_ptr<ReaderGroup> watch_inputs() const;
  void find_stale_pages(bool all_stale);
  void sift_stale_pages(bool all_stale);
  /// These two give the lanes of a page that are to be tested, and take them out of its table.
  BlockMask restart(PageIndex page, PageLanes& lanes);
  BlockMask reopen(PageIndex page, PageLanes& lanes);
  void sift(PageIndex page, bool all_stale, std::uint32_t thread);
  void add_up();

  [[nodiscard]] std::uint64_t test_nanoseconds_per_block() const;
  [[nodiscard]] std::uint64_t body_nanoseconds() const;
  [[nodiscard]] std::uint64_t plain_nanoseconds() const;
  [[nodiscard]] std::uint64_t cached_nanoseconds() const;

  RunContext& context_;
  const Store& store_;
  const QueryPlan& plan_;
  const Filter& filter_;
  /// See `join_driver`. It is found by `update`.
  const BlockSet* driver_ = &store_.entities().alive();
  bool needs_updates_ = false;
  bool tabled_ = false;
  bool tests_rule_ = false;
  const RunHints& hints_;
  /// The list's `added` and `changed` terms.
  std::vector<const RuleCursor*> narrowing_;
  /// What these have pending is no member.
  std::vector<const RuleCursor*> left_out_;
  BoundKernel* list_test_;
  BoundKernel* pushed_down_;
  /// Null unless its condition may be cached.
  BoundKernel* rule_test_ = nullptr;

  std::vector<std::uint32_t> inputs_;
  CachePolicy policy_{true};
  /// Only while caching: the lanes whose inputs have changed, or that may have joined or left.
  std::unique_ptr<ReaderGroup> watch_;
  /// Whether the table is right in every lane that `watch_` does not report.
  bool table_is_sound_ = false;

  std::vector<std::unique_ptr<Sifted>> table_;
  /// The table's pages with a lane that is held, and those with one that is matched.
  Bitset tabled_pages_;
  Bitset matched_pages_;
  Counts totals_;
  /// What `count` last found in a plain list, and at which `edition`.
  mutable std::uint32_t count_ = 0;
  mutable std::optional<std::uint64_t> counted_edition_;
  /// During `update`.
  std::vector<PageIndex> stale_pages_;
};

}  // namespace precept
