#include "core/visit/run_mode.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "core/visit/frame_layouts.hpp"

namespace precept {
namespace {

Obstacle first_obstacle(std::initializer_list<std::pair<bool, Obstacle>> candidates) {
  for (const auto& [applies, obstacle] : candidates) {
    if (applies) return obstacle;
  }
  return Obstacle::none;
}

/// What one visit can do that bears on another.
struct Interference {
  bool updates_entity = false;
  bool restructures_entity = false;
  bool writes_resource = false;
  /// The same as the first two, to what a `follow` or a `lookup` reaches.
  bool updates_target = false;
  bool restructures_target = false;
  /// See `RunMode::binds_singly`.
  bool rebinds = false;

  void add(const QueryPlan& plan, std::span<const TermUse> uses, std::uint32_t writer) {
    const Term& written = plan.terms[writer];
    const TermUse use = uses[writer];
    const bool is_resource = written.subject == Subject::resource;
    writes_resource |= is_resource;
    updates_entity |= !is_resource && use.updates;
    restructures_entity |= !is_resource && use.restructures;
    // A lookup's commands are carried out between visits, whatever they are.
    restructures_target |= plan.is_in_lookup(writer);
    const auto names_written = [&](const Term& term) {
      return term.subject == written.subject && !written.definitions.empty() &&
             std::ranges::count(term.definitions, written.definitions.front()) != 0;
    };
    for (std::uint32_t index = 0; index < plan.terms.size(); ++index) {
      const Term& term = plan.terms[index];
      if (plan.is_in_all(index)) {
        // A kernel sees that a resource has gone only if that is in a cell.
        rebinds |= is_resource && use.restructures && names_written(term);
      } else if (term.subject == Subject::follow) {
        restructures_target |= written.subject == Subject::entity;
        // An entity that is visited once has followed its own fields before it writes them.
        const bool is_spent = plan.has_own_entity() && !is_resource && !plan.is_in_follow(writer) &&
                              !plan.is_in_lookup(writer) && !plan.is_in_follow(term.via.term);
        rebinds |= names_written(plan.terms[term.via.term]) && !is_spent &&
                   (use.redirects || (is_resource && use.restructures));
      } else if (term.subject == Subject::lookup) {
        restructures_target |= written.subject == Subject::entity;
      } else if ((plan.is_in_follow(index) || plan.is_in_lookup(index)) && names_written(term)) {
        updates_target |= use.updates && uses[index].binds;
        restructures_target |= use.restructures;
      }
    }
  }
};

/// Whether visits with different members of the first list see nothing of each other: they update
/// only that member, in components that no other term reaches, and need no numbers.
bool updates_first_member_alone(const QueryPlan& plan, std::span<const TermUse> uses) {
  for (std::uint32_t term = 0; term < uses.size(); ++term) {
    const Term& own = plan.terms[term];
    if (own.subject == Subject::spawns || own.subject == Subject::emits) return false;
    if (!uses[term].updates) continue;
    if (own.subject != Subject::component || plan.is_in_follow(term) ||
        plan.list_of[term] != plan.each_lists.front()) {
      return false;
    }
    for (std::uint32_t other = 0; other < uses.size(); ++other) {
      if (other != term && uses[other].binds && !plan.is_in_all(other) &&
          plan.name_alike(term, other)) {
        return false;
      }
    }
  }
  return !plan.uses_random;
}

}  // namespace

RunMode choose_mode(const QueryPlan& plan, const RuleSpec& spec) {
  if (!spec.kernel) plan.refuse("has no kernel");
  RunMode mode{{}, spec.custom_combine, spec.parallel, spec.grain, spec.impure};
  // The kernel is offered all that the query allows.
  for (std::uint32_t term = 0; term < plan.terms.size(); ++term) {
    TermUse& use = mode.uses.emplace_back(TermUse{plan.gives_value(term)});
    use.restructures = use.binds && plan.terms[term].access == Access::write;
    use.updates = use.restructures && !plan.terms[term].definitions.empty();
    use.redirects = use.updates && !plan.definition(term).entity_fields.empty();
  }
  spec.kernel->narrow_uses(unheld_shapes(plan), mode.uses);
  Interference between;
  for (std::uint32_t term = 0; term < mode.uses.size(); ++term) {
    if (mode.uses[term].updates || mode.uses[term].restructures) between.add(plan, mode.uses, term);
  }

  const Obstacle order = first_obstacle({
      {plan.each_lists.empty(), Obstacle::runs_once},
      {spec.sorted_by.has_value(), Obstacle::sorted},
      {plan.each_lists.size() > 1 || spec.custom_combine, Obstacle::combinations},
      {!plan.has_own_entity(), Obstacle::visits_records},
      {spec.parents_first.has_value(), Obstacle::parents_first},
  });
  mode.keyed_by_slot = order == Obstacle::none;
  mode.binds_singly = between.rebinds;
  if (between.rebinds || between.restructures_target ||
      (between.restructures_entity && !mode.keyed_by_slot)) {
    mode.visit = Visit::immediate;
  } else if (between.updates_target || (between.updates_entity && !mode.keyed_by_slot) ||
             plan.each_lists.empty()) {
    mode.visit = Visit::ordered;
  } else {
    mode.visit = between.writes_resource ? Visit::accumulating : Visit::independent;
  }
  const std::uint32_t own = plan.has_own_entity() ? plan.each_lists.front() : no_list;
  const bool has_when = own != no_list && std::ranges::count(spec.conditions, plan.lists[own].term,
                                                             &ListCondition::list) != 0;
  // A list's `when` can see through a follow only in a snapshot.
  if (mode.keyed_by_slot && spec.constraints.empty() && mode.visit != Visit::immediate &&
      !(has_when && plan.lists[own].has_follow)) {
    mode.frames = FrameKind::page;
  }

  const bool shares_entities = mode.visit >= Visit::ordered;
  mode.pushes_down = own != no_list && (mode.frames != FrameKind::page || shares_entities) &&
                     !has_when && !spec.parents_first && !spec.custom_combine &&
                     std::ranges::none_of(spec.constraints, [&](const Constraint& constraint) {
                       return plan.needs_every_member(constraint, own);
                     });
  const bool follows = between.updates_target || between.restructures_target;
  const bool narrows = std::ranges::any_of(
      plan.lists, [&](const TermGroup& list) { return is_narrowed(plan, list, spec.constraints); });
  mode.lane_obstacle = first_obstacle({
      {shares_entities && order != Obstacle::none, order},
      {follows, Obstacle::follows},
      {narrows, Obstacle::narrowed},
      {between.writes_resource, Obstacle::writes_resource},
  });
  const bool splits_by_first = order == Obstacle::combinations && !spec.custom_combine &&
                               mode.visit == Visit::ordered &&
                               updates_first_member_alone(plan, mode.uses);
  mode.thread_obstacle = first_obstacle({
      {order != Obstacle::none && !splits_by_first, order},
      {between.writes_resource, Obstacle::writes_resource},
      {shares_entities && !splits_by_first, Obstacle::follows},
      {!spec.parallel, Obstacle::hint},
  });
  return mode;
}

}  // namespace precept
