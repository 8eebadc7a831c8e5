#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/combine/lists.hpp"

namespace precept {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// The side of the cells by which a list narrowed with a constant `radius` is ordered.
inline double cell_side(double radius) { return std::max(radius, 0x1p-100); }

/// No pair within `radius` is farther apart along an axis, whatever the distance test rounds away.
inline double axis_margin(double radius) {
  return radius * radius < unbounded ? cell_side(radius) * (1 + 0x1p-40) : unbounded;
}

/// x, y and z. In two dimensions z is 0, which alters no distance.
using Point = std::array<double, 3>;

inline bool is_finite(const Point& point) {
  return std::isfinite(point[0]) && std::isfinite(point[1]) && std::isfinite(point[2]);
}

inline double squared_distance(const Point& first, const Point& second) {
  const double dx = second[0] - first[0];
  const double dy = second[1] - first[1];
  const double dz = second[2] - first[2];
  return (dx * dx) + (dy * dy) + (dz * dz);
}

inline Point closest_in_box(const Point& point, const Point& low, const Point& high) {
  const auto on = [&](int axis) { return std::min(std::max(point[axis], low[axis]), high[axis]); };
  return {on(0), on(1), on(2)};
}

/// Three coordinates in one list.
struct Position {
  std::array<Operand, 3> axes;

  [[nodiscard]] Point of(std::uint32_t member) const {
    return {axes[0].of(member), axes[1].of(member), axes[2].of(member)};
  }
};

/// Of two or three fields.
inline Position position_of(std::span<const FieldRef> fields, OperandSource& source) {
  static constexpr double flat = 0;
  return {{source.operand(fields[0]), source.operand(fields[1]),
           fields.size() == 3 ? source.operand(fields[2]) : Operand{&flat, 0, no_list, &flat}}};
}

/// A member at a finite position.
struct Site {
  Point at{};
  /// The square of its own radius, if it has one.
  double squared_reach = unbounded;
  std::uint32_t member = 0;
};

/// A place in the order of `nearest`: by distance, then by member. By default, after all others.
struct Closeness {
  double squared_distance = unbounded;
  std::uint32_t member = no_member;

  bool operator<(const Closeness& other) const {
    return squared_distance < other.squared_distance ||
           (squared_distance == other.squared_distance && member < other.member);
  }

  /// Becomes the lower of the two, and leaves `other` the higher. Which is which cannot be
  /// predicted, so only a tie branches.
  void order_with(Closeness& other) {
    const auto own = std::bit_cast<std::int64_t>(squared_distance);
    const auto given = std::bit_cast<std::int64_t>(other.squared_distance);
    if (own == given && other.member < member) std::swap(member, other.member);
    const std::uint32_t swapped = (member ^ other.member) & -std::uint32_t{given < own};
    *this = {std::bit_cast<double>(std::min(own, given)), member ^ swapped};
    other = {std::bit_cast<double>(std::max(own, given)), other.member ^ swapped};
  }
};

/// The members from `first` up to but not including `last`.
struct MemberRange {
  std::uint32_t first;
  std::uint32_t last;
};

}  // namespace precept
