// The world's rules and ticks.

#include <cmath>
#include <utility>

#include "core/feeds/searches.hpp"
#include "core/rollback/history.hpp"
#include "core/schedule/conflicts.hpp"
#include "core/schedule/schedule.hpp"
#include "core/state/state_hash.hpp"
#include "core/world.hpp"

namespace precept {
namespace {

class BusyScope {
 public:
  explicit BusyScope(bool& busy) : busy_(busy) { busy_ = true; }
  BusyScope(const BusyScope&) = delete;
  BusyScope& operator=(const BusyScope&) = delete;
  ~BusyScope() { busy_ = false; }

 private:
  bool& busy_;
};

class TickScope {
 public:
  TickScope(State& state, double dt) : state_(state) { state_.start_tick(dt); }
  TickScope(const TickScope&) = delete;
  TickScope& operator=(const TickScope&) = delete;
  ~TickScope() { state_.end_tick(); }

 private:
  State& state_;
};

}  // namespace

RuleId World::add_rule(RuleSpec spec, Registration registration) {
  check_idle();
  const BusyScope scope(busy_);
  state_.references.add_rule(spec.terms);
  return schedule_->add(std::move(spec), registration);
}

RuleId World::add_rule(std::string name, std::vector<Term> terms, std::unique_ptr<Kernel> kernel,
                       Registration registration) {
  return add_rule({std::move(name), std::move(terms), std::move(kernel)}, registration);
}

RuleId World::add_set(SetSpec spec, Registration registration) {
  check_idle();
  const BusyScope scope(busy_);
  return schedule_->add(std::move(spec), registration);
}

void World::set_rules(std::span<const RuleId> listed) {
  check_idle();
  const BusyScope scope(busy_);
  schedule_->set_rules(listed);
}

void World::withdraw() {
  check_idle();
  schedule_->withdraw();
}

void World::enable(RuleId rule, bool enabled) {
  check_idle();
  schedule_->enable(rule, enabled);
}

bool World::enabled(RuleId rule) const { return schedule_->enabled(rule); }

template <class Run>
void World::run_rules(const Run& run) {
  // Nothing that a failed call left unsettled may pass for a rule's doing.
  state_.references.settle();
  try {
    const BusyScope scope(busy_);
    run();
  } catch (...) {
    state_.references.settle();
    throw;
  }
  state_.handles.note_tick();
  if (frees_handles_) free_handles();
  if (Entities& entities = state_.store.entities(); entities.family_sweep_is_due()) {
    entities.sweep_families(history_ ? history_->mark_families() : 0);
  }
}

void World::tick(double dt) {
  check_idle();
  if (!std::isfinite(dt)) throw_error(ErrorCode::invalid_argument, "dt must be a finite number");
  run_rules([&] {
    const TickScope scope(state_, dt);
    schedule_->run_tick(state_.tick_number());
  });
  if (history_ && history_->has_lapsed()) {
    history_.reset();
    schedule_->note_watching_changed();
  }
  if (hasher_ && hasher_->has_lapsed()) drop_hasher();
  if (searches_ && searches_->end_tick()) schedule_->note_watching_changed();
}

void World::run(RuleId rule) {
  check_idle();
  run_rules([&] { schedule_->run(rule, state_.tick_number()); });
}

void World::settle() {
  if (!is_unsettled()) return;
  check_idle();
  state_.references.settle();
}

std::vector<RuleReport> World::explain() const {
  std::vector<RuleReport> reports = outline();
  list_pairs(reports);
  return reports;
}

std::vector<RuleReport> World::outline() const { return schedule_->explain(); }

std::vector<RuleStats> World::stats() {
  check_idle();
  return schedule_->stats();
}

const Timeline& World::timeline(bool records) {
  check_idle();
  return schedule_->timeline(records);
}

}  // namespace precept
