#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/combine/site.hpp"
#include "core/store/vectors.hpp"

namespace precept {

/// How wide a grid's cells should be. The limits on their number come first.
struct CellSize {
  double side = unbounded;
  /// On average over the sites' box.
  double most_cells_per_site = 4;
  double most_sites_per_cell = unbounded;
};

/// Finds the sites within a radius of a point. They are sorted by cell (z, y, then x) and then by
/// member, so the cells that a search covers in one row are one run of **places**.
class Grid {
 public:
  /// Searches as columns, which are read four at a time.
  struct Queries {
    std::uint32_t count;
    std::array<const double*, 3> at;
    /// One finds nothing unless its radius is 0 or more, and its point must then be finite.
    const double* radii;
    /// The members that each may find. A range may wrap around.
    const MemberRange* wanted;
  };
  /// A batch ends at either, so that its results are still in the cache when they are used.
  static constexpr std::uint32_t most_queries = 128;
  static constexpr std::uint32_t most_collected = 2048;

  /// The sites are those of the `count` members whose position is finite. Returns false, and is not
  /// to be used, if there is none.
  bool build(const Position& position, std::uint32_t count, CellSize size, bool three_axes);

  [[nodiscard]] double side() const { return side_; }
  [[nodiscard]] std::uint32_t site_count() const { return site_count_; }
  /// By place, and then the members that are nowhere.
  [[nodiscard]] const std::uint32_t* members() const { return members_.data(); }
  void to_members(std::span<std::uint32_t> places) const {
    for (const std::uint32_t* const sites = members(); std::uint32_t& at : places) at = sites[at];
  }
  [[nodiscard]] Point point(std::uint32_t place) const {
    return {coordinates_[0][place], coordinates_[1][place],
            axes_ == 3 ? coordinates_[2][place] : 0};
  }
  /// The same as columns, from this place on.
  [[nodiscard]] std::array<const double*, 3> points(std::uint32_t first) const {
    return {&coordinates_[0][first], &coordinates_[1][first], &coordinates_[axes_ - 1][first]};
  }
  /// No two sites are farther apart than this.
  [[nodiscard]] double span() const { return side_ * (extent_[0] + extent_[1] + extent_[2]); }
  /// Roughly how far the finite `point` is outside the sites' box.
  [[nodiscard]] double gap(const Point& point) const {
    return std::sqrt(squared_distance(point, closest_in_box(point, low_, high_)));
  }
  /// The number of sites in the fullest cell.
  [[nodiscard]] std::uint32_t crowding() const { return crowding_; }

  /// How many sites a query would test.
  [[nodiscard]] std::uint32_t population(const Point& point, double radius) const;
  /// Answers some of the queries, and counts those. It writes from `out` on the places of the sites
  /// within each radius, in rising order, and says in `found` where they are.
  std::uint32_t collect(const Queries& queries, std::uint32_t* out, Partners* found) const {
    return axes_ == 3 ? collect_on<true>(queries, out, found)
                      : collect_on<false>(queries, out, found);
  }

 private:
  /// The cells that a search looks in: the first, and how many along each axis.
  struct Cover {
    std::uint32_t first, columns, rows, layers;
  };

  [[nodiscard]] Cover cover(const Point& point, double radius) const;
  /// Four coordinates in steps. One far outside the grid is brought closer, but stays out of reach.
  [[nodiscard]] FourWords in_steps(const double* four, std::uint32_t axis) const;
  /// Lays cells of the present side over the sites' box, unless that takes more than `limit`.
  bool fit(double limit);
  /// A side at which there would be about this many cells.
  [[nodiscard]] double side_for(double cells) const;
  /// Finds the sites' box and counts them.
  template <bool three_axes>
  void measure(Position position, std::uint32_t count);
  template <bool three_axes>
  void sort(Position position, std::uint32_t count);
  /// Calls `visit(MemberRange)` for each run of places in the cover.
  template <bool three_axes, class Visit>
  [[gnu::always_inline]] inline void for_each_run(const Cover& cover, const Visit& visit) const;
  [[gnu::noinline]] std::uint32_t* append_exactly(const Queries& queries, std::uint32_t query,
                                                  std::uint32_t* out) const;
  template <bool three_axes>
  std::uint32_t collect_on(const Queries& queries, std::uint32_t* out, Partners* found) const;

  std::uint32_t axes_ = 2;
  std::uint32_t site_count_ = 0;
  double side_ = 1;
  /// The sites' box.
  Point low_{};
  Point high_{};
  /// The lowest `floor(coordinate / side_)`, and the number of cells, on each axis.
  Point origin_{};
  Point extent_{};
  std::uint32_t columns_ = 0;
  std::uint32_t rows_ = 0;
  std::uint32_t layers_ = 0;
  std::uint32_t crowding_ = 0;
  /// Cell `c` has the places from `starts_[c]` to `starts_[c + 1]`.
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> cell_of_member_;
  /// These three are by place. The last has 16-bit coordinates: x and y, then z and 0.
  std::vector<std::uint32_t> members_;
  std::array<std::vector<double>, 3> coordinates_;
  std::array<std::vector<std::uint32_t>, 2> steps_;
  /// It is 0 if the box is too large, or too far from the origin, for steps to be accurate.
  double steps_per_unit_ = 0;
};

}  // namespace precept
