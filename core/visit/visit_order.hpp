#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/kernel/rule_spec.hpp"
#include "core/visit/visitor.hpp"

namespace precept {

/// The order in which a rule takes the members of its first `each`, where that is not their own.
class VisitOrder {
 public:
  /// Null for a rule with none. Throws `invalid_argument` for one that does not fit the query.
  [[nodiscard]] static std::unique_ptr<VisitOrder> of(const RuleParts& rule, const RuleSpec& spec);
  virtual ~VisitOrder() = default;

  /// Sorts the list again if it `has_changed` or what orders it may have. Returns whether it did.
  virtual bool update(const MemberList& list, bool has_changed) = 0;
  /// Whether a member that is in no combination still bears on the order of the others.
  [[nodiscard]] virtual bool needs_all_members() const = 0;
  /// Positions in the list.
  [[nodiscard]] std::span<const std::uint32_t> order() const { return order_; }

 protected:
  std::vector<std::uint32_t> order_;
};

}  // namespace precept
