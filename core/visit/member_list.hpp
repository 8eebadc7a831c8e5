#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/visit/selection.hpp"

namespace precept {

/// One of a rule's lists: its members as the rule starts, and on request a snapshot of their
/// values. Entities are known first by their `selection`, then as `blocks`, and last as `keys`, and
/// each step is taken only for a rule that needs it.
class MemberList {
 public:
  /// `condition` may be null. `rule_test` is as for `Selection`.
  MemberList(RunContext& context, const QueryPlan& plan, std::uint32_t list, const Cursors& cursors,
             const RunMode& mode, std::unique_ptr<Kernel> condition, BoundKernel* rule_test);

  void set_random_key(RandomKey key) {
    if (condition_) condition_->set_random_key(key);
  }
  /// Once the cursors are collected: false if it is certain to be empty.
  [[nodiscard]] bool may_have_members() const {
    return selection_ ? selection_->may_have_members() : pending_records().count != 0;
  }
  /// Call before the cursors advance. It brings the selection up to date, or takes the records.
  void start();
  /// Finds the `blocks`, and applies a condition that needs a snapshot.
  void find_members();
  /// Leaves only these lanes of each of the `blocks`. The list must not be listed yet.
  void keep_only(std::span<const LaneMask> lanes);
  /// Finds the `keys`, and the values of every `operand`.
  void list_members();
  /// Lists it and fills `view()`, unless that has been done in this run.
  void take_snapshot();

  [[nodiscard]] bool is_listed() const { return listed_; }
  [[nodiscard]] std::span<const BlockLanes> blocks() const { return blocks_; }
  [[nodiscard]] std::uint32_t count() const { return count_; }
  /// For entities, their slots.
  [[nodiscard]] std::span<const std::uint32_t> keys() const { return {keys_.data(), count_}; }
  /// Goes up whenever it is listed with other members, or other operands, than before.
  [[nodiscard]] std::uint64_t edition() const { return edition_; }
  [[nodiscard]] Members members() const;
  /// It stays in one place.
  [[nodiscard]] ListView& view() { return view_; }
  /// For a list of entities.
  [[nodiscard]] const Selection& selection() const { return *selection_; }
  /// Of conditions, in this run.
  [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }

  /// A field of one of the list's own terms, as of its last listing. Ask once before any run.
  Operand operand(FieldRef field);
  /// Writes a field of a component or entity term for each member of some blocks, `stride` doubles
  /// apart. It is NaN for a member that lacks the component.
  void gather(FieldRef field, std::span<const BlockLanes> blocks, double* out,
              std::size_t stride = 1) const;

 private:
  struct Column {
    FieldRef field;
    std::vector<double> values = {};
  };

  [[nodiscard]] RecordSpan pending_records() const {
    return cursor_->records ? cursor_->records->unread() : cursor_->removals->pending();
  }
  [[nodiscard]] bool is_up_to_date(const Column& column) const;
  void take_records();
  void make_room_for_snapshot();
  void copy_term(std::uint32_t term);
  void copy_followed(const TermGroup& follow);
  /// Applies a condition that takes members from the snapshot.
  void keep_passing();

  const Store& store_;
  const QueryPlan& plan_;
  const TermGroup& list_;
  std::uint32_t index_;
  /// It has one of these two, for records or for entities.
  const RuleCursor* cursor_ = nullptr;
  std::optional<Selection> selection_;
  std::unique_ptr<BoundKernel> condition_;

  /// These five are for the present run.
  bool listed_ = true;
  bool has_snapshot_ = false;
  std::uint32_t count_ = 0;
  std::uint64_t evaluations_ = 0;
  std::vector<BlockLanes> blocks_;

  /// For records, their positions among those pending. It may have more than `count_`.
  std::vector<std::uint32_t> keys_;
  /// The selection's edition if `blocks_` are all of it, or else 0; and the same for `keyed_`, the
  /// blocks that `keys_` were made from.
  std::uint64_t found_edition_ = 0;
  std::uint64_t keyed_edition_ = 0;
  std::vector<BlockLanes> keyed_;
  std::vector<Column> columns_;
  std::uint64_t edition_ = 1;

  std::vector<double> records_;
  std::vector<std::uint32_t> positions_;
  ListView view_;
};

}  // namespace precept
