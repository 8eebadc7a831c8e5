#pragma once

#include <algorithm>
#include <cstdint>

#include "core/store/definition.hpp"
#include "core/store/rounding.hpp"

namespace precept {

/// Converts between a quantised field's values and their steps from 0. Steps are signed, but held
/// unsigned so that their differences wrap.
class Quantiser {
 public:
  explicit Quantiser(const FieldCoding& coding)
      : min_(coding.min), max_(coding.max), steps_per_unit_(1 / coding.step) {}

  /// A value outside the range, such as a NaN, is an **outlier**, and travels exactly.
  [[nodiscard]] bool is_within_range(double value) const {
    return static_cast<bool>(static_cast<int>(value >= min_) & static_cast<int>(value <= max_));
  }

  /// The steps of the nearest value in the range. A NaN counts as the minimum.
  [[nodiscard]] std::uint32_t steps(double value) const {
    return nearest_word(std::min(std::max(min_, value), max_) * steps_per_unit_);
  }

  [[nodiscard]] bool has_step(std::uint32_t count) const {
    return count - steps(min_) <= steps(max_) - steps(min_);
  }

  [[nodiscard]] double value(std::uint32_t count) const {
    return std::clamp(static_cast<std::int32_t>(count) / steps_per_unit_, min_, max_);
  }

 private:
  double min_;
  double max_;
  double steps_per_unit_;
};

/// 0, -1, 1, -2 and so on become 0, 1, 2, 3, so that small differences have few bits.
constexpr std::uint32_t zigzag(std::uint32_t difference) {
  return (difference << 1U) ^ (0 - (difference >> 31U));
}

constexpr std::uint32_t unzigzag(std::uint32_t code) { return (code >> 1U) ^ (0 - (code & 1U)); }

}  // namespace precept
