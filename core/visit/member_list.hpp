#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/combine/lists.hpp"
#include "core/visit/bound_kernel.hpp"
#include "core/visit/cursors.hpp"
#include "core/visit/selection.hpp"

namespace precept {

/// One of a rule's lists: its members as the rule starts, and on request a snapshot of their
/// values.
class MemberList {
 public:
  /// `condition` may be null. `page_kernel` is the rule's kernel if that visits this list on pages;
  /// the members are then known only to the `selection`.
  MemberList(RunContext& context, const QueryPlan& plan, std::uint32_t list, const Cursors& cursors,
             const RunHints& hints, std::unique_ptr<Kernel> condition, BoundKernel* page_kernel);

  void set_random_key(RandomKey key) {
    if (condition_) condition_->set_random_key(key);
  }
  /// Once the cursors are collected: false if it is certain to be empty.
  [[nodiscard]] bool may_have_members() const;
  /// Finds the members, before the cursors advance. Records are copied at once.
  void start();
  /// Until then a list of entities is only its `blocks`, from which lanes may be cleared.
  void list_members();
  [[nodiscard]] bool is_listed() const { return listed_; }
  [[nodiscard]] std::span<BlockLanes> blocks() { return blocks_; }
  /// After lanes have been cleared.
  void recount();
  /// Fills `view()`, unless that has been done in this run.
  void take_snapshot();

  [[nodiscard]] bool empty() const {
    return on_pages_ ? selection_->pages().empty() : count() == 0;
  }
  [[nodiscard]] std::uint32_t count() const {
    return listed_ ? static_cast<std::uint32_t>(keys_.size()) : unlisted_count_;
  }
  /// For entities, their slots.
  [[nodiscard]] std::span<const std::uint32_t> keys() const { return keys_; }
  [[nodiscard]] Members members() const;
  /// It stays in one place.
  [[nodiscard]] ListView& view() { return view_; }
  /// For a list of entities.
  [[nodiscard]] const Selection& selection() const { return *selection_; }
  /// Of conditions, in the last `start`.
  [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }

  /// A field of one of the list's own terms. It is in the snapshot, or else is written to `column`.
  Operand operand(FieldRef field, std::vector<double>& column) const;
  /// The same from the snapshot of `other`, if that has these members and this field.
  [[nodiscard]] std::optional<Operand> operand_from(const MemberList& other, FieldRef field) const;

 private:
  [[nodiscard]] RecordSpan pending_records() const;
  void find_blocks();
  void copy_records();
  void make_room_for_snapshot();
  void copy_term(std::uint32_t term);
  void copy_followed(const Holder& follow);
  /// Writes a field of a component or entity term for each member, `stride` doubles apart. What it
  /// writes for a member that lacks the component has no meaning.
  void gather(FieldRef field, double* out, std::size_t stride) const;
  /// Calls `visit(member, present)`.
  template <class Visit>
  void for_each_presence(const Term& term, const Visit& visit) const;
  /// Applies a condition that takes one member at a time.
  void keep_passing();

  const Store& store_;
  const QueryPlan& plan_;
  const Holder& list_;
  std::uint32_t index_;
  bool on_pages_;
  bool has_snapshot_ = false;
  bool listed_ = true;
  std::uint32_t unlisted_count_ = 0;
  std::uint64_t evaluations_ = 0;
  /// For a list of records.
  const RuleCursor* cursor_ = nullptr;
  std::unique_ptr<BoundKernel> condition_;
  std::optional<Selection> selection_;

  /// For records, their positions among those pending.
  std::vector<std::uint32_t> keys_;
  /// For entities, `keys_` again.
  std::vector<BlockLanes> blocks_;
  std::vector<double> records_;
  /// 0, 1, 2 and so on.
  std::vector<std::uint32_t> own_order_;
  ListView view_;
  /// The member that `keep_passing` is testing.
  ListView tested_;
};

}  // namespace precept
