#pragma once

#include <cstdint>
#include <vector>

#include "core/kernel/rule_failure.hpp"
#include "core/kernel/term.hpp"

namespace precept {

/// Why two rules cannot share a stage.
enum class ConflictCause : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/kernel/conflict_causes.def"
#undef ENUMERATOR
};

struct Conflict {
  /// The other rule.
  RuleId rule = 0;
  ConflictCause cause = ConflictCause::component;
  /// The component, resource or event, for those three causes.
  std::uint32_t definition = 0;

  bool operator==(const Conflict&) const = default;
};

/// One part of what a rule or a set's condition does. Two claims of one cause conflict over a key
/// that both have, if one of them alters and the other uses.
struct Claim {
  ConflictCause cause = ConflictCause::component;
  bool alters = false;
  bool uses = false;
  /// Components, resources or events, for those three causes. Otherwise they are only compared.
  std::vector<std::uint32_t> keys;
};

/// A conflict with something earlier in the list that keeps a rule out of every earlier stage.
struct Wait {
  /// The rule itself, or a set around it whose condition has the conflict.
  RuleId waiter = 0;
  /// With a rule of the stage before, or with the condition of a set that starts in this one.
  Conflict conflict;

  bool operator==(const Wait&) const = default;
};

/// What keeps a rule from using SIMD lanes or several threads.
enum class Obstacle : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/kernel/obstacles.def"
#undef ENUMERATOR
};

/// What a run can find its combinations with.
enum class IndexKind : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/kernel/index_kinds.def"
#undef ENUMERATOR
};

/// A bit for each `IndexKind`.
struct Indexes {
  std::uint32_t bits = 0;

  void add(IndexKind kind, bool used) { bits |= std::uint32_t{used} << static_cast<int>(kind); }
};

/// One place in the list. A rule that is listed twice has two.
struct RuleReport {
  RuleId rule = 0;
  std::vector<Term> terms;
  /// From 0. The rules of one stage run side by side.
  std::uint32_t stage = 0;
  std::vector<Claim> claims;
  /// Places that are fused with each other have the same number here, and the rest have 0.
  std::uint32_t fusion = 0;
  /// One for each cause, with every other listed rule, in list order. This follows from `claims`,
  /// and `fused_with` from `fusion`. `World::outline` leaves both empty.
  std::vector<Conflict> conflicts;
  /// Empty only in stage 0.
  std::vector<Wait> waits;
  /// The other rules that it now runs with, a page at a time, in list order.
  std::vector<RuleId> fused_with;
  /// `none` if the rule is vectorised.
  Obstacle not_vectorised = Obstacle::none;
  /// `none` if the rule is split across threads whenever it has enough work.
  Obstacle not_parallel = Obstacle::none;
  Visit visit = Visit::independent;
  /// `frames`, `kept` and `indexes` are for its last run that had a match.
  FrameKind frames = FrameKind::page;
  /// Whether it went by the tuples or the targets that an earlier run had found.
  bool kept = false;
  Indexes indexes = {};
  /// The sets that it is in, outermost first.
  std::vector<RuleId> sets;
  /// Whether it and all of those sets are enabled.
  bool enabled = true;
};

struct RuleStats {
  RuleId rule = 0;
  std::uint64_t runs = 0;
  /// In the last run: the entities or combinations that matched, before the rule's own `when`.
  std::uint64_t matches = 0;
  /// In the last run: how often its `when` and those of its lists were evaluated.
  std::uint64_t evaluations = 0;
  /// Of the last run that was timed, summed over threads. A rule's first run is timed, and so are
  /// ticks 1, 2, 4, 8 and so on, and the 64 ticks after statistics were asked for.
  double milliseconds = 0;
};

}  // namespace precept
