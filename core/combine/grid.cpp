#include "core/combine/grid.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace precept {
namespace {

constexpr double spare_cells = 32;
constexpr double max_cells = 1U << 26U;

/// Distances are first tested in steps from the first cell, of which 16 bits are kept. A site in
/// the cover of a radius no longer than a side is within three sides, so no difference wraps.
constexpr std::int32_t step_bits = 13;
constexpr double steps_per_side = 1U << step_bits;
constexpr double most_sides_across = 0x1p17;
constexpr double most_sides_from_origin = 0x1p30;
/// Each difference is out by hardly more than a step, and a distance by hardly more than the root
/// of 2 or 3 steps. This is what that can do to the square of one that is no longer than a side.
template <bool three_axes>
constexpr std::uint32_t rough_error = (three_axes ? 7U : 6U) << (step_bits - 1);

/// A point as vectors. In two dimensions, z is known to be 0.
template <bool three_axes>
struct Spot {
  explicit Spot(const Point& at) : xy{at[0], at[1]}, z{three_axes ? at[2] : 0, 0} {}

  [[nodiscard]] bool is_finite() const {
    const TwoDoubles zero_or_nan = three_axes ? (xy * 0) + (z * 0) : xy * 0;
    return lanes_set(reinterpret_cast<FourInts>(zero_or_nan != 0)) == 0;
  }
  /// `origin` is in cells. A point far outside the grid is brought closer, but stays out of reach.
  [[nodiscard]] FourWords in_steps(double per_unit, Spot origin) const {
    const auto along = [&](TwoDoubles at, TwoDoubles first) {
      const TwoDoubles limit = TwoDoubles{} + (1.5 * most_sides_across * steps_per_side);
      return lower_of(higher_of((at * per_unit) - (first * steps_per_side), -limit), limit);
    };
    return whole_numbers(along(xy, origin.xy), three_axes ? along(z, origin.z) : z);
  }

  TwoDoubles xy;
  TwoDoubles z;
};

std::uint32_t low_halves(FourWords steps) { return (steps[0] & 0xffffU) | (steps[1] << 16U); }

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
    const Spot<three_axes> at(position.of(member));
    if (!at.is_finite()) continue;
    ++sites;
    low = lower_of(low, at.xy);
    high = higher_of(high, at.xy);
    low_z = lower_of(low_z, at.z);
    high_z = higher_of(high_z, at.z);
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
  const std::uint32_t nowhere = columns_ * rows_ * layers_;
  starts_.assign(nowhere + 3, 0);
  cell_of_member_.resize(count);
  members_.resize(count + overrun);
  for (std::uint32_t axis = 0; axis < axes_; ++axis) coordinates_[axis].resize(count + overrun);
  for (std::uint32_t half = 0; half + 1 < axes_; ++half) steps_[half].resize(count + overrun);

  // Copies, as the stores might otherwise alter them for all that the compiler knows.
  const auto [side, per_unit, columns, rows, all_finite] =
      std::tuple(side_, steps_per_unit_, columns_, rows_, site_count_ == count);
  const Spot<three_axes> origin(origin_);
  const auto [starts, cells, members, xy_steps] =
      std::array{starts_.data(), cell_of_member_.data(), members_.data(), steps_[0].data()};
  const auto [xs, ys, zs] =
      std::array{coordinates_[0].data(), coordinates_[1].data(), coordinates_[2].data()};
  for (std::uint32_t member = 0; member < count; ++member) {
    const Spot<three_axes> at(position.of(member));
    const FourWords own = whole_numbers(floor_of(at.xy / side) - origin.xy,
                                        three_axes ? floor_of(at.z / side) - origin.z : at.z);
    const std::uint32_t cell = (((own[2] * rows) + own[1]) * columns) + own[0];
    cells[member] = all_finite || at.is_finite() ? cell : nowhere;
    ++starts[cells[member] + 2];
  }
  std::uint32_t fullest = 0;
  std::uint32_t sum = 0;
  for (std::uint32_t& start : std::span(starts, nowhere + 2)) {
    fullest = std::max(fullest, start);
    start = sum += start;
  }
  crowding_ = fullest;

