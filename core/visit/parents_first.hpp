#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/visit/visit_order.hpp"

namespace precept {

/// Orders a list of entities so that each comes after the member that it names.
class ParentsFirst final : public VisitOrder {
 public:
  /// The model's order is `by_depth`, and then by slot. Where that cannot show, members come in
  /// slot order, each after any ancestors that are yet to come, so that a tree stays in the cache.
  ParentsFirst(RunContext& context, const QueryPlan& plan, FieldRef parent, bool by_depth);

  /// Throws `rule_failed` for a cycle.
  bool update(const MemberList& list, bool has_changed) override;
  [[nodiscard]] bool needs_all_members() const override { return true; }

 private:
  void find_parents(const MemberList& list);
  /// Returns the greatest, and leaves `order_` as it is without `by_depth`.
  std::uint32_t find_depths(std::span<const Slot> slots);

  const Entities& entities_;
  const Component& component_;
  std::uint32_t offset_;
  bool by_depth_;
  ChangeLog::SetReader reader_;
  TreeScratch& scratch_;
};

}  // namespace precept
