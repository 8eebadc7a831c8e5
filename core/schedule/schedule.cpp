#include "core/schedule/schedule.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/schedule/conflicts.hpp"
#include "core/store/digest.hpp"

namespace precept {
namespace {

void update_tracking(Rule& rule) {
  try {
    rule.update_tracking();
  } catch (...) {
    blame_rule(rule.id);
  }
}

/// What keeps a rule from both lanes and threads.
Obstacle common_obstacle(const Rule& rule) {
  if (rule.traits.main_thread_only) return Obstacle::main_thread_only;
  if (rule.visit == Visit::once) return Obstacle::runs_once;
  if (rule.visit == Visit::ordered) return Obstacle::writes_resource;
  return Obstacle::none;
}

}  // namespace

RuleId Schedule::add(std::string name, std::vector<Term> terms, std::unique_ptr<Kernel> kernel,
                     bool listed) {
  if (std::ranges::any_of(rules_, [&](const auto& rule) { return rule->name == name; })) {
    throw Error(ErrorCode::duplicate_name, "two rules are named \"" + name + "\"");
  }
  const auto id = static_cast<RuleId>(rules_.size());
  auto rule = std::make_unique<Rule>(id, std::move(name), std::move(terms), std::move(kernel),
                                     store_, runner_.threads());
  runner_.make_room(rule->terms.size());
  rules_.reserve(rules_.size() + 1);
  if (listed) {
    rule->stage = first_free_stage(*rule);
    listed_.reserve(listed_.size() + 1);
    staged_.insert(std::ranges::upper_bound(staged_, rule->stage, {}, &Rule::stage), rule.get());
    listed_.push_back(rule.get());
  }
  rules_.push_back(std::move(rule));
  return id;
}

std::uint32_t Schedule::first_free_stage(const Rule& rule) const {
  std::vector<Conflict> conflicts;
  for (auto earlier = staged_.rbegin(); earlier != staged_.rend(); ++earlier) {
    find_conflicts(rule, **earlier, conflicts);
    if (!conflicts.empty()) return (*earlier)->stage + 1;
  }
  return 0;
}

void Schedule::run_tick(std::uint64_t tick) {
  for (const auto& rule : rules_) rule->runs_this_tick = 0;
  if (!tracking_is_current_) {
    for (Rule* rule : listed_) update_tracking(*rule);
    tracking_is_current_ = true;
  }
  for (auto first = staged_.begin(); first != staged_.end();) {
    auto end = first;
    for (; end != staged_.end() && (*end)->stage == (*first)->stage; ++end) start_run(**end, tick);
    runner_.run({first, end});
    first = end;
  }
}

void Schedule::run_rule(RuleId id, std::uint64_t tick) {
  if (id >= rules_.size()) {
    throw Error(ErrorCode::invalid_argument, "there is no rule " + std::to_string(id));
  }
  Rule* const rule = rules_[id].get();
  update_tracking(*rule);
  start_run(*rule, tick);
  runner_.run({&rule, 1});
}

void Schedule::start_run(Rule& rule, std::uint64_t tick) const {
  if (!rule.uses_random) return;
  const std::uint64_t key =
      Digest().add(seed_).add(tick).add(rule.name_digest).add(rule.runs_this_tick++).value();
  rule.random_key = {static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(key >> 32U)};
}

std::vector<RuleReport> Schedule::explain() const {
  std::vector<RuleReport> reports;
  for (const Rule* rule : listed_) {
    RuleReport& report = reports.emplace_back();
    report.rule = rule->id;
    report.terms = rule->terms;
    report.stage = rule->stage;
    for (const Rule* other : listed_) {
      if (other != rule) find_conflicts(*rule, *other, report.conflicts);
    }
    const Obstacle common = common_obstacle(*rule);
    if (!rule->traits.vectorised) {
      report.not_vectorised = common != Obstacle::none ? common : Obstacle::scalar_kernel;
    }
    report.not_parallel =
        common == Obstacle::none && runner_.threads() == 1 ? Obstacle::one_thread : common;
  }
  return reports;
}

std::uint64_t Schedule::hash() const {
  // Summed, since the order in which rules were added is not state.
  std::uint64_t runs = 0;
  for (const auto& rule : rules_) {
    if (rule->runs_this_tick == 0) continue;
    runs += Digest().add(rule->name_digest).add(rule->runs_this_tick).value();
  }
  return Digest().add(seed_).add(runs).value();
}

void Schedule::validate() const {
  for (const auto& rule : rules_) {
    check_invariant(std::ranges::all_of(rule->buffers, &CommandBuffer::empty),
                    "no command outlives its stage");
  }
}

}  // namespace precept
