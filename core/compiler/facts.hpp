#pragma once

#include <limits>
#include <span>
#include <vector>

#include "core/compiler/speculation.hpp"

namespace precept::compiler {

/// What is certain of a number in every visit that uses it. These are the proofs that let exact
/// arithmetic run in 32-bit lanes. The default says nothing.
struct Facts {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  /// An integer of less than 2^53, so that arithmetic on it was not rounded. Implies `bounded`.
  bool whole = false;
  bool maybe_negative_zero = true;
  /// Rounding it to single precision changes nothing.
  bool single = false;
  /// Speculation: the rest holds only once a check has found it to be a 32-bit integer.
  enum class Check : std::uint8_t {
    none,
    /// -0 may pass for 0.
    range,
    range_and_sign,
  } check = Check::none;

  /// Finite, not NaN, and within `low` to `high`.
  [[nodiscard]] bool bounded() const { return high < std::numeric_limits<double>::infinity(); }
  [[nodiscard]] bool is_integer_in(double least, double most) const {
    return whole && !maybe_negative_zero && low >= least && high <= most;
  }
  [[nodiscard]] bool fits_i32() const { return is_integer_in(-0x1p31, 0x1p31 - 1); }
  [[nodiscard]] bool fits_u32() const { return is_integer_in(0, 0x1p32 - 1); }

  bool operator==(const Facts&) const = default;
};

/// The facts of any value that a field of this storage can hold.
Facts facts_of(Storage storage);

/// The facts of each node. With `demands`, it speculates. A `put` into a column has the facts of
/// that column.
std::vector<Facts> gather_facts(const Program& program, std::span<const TermShape> terms,
                                std::span<const Demand> demands = {});

}  // namespace precept::compiler
