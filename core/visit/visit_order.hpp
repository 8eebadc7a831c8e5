#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/query/sorter.hpp"
#include "core/visit/visitor.hpp"

namespace precept {

/// The order in which a rule takes the members of its first `each`: by a field, or so that each
/// comes after the member that it names.
class VisitOrder {
 public:
  /// Throws `invalid_argument` for an order that does not fit the query.
  VisitOrder(RuleParts& rule, const RuleSpec& spec);

  /// Sorts the list again if it `has_changed` or a parent has, and returns whether it did. Throws
  /// `rule_failed` for a cycle.
  bool update(bool has_changed);
  /// Positions in the list.
  [[nodiscard]] const std::uint32_t* order() const { return order_.data(); }

 private:
  void find_parents();
  /// Puts the members in slot order, each after any ancestors that are yet to come.
  void find_depths();

  RuleParts& rule_;
  FieldRef field_;
  bool descending_ = false;
  /// For parents first: the marks of the parents' fields.
  std::optional<ChangeLog::SetReader> parents_;
  /// The model's order is by depth, and then by slot. Where that cannot show, a tree's members stay
  /// together, and so in the cache.
  bool by_depth_ = false;
  std::vector<std::uint32_t> order_;
  std::vector<double> keys_;
  Sorter sorter_;
};

}  // namespace precept
