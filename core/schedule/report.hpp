#pragma once

#include <cstdint>
#include <vector>

#include "core/schedule/rule_failure.hpp"
#include "core/schedule/term.hpp"

namespace precept {

/// Why two rules cannot share a stage.
enum class ConflictCause : std::uint8_t {
  /// One writes a component or resource that the other uses in any way.
  component,
  resource,
  /// One destroys entities, and the other visits entities.
  destroys,
  /// One spawns, and the other spawns or destroys: their order decides the ids.
  ids,
  /// One spawns entities that the other could match.
  spawns,
};

struct Conflict {
  /// The other rule. It is the earlier one if its id is lower.
  RuleId rule = 0;
  ConflictCause cause = ConflictCause::component;
  /// The component or resource, for those two causes.
  std::uint32_t definition = 0;

  bool operator==(const Conflict&) const = default;
};

/// What keeps a rule from using SIMD lanes or several threads.
enum class Obstacle : std::uint8_t {
  none,
  main_thread_only,
  /// It has no per-entity term.
  runs_once,
  writes_resource,
  /// Only for lanes: the kernel takes one entity at a time for a reason of its own.
  scalar_kernel,
  /// Only for threads: the world has one.
  one_thread,
};

struct RuleReport {
  RuleId rule = 0;
  std::vector<Term> terms;
  /// From 0. The rules of one stage run side by side.
  std::uint32_t stage = 0;
  /// One for each cause, with every other listed rule, in list order.
  std::vector<Conflict> conflicts;
  /// `none` if the rule is vectorised.
  Obstacle not_vectorised = Obstacle::none;
  /// `none` if the rule is split across threads whenever it has enough work.
  Obstacle not_parallel = Obstacle::none;
};

}  // namespace precept
