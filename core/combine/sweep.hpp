#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/combine/criteria.hpp"
#include "core/combine/grid.hpp"

namespace precept {

/// What one thread keeps while it sweeps.
struct alignas(64) SweepScratch {
  static constexpr std::uint32_t capacity = 1024;

  /// The sites that can be within reach of the cell being swept, then some that are far away.
  struct Vicinity {
    std::array<std::array<float, capacity + Grid::overrun>, 3> coordinates;
    std::array<std::uint32_t, capacity + Grid::overrun> members;
  };

  std::unique_ptr<Vicinity> vicinity;
  std::vector<std::uint32_t> words;
};

/// The neighbours of every member of one list, for a caller that does not mind in what order it
/// gets the members. They come cell by cell, so one after another has the same few candidates.
/// Those are tested in single precision, and again by the grid if one is too close to call.
class Sweep {
 public:
  /// `grid` has cells of `radius`. `selves` gives the site that each of the `count` askers leaves
  /// out, if it is not null. These must last until the next call.
  void prepare(const Grid& grid, double radius, const Position& askers, std::uint32_t count,
               const Twins* selves);

  /// Takes some of the askers from number `next` up to `last` in the sweep's order, and advances
  /// `next`. Gives for each its member, a count, and that many neighbours in the grid's order.
  std::span<const std::uint32_t> list(std::uint32_t& next, std::uint32_t last,
                                      SweepScratch& scratch) const;

 private:
  void choose_order(std::uint32_t count, const Twins* selves);
  /// In radii from the grid's corner.
  [[nodiscard]] float rough(double coordinate, std::uint32_t axis) const {
    return static_cast<float>((coordinate - corner_[axis]) * inverse_radius_);
  }
  /// Returns the cover's population, and copies it if there is room.
  std::uint32_t copy(const Grid::Cover& cover, SweepScratch::Vicinity& into) const;

  const Grid* grid_ = nullptr;
  double radius_ = 0;
  double inverse_radius_ = 0;
  Point corner_{};
  /// By the grid's places.
  std::array<std::vector<float>, 3> rough_;
  /// A rough squared distance is within this of the true one, where that is near 1.
  float tolerance_ = 0;
  Position askers_;
  const std::uint32_t* selves_ = nullptr;
  const std::uint32_t* order_ = nullptr;

  /// For askers that are not the grid's own sites.
  std::vector<Site> sites_;
  Grid own_grid_;
  std::vector<std::uint32_t> own_order_;
};

}  // namespace precept
