#include "core/combine/grid.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <tuple>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

namespace precept {
namespace {

/// Clearing and summing this many cells costs about as much as placing a site.
constexpr double cells_per_site = 16;
constexpr double widened_cells_per_site = 8;
constexpr double cells_per_site_by_density = 0.25;
constexpr double spare_cells = 256;
constexpr double max_cells = 1U << 26U;

using TwoDoubles = double __attribute__((vector_size(16)));
using FourInts = std::int32_t __attribute__((vector_size(16)));

template <class Vector, class Element>
Vector load_vector(const Element* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

FourInts four_of(std::uint32_t value) { return FourInts{} + static_cast<std::int32_t>(value); }

#ifdef __wasm_simd128__
/// For each set of lanes, the bytes of those lanes, lowest first.
constexpr auto kept_bytes = [] {
  std::array<std::array<std::uint8_t, 16>, 16> table{};
  for (std::uint32_t lanes = 0; lanes < 16; ++lanes) {
    std::uint32_t count = 0;
    for (std::uint8_t byte = 0; byte < 16; ++byte) {
      if (((lanes >> (byte / 4U)) & 1U) != 0) table[lanes][count++] = byte;
    }
  }
  return table;
}();
#endif

/// Writes four values, of which the first are those whose `keep` is set, and steps past these.
std::uint32_t* append_kept(std::uint32_t* out, FourInts values, FourInts keep) {
#ifdef __wasm_simd128__
  const std::uint32_t lanes = wasm_i32x4_bitmask(keep);
  wasm_v128_store(out, wasm_i8x16_swizzle(values, wasm_v128_load(kept_bytes[lanes].data())));
  return out + std::popcount(lanes);
#else
  for (int lane = 0; lane < 4; ++lane) {
    *out = static_cast<std::uint32_t>(values[lane]);
    out -= keep[lane];
  }
  return out;
#endif
}

template <class Element>
void copy_four(const Element* from, Element* to) {
  std::memcpy(to, from, 4 * sizeof(Element));
}

/// Appends the members at these places that are within the radius, but for `skipped`.
template <bool three_axes>
std::uint32_t* append_within(std::uint32_t* out, const Grid::Columns& sites, MemberRange places,
                             const Point& point, double squared_radius, std::uint32_t skipped) {
  // Copies, as the stores to `out` might otherwise alter them for all that the compiler knows.
  const double* const xs = sites.coordinates[0].data();
  const double* const ys = sites.coordinates[1].data();
  const double* const zs = sites.coordinates[2].data();
  const std::uint32_t* const members = sites.members.data();
  const TwoDoubles x{point[0], point[0]};
  const TwoDoubles y{point[1], point[1]};
  const TwoDoubles z{point[2], point[2]};
  const TwoDoubles limit{squared_radius, squared_radius};
  const FourInts self = four_of(skipped);

  const auto within = [&](std::uint32_t place) {
    const TwoDoubles dx = load_vector<TwoDoubles>(xs + place) - x;
    const TwoDoubles dy = load_vector<TwoDoubles>(ys + place) - y;
    TwoDoubles squared = (dx * dx) + (dy * dy);
    if constexpr (three_axes) {
      const TwoDoubles dz = load_vector<TwoDoubles>(zs + place) - z;
      squared += dz * dz;
    }
    return reinterpret_cast<FourInts>(squared <= limit);
  };

  FourInts left = four_of(places.last - places.first);
  for (std::uint32_t place = places.first; place < places.last; place += 4, left -= 4) {
    const auto found = load_vector<FourInts>(members + place);
    const FourInts close = __builtin_shufflevector(within(place), within(place + 2), 0, 2, 4, 6);
    out = append_kept(out, found, close & (left > FourInts{0, 1, 2, 3}) & ~(found == self));
  }
  return out;
}

}  // namespace

void Grid::Columns::make_room(std::uint32_t count, std::uint32_t axes) {
  const std::size_t size = count + overrun;
  if (members.size() < size) members.resize(size);
  for (std::uint32_t axis = 0; axis < axes; ++axis) {
    if (coordinates[axis].size() < size) coordinates[axis].resize(size);
  }
}

bool Grid::fit(double limit) {
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    origin_[axis] = std::floor(low_[axis] / side_);
    extent_[axis] = std::floor(high_[axis] / side_) - origin_[axis] + 1;
  }
  // A quotient that overflows makes this infinite or NaN.
  return extent_[0] * extent_[1] * extent_[2] <= std::min(limit + spare_cells, max_cells);
}

void Grid::build(std::span<const Site> sites, std::optional<double> radius, bool three_axes) {
  Point low = sites[0].at;
  Point high = low;
  for (const Site& site : sites) {
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], site.at[axis]);
      high[axis] = std::max(high[axis], site.at[axis]);
    }
  }

  low_ = low;
  high_ = high;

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
  for (std::uint32_t index = 0; index < count; ++index) {
    const auto place = [&](std::uint32_t axis) {
      return static_cast<std::uint32_t>(std::floor(sites[index].at[axis] / side_) - origin_[axis]);
    };
    const std::uint32_t layer = three_axes ? place(2) : 0;
    const std::uint32_t cell = (((layer * rows_) + place(1)) * columns_) + place(0);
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

  sites_.make_room(count, axes_);
  for (std::uint32_t index = 0; index < count; ++index) {
    const Site& site = sites[index];
    const std::uint32_t place = starts_[cell_of_site_[index] + 1]++;
    sites_.members[place] = site.member;
    sites_.coordinates[0][place] = site.at[0];
    sites_.coordinates[1][place] = site.at[1];
    if (three_axes) sites_.coordinates[2][place] = site.at[2];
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

template <class Visit>
void Grid::for_each_run(const Cover& cover, const Visit& visit) const {
  const auto [squared_radius, low, high] = cover;
  const std::uint32_t columns = columns_;
  for (std::uint32_t layer = low[2]; layer < high[2]; ++layer) {
    const std::uint32_t* row = starts_.data() + (((layer * rows_) + low[1]) * columns);
    for (std::uint32_t left = high[1] - low[1]; left != 0; --left, row += columns) {
      visit(row[low[0]], row[high[0]]);
    }
  }
}

std::uint32_t Grid::population(const Cover& cover) const {
  std::uint32_t count = 0;
  for_each_run(cover, [&](std::uint32_t first, std::uint32_t last) { count += last - first; });
  return count;
}

std::uint32_t Grid::collect(const Point& point, const Cover& cover, std::uint32_t skipped,
                            std::uint32_t* out, std::uint64_t& work) const {
  const auto append = axes_ == 3 ? append_within<true> : append_within<false>;
  std::uint32_t* end = out;
  for_each_run(cover, [&](std::uint32_t first, std::uint32_t last) {
    work += last - first;
    end = append(end, sites_, {first, last}, point, cover.squared_radius, skipped);
  });
  return static_cast<std::uint32_t>(end - out);
}

std::uint32_t Grid::copy(const Cover& cover, Columns& into) const {
  into.make_room(population(cover), axes_);
  const auto data = [](auto& columns) {
    return std::tuple(columns.coordinates[0].data(), columns.coordinates[1].data(),
                      columns.coordinates[2].data(), columns.members.data());
  };
  std::uint32_t count = 0;
  for_each_run(cover, [&, from = data(sites_), to = data(into), has_z = axes_ == 3](std::uint32_t first, std::uint32_t last) {
    for (std::uint32_t place = first, at = count; place < last; place += 4, at += 4) {
      copy_four(std::get<0>(from) + place, std::get<0>(to) + at);
      copy_four(std::get<1>(from) + place, std::get<1>(to) + at);
      if (has_z) copy_four(std::get<2>(from) + place, std::get<2>(to) + at);
      copy_four(std::get<3>(from) + place, std::get<3>(to) + at);
    }
    count += last - first;
  });
  return count;
}

std::uint32_t Grid::collect(const Point& point, double squared_radius, const Columns& copied,
                            std::uint32_t count, std::uint32_t skipped, std::uint32_t* out) const {
  const MemberRange all{0, count};
  const std::uint32_t* end = axes_ == 3 ? append_within<true>(out, copied, all, point, squared_radius, skipped)
                                        : append_within<false>(out, copied, all, point, squared_radius, skipped);
  return static_cast<std::uint32_t>(end - out);
}

}  // namespace precept
