#include "core/combine/grid.hpp"

#include <cmath>
#include <tuple>

namespace precept {
namespace {

constexpr double spare_cells = 32;
constexpr double max_cells = 1U << 26U;

/// A member's x and y, and its z in both lanes.
template <bool three_axes>
struct Spot {
  Spot(const Position& position, std::uint32_t member)
      : xy{position.axes[0].of(member), position.axes[1].of(member)} {
    if constexpr (three_axes) z = TwoDoubles{1, 1} * position.axes[2].of(member);
  }

  [[nodiscard]] bool is_finite() const {
    const TwoDoubles zero_or_nan = three_axes ? (xy * 0) + (z * 0) : xy * 0;
    return !any_of(reinterpret_cast<FourInts>(zero_or_nan != 0));
  }

  TwoDoubles xy;
  TwoDoubles z{};
};

}  // namespace

bool Grid::fit(double limit) {
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    origin_[axis] = std::floor(low_[axis] / side_);
    extent_[axis] = std::floor(high_[axis] / side_) - origin_[axis] + 1;
  }
  // A quotient that overflows makes this infinite or NaN.
  return extent_[0] * extent_[1] * extent_[2] <= std::min(limit + spare_cells, max_cells);
}

template <bool three_axes>
void Grid::measure(Position position, std::uint32_t count) {
  constexpr TwoDoubles far{unbounded, unbounded};
  auto [low, high, low_z, high_z] = std::array{far, -far, far, -far};
  std::uint32_t sites = 0;
  for (std::uint32_t member = 0; member < count; ++member) {
    const Spot<three_axes> at(position, member);
    if (!at.is_finite()) continue;
    ++sites;
    low = lower_of(low, at.xy);
    high = higher_of(high, at.xy);
    if constexpr (three_axes) {
      low_z = lower_of(low_z, at.z);
      high_z = higher_of(high_z, at.z);
    }
  }
  site_count_ = sites;
  low_ = {low[0], low[1], three_axes ? low_z[0] : 0};
  high_ = {high[0], high[1], three_axes ? high_z[0] : 0};
}

// Within `build`, V8 runs short of registers for its loops.
template <bool three_axes>
[[gnu::noinline]] void Grid::sort(Position position, std::uint32_t count) {
  // Members that are nowhere have a cell after the last. Counts are kept two places on, and sums
  // one, so that placing the members leaves the starts.
  const std::uint32_t nowhere = columns_ * rows_ * static_cast<std::uint32_t>(extent_[2]);
  starts_.assign(nowhere + 3, 0);
  cell_of_member_.resize(count);
  members_.resize(count + overrun);
  for (std::uint32_t axis = 0; axis < axes_; ++axis) coordinates_[axis].resize(count + overrun);

  // Copies, as the stores might otherwise alter them for all that the compiler knows.
  const auto [side, origin, columns, rows, all_finite] =
      std::tuple(side_, origin_, columns_, rows_, site_count_ == count);
  const auto [starts, cells, members] =
      std::array{starts_.data(), cell_of_member_.data(), members_.data()};
  const auto [xs, ys, zs] =
      std::array{coordinates_[0].data(), coordinates_[1].data(), coordinates_[2].data()};
  for (std::uint32_t member = 0; member < count; ++member) {
    const Spot<three_axes> at(position, member);
    const auto [x, y] = whole_numbers(floor_of(at.xy / side) - TwoDoubles{origin[0], origin[1]});
    const std::uint32_t z = three_axes ? whole_numbers(floor_of(at.z / side) - origin[2])[0] : 0;
    const std::uint32_t cell =
        all_finite || at.is_finite() ? (((z * rows) + y) * columns) + x : nowhere;
    cells[member] = cell;
    ++starts[cell + 2];
  }
  std::uint32_t fullest = 0;
  std::uint32_t occupied = 0;
  std::uint32_t sum = 0;
  for (std::uint32_t& start : std::span(starts, nowhere + 2)) {
    fullest = std::max(fullest, start);
    occupied += start != 0 ? 1 : 0;
    sum += start;
    start = sum;
  }
  crowding_ = fullest;
  occupied_cells_ = occupied;

  for (std::uint32_t member = 0; member < count; ++member) {
    members[starts[cells[member] + 1]++] = member;
  }
  // Scattered loads are quicker than scattered stores.
  for (std::uint32_t place = 0; place < sum; ++place) {
    const Spot<three_axes> at(position, members[place]);
    xs[place] = at.xy[0];
    ys[place] = at.xy[1];
    if constexpr (three_axes) zs[place] = at.z[0];
  }
}

double Grid::side_for(double cells) const {
  // Halves, since the widths themselves may overflow.
  Point halves{};
  for (std::uint32_t axis = 0; axis < 3; ++axis)
    halves[axis] = (high_[axis] / 2) - (low_[axis] / 2);
  const auto [least, most] = std::ranges::minmax(halves);
  const double middle =
      std::max(std::min(halves[0], halves[1]), std::min(std::max(halves[0], halves[1]), halves[2]));
  // The box may be as good as a line, or a plane.
  double half = std::max(most / cells, std::sqrt(most / cells) * std::sqrt(middle));
  if (least > half) half = std::cbrt(most / cells) * std::cbrt(middle) * std::cbrt(least);
  return cell_side(2 * std::min(half, 0x1p1020));
}

bool Grid::build(const Position& position, std::uint32_t count, CellSize size, bool three_axes) {
  three_axes ? measure<true>(position, count) : measure<false>(position, count);
  if (site_count_ == 0) return false;

  axes_ = three_axes ? 3 : 2;
  side_ = std::min(cell_side(size.side), 0x1p1021);
  if (size.most_sites_per_cell < unbounded) {
    side_ = std::min(side_, side_for(site_count_ / size.most_sites_per_cell));
  }
  const double most_cells = size.most_cells_per_site * site_count_;
  if (!fit(most_cells)) {
    side_ = std::max(side_, side_for(most_cells));
    // A few cells of 2^1022 span all finite numbers, so the side stays finite.
    for (double growth = 1.1; !fit(most_cells); growth = std::min(growth * 1.1, 2.0)) {
      side_ *= growth;
    }
  }
  columns_ = static_cast<std::uint32_t>(extent_[0]);
  rows_ = static_cast<std::uint32_t>(extent_[1]);
  three_axes ? sort<true>(position, count) : sort<false>(position, count);
  return true;
}

double Grid::gap(const Point& point) const {
  const auto closest = [&](std::uint32_t axis) {
    return std::clamp(point[axis], low_[axis], high_[axis]);
  };
  return std::sqrt(squared_distance(point, {closest(0), closest(1), closest(2)}));
}

Grid::Cover Grid::cover(const Point& point, double radius) const {
  return axes_ == 3 ? cover<true>(point, point, radius) : cover<false>(point, point, radius);
}

std::uint32_t Grid::population(const Cover& cover) const {
  std::uint32_t count = 0;
  for_each_run<true>(cover,
                     [&](std::uint32_t first, std::uint32_t last) { count += last - first; });
  return count;
}

std::uint32_t Grid::collect(const Point& point, const Cover& cover, std::uint32_t skipped,
                            std::uint32_t* out, std::uint64_t& work) const {
  work += population(cover);
  const LabelRange self(skipped, skipped + 1);
  const std::uint32_t* const end =
      axes_ == 3 ? append_within<true>(out, members_.data(), point, cover, self)
                 : append_within<false>(out, members_.data(), point, cover, self);
  return static_cast<std::uint32_t>(end - out);
}

}  // namespace precept
