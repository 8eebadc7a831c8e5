#include "core/schedule/conflicts.hpp"

#include <algorithm>

namespace precept {
namespace {

bool contend(const Term& first, const Term& second) {
  return (first.subject == Subject::component || first.subject == Subject::resource) &&
         first.subject == second.subject && first.definitions == second.definitions &&
         (first.access == Access::write || second.access == Access::write);
}

bool visits_entities(const Rule& rule) { return rule.visit != Visit::once; }

/// An excluded component rules nothing out, since a spawn may leave out any part.
bool could_match_spawn(const Rule& rule, const Rule& spawner) {
  return visits_entities(rule) && std::ranges::any_of(spawner.terms, [&](const Term& term) {
           return term.subject == Subject::spawns &&
                  std::ranges::all_of(rule.filter.required, [&](ComponentId id) {
                    return std::ranges::count(term.definitions, id) != 0;
                  });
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
  for (const Term& mine : rule.terms) {
    for (const Term& theirs : other.terms) {
      if (!contend(mine, theirs)) continue;
      note(mine.subject == Subject::component ? ConflictCause::component : ConflictCause::resource,
           mine.definitions.front());
    }
  }
  const auto either_way = [&](const auto& holds) {
    return holds(rule, other) || holds(other, rule);
  };
  if (either_way([](const Rule& a, const Rule& b) { return a.destroys && visits_entities(b); })) {
    note(ConflictCause::destroys);
  }
  if (either_way(
          [](const Rule& a, const Rule& b) { return a.spawns && (b.spawns || b.destroys); })) {
    note(ConflictCause::ids);
  }
  if (either_way(could_match_spawn)) note(ConflictCause::spawns);
}

}  // namespace precept
