#include "core/visit/run_mode.hpp"

#include <initializer_list>
#include <utility>

namespace precept {
namespace {

Obstacle first_obstacle(std::initializer_list<std::pair<bool, Obstacle>> candidates) {
  for (const auto& [applies, obstacle] : candidates) {
    if (applies) return obstacle;
  }
  return Obstacle::none;
}

}  // namespace

RunMode choose_mode(const QueryPlan& plan, const RuleSpec& spec) {
  bool follows = false;
  bool changes_followed = false;
  // A kernel on pages sees that a resource has gone only if that is in a cell.
  bool writes_listed_resource = false;
  for (std::uint32_t index = 0; index < plan.terms.size(); ++index) {
    const Term& term = plan.terms[index];
    if (plan.is_in_all(index)) {
      writes_listed_resource |= term.subject == Subject::resource && plan.writes(term);
    } else {
      follows |= term.subject == Subject::follow;
      changes_followed |= plan.is_in_follow(index) && plan.writes(term);
    }
  }
  changes_followed |= follows && plan.destroys;

  const Obstacle order = first_obstacle({
      {plan.each_lists.empty(), Obstacle::runs_once},
      {plan.each_lists.size() > 1 || spec.custom_combine, Obstacle::combinations},
      {!plan.has_own_entity(), Obstacle::visits_records},
      {spec.parents_first.has_value(), Obstacle::parents_first},
  });
  const Obstacle stepwise = first_obstacle({
      {order != Obstacle::none, order},
      {follows, Obstacle::follows},
      {!spec.constraints.empty(), Obstacle::narrowed},
      {writes_listed_resource, Obstacle::writes_resource},
  });

  RunMode mode;
  if (stepwise == Obstacle::none) {
    mode.visit = plan.writes_resource ? Visit::ordered : Visit::independent;
  }
  mode.writes_own_entity = order == Obstacle::none && !changes_followed;
  mode.custom_combine = spec.custom_combine;
  mode.lane_obstacle = first_obstacle({
      {stepwise != Obstacle::none, stepwise},
      {plan.writes_resource, Obstacle::writes_resource},
  });
  mode.thread_obstacle = first_obstacle({
      {order != Obstacle::none, order},
      {plan.writes_resource, Obstacle::writes_resource},
      {changes_followed, Obstacle::follows},
      {!spec.parallel, Obstacle::hint},
  });
  return mode;
}

}  // namespace precept
