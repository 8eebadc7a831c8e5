#include "core/schedule/tick_plan.hpp"

#include <algorithm>
#include <utility>

namespace precept {

void TickPlan::append(Rule& rule, std::uint32_t set) {
  const auto position = static_cast<std::uint32_t>(places_.size());
  claims_.append(rule);
  places_.push_back({&rule, set, first_free_stage(rule, set == no_place ? 0 : places_[set].stage)});
  const auto turn_of = [&](std::uint32_t place) {
    return std::pair(places_[place].stage, !places_[place].rule->is_set());
  };
  staged_.insert(std::ranges::upper_bound(staged_, turn_of(position), {}, turn_of), position);
  turns_.emplace_back();
  arranged_edition_.reset();
  for (Rule* member : rule.members) append(*member, position);
}

std::uint32_t TickPlan::first_free_stage(const Rule& rule, std::uint32_t earliest) const {
  if (rule.is_set() && !rule.gate) return earliest;
  const std::vector<Claim>& claims = claims_.of(static_cast<std::uint32_t>(places_.size()));
  std::vector<Conflict> conflicts;
  for (auto position = staged_.rbegin(); position != staged_.rend(); ++position) {
    const Place& earlier = places_[*position];
    const std::uint32_t after = earlier.next_stage();
    if (after <= earliest) break;
    find_conflicts(claims, earlier.rule->id, claims_.of(*position), conflicts);
    if (!conflicts.empty()) return after;
  }
  return earliest;
}

std::vector<Wait> TickPlan::waits_of(std::uint32_t position, const ClaimIndex& index) const {
  const std::uint32_t stage = places_[position].stage;
  std::vector<Wait> waits;
  if (stage == 0) return waits;
  std::vector<std::uint32_t> waiters{position};
  while (places_[waiters.back()].set != no_place) waiters.push_back(places_[waiters.back()].set);

  std::vector<Conflict> conflicts;
  for (const std::uint32_t waiter : waiters) {
    const Rule& rule = *places_[waiter].rule;
    if (places_[waiter].stage != stage || (rule.is_set() && !rule.gate)) continue;
    conflicts.clear();
    for (const std::uint32_t earlier : index.find(stage, claims_.of(waiter))) {
      if (earlier >= waiter || std::ranges::count(waiters, earlier) != 0) continue;
      find_conflicts(claims_.of(waiter), places_[earlier].rule->id, claims_.of(earlier), conflicts);
    }
    for (const Conflict& conflict : conflicts) waits.push_back({rule.id, conflict});
  }
  return waits;
}

void TickPlan::arrange(std::vector<Turn>& turns) const {
  for (const Place& place : places_) place.rule->listings = 0;
  for (const Place& place : places_) ++place.rule->listings;
  enum Role : std::uint8_t { set = 1, fusing = 2, apart = 4 };
  const auto role_of = [&](std::size_t index) {
    const Rule& rule = *places_[staged_[index]].rule;
    if (rule.is_set()) return set;
    // A rule has the state of only one run at a time.
    return rule.listings == 1 && rule.run->can_fuse() ? fusing : apart;
  };
  // The end of the stage that starts at `first`, and the roles in it.
  const auto survey = [&](std::size_t first) {
    std::size_t end = first;
    unsigned roles = 0;
    while (end < staged_.size() && places_[staged_[end]].stage == places_[staged_[first]].stage) {
      roles |= role_of(end++);
    }
    return std::pair(end, roles);
  };

  auto next = turns.begin();
  Turn turn;
  for (std::size_t first = 0; first < staged_.size();) {
    const auto [end, roles] = survey(first);
    const auto take = [&, last = end](unsigned wanted, bool fused) {
      if (!fused || !turn.fused) ++turn.round;
      turn.fused = fused;
      for (std::size_t index = first; index < last; ++index) {
        turn.place = staged_[index];
        if ((role_of(index) & wanted) != 0) *next++ = turn;
      }
    };
    // A set's condition reads only resources, so it need not wait for fused rules.
    take(set, turn.fused);
    if ((roles & apart) == 0) {
      take(fusing, true);
    } else if (turn.fused) {
      take(fusing, true);
      take(apart, false);
    } else if ((roles & fusing) != 0 && (survey(end).second & fusing) != 0) {
      take(apart, false);
      take(fusing, true);
    } else {
      take(fusing | apart, false);
    }
    first = end;
  }
}

std::vector<RuleReport> TickPlan::explain() const {
  std::vector<Turn> turns(places_.size());
  arrange(turns);
  std::vector<Turn> by_place(places_.size());
  for (const Turn& turn : turns) by_place[turn.place] = turn;
  ClaimIndex index;
  for (std::uint32_t position = 0; position < places_.size(); ++position) {
    index.add(places_[position].next_stage(), position, claims_.of(position));
  }
  index.sort();

  std::vector<RuleReport> reports;
  for (std::uint32_t position = 0; position < places_.size(); ++position) {
    const Place& place = places_[position];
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
    report.waits = waits_of(position, index);
    report.claims = claims_.of(position);
    report.fusion = by_place[position].fused ? by_place[position].round + 1 : 0;
    rule.run->describe(report);
  }
  return reports;
}

}  // namespace precept