  for (std::uint32_t member = 0; member < count; ++member) {
    members[starts[cells[member] + 1]++] = member;
  }
  // Scattered loads are quicker than scattered stores.
  for (std::uint32_t place = 0; place < sum; ++place) {
    const Spot<three_axes> at(position.of(members[place]));
    xs[place] = at.xy[0];
    ys[place] = at.xy[1];
    const FourWords steps = at.in_steps(per_unit, origin);
    xy_steps[place] = low_halves(steps);
    if constexpr (three_axes) zs[place] = at.z[0];
    if constexpr (three_axes) steps_[1][place] = steps[2] & 0xffffU;
  }
}

double Grid::side_for(double cells) const {
  // Halves, since the widths themselves may overflow.
  const auto half_of = [&](int axis) { return (high_[axis] / 2) - (low_[axis] / 2); };
  Point halves{half_of(0), half_of(1), half_of(2)};
  std::ranges::sort(halves);
  const auto [least, middle, most] = halves;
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
  layers_ = static_cast<std::uint32_t>(extent_[2]);
  const auto is_small = [](double cells) { return std::abs(cells) < most_sides_from_origin; };
  const bool has_steps = side_ * side_ < unbounded && std::ranges::all_of(origin_, is_small) &&
                         std::ranges::max(extent_) < most_sides_across;
  steps_per_unit_ = has_steps ? steps_per_side / side_ : 0;
  three_axes ? sort<true>(position, count) : sort<false>(position, count);
  return true;
}

Grid::Cover Grid::cover(const Point& point, double radius) const {
  const double margin = axis_margin(radius);
  // Rounding never reverses an order, so a coordinate between the bounds has a cell between theirs.
  const auto edges = [&](std::uint32_t axis) {
    const TwoDoubles bounds = point[axis] + TwoDoubles{-margin, margin};
    const TwoDoubles cells = floor_of(bounds / side_) - origin_[axis] + TwoDoubles{0, 1};
    return lower_of(higher_of(cells, TwoDoubles{}), TwoDoubles{} + extent_[axis]);
  };
  const FourWords xy = whole_numbers(edges(0), edges(1));
  const FourWords z = whole_numbers(axes_ == 3 ? edges(2) : TwoDoubles{0, 1}, TwoDoubles{});
  return {__builtin_shufflevector(xy, z, 0, 2, 4, 6), __builtin_shufflevector(xy, z, 1, 3, 5, 7)};
}

template <bool three_axes, class Visit>
inline void Grid::for_each_run(const Cover& cover, const Visit& visit) const {
  const auto [low, high] = cover;
  const std::uint32_t columns = columns_;
  for (std::uint32_t layer = three_axes ? low[2] : 0; layer < (three_axes ? high[2] : 1); ++layer) {
    const std::uint32_t* row = starts_.data() + (((layer * rows_) + low[1]) * columns);
    for (std::uint32_t left = high[1] - low[1]; left != 0; --left, row += columns) {
      visit(row[low[0]], row[high[0]]);
    }
  }
}

std::uint32_t Grid::population(const Point& point, double radius) const {
  std::uint32_t count = 0;
  if (!(radius >= 0)) return 0;
  for_each_run<true>(cover(point, radius), [&](auto first, auto last) { count += last - first; });
  return count;
}

template <bool three_axes, class Beyond>
inline std::uint32_t* Grid::append(const Cover& cells, MemberRange skipped,
                                   const std::uint32_t* labels, std::uint32_t* out,
                                   const Beyond& beyond) const {
  // The bias lets a signed comparison stand for an unsigned one.
  constexpr std::uint32_t sign = 1U << 31U;
  const auto bias = reinterpret_cast<FourWords>(four_of(sign - skipped.first));
  const FourInts skipped_end = four_of(sign + skipped.last - skipped.first);
  const auto test = [&](std::uint32_t place, FourWords found) {
    return lanes_set(beyond(place) | (reinterpret_cast<FourInts>(found + bias) < skipped_end));
  };
  for_each_run<three_axes>(cells, [&](std::uint32_t place, std::uint32_t last) {
    // Testing past the end of a run costs less than a branch on where that is.
    do {
      const auto [low, high] = load_vector<std::array<FourWords, 2>>(labels + place);
      const std::uint32_t past_end = 0xffU << std::min(last - place, 8U);
      const std::uint32_t dropped = test(place, low) | (test(place + 4, high) << 4U) | past_end;
      out = append_unless(append_unless(out, low, dropped % 16), high, dropped / 16 % 16);
    } while ((place += 8) < last);
  });
  return out;
}

