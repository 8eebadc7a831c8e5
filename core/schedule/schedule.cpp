#include "core/schedule/schedule.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/store/digest.hpp"

namespace precept {
namespace {

/// This many ticks are timed after statistics have been asked for. Otherwise ever fewer are, since
/// reading a JavaScript host's clock makes garbage.
constexpr std::uint32_t ticks_timed_on_request = 64;

/// A thread's room on the timeline. A rule has three spans, and one for each part that the thread
/// takes of it, of which a small `grain` makes any number.
constexpr std::size_t spans_per_place = 16;
constexpr std::size_t spare_spans = 2048;

[[noreturn]] void refuse_name(const std::string& name) {
  throw Error(ErrorCode::duplicate_name, "two rules are named \"" + name + "\"");
}

}  // namespace

std::size_t Schedule::position(RuleId id) const {
  const auto is_earlier = [id](const auto& rule) { return rule->id < id; };
  return static_cast<std::size_t>(std::ranges::partition_point(rules_, is_earlier) -
                                  rules_.begin());
}

Rule& Schedule::find(RuleId id) const {
  const std::size_t found = position(id);
  if (found == rules_.size() || rules_[found]->id != id) {
    throw Error(ErrorCode::invalid_argument, "there is no rule " + std::to_string(id));
  }
  return *rules_[found];
}

void Schedule::check_name_is_free(const std::string& name, Registration registration) const {
  for (const auto& rule : rules_) {
    if (rule->plan.name != name) continue;
    if (rule->proposed || registration != Registration::proposed) refuse_name(name);
  }
}

RuleId Schedule::add(RuleSpec spec, Registration registration) {
  check_name_is_free(spec.name, registration);
  return insert_rule(std::make_unique<Rule>(next_id_, std::move(spec), context_), registration);
}

RuleId Schedule::add(SetSpec spec, Registration registration) {
  check_name_is_free(spec.name, registration);
  std::vector<Rule*> members;
  members.reserve(spec.members.size());
  for (const RuleId id : spec.members) {
    members.push_back(&find(id));
    if (members.back()->proposed && registration != Registration::proposed) {
      throw Error(ErrorCode::invalid_argument,
                  "set \"" + spec.name + "\" has a proposed member, so it must be proposed too");
    }
  }
  return insert_rule(
      std::make_unique<Rule>(next_id_, std::move(spec), std::move(members), context_),
      registration);
}

RuleId Schedule::insert_rule(std::unique_ptr<Rule> rule, Registration registration) {
  rule->proposed = registration == Registration::proposed;
  TickPlan tick_plan;
  if (registration == Registration::listed) {
    tick_plan = tick_plan_;
    tick_plan.append(*rule);
  }
  // No round has a rule twice, so a tick never has to grow this.
  due_.reserve(rules_.capacity() + 1);
  rules_.push_back(std::move(rule));
  ++next_id_;
  if (registration == Registration::listed) tick_plan_ = std::move(tick_plan);
  if (registration != Registration::proposed) resume_awaited(*rules_.back());
  note_watching_changed();
  return rules_.back()->id;
}

void Schedule::set_rules(std::span<const RuleId> listed) {
  TickPlan tick_plan;
  for (const RuleId id : listed) tick_plan.append(find(id));
  std::vector<bool> kept(rules_.size());
  for (const TickPlan::Place& place : tick_plan.places()) kept[position(place.rule->id)] = true;

  std::vector<std::pair<Rule*, Rule*>> successions;
  for (const auto& rule : rules_) {
    if (!rule->proposed || !kept[position(rule->id)]) continue;
    for (const auto& old : rules_) {
      if (old->proposed || old->plan.name != rule->plan.name) continue;
      if (kept[position(old->id)]) refuse_name(old->plan.name);
      successions.emplace_back(rule.get(), old.get());
    }
  }

  for (const auto& [rule, old] : successions) rule->progress.take_over(old->progress);
  for (std::size_t index = 0; index < rules_.size(); ++index) {
    std::unique_ptr<Rule>& rule = rules_[index];
    if (std::exchange(rule->proposed, false) && kept[index]) resume_awaited(*rule);
    if (!kept[index]) rule.reset();
  }
  std::erase(rules_, nullptr);
  context_.executor.timeline().clear();
  tick_plan_ = std::move(tick_plan);
  note_watching_changed();
}

void Schedule::withdraw() noexcept {
  for (auto& rule : rules_) {
    if (rule->proposed) rule.reset();
  }
  std::erase(rules_, nullptr);
  note_watching_changed();
}

void Schedule::enable(RuleId id, bool enabled) { find(id).progress.enabled = enabled; }

void Schedule::add_due(Rule& rule, std::uint64_t tick) {
  if (!rule.plan.resources_allow()) return;
  due_.push_back(&rule);
  Progress& progress = rule.progress;
  ++progress.runs;
  if (!rule.plan.uses_random) return;
  const std::uint64_t key =
      Digest().add(seed_).add(tick).add(rule.name_digest).add(progress.runs_this_tick++).value();
  rule.run->set_random_key(
      {static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(key >> 32U)});
}

void Schedule::run_due(bool timed, bool fused) {
  if (due_.empty()) return;
  runner_.run(due_, timed, fused);
  due_.clear();
}

void Schedule::run_tick(std::uint64_t tick) {
  for (const auto& rule : rules_) rule->progress.runs_this_tick = 0;
  for (const auto& rule : awaited_) rule->progress.runs_this_tick = 0;
  const bool timed = ticks_to_time_ != 0 || std::has_single_bit(tick);
  if (ticks_to_time_ != 0) --ticks_to_time_;

  due_.clear();
  ++context_.epoch;
  const std::span<TickPlan::Place> places = tick_plan_.places();
  const Timeline::Tick recorded(context_.executor.timeline(), tick);
  const Pool::Burst burst = context_.executor.start_burst();
  runner_.start_tick();
  TickPlan::Turn last;
  for (const TickPlan::Turn& turn : tick_plan_.turns(context_.watching_edition)) {
    if (turn.round != last.round) run_due(timed, last.fused);
    last = turn;
    TickPlan::Place& place = places[turn.place];
    Rule& rule = *place.rule;
    const bool runs =
        rule.progress.enabled && (place.set == TickPlan::no_place || places[place.set].open);
    if (rule.is_set()) {
      const Timeline::Entry entry = runner_.record(rule, Work::select);
      place.open = runs && rule.admits_members();
    } else if (runs) {
      add_due(rule, tick);
    }
  }
  run_due(timed, last.fused);
  report_overflow();
}

void Schedule::report_overflow() {
  Rule* first = nullptr;
  for (const auto& rule : rules_) {
    if (rule->progress.cursors.empty() || rule->progress.cursors.find_overflow() == nullptr)
      continue;
    if (first == nullptr || rule->plan.name < first->plan.name) first = rule.get();
  }
  if (first == nullptr) return;
  std::string missed;
  while (RuleCursor* cursor = first->progress.cursors.find_overflow()) {
    missed += (missed.empty() ? "" : " and ") + cursor->definition->name;
    cursor->overflowed() = false;
  }
  throw RuleFailure(ErrorCode::backlog_overflow,
                    "it had not run for so long that its oldest records of " + missed +
                        " were dropped; it has now run on the rest",
                    first->id, 0);
}

void Schedule::run(RuleId id, std::uint64_t tick) {
  due_.clear();
  ++context_.epoch;
  run_in_order(find(id), tick);
  report_overflow();
}

void Schedule::run_in_order(Rule& rule, std::uint64_t tick) {
  if (!rule.is_set()) {
    add_due(rule, tick);
    run_due(ticks_to_time_ != 0, rule.run->can_fuse());
  } else if (rule.admits_members()) {
    for (Rule* member : rule.members) {
      if (member->progress.enabled) run_in_order(*member, tick);
    }
  }
}

std::vector<RuleStats> Schedule::stats() {
  std::vector<RuleStats> all;
  for (const auto& rule : rules_) {
    if (rule->is_set()) continue;
    all.push_back({rule->id, rule->progress.runs});
    rule->run->describe(all.back());
  }
  ticks_to_time_ = ticks_timed_on_request;
  return all;
}

const Timeline& Schedule::timeline(bool records) {
  Timeline& timeline = context_.executor.timeline();
  timeline.make_room(records ? context_.executor.threads() : 0,
                     spare_spans + (spans_per_place * tick_plan_.places().size()));
  return timeline;
}

std::uint64_t Schedule::hash() const {
  // Summed, since the order in which rules were added is not state.
  std::uint64_t sum = 0;
  const Handles& handles = context_.state.handles;
  for (const auto& rule : rules_) {
    if (!rule->proposed) sum += rule->progress.hash(rule->name_digest, handles);
  }
  for (const auto& rule : awaited_) {
    sum += rule->progress.hash(Digest().add(rule->name).value(), handles);
  }
  return Digest().add(seed_).add(sum).value();
}

void Schedule::validate() const {
  for (const auto& rule : rules_) {
    if (!rule->is_set()) rule->run->validate();
  }
}

}  // namespace precept
