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

  TwoDoubles xy;
  TwoDoubles z;
};

FourWords low_halves(FourWords x, FourWords y) { return (x & 0xffffU) | (y << 16U); }

/// Appends the places of a run that are in reach and have a `wanted` member. `beyond(place)` tests
/// four sites, and is negative for those that are out of reach.
template <class Beyond>
[[gnu::always_inline]] inline std::uint32_t* append(std::uint32_t* out, MemberRange run,
                                                    const std::uint32_t* members,
                                                    MemberRange wanted, const Beyond& beyond) {
  // Moved to the lowest integer, a range is tested by one signed comparison.
  const std::uint32_t shift = 0x8000'0000U - wanted.first;
  const auto kept = [&, end = four_of(wanted.last + shift)](std::uint32_t place) {
    const auto moved = reinterpret_cast<FourInts>(load_vector<FourWords>(members + place) + shift);
    return lanes_set((moved < end) & ~beyond(place));
  };
  // Testing past the end of a run costs less than a branch on where that is.
  std::uint32_t place = run.first;
  do {
    const std::uint32_t past_end = 0xffU << std::min(run.last - place, 8U);
    out = append_numbers(out, place, (kept(place) | (kept(place + 4) << 4U)) & ~past_end);
  } while ((place += 8) < run.last);
  return out;
}

}  // namespace

[[gnu::always_inline]] inline FourWords Grid::in_steps(const double* four,
                                                       std::uint32_t axis) const {
  const auto two = [&](const double* at) {
    const TwoDoubles limit = TwoDoubles{} + (1.5 * most_sides_across * steps_per_side);
    const TwoDoubles steps = load_vector<TwoDoubles>(at) * steps_per_unit_;
    return lower_of(higher_of(steps - (origin_[axis] * steps_per_side), -limit), limit);
  };
  return whole_numbers(two(four), two(four + 2));
}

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
  const auto [side, columns, rows, all_finite] =
      std::tuple(side_, columns_, rows_, site_count_ == count);
  const Spot<three_axes> origin(origin_);
  const auto [starts, cells, members] =
      std::array{starts_.data(), cell_of_member_.data(), members_.data()};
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
  for (std::uint32_t axis = 0; axis < axes_; ++axis) {
    std::transform(
        members, members + sum, coordinates_[axis].data(),
        [field = position.axes[axis]](std::uint32_t member) { return field.of(member); });
  }
  for (std::uint32_t place = 0; place < sum; place += 4) {
    const auto [xs, ys, zs] = points(place);
    store_vector(&steps_[0][place], low_halves(in_steps(xs, 0), in_steps(ys, 1)));
    if constexpr (three_axes) store_vector(&steps_[1][place], in_steps(zs, 2) & 0xffffU);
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
  return {(((z[0] * rows_) + xy[2]) * columns_) + xy[0], xy[1] - xy[0], xy[3] - xy[2], z[1] - z[0]};
}

template <bool three_axes, class Visit>
inline void Grid::for_each_run(const Cover& cover, const Visit& visit) const {
  const std::uint32_t columns = columns_;
  for (std::uint32_t layer = 0; layer < (three_axes ? cover.layers : 1); ++layer) {
    const std::uint32_t* row = starts_.data() + cover.first + (layer * rows_ * columns);
    for (std::uint32_t left = cover.rows; left != 0; --left, row += columns) {
      visit(MemberRange{row[0], row[cover.columns]});
    }
  }
}

std::uint32_t Grid::population(const Point& point, double radius) const {
  std::uint32_t count = 0;
  if (!(radius >= 0)) return 0;
  for_each_run<true>(cover(point, radius), [&](auto run) { count += run.last - run.first; });
  return count;
}

std::uint32_t* Grid::append_exactly(const Queries& queries, std::uint32_t query,
                                    std::uint32_t* out) const {
  const Point at{queries.at[0][query], queries.at[1][query], queries.at[2][query]};
  const double radius = queries.radii[query];
  if (!(radius >= 0)) return out;
  const auto two_beyond = [&, columns = points(0)](std::uint32_t place) {
    const auto square = [&](std::uint32_t axis) {
      const TwoDoubles difference = load_vector<TwoDoubles>(columns[axis] + place) - at[axis];
      return difference * difference;
    };
    const TwoDoubles flat = square(0) + square(1);
    return reinterpret_cast<FourInts>((axes_ == 3 ? flat + square(2) : flat) > radius * radius);
  };
  for_each_run<true>(cover(at, radius), [&](MemberRange run) {
    out = append(out, run, members(), queries.wanted[query], [&](std::uint32_t place) {
      return __builtin_shufflevector(two_beyond(place), two_beyond(place + 2), 0, 2, 4, 6);
    });
  });
  return out;
}

