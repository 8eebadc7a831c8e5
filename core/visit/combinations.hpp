#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/combine/combiner.hpp"
#include "core/combine/sweep.hpp"
#include "core/visit/member_list.hpp"
#include "core/visit/pruner.hpp"

namespace precept {

/// A stepwise rule's combinations, as its constraints allow them when it starts.
class Combinations final : private OperandSource {
 public:
  /// The combinations of the first `each` list's members from `first` up to `last`.
  struct alignas(cache_line_bytes) Stretch {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    /// False if they would take too much memory, and are left for a cursor to find.
    bool listed = false;
    /// For one after another: the member of each `each`, and then for each narrowed list a count
    /// and that many members.
    std::vector<std::uint32_t> words;
  };

  /// Throws `invalid_argument` for constraints that do not fit the query.
  Combinations(RunContext& context, const QueryPlan& plan,
               std::span<const std::unique_ptr<MemberList>> lists,
               std::vector<Constraint> constraints);

  /// The `all` lists that differ from one combination to the next.
  [[nodiscard]] std::span<const std::uint32_t> narrowed() const { return narrowed_; }

  /// Once the lists have started, and before their members are listed: see `Pruner`.
  void prune(bool parallel);
  /// Once the members are listed.
  void build();
  [[nodiscard]] std::uint32_t outer_count() const { return combiner_.outer_count(); }
  /// A guess at the time of finding one outer member's combinations.
  [[nodiscard]] std::uint64_t nanoseconds_per_search() const;
  /// The thread's own, just before the combinations of these outer members.
  CombineCursor& cursor(std::uint32_t thread, std::uint32_t first, std::uint32_t last) {
    cursors_[thread].start(combiner_, first, last);
    return cursors_[thread];
  }

  /// Finds all of them now on several threads, if that pays; otherwise the result is empty.
  std::span<const Stretch> find_ahead();

  /// For a rule whose visits may come in any order: whether this run's can be found by `sweep`.
  bool prepare_sweep();
  /// The narrowed list's snapshot in the grid's order, which keeps neighbours together in memory.
  [[nodiscard]] const double* swept_records() const { return swept_records_.data(); }
  /// As `Sweep::list`, whose words are laid out as those of a `Stretch`.
  std::span<const std::uint32_t> sweep(std::uint32_t thread, std::uint32_t& next,
                                       std::uint32_t last) {
    return sweep_.list(next, last, sweep_scratches_[thread]);
  }

 private:
  /// A field's values, for a list with no snapshot or a resource.
  struct Column {
    FieldRef field;
    std::vector<double> values;
    Operand operand;
    /// In this run.
    bool filled = false;
  };

  Operand operand(FieldRef field) override;
  void list(Stretch& stretch, std::uint32_t thread);

  RunContext& context_;
  const QueryPlan& plan_;
  std::span<const std::unique_ptr<MemberList>> lists_;
  std::vector<Constraint> constraints_;
  std::vector<std::uint32_t> narrowed_;
  std::vector<Members> members_;
  std::vector<Column> columns_;
  std::optional<Pruner> pruner_;
  Combiner combiner_;
  std::vector<CombineCursor> cursors_;
  std::vector<Stretch> stretches_;
  Sweep sweep_;
  std::vector<double> swept_records_;
  std::vector<SweepScratch> sweep_scratches_;
};

}  // namespace precept
