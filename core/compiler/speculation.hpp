#pragma once

#include <vector>

#include "core/compiler/program.hpp"

namespace precept::compiler {

/// One version of a sequential program: `speculating` is a constant, and what that settles is gone.
Program specialise(const Program& program, bool speculating);

/// What the users of a number need of it. It tells where speculating on an integer pays, and what
/// must then be checked.
struct Demand {
  /// They need more than its low 32 bits.
  bool exact = false;
  /// Whether 0 and -0 differ to them.
  bool signed_zero = false;
  /// It leads to a test, an address, memory or a loop's next pass, and not just to a command.
  bool reused = false;
  /// It leads to an index, so even a quotient or a float is most likely whole.
  bool index = false;
  /// It does so without a division, so it is most likely no larger than an array.
  bool small = false;

  bool operator==(const Demand&) const = default;
};

/// The demand on each node. Nothing is `reused` after `commit`, since the visit can no longer start
/// again.
std::vector<Demand> gather_demands(const Program& program, std::span<const TermShape> terms);

}  // namespace precept::compiler
