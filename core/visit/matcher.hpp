#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/combine/combine_cursor.hpp"
#include "core/visit/pruner.hpp"
#include "core/visit/visit_order.hpp"

namespace precept {

/// Finds the combinations of a rule's lists: as its constraints allow, in the order that it asks
/// for, or as its kernel chooses. A run has numbered **starts**, such as the members of the first
/// `each`, and a thread lists the combinations of a range of them.
class Matcher final : OperandSource {
 public:
  /// Throws `invalid_argument` for constraints or an order that do not fit the query.
  Matcher(RuleParts& rule, const RuleSpec& spec);

  /// The `all` lists that differ from one combination to the next.
  [[nodiscard]] std::span<const std::uint32_t> narrowed() const {
    return combiner_ ? combiner_->narrowed() : std::span<const std::uint32_t>();
  }
  /// Whether listing the combinations involves a search.
  [[nodiscard]] bool searches() const { return !constraints_.empty(); }

  /// Once the lists have started. Returns whether the combinations are those of the last run.
  bool start();
  /// For a rule that chooses its own: asks its open kernel, which may give an entity twice.
  void choose(Frame& overview);
  [[nodiscard]] std::uint32_t start_count() const { return start_count_; }

  void open(std::uint32_t thread, std::uint32_t first, std::uint32_t last);
  /// These two are as for `CombineCursor`.
  const Combinations& next(std::uint32_t thread, std::uint32_t capacity);
  std::uint32_t skip(std::uint32_t thread, std::uint32_t kept) {
    return combiner_ && !plan_.uses_random ? threads_[thread].cursor->skip(kept) : 0;
  }
  /// Later combinations may leave out an entity that has been destroyed.
  void remove(Slot slot) {
    if (combiner_ && combiner_->remove(slot)) edition_.reset();
  }

  void describe(Indexes& indexes) const;

 private:
  /// One thread's place among the starts: a cursor's if there is a combiner, or else the rest.
  struct alignas(cache_line_bytes) Progress {
    std::optional<CombineCursor> cursor;
    std::uint32_t next = 0;
    std::uint32_t last = 0;
    Combinations batch;
  };

  Operand operand(FieldRef field) override;
  /// Returns whether any has changed.
  bool read_resources();
  std::span<const Members> members();
  /// Gives the narrowed list a snapshot in which its members stand at their places in the grid.
  void copy_in_grid_order(const Grid& grid);

  RuleParts& rule_;
  const QueryPlan& plan_;
  std::vector<Constraint> constraints_;
  std::optional<VisitOrder> order_;
  /// These are for a rule with constraints, or with several `each` lists.
  std::optional<Combiner> combiner_;
  std::optional<Pruner> pruner_;
  std::vector<Members> members_;
  /// The fields of resources that constraints name, with their values.
  std::vector<std::pair<FieldRef, double>> resources_;
  std::vector<double> sorted_records_;

  std::vector<Progress> threads_;
  std::uint32_t start_count_ = 0;
  /// The sum of the lists' editions when the last run found its combinations, if that succeeded.
  std::optional<std::uint64_t> edition_;
  std::vector<std::uint32_t> chosen_;
};

}  // namespace precept
