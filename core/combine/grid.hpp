#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/combine/site.hpp"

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

  /// Sites side by side, with room for `overrun` more.
  struct Columns {
    std::array<std::vector<double>, 3> coordinates;
    std::vector<std::uint32_t> members;

    void make_room(std::uint32_t count, std::uint32_t axes);
  };

  /// `sites` are in member order and not empty, and `radius * radius` is finite. Cells are
  /// `cell_side(radius)` wide if that takes few enough of them, and wider otherwise. With no
  /// `radius`, they are as wide as gives several sites to each.
  void build(std::span<const Site> sites, std::optional<double> radius, bool three_axes);

  [[nodiscard]] double side() const { return side_; }
  [[nodiscard]] bool has_three_axes() const { return axes_ == 3; }
  /// In the grid's order.
  [[nodiscard]] std::span<const std::uint32_t> members() const {
    return {sites_.members.data(), starts_.back()};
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

  [[nodiscard]] std::uint32_t population(const Cover& cover) const;

  /// Writes the members within the radius but for `skipped`, in the grid's order, and counts them.
  std::uint32_t collect(const Point& point, const Cover& cover, std::uint32_t skipped,
                        std::uint32_t* out, std::uint64_t& work) const;

  /// The same in two steps, for many points with one cover. This copies its sites and counts them.
  std::uint32_t copy(const Cover& cover, Columns& into) const;
  std::uint32_t collect(const Point& point, double squared_radius, const Columns& copied,
                        std::uint32_t count, std::uint32_t skipped, std::uint32_t* out) const;

 private:
  /// Lays cells of the present side over the sites' box, unless that takes more than `limit`.
  bool fit(double limit);

  template <class Visit>
  void for_each_run(const Cover& cover, const Visit& visit) const;

  std::uint32_t axes_ = 2;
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
  /// In the grid's order.
  Columns sites_;
  std::vector<std::uint32_t> cell_of_site_;
};

}  // namespace precept
