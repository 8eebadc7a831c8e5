#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/commands/command_applier.hpp"
#include "core/schedule/fusion.hpp"
#include "core/schedule/rule.hpp"
#include "core/visit/run_context.hpp"

namespace precept {

/// Runs rules that do not conflict, on as many threads as their work is worth, and then applies
/// their commands in list order.
class StageRunner {
 public:
  explicit StageRunner(RunContext& context)
      : context_(context), applier_(context.state), fusion_(context.executor) {}

  /// `rules` are in list order, and their resources allow them to run. Throws `RuleFailure` for the
  /// earliest rule and lowest slots that fail, having dropped the commands not yet applied.
  /// Rules that are `fused` may conflict, if each `can_fuse`.
  void run(std::span<Rule* const> rules, bool timed, bool fused);
  void start_tick() { fusion_.reverse_direction(); }

  /// Puts the main thread's work for a rule or set on the timeline, while the result lasts.
  [[nodiscard]] Timeline::Entry record(const Rule& rule, Work work) const {
    return {context_.executor.timeline(), 0, {rule.id, work}};
  }

 private:
  [[nodiscard]] std::uint32_t threads_worth_using(std::span<Rule* const> rules, bool fused) const;
  /// These set `culprit_` before they throw.
  void visit(std::span<Rule* const> rules, std::uint32_t threads);
  void visit_fused(std::span<Rule* const> rules, std::uint32_t threads);
  void finish(std::span<Rule* const> rules, std::uint32_t threads);

  RunContext& context_;
  CommandApplier applier_;
  Fusion fusion_;
  std::vector<Submission> submissions_;
  /// The rule that is to blame for an exception.
  const Rule* culprit_ = nullptr;
};

}  // namespace precept
