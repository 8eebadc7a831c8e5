#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/compiler/lower.hpp"

namespace precept::compiler {

/// A value that is used after the branch that computes it.
struct Output {
  StepId step = 0;
  /// Its value where the branch is skipped: the other arm of a `select`. Otherwise no lane needs
  /// it.
  std::optional<StepId> otherwise;
};

/// A step, or a branch: lines that are skipped when no lane needs them.
struct Line {
  /// For a branch, its mask.
  StepId step = 0;
  /// The branch is for the lanes outside its mask.
  bool negated = false;
  /// Empty for a step.
  std::vector<Line> body = {};
  std::vector<Output> outputs = {};
  /// The cost of the body, counted as `Listing::cost` is.
  std::uint32_t cost = 0;
};

/// The steps that a kernel's effects need, in the order in which they run.
struct Listing {
  /// The lines of each `Scope`.
  std::vector<std::vector<Line>> lines;
  /// Every step that is listed.
  std::vector<StepId> steps;
  /// Roughly, the instructions that one group of lanes takes.
  std::uint32_t cost = 0;
  /// The share of that which is for writing records.
  std::uint32_t record_cost = 0;
};

/// Orders the steps, and finds the branches. They are derived from which values only one arm of a
/// `select` or one masked effect needs, so they do not depend on how the source was written.
Listing list_steps(const Lowered& lowered, std::uint32_t width);

}  // namespace precept::compiler
