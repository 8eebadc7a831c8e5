#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/kernel/rule_spec.hpp"
#include "core/visit/bound_kernel.hpp"
#include "core/visit/cursors.hpp"
#include "core/visit/query_plan.hpp"
#include "core/visit/run.hpp"

namespace precept {

/// All of a rule's or set's share of the world's state. The rest of it can be made again from its
/// description, or is a cache.
struct Progress {
  Cursors cursors;
  bool enabled = true;
  /// Counted only for a rule that uses `Random`, since nothing else can tell.
  std::uint64_t runs_this_tick = 0;
  /// For statistics, and not in the hash.
  std::uint64_t runs = 0;

  void take_over(Progress& replaced) noexcept;
  /// It is 0 for one that is enabled and has nothing pending.
  [[nodiscard]] std::uint64_t hash(std::uint64_t name_digest, const Handles& handles) const;
};

/// A rule or a set in one world.
struct Rule {
  /// These check the terms and prepare the kernels.
  Rule(RuleId rule_id, RuleSpec spec, RunContext& context);
  Rule(RuleId rule_id, SetSpec spec, std::vector<Rule*> set_members, RunContext& context);

  [[nodiscard]] bool is_set() const { return !run; }
  /// Evaluates a set's condition, if it has one.
  [[nodiscard]] bool admits_members();

  RuleId id;
  /// For a set, it has the terms of the condition.
  QueryPlan plan;
  std::uint64_t name_digest;
  Progress progress;
  bool proposed = false;
  /// How many places in the list it has, as last counted by `TickPlan::arrange`.
  std::uint32_t listings = 0;

  /// What runs a rule. Null for a set.
  std::unique_ptr<Run> run;

  /// A set's members, and its condition if it has one.
  std::vector<Rule*> members;
  std::unique_ptr<BoundKernel> gate;
  /// How many levels of sets it has, and how many places it takes in a list.
  std::uint32_t depth = 0;
  std::uint32_t places = 1;
};

}  // namespace precept
