#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/schedule/report.hpp"
#include "core/schedule/rule.hpp"
#include "core/schedule/rule_spec.hpp"
#include "core/schedule/stage_runner.hpp"

namespace precept {

/// A world's rules, and the stages of the listed ones. A rule's stage is the first after those of
/// all earlier rules that it conflicts with, so running the stages equals running the list.
class Schedule {
 public:
  Schedule(Store& store, std::uint64_t seed, Pool* pool, std::uint32_t threads)
      : store_(store), seed_(seed), runner_(store, pool, threads) {}

  /// Rules and sets share their names and ids. If these throw, the schedule is unchanged.
  RuleId add(RuleSpec spec, Listing listing);
  RuleId add(SetSpec spec, Listing listing);
  /// Makes `listed` the list, and removes every rule and set that it does not lead to. A proposed
  /// one takes over the enabled flag, counts and cursors of the removed one with its name. If this
  /// throws, nothing has changed.
  void set_rules(std::span<const RuleId> listed);
  /// Removes the proposed rules and sets.
  void withdraw() noexcept;
  void enable(RuleId id, bool enabled);

  /// Call whenever a component or resource may have become watched or unwatched.
  void note_watching_changed() noexcept { tracking_is_current_ = false; }

  /// Runs the listed rules, as the first runs of tick number `tick`.
  void run_tick(std::uint64_t tick);
  /// Runs one rule or set, even a disabled one, as a further run within `tick`.
  void run(RuleId id, std::uint64_t tick);

  [[nodiscard]] std::vector<RuleReport> explain() const;
  /// For every rule, listed or not, by id. It also has the next 64 ticks timed.
  [[nodiscard]] std::vector<RuleStats> stats();
  /// Of the seed, the enabled flags, the runs within this tick and the cursors.
  [[nodiscard]] std::uint64_t hash() const;
  void validate() const;

 private:
  [[nodiscard]] std::uint32_t first_free_stage(const Rule& rule) const;
  void start_run(Rule& rule, std::uint64_t tick) const;

  Store& store_;
  std::uint64_t seed_;
  StageRunner runner_;
  std::vector<std::unique_ptr<Rule>> rules_;
  std::vector<Rule*> listed_;
  /// `listed_` by stage, and within a stage in list order.
  std::vector<Rule*> staged_;
  /// For the listed rules; any other is checked when it runs.
  bool tracking_is_current_ = true;
};

}  // namespace precept
