#include "core/visit/visit_order.hpp"

#include <algorithm>
#include <numeric>

#include "core/query/sorter.hpp"
#include "core/visit/parents_first.hpp"

namespace precept {
namespace {

class FieldOrder final : public VisitOrder {
 public:
  FieldOrder(SortedBy by, bool has_entities) : by_(by), has_entities_(has_entities) {}

  bool update(const MemberList& list, bool has_changed) override {
    if (has_entities_) {
      if (list.gather_operand(by_.field, keys_, !has_changed) && !has_changed) return false;
    } else if (const std::optional<Operand> field = list.in_snapshot(by_.field)) {
      keys_.resize(list.count());
      for (std::uint32_t member = 0; member < list.count(); ++member)
        keys_[member] = field->of(member);
    }
    order_.resize(keys_.size());
    std::iota(order_.begin(), order_.end(), 0U);
    sorter_.sort(order_, keys_, by_.descending);
    return true;
  }

  [[nodiscard]] bool needs_all_members() const override { return false; }

 private:
  SortedBy by_;
  bool has_entities_;
  /// By member, as of the last sort.
  std::vector<double> keys_;
  Sorter sorter_;
};

bool is_of_first_list(const QueryPlan& plan, FieldRef field) {
  if (!plan.gives_field(field) || plan.each_lists.empty()) return false;
  const Subject subject = plan.terms[field.term].subject;
  return plan.list_of[field.term] == plan.each_lists.front() && !plan.is_in_follow(field.term) &&
         subject != Subject::resource && subject != Subject::entity;
}

/// Whether all that a visit can see of others is what its parent's has done.
bool sees_parent_alone(const RuleParts& rule, FieldRef parent) {
  const QueryPlan& plan = rule.plan;
  const KernelTraits& traits = rule.kernel.traits();
  if (!traits.only_updates || traits.main_thread_only || plan.writes_resource ||
      !plan.lookups.empty() || rule.mode.binds_singly) {
    return false;
  }
  return std::ranges::all_of(plan.follows, [&](const TermGroup& follow) {
    const FieldRef via = plan.terms[follow.term].via;
    const bool is_parent = via.term == parent.term && via.field == parent.field;
    return plan.is_in_all(follow.term) ||
           std::ranges::none_of(follow.terms, [&](std::uint32_t term) {
             return is_parent ? rule.mode.uses[term].updates : plan.writes(plan.terms[term]);
           });
  });
}

}  // namespace

[[gnu::cold]] std::unique_ptr<VisitOrder> VisitOrder::of(const RuleParts& rule,
                                                         const RuleSpec& spec) {
  const QueryPlan& plan = rule.plan;
  if (const std::optional<FieldRef> parent = spec.parents_first) {
    plan.check_entity_field(*parent);
    if (spec.sorted_by || !plan.has_own_entity() || !is_of_first_list(plan, *parent)) {
      plan.refuse("can put parents first only by a component of its one each list");
    }
    return std::make_unique<ParentsFirst>(rule.context, plan, *parent,
                                          !sees_parent_alone(rule, *parent));
  }
  if (!spec.sorted_by) return nullptr;
  if (!is_of_first_list(plan, spec.sorted_by->field)) {
    plan.refuse("can be sorted only by a field of its first each list");
  }
  const Source source = plan.lists[plan.each_lists.front()].source;
  return std::make_unique<FieldOrder>(*spec.sorted_by, source == Source::entities);
}

}  // namespace precept
