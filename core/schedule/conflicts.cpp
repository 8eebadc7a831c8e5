#include "core/schedule/conflicts.hpp"

#include <algorithm>
#include <optional>

namespace precept {
namespace {

/// The kind of definition that a term uses, apart from those that it spawns.
std::optional<ConflictCause> kind_used(const Term& term) {
  switch (term.subject) {
    case Subject::component:
    case Subject::removed:
      return ConflictCause::component;
    case Subject::resource:
      return ConflictCause::resource;
    case Subject::event:
    case Subject::emits:
      return ConflictCause::event;
    default:
      return std::nullopt;
  }
}

bool alters(const Term& term) {
  if (term.subject == Subject::emits) return true;
  return term.access == Access::write &&
         (term.subject == Subject::component || term.subject == Subject::resource);
}

bool could_see_spawn(const QueryPlan& plan, const QueryPlan& spawner) {
  return std::ranges::any_of(spawner.terms, [&](const Term& spawn) {
    const auto is_spawned = [&](ComponentId id) {
      return std::ranges::count(spawn.definitions, id) != 0;
    };
    // An excluded component rules nothing out, since a spawn may leave out any part.
    const auto could_match = [&](const Holder& holder) {
      return holder.source == Source::entities &&
             std::ranges::all_of(holder.filter.required, is_spawned);
    };
    // A cursor notes the new entity even if that does not match yet.
    const auto would_note = [&](const Term& term) {
      return term.subject == Subject::component && term.since != Since::ever &&
             is_spawned(term.definitions.front());
    };
    return spawn.subject == Subject::spawns && (std::ranges::any_of(plan.lists, could_match) ||
                                                std::ranges::any_of(plan.follows, could_match) ||
                                                std::ranges::any_of(plan.terms, would_note));
  });
}

}  // namespace

void find_conflicts(const Rule& rule, const Rule& other, std::vector<Conflict>& conflicts) {
  const auto first = static_cast<std::ptrdiff_t>(conflicts.size());
  const auto note = [&](ConflictCause cause, std::uint32_t definition = 0) {
    const Conflict conflict{other.id, cause, definition};
    if (std::find(conflicts.begin() + first, conflicts.end(), conflict) == conflicts.end()) {
      conflicts.push_back(conflict);
    }
  };
  if (&rule == &other) return note(ConflictCause::itself);

  for (const Term& mine : rule.plan.terms) {
    const std::optional<ConflictCause> kind = kind_used(mine);
    for (const Term& theirs : other.plan.terms) {
      if (!kind || kind != kind_used(theirs) || !(alters(mine) || alters(theirs))) continue;
      for (const std::uint32_t id : mine.definitions) {
        if (std::ranges::count(theirs.definitions, id) != 0) note(*kind, id);
      }
    }
  }
  using Plan = const QueryPlan&;
  const auto either_way = [&](const auto& holds) {
    return holds(rule.plan, other.plan) || holds(other.plan, rule.plan);
  };
  if (either_way([](Plan a, Plan b) { return a.destroys && b.sees_entities; })) {
    note(ConflictCause::destroys);
  }
  if (either_way([](Plan a, Plan b) { return a.spawns && (b.spawns || b.destroys); })) {
    note(ConflictCause::ids);
  }
  if (either_way(could_see_spawn)) note(ConflictCause::spawns);
}

}  // namespace precept
