#include "core/combine/grid.hpp"

#include <bit>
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

}  // namespace

bool Grid::fit(double limit) {
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    origin_[axis] = std::floor(low_[axis] / side_);
    extent_[axis] = std::floor(high_[axis] / side_) - origin_[axis] + 1;
  }
  // A quotient that overflows makes this infinite or NaN.
  return extent_[0] * extent_[1] * extent_[2] <= std::min(limit + spare_cells, max_cells);
}

void Grid::build(std::span<const Site> sites, std::optional<double> radius, bool three_axes) {
  auto low = load_vector<TwoDoubles>(sites[0].at.data());
  TwoDoubles high = low;
  low_ = high_ = sites[0].at;
  for (const Site& site : sites) {
    const auto at = load_vector<TwoDoubles>(site.at.data());
    low = at < low ? at : low;
    high = high < at ? at : high;
  }
  store_vector(low_.data(), low);
  store_vector(high_.data(), high);
  for (const Site& site : three_axes ? sites : sites.first(0)) {
    low_[2] = std::min(low_[2], site.at[2]);
    high_[2] = std::max(high_[2], site.at[2]);
  }

  const auto count = static_cast<std::uint32_t>(sites.size());
  axes_ = three_axes ? 3 : 2;
  side_ = cell_side(radius.value_or(0));
  widened_ = !radius || !fit(cells_per_site * count);
  if (widened_) {
    // A few cells of 2^1022 span all finite numbers, so the side stays finite.
    do {
      side_ *= 2;
    } while (!fit((radius ? widened_cells_per_site : cells_per_site_by_density) * count));
  }
  columns_ = static_cast<std::uint32_t>(extent_[0]);
  rows_ = static_cast<std::uint32_t>(extent_[1]);
  const std::uint32_t cells = columns_ * rows_ * static_cast<std::uint32_t>(extent_[2]);

  // Counts are kept two places on, and sums one, so that placing the sites leaves the starts.
  starts_.assign(cells + 2, 0);
  cell_of_site_.resize(count);
  // Copies, as the stores might otherwise alter them for all that the compiler knows.
  const auto [side, origin, columns, rows] = std::tuple(side_, origin_, columns_, rows_);
  for (std::uint32_t index = 0; index < count; ++index) {
    const auto place = [&](std::uint32_t axis) {
      // The sum's last bit is worth 1, so its low word is the cell's number.
      const double cell = std::floor(sites[index].at[axis] / side) - origin[axis];
      return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(cell + 0x1p52));
    };
    const std::uint32_t layer = three_axes ? place(2) : 0;
    const std::uint32_t cell = (((layer * rows) + place(1)) * columns) + place(0);
    cell_of_site_[index] = cell;
    ++starts_[cell + 2];
  }
  std::uint32_t fullest = 0;
  std::uint32_t sum = 0;
  for (std::uint32_t& start : starts_) {
    fullest = std::max(fullest, start);
    sum += start;
    start = sum;
  }
  crowding_ = fullest;

  members_.resize(count + overrun);
  for (std::uint32_t axis = 0; axis < axes_; ++axis) coordinates_[axis].resize(count + overrun);
  for (std::uint32_t index = 0; index < count; ++index) {
    const Site& site = sites[index];
    const std::uint32_t place = starts_[cell_of_site_[index] + 1]++;
    members_[place] = site.member;
    coordinates_[0][place] = site.at[0];
    coordinates_[1][place] = site.at[1];
    if (three_axes) coordinates_[2][place] = site.at[2];
  }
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
  const auto edge = [&](std::uint32_t axis, double bound, double extra) {
    const double cell = std::floor(bound / side_) - origin_[axis] + extra;
    return static_cast<std::uint32_t>(
        static_cast<std::int32_t>(std::min(std::max(cell, 0.0), extent_[axis])));
  };
  Cover cover{radius * radius,
              {edge(0, low[0] - margin, 0), edge(1, low[1] - margin, 0), 0},
              {edge(0, high[0] + margin, 1), edge(1, high[1] + margin, 1), 1}};
  if (axes_ == 3) {
    cover.low[2] = edge(2, low[2] - margin, 0);
    cover.high[2] = edge(2, high[2] + margin, 1);
  }
  return cover;
}

std::uint32_t Grid::population(const Cover& cover) const {
  std::uint32_t count = 0;
  for_each_run(cover, [&](std::uint32_t first, std::uint32_t last) { count += last - first; });
  return count;
}

template <bool three_axes>
std::uint32_t Grid::collect_on(const Point& point, const Cover& cover, std::uint32_t skipped,
                               std::uint32_t* out, std::uint64_t& work) const {
  // Copies, as the stores to `out` might otherwise alter them for all that the compiler knows.
  const double* const xs = coordinates_[0].data();
  const double* const ys = coordinates_[1].data();
  const double* const zs = coordinates_[2].data();
  const std::uint32_t* const members = members_.data();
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
      const auto found = load_vector<FourInts>(members + place);
      const FourInts far = __builtin_shufflevector(beyond(place), beyond(place + 2), 0, 2, 4, 6);
      end = append_unless(end, found, far | (left < FourInts{1, 2, 3, 4}) | (found == self));
    }
  });
  work += looked_at;
  return static_cast<std::uint32_t>(end - out);
}

std::uint32_t Grid::collect(const Point& point, const Cover& cover, std::uint32_t skipped,
                            std::uint32_t* out, std::uint64_t& work) const {
  return axes_ == 3 ? collect_on<true>(point, cover, skipped, out, work)
                    : collect_on<false>(point, cover, skipped, out, work);
}

}  // namespace precept
