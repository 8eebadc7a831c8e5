#include "core/schedule/agenda.hpp"

#include <algorithm>
#include <utility>

#include "core/schedule/conflicts.hpp"

namespace precept {

void Agenda::append(Rule& rule, std::uint32_t set) {
  const auto position = static_cast<std::uint32_t>(places_.size());
  places_.push_back({&rule, set, first_free_stage(rule, set == no_place ? 0 : places_[set].stage)});
  const auto turn_of = [&](std::uint32_t place) {
    return std::pair(places_[place].stage, !places_[place].rule->is_set());
  };
  staged_.insert(std::ranges::upper_bound(staged_, turn_of(position), {}, turn_of), position);
  for (Rule* member : rule.members) append(*member, position);
}

std::uint32_t Agenda::first_free_stage(const Rule& rule, std::uint32_t earliest) const {
  if (rule.is_set() && !rule.gate) return earliest;
  std::vector<Conflict> conflicts;
  for (auto position = staged_.rbegin(); position != staged_.rend(); ++position) {
    const Place& earlier = places_[*position];
    const std::uint32_t after = earlier.stage + (earlier.rule->is_set() ? 0 : 1);
    if (after <= earliest) break;
    find_conflicts(rule, *earlier.rule, conflicts);
    if (!conflicts.empty()) return after;
  }
  return earliest;
}

std::vector<RuleReport> Agenda::explain() const {
  std::vector<RuleReport> reports;
  std::vector<const Rule*> compared;
  for (const Place& place : places_) {
    const Rule& rule = *place.rule;
    if (rule.is_set()) continue;
    RuleReport& report = reports.emplace_back();
    report.rule = rule.id;
    report.terms = rule.plan.terms;
    report.stage = place.stage;
    report.enabled = rule.progress.enabled;
    for (std::uint32_t set = place.set; set != no_place; set = places_[set].set) {
      report.sets.insert(report.sets.begin(), places_[set].rule->id);
      report.enabled &= places_[set].rule->progress.enabled;
    }
    compared.clear();
    for (const Place& other : places_) {
      if (&other == &place || other.rule->is_set()) continue;
      if (std::ranges::find(compared, other.rule) != compared.end()) continue;
      compared.push_back(other.rule);
      find_conflicts(rule, *other.rule, report.conflicts);
    }
    rule.run->describe(report);
  }
  return reports;
}

}  // namespace precept
