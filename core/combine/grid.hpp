#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/combine/criteria.hpp"

namespace precept {

/// The side of the cells by which a list narrowed with a constant `radius` is ordered.
inline double cell_side(double radius) { return std::max(radius, 0x1p-100); }

/// Sites within a radius of a point. They are sorted by cell (z, y, then x) and then by member,
/// so the cells that a query covers in one row are one run of coordinates.
class Grid {
 public:
  /// `collect` may write this many members past those that it counts.
  static constexpr std::uint32_t overrun = 4;

  /// The cells from `low` up to but not including `high`, on each axis, that a search looks in.
  struct Cover {
    double squared_radius = 0;
    std::array<std::uint32_t, 3> low{0, 0, 0};
    std::array<std::uint32_t, 3> high{1, 1, 1};
  };

  /// The sites are those of the `count` members whose position is finite. Returns false, and is not
  /// to be used, if there is none. `radius * radius` is finite. Cells are `cell_side(radius)` wide
  /// if that takes few enough of them, and wider otherwise. With no `radius`, they are as wide as
  /// gives several sites to each.
  bool build(const Position& position, std::uint32_t count, std::optional<double> radius,
             bool three_axes);

  [[nodiscard]] double side() const { return side_; }
  [[nodiscard]] std::uint32_t axes() const { return axes_; }
  /// The lowest corner of the sites' box.
  [[nodiscard]] const Point& corner() const { return low_; }

  [[nodiscard]] std::uint32_t site_count() const { return site_count_; }
  /// By a site's place in the grid's order, and then the members that are nowhere.
  [[nodiscard]] std::span<const std::uint32_t> members() const {
    return {members_.data(), members_.size() - overrun};
  }
  /// By a site's place, and readable for `overrun` more.
  [[nodiscard]] const double* coordinates(std::uint32_t axis) const {
    return coordinates_[axis].data();
  }

  /// No two sites are farther apart than this.
  [[nodiscard]] double span() const { return side_ * (extent_[0] + extent_[1] + extent_[2]); }

  /// Roughly how far the finite `point` is outside the sites' box.
  [[nodiscard]] double gap(const Point& point) const;

  [[nodiscard]] bool widened() const { return widened_; }

  /// The number of sites in the fullest cell.
  [[nodiscard]] std::uint32_t crowding() const { return crowding_; }

  /// The cells in which a site can be within `radius`, 0 or more, of the finite `point`.
  [[nodiscard]] Cover cover(const Point& point, double radius) const {
    return cover(point, point, radius);
  }
  /// The same for every point of a box.
  [[nodiscard]] Cover cover(const Point& low, const Point& high, double radius) const;

  /// Calls `visit(first, last)` for each run of places in the cover.
  template <class Visit>
  [[gnu::always_inline]] inline void for_each_run(const Cover& cover, const Visit& visit) const;

  [[nodiscard]] std::uint32_t population(const Cover& cover) const;

  /// Writes the members within the radius but for `skipped`, in the grid's order, and counts them.
  std::uint32_t collect(const Point& point, const Cover& cover, std::uint32_t skipped,
                        std::uint32_t* out, std::uint64_t& work) const {
    return collect_as(members_.data(), point, cover, skipped, out, work);
  }
  /// The same, with each site known by `labels[place]`, which is readable for `overrun` more.
  std::uint32_t collect_as(const std::uint32_t* labels, const Point& point, const Cover& cover,
                           std::uint32_t skipped, std::uint32_t* out, std::uint64_t& work) const;

 private:
  /// Lays cells of the present side over the sites' box, unless that takes more than `limit`.
  bool fit(double limit);
  /// Finds the sites' box and counts them.
  template <bool three_axes>
  void measure(Position position, std::uint32_t count);
  template <bool three_axes>
  void sort(Position position, std::uint32_t count);

  template <bool three_axes>
  std::uint32_t collect_on(const std::uint32_t* labels, const Point& point, const Cover& cover,
                           std::uint32_t skipped, std::uint32_t* out, std::uint64_t& work) const;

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
  bool widened_ = false;
  std::uint32_t crowding_ = 0;
  /// Cell `c` has the sites from `starts_[c]` to `starts_[c + 1]`.
  std::vector<std::uint32_t> starts_;
  /// By site in the grid's order, and `overrun` more.
  std::array<std::vector<double>, 3> coordinates_;
  std::vector<std::uint32_t> members_;
  std::vector<std::uint32_t> cell_of_member_;
};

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

}  // namespace precept