template <bool three_axes>
std::uint32_t Grid::collect_on(const Queries& queries, std::uint32_t* out, Partners* found) const {
  // The steps and cells come first, four queries at a time.
  std::array<std::uint32_t, most_queries> firsts, columns, rows, layers, xy, z, limits, is_rough;
  for (std::uint32_t query = 0; query < queries.count; query += 4) {
    const auto [low, high] = load_vector<std::array<TwoDoubles, 2>>(queries.radii + query);
    const auto fits = [most = steps_per_unit_ != 0 ? side_ : -1](TwoDoubles radii) {
      return reinterpret_cast<FourWords>((radii >= 0) & (radii <= most));
    };
    const FourWords rough = __builtin_shufflevector(fits(low), fits(high), 0, 2, 4, 6);
    const std::array reach{low * steps_per_unit_, high * steps_per_unit_};
    const FourWords margin = whole_numbers(reach[0], reach[1]) + 2;
    FourWords first{};
    const auto cover = [&](std::uint32_t axis, std::uint32_t extent, std::uint32_t* cells) {
      const FourWords own = in_steps(queries.at[axis] + query, axis);
      const auto clamped = [&](FourWords steps, std::int32_t more) {
        const FourInts cell = (reinterpret_cast<FourInts>(steps) >> step_bits) + more;
        const FourInts below = cell < four_of(extent) ? cell : four_of(extent);
        return reinterpret_cast<FourWords>(below > 0 ? below : 0);
      };
      first = (first * extent) + clamped(own - margin, 0);
      store_vector(cells + query, (clamped(own + margin, 1) - clamped(own - margin, 0)) & rough);
      return own;
    };
    if constexpr (three_axes) store_vector(&z[query], cover(2, layers_, layers.data()) & 0xffffU);
    const FourWords y = cover(1, rows_, rows.data());
    store_vector(&xy[query], low_halves(cover(0, columns_, columns.data()), y));
    store_vector(&firsts[query], first);
    store_vector(&is_rough[query], rough);
    const FourWords squared_reach = whole_numbers(reach[0] * reach[0], reach[1] * reach[1]);
    store_vector(&limits[query], squared_reach + rough_error<three_axes>);
  }
  const std::array steps{steps_[0].data(), steps_[1].data()};
  const std::uint32_t* const sites = members();
  const FourWords certain = FourWords{} + (2 * rough_error<three_axes>);
  std::uint32_t query = 0;
  for (const auto* full = out + most_collected; query < queries.count && out < full; ++query) {
    FourWords least_slack = certain & is_rough[query];
    const FourInts own_xy = four_of(xy[query]);
    const FourInts own_z = four_of(three_axes ? z[query] : 0);
    const auto limit = reinterpret_cast<FourWords>(four_of(limits[query]));
    const auto beyond = [&](std::uint32_t place) {
      FourWords slack = limit - squared_differences(steps[0] + place, own_xy);
      if (three_axes) slack -= squared_differences(steps[1] + place, own_z);
      // Without its sign, the slack of a site out of reach is large.
      least_slack = slack < least_slack ? slack : least_slack;
      return reinterpret_cast<FourInts>(slack);
    };
    std::uint32_t* end = out;
    for_each_run<three_axes>(
        {firsts[query], columns[query], rows[query], three_axes ? layers[query] : 1},
        [&, wanted = queries.wanted[query]](auto run) {
          end = append(end, run, sites, wanted, beyond);
        });
    // A site may be too close to the radius to call.
    if (lanes_set(least_slack != certain) != 0) end = append_exactly(queries, query, out);
    found[query] = {std::exchange(out, end), end};
  }
  return query;
}

template std::uint32_t Grid::collect_on<false>(const Queries&, std::uint32_t*, Partners*) const;
template std::uint32_t Grid::collect_on<true>(const Queries&, std::uint32_t*, Partners*) const;

}  // namespace precept
