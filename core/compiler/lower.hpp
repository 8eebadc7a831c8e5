#pragma once

#include <span>
#include <vector>

#include "core/compiler/facts.hpp"
#include "core/compiler/module.hpp"
#include "core/compiler/steps.hpp"

namespace precept::compiler {

/// The ways in which a kernel walks a block.
enum class Path : std::uint8_t {
  /// Blocks in which every lane matches, four lanes at a time.
  full,
  /// The other blocks, four lanes at a time under a mask. Groups with no match are jumped over, so
  /// a thin block costs by its matches.
  masked,
  /// One match at a time, in slot order. Every lane of a value holds the same.
  scalar,
};

struct Lowered {
  Steps steps;
  /// The outermost effects. Those that write memory come last, after every load.
  std::vector<StepId> effects;
};

/// Turns a program, which describes one visit, into steps on a group of lanes.
Lowered lower(const Program& program, std::span<const Facts> facts,
              std::span<const TermShape> terms, Path path, Module& module);

}  // namespace precept::compiler
