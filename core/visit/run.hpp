#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/commands/command_applier.hpp"
#include "core/visit/page_visitor.hpp"
#include "core/visit/tuple_visitor.hpp"

namespace precept {

/// The means of running one rule, again and again. A run is `begin`, then `perform` for each part,
/// then `note_updates` and either `finish` or `abandon`. Only `perform` is for other threads.
class Run final : public Task {
 public:
  /// Takes the kernels out of `spec`, and prepares them.
  Run(RunContext& context, const QueryPlan& plan, Cursors& cursors, RuleSpec& spec);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  void set_random_key(RandomKey key);
  /// Fixes what the rule matches, and advances its cursors. The run has one part.
  void begin(bool timed, bool fused);

  /// Whether its visits are for the main thread alone.
  [[nodiscard]] bool stays_on_main() const;
  [[nodiscard]] Workload workload() const;
  /// Cuts the run into parts for this many threads, if it can be, and counts them.
  std::uint32_t divide(std::uint32_t threads);
  void perform(std::uint32_t part, std::uint32_t thread) override;

  /// Whether the next run can begin before earlier rules have made their updates, and the next rule
  /// before it has finished. Each of its pages then needs only that page to be up to date.
  [[nodiscard]] bool can_fuse() const {
    return may_ever_fuse_ && !scattered_ && rule_.own_list().selection().stays_plain();
  }
  /// In place of `perform`, for such a run. The first inserts the pages that it may visit.
  void start_fused(Bitset& pages);
  void visit_fused(PageIndex page, std::uint32_t thread);

  /// Whether it may leave an entity field that `References::settle` has yet to check.
  [[nodiscard]] bool unsettles() const { return unsettles_ && has_matches_; }
  void note_updates() noexcept;
  /// Applies the commands that the first `threads` threads have buffered.
  void finish(CommandApplier& applier, std::uint32_t threads);
  void abandon() noexcept;

  /// These fill in what the run knows.
  void describe(RuleReport& report) const;
  void describe(RuleStats& stats) const;
  void validate() const;

 private:
  [[nodiscard]] bool may_split() const {
    return rule_.mode.thread_obstacle == Obstacle::none && !rule_.kernel.traits().main_thread_only;
  }
  /// Returns whether the rule has any match.
  bool start_lists(bool fused);
  /// For a rule on pages: takes this run's matches as tuples if they lie far apart.
  void choose_visitor(bool fused);
  [[nodiscard]] bool is_on_pages() const { return visitor_ == page_visitor_.get(); }
  /// Whether fetching its records from other threads, or having those take turns to make lists,
  /// would cost more than they could save.
  [[nodiscard]] bool mostly_shares() const;

  RuleParts rule_;
  Cursors& cursors_;
  /// For `Kernel::open` and `Kernel::combine`, if they are to be called.
  FrameLayout overview_layout_;
  std::unique_ptr<BoundFrame> overview_;
  /// Each is there if the rule has had a use for it.
  std::unique_ptr<PageVisitor> page_visitor_;
  std::unique_ptr<TupleVisitor> tuple_visitor_;
  Visitor* visitor_ = nullptr;
  bool scattered_ = false;
  /// While it is scattered: see `Selection::edition`.
  std::uint64_t members_edition_ = 0;
  bool may_ever_fuse_ = false;
  bool unsettles_ = false;
  bool has_matches_ = false;
  bool divided_ = false;
  bool timed_ = false;
  std::uint64_t list_evaluations_ = 0;
  /// In the last run that had a match.
  std::uint64_t recorded_doubles_ = 0;
  std::uint64_t lists_made_ = 0;
  /// Of the last run that was timed.
  std::optional<std::uint64_t> nanoseconds_;
};

}  // namespace precept
