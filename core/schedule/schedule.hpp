#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/schedule/report.hpp"
#include "core/schedule/rule.hpp"
#include "core/schedule/stage_runner.hpp"

namespace precept {

/// A world's rules, and the stages of the listed ones. A rule's stage is the first after those of
/// all earlier rules that it conflicts with, so running the stages equals running the list.
class Schedule {
 public:
  Schedule(Store& store, std::uint64_t seed, Pool* pool, std::uint32_t threads)
      : store_(store), seed_(seed), runner_(store, pool, threads) {}

  /// If it throws, the schedule is unchanged.
  RuleId add(std::string name, std::vector<Term> terms, std::unique_ptr<Kernel> kernel,
             bool listed);

  /// Call whenever a component or resource may have become watched or unwatched.
  void note_watching_changed() noexcept { tracking_is_current_ = false; }

  /// Runs the listed rules, as the first runs of tick number `tick`.
  void run_tick(std::uint64_t tick);
  /// Runs one rule, as a further run within `tick`.
  void run_rule(RuleId id, std::uint64_t tick);

  [[nodiscard]] std::vector<RuleReport> explain() const;
  /// Of what decides later random numbers: the seed, and the runs within this tick.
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
