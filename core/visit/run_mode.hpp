#pragma once

#include <vector>

#include "core/kernel/report.hpp"
#include "core/kernel/rule_spec.hpp"
#include "core/visit/query_plan.hpp"

namespace precept {

/// How a rule is run, as far as its query and its kernel decide.
struct RunMode {
  /// By term.
  std::vector<TermUse> uses;
  /// These four are the `RuleSpec`'s.
  bool custom_combine = false;
  bool parallel = true;
  std::uint32_t grain = 0;
  std::optional<bool> impure = {};
  FrameKind frames = FrameKind::tuples;
  Visit visit = Visit::ordered;
  /// Whether it visits the entities of one list in slot order, so that a visit's key is its slot.
  bool keyed_by_slot = false;
  /// Whether any visit may change what the next one is bound to, with no add or removal to tell.
  bool binds_singly = false;
  /// Whether to test what it can of its condition on pages first. It is for a rule over one list of
  /// entities whose own kernel cannot sift, and whose other matches do not depend on that list.
  bool pushes_down = false;
  Obstacle lane_obstacle = Obstacle::none;
  Obstacle thread_obstacle = Obstacle::none;
};

[[nodiscard]] RunMode choose_mode(const QueryPlan& plan, const RuleSpec& spec);

}  // namespace precept
