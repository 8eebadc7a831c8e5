#include "core/combine/grid.hpp"

#include <cmath>
#include <tuple>

#include "core/combine/vectors.hpp"

namespace precept {
namespace {

/// Clearing and summing this many cells costs about as much as placing a site.
constexpr double cells_per_site = 16;
constexpr double widened_cells_per_site = 8;
constexpr double cells_per_site_by_density = 0.25;
constexpr double spare_cells = 256;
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

template <bool three_axes>
void Grid::sort(Position position, std::uint32_t count) {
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
  std::uint32_t sum = 0;
  for (std::uint32_t& start : std::span(starts, nowhere + 2)) {
    fullest = std::max(fullest, start);
    sum += start;
    start = sum;
  }
  crowding_ = fullest;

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

bool Grid::build(const Position& position, std::uint32_t count, std::optional<double> radius,
                 bool three_axes) {
  three_axes ? measure<true>(position, count) : measure<false>(position, count);
  if (site_count_ == 0) return false;

  axes_ = three_axes ? 3 : 2;
  side_ = cell_side(radius.value_or(0));
  widened_ = !radius || !fit(cells_per_site * site_count_);
  if (widened_) {
    // A few cells of 2^1022 span all finite numbers, so the side stays finite.
    do {
      side_ *= 2;
    } while (!fit((radius ? widened_cells_per_site : cells_per_site_by_density) * site_count_));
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

Grid::Cover Grid::cover(const Point& low, const Point& high, double radius) const {
  // No match is farther than this along an axis, whatever the distance test rounds away.
  const double margin = radius * radius < unbounded ? cell_side(radius) * (1 + 0x1p-40) : unbounded;
  // Rounding never reverses an order, so a coordinate between the bounds has a cell between theirs.
  const auto edges = [&](std::uint32_t axis) {
    const TwoDoubles bounds{low[axis] - margin, high[axis] + margin};
    const TwoDoubles cells = floor_of(bounds / side_) - origin_[axis] + TwoDoubles{0, 1};
    const TwoDoubles extent{extent_[axis], extent_[axis]};
    return whole_numbers(lower_of(higher_of(cells, TwoDoubles{}), extent));
  };
  const auto [x, y] = std::pair(edges(0), edges(1));
  const auto z = axes_ == 3 ? edges(2) : std::array<std::uint32_t, 2>{0, 1};
  return {radius * radius, {x[0], y[0], z[0]}, {x[1], y[1], z[1]}};
}

std::uint32_t Grid::population(const Cover& cover) const {
  std::uint32_t count = 0;
  for_each_run(cover, [&](std::uint32_t first, std::uint32_t last) { count += last - first; });
  return count;
}

template <bool three_axes>
std::uint32_t Grid::collect_on(const std::uint32_t* labels, const Point& point, const Cover& cover,
                               std::uint32_t skipped, std::uint32_t* out,
                               std::uint64_t& work) const {
  // Copies, as the stores to `out` might otherwise alter them for all that the compiler knows.
  const double* const xs = coordinates_[0].data();
  const double* const ys = coordinates_[1].data();
  const double* const zs = coordinates_[2].data();
  const TwoDoubles x{point[0], point[0]};
  const TwoDoubles y{point[1], point[1]};
  const TwoDoubles z{point[2], point[2]};
  const TwoDoubles limit{cover.squared_radius, cover.squared_radius};
  const FourInts self = four_of(skipped);

  const auto beyond = [&](std::uint32_t place) {
    const TwoDoubles dx = load_vector<TwoDoubles>(xs + place) - x;
    const TwoDoubles dy = load_vector<TwoDoubles>(ys + place) - y;
    TwoDoubles squared = (dx * dx) + (dy * dy);
    if constexpr (three_axes) {
      const TwoDoubles dz = load_vector<TwoDoubles>(zs + place) - z;
      squared += dz * dz;
    }
    return reinterpret_cast<FourInts>(squared > limit);
  };

  std::uint32_t* end = out;
  std::uint32_t looked_at = 0;
  for_each_run(cover, [&](std::uint32_t first, std::uint32_t last) {
    looked_at += last - first;
    FourInts left = four_of(last - first);
    for (std::uint32_t place = first; place < last; place += 4, left -= 4) {
      const auto found = load_vector<FourInts>(labels + place);
      const FourInts far = __builtin_shufflevector(beyond(place), beyond(place + 2), 0, 2, 4, 6);
      end = append_unless(end, found, far | (left < FourInts{1, 2, 3, 4}) | (found == self));
    }
  });
  work += looked_at;
  return static_cast<std::uint32_t>(end - out);
}

std::uint32_t Grid::collect_as(const std::uint32_t* labels, const Point& point, const Cover& cover,
                               std::uint32_t skipped, std::uint32_t* out,
                               std::uint64_t& work) const {
  return axes_ == 3 ? collect_on<true>(labels, point, cover, skipped, out, work)
                    : collect_on<false>(labels, point, cover, skipped, out, work);
}

}  // namespace precept
