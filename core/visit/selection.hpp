#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/changes/reader_group.hpp"
#include "core/visit/bound_kernel.hpp"
#include "core/visit/cache_policy.hpp"
#include "core/visit/cursors.hpp"
#include "core/visit/run_mode.hpp"

namespace precept {

/// Which entities a list has in one run, as masks by page. A plain list is joined a page at a time,
/// on demand. One with `added`, `changed` or a condition is sifted into a table as the rule starts,
/// and while its conditions are cached only the stale lanes of that table are sifted again.
class Selection {
 public:
  /// `list_test` is the list's `when`, on pages. `rule_test` is the rule's own kernel, which
  /// narrows the list while its condition is cached, or a part of that condition, which always
  /// does. Either may be null.
  Selection(RunContext& context, const QueryPlan& plan, const TermGroup& list,
            const Cursors& cursors, const RunMode& mode, BoundKernel* list_test,
            BoundKernel* rule_test);

  /// Once the cursors are collected: false if it is certain to be empty.
  [[nodiscard]] bool may_have_members() const;
  /// As the rule starts. It may start or stop watching the conditions' inputs.
  void update() {
    driver_ = &join_driver(store_, filter_);
    if (tabled_ || rule_test_ != nullptr) refresh();
  }
  /// Whether the next `update` will test nothing, and neither start nor stop watching.
  [[nodiscard]] bool stays_plain() const {
    return !is_always_tabled_ && !watch_ && policy_.stance() == CachePolicy::Stance::resting;
  }

  /// These all hold from `update` until the store's structure changes, for any thread.
  [[nodiscard]] bool is_plain() const { return !tabled_; }
  /// Whether it is spread over blocks that have, on average, fewer members than this.
  [[nodiscard]] bool is_thinner_than(std::uint32_t lanes) const {
    return driver_->size() < driver_->block_count() * lanes;
  }
  [[nodiscard]] const Bitset& pages() const {
    return tabled_ ? tabled_pages_ : driver_->occupied_pages();
  }
  /// Finds the members in one of `pages()`. `lanes` is meaningful only for the blocks returned.
  MatchedBlocks load(PageIndex page, PageLanes& lanes) const {
    if (!tabled_) return join_page(store_, filter_, page, lanes);
    lanes = table_[page]->held;
    return table_[page]->blocks;
  }
  /// These two may overstate.
  [[nodiscard]] BlockMask blocks(PageIndex page) const {
    return tabled_ ? table_[page]->blocks.any : driver_->page(page)->blocks;
  }
  [[nodiscard]] std::uint32_t block_count() const {
    return tabled_ ? totals_.held_blocks : driver_->block_count();
  }
  /// For a plain list: it has the same members for as long as this is the same. Otherwise it is 0.
  [[nodiscard]] std::uint64_t edition() const;

  /// Whether the rule's whole condition holds for every member.
  [[nodiscard]] bool tests_rule() const { return tests_rule_ && !is_pushed_down_; }
  /// The entities that the rule's condition has left out.
  [[nodiscard]] std::uint32_t rejected() const { return totals_.rejected; }
  /// In the last `update`.
  [[nodiscard]] std::uint32_t evaluations() const { return totals_.evaluations; }

 private:
  struct Counts {
    std::uint32_t held = 0;
    std::uint32_t rejected = 0;
    std::uint32_t held_blocks = 0;
    /// These three are for the last update alone.
    std::uint32_t stale = 0;
    std::uint32_t stale_blocks = 0;
    std::uint32_t evaluations = 0;
  };

  struct alignas(cache_line_bytes) Sifted {
    /// The lanes that pass the rule's condition, and those that pass all but that.
    PageLanes held{};
    PageLanes rejected{};
    MatchedBlocks blocks;
    Counts counts;
  };

  /// Appends the terms that the condition reads to `inputs_`, if it may be cached.
  bool take_inputs(const BoundKernel& test);
  void refresh();
  [[nodiscard]] std::unique_ptr<ReaderGroup> watch_inputs() const;
  /// `stale` has the lanes to test again, or is null for all.
  void sift_pages(const LaneSet* stale);
  void sift(PageIndex page, const LaneSet* stale, std::uint32_t thread);
  void add_up();
  [[nodiscard]] std::uint64_t test_nanoseconds_per_block() const;
  void inform_policy();

  RunContext& context_;
  const Store& store_;
  const QueryPlan& plan_;
  const Filter& filter_;
  const RunMode& mode_;
  const BlockSet* driver_ = &store_.entities().alive();
  /// The list's `added` and `changed` terms.
  std::vector<const RuleCursor*> narrowing_;
  /// What these have pending is no member.
  std::vector<const RuleCursor*> left_out_;
  BoundKernel* list_test_;
  /// Null unless it is pushed down or may be cached.
  BoundKernel* rule_test_;
  bool is_pushed_down_;
  bool is_always_tabled_ = false;
  bool tabled_ = false;
  bool tests_rule_ = false;

  std::vector<std::uint32_t> inputs_;
  CachePolicy policy_{true};
  /// Only while caching: the lanes whose inputs have changed, or that may have joined or left.
  std::unique_ptr<ReaderGroup> watch_;
  /// Whether the table is right in every lane that `watch_` does not report.
  bool table_is_sound_ = false;

  std::vector<std::unique_ptr<Sifted>> table_;
  /// The table's pages with a lane that is held, and those that may have any lane.
  Bitset tabled_pages_;
  Bitset used_pages_;
  std::vector<PageIndex> stale_pages_;
  Counts totals_;
};

}  // namespace precept
