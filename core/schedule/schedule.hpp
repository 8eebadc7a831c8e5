#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/kernel/report.hpp"
#include "core/kernel/rule_spec.hpp"
#include "core/schedule/rule.hpp"
#include "core/schedule/schedule_image.hpp"
#include "core/schedule/stage_runner.hpp"
#include "core/schedule/tick_plan.hpp"

namespace precept {

/// The progress of a rule that a save or a checkpoint has and the world has not met yet.
struct AwaitedRule {
  std::string name;
  Progress progress;
  /// See `RuleImage::caught_up`.
  std::vector<std::string> caught_up;
};

/// A world's rules and sets, and the list of them that a tick runs.
class Schedule {
 public:
  Schedule(State& state, std::uint64_t seed, Pool* pool, std::uint32_t threads)
      : context_{state, Executor(pool, threads)}, seed_(seed), runner_(context_) {}

  /// Rules and sets share their names and ids. If these throw, the schedule is unchanged.
  RuleId add(RuleSpec spec, Registration registration);
  RuleId add(SetSpec spec, Registration registration);
  /// Makes `listed` the list, and removes every rule and set that it does not lead to. A proposed
  /// one takes over the enabled flag, counts and cursors of the removed one with its name. If this
  /// throws, nothing has changed.
  void set_rules(std::span<const RuleId> listed);
  /// Removes the proposed rules and sets.
  void withdraw() noexcept;
  void enable(RuleId id, bool enabled);
  [[nodiscard]] bool enabled(RuleId id) const { return find(id).progress.enabled; }

  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  void set_seed(std::uint64_t seed) noexcept { seed_ = seed; }

  /// Call whenever a component or resource may have become watched or unwatched.
  void note_watching_changed() noexcept { ++context_.watching_edition; }

  /// Runs the listed rules, as the first runs of tick number `tick`.
  void run_tick(std::uint64_t tick);
  /// Runs one rule or set, even a disabled one, as a further run within `tick`.
  void run(RuleId id, std::uint64_t tick);

  [[nodiscard]] std::vector<RuleReport> explain() const { return tick_plan_.explain(); }
  /// For every rule, listed or not, by id. It also has the next 64 ticks timed.
  [[nodiscard]] std::vector<RuleStats> stats();
  /// Says whether ticks are recorded from now on. The result has the last one that was, unless
  /// recording has stopped or the list has been replaced since.
  const Timeline& timeline(bool records);
  /// The hash of the seed, the enabled flags, the runs within this tick and the cursors.
  [[nodiscard]] std::uint64_t hash() const;
  void validate() const;

  [[nodiscard]] ScheduleImage image();

  /// Makes the schedule's state that of an image, in two steps: one before the store is rewritten,
  /// and `finish` after. Rules go by name. A missing one is awaited until it is added, or until the
  /// next rewind.
  class Rewind {
   public:
    /// Does all that can throw. The image must outlive it.
    Rewind(Schedule& schedule, const ScheduleImage& image);
    void finish() noexcept;

   private:
    Schedule& schedule_;
    const ScheduleImage& image_;
    RuleImagesByName by_name_;
    std::vector<std::unique_ptr<AwaitedRule>> awaited_;
  };

 private:
  [[nodiscard]] Rule& find(RuleId id) const;
  /// Where in `rules_` the rule of this id is, or would go.
  [[nodiscard]] std::size_t position(RuleId id) const;
  void check_name_is_free(const std::string& name, Registration registration) const;
  RuleId insert_rule(std::unique_ptr<Rule> rule, Registration registration);
  /// Gives a new rule the progress that a save or a checkpoint had under its name, if any.
  void resume_awaited(Rule& rule) noexcept;

  /// Adds a rule to `due_`, unless its resources hold it back.
  void add_due(Rule& rule, std::uint64_t tick);
  void run_due(bool timed, bool fused);
  void run_in_order(Rule& rule, std::uint64_t tick);
  /// Throws `backlog_overflow` for the first rule, by name, that has just run and missed records.
  void report_overflow();

  RunContext context_;
  std::uint64_t seed_;
  StageRunner runner_;
  /// By rising id. No id is used twice.
  std::vector<std::unique_ptr<Rule>> rules_;
  RuleId next_id_ = 0;
  std::vector<std::unique_ptr<AwaitedRule>> awaited_;
  TickPlan tick_plan_;
  /// The rules of the round that is being gathered.
  std::vector<Rule*> due_;
  std::uint32_t ticks_to_time_ = 0;
};

}  // namespace precept