template <bool three_axes>
std::uint32_t* Grid::append_exactly(const Query& query, const std::uint32_t* labels,
                                    std::uint32_t* out) const {
  const auto [at, radius, skipped] = query;
  if (!(radius >= 0)) return out;
  const std::array columns{coordinates_[0].data(), coordinates_[1].data(), coordinates_[2].data()};
  const auto two_beyond = [&](std::uint32_t place) {
    const auto square = [&](std::uint32_t axis) {
      const TwoDoubles difference = load_vector<TwoDoubles>(columns[axis] + place) - at[axis];
      return difference * difference;
    };
    const TwoDoubles flat = square(0) + square(1);
    return reinterpret_cast<FourInts>((three_axes ? flat + square(2) : flat) > radius * radius);
  };
  return append<three_axes>(cover(at, radius), skipped, labels, out, [&](std::uint32_t place) {
    return __builtin_shufflevector(two_beyond(place), two_beyond(place + 2), 0, 2, 4, 6);
  });
}

template <bool three_axes>
std::uint32_t Grid::collect_on(std::span<const Query> queries, const std::uint32_t* labels,
                               std::uint32_t* out, Partners* found) const {
  // The steps and cells come first, so that a mispredicted search does not wait for the next one's.
  struct Rough {
    Cover cells;
    std::uint32_t xy, z, squared_radius;
  };
  std::array<Rough, most_queries> roughs;
  const auto [per_unit, origin] = std::pair(steps_per_unit_, Spot<three_axes>(origin_));
  const auto extent = reinterpret_cast<FourInts>(FourWords{columns_, rows_, layers_, 0});
  const auto clamped = [&](FourInts cells) {
    cells = cells < extent ? cells : extent;
    return reinterpret_cast<FourWords>(cells > 0 ? cells : 0);
  };
  for (Rough* rough = roughs.data(); const auto& [at, radius, skipped] : queries) {
    const double steps = radius * per_unit;
    const FourWords own = Spot<three_axes>(at).in_steps(per_unit, origin);
    const std::uint32_t margin = nearest_word(steps) + 2;
    const Cover cells{clamped(reinterpret_cast<FourInts>(own - margin) >> step_bits),
                      clamped((reinterpret_cast<FourInts>(own + margin) >> step_bits) + 1)};
    *rough++ = {cells, low_halves(own), own[2] & 0xffffU, nearest_word(steps * steps)};
  }
  const std::array steps{steps_[0].data(), steps_[1].data()};
  const double most_rough = per_unit != 0 ? side_ : -1;
  const FourWords error = FourWords{} + rough_error<three_axes>;
  std::uint32_t count = 0;
  for (const auto* full = out + most_collected; count < queries.size() && out < full; ++count) {
    const Query& query = queries[count];
    const auto [cells, xy, z, squared_radius] = roughs[count];
    FourWords least_slack = 2 * error;
    const auto beyond = [&](std::uint32_t place) {
      FourWords slack = error + squared_radius - squared_differences(steps[0] + place, xy);
      if (three_axes) slack -= squared_differences(steps[1] + place, z);
      // Without its sign, the slack of a site out of reach is large.
      least_slack = slack < least_slack ? slack : least_slack;
      return reinterpret_cast<FourInts>(slack);
    };
    std::uint32_t* end = nullptr;
    if (query.radius >= 0 && query.radius <= most_rough) {
      end = append<three_axes>(cells, query.skipped, labels, out, beyond);
    }
    // A site may be too close to the radius to call.
    if (end == nullptr || lanes_set(least_slack != 2 * error) != 0) {
      end = append_exactly<three_axes>(query, labels, out);
    }
    found[count] = {std::exchange(out, end), end};
  }
  return count;
}

std::uint32_t Grid::collect(std::span<const Query> queries, const std::uint32_t* labels,
                            std::uint32_t* out, Partners* found) const {
  return axes_ == 3 ? collect_on<true>(queries, labels, out, found)
                    : collect_on<false>(queries, labels, out, found);
}

}  // namespace precept
