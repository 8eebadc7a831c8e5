#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/combine/criteria.hpp"
#include "core/combine/grid.hpp"

namespace precept {

/// A position in 16-bit steps that wrap round every eight radii or so: x and y, then z and 0.
using RoughPoint = std::array<std::uint32_t, 2>;

/// What one thread keeps while it sweeps.
struct alignas(64) SweepScratch {
  static constexpr std::uint32_t capacity = 1024;

  /// The sites that can be within reach of the cell being swept, then some that are out of reach.
  struct Vicinity {
    std::array<std::array<std::uint32_t, capacity + Grid::overrun>, 2> rough;
    std::array<std::uint32_t, capacity + Grid::overrun> places;
  };

  std::unique_ptr<Vicinity> vicinity;
  std::vector<std::uint32_t> words;
};

/// The neighbours of every member of one list, for a caller that does not mind in what order it
/// gets the members. They come cell by cell, so one after another has the same few candidates.
/// Those are tested roughly, and again by the grid if one is too close to call.
class Sweep {
 public:
  /// Whether the grid's cells are `radius` wide, and its coordinates small enough to be made rough.
  [[nodiscard]] static bool suits(const Grid& grid, double radius);

  /// The grid's list has `grid_count` members. `selves` gives the one that each of the `count`
  /// askers leaves out, if it is not null. The arguments must last until the next call.
  void prepare(const Grid& grid, std::uint32_t grid_count, const Position& askers,
               std::uint32_t count, const Twins* selves);

  /// The other list's members, by their places in the grid.
  [[nodiscard]] std::span<const std::uint32_t> sites() const { return grid_->members(); }

  /// Takes some of the askers from number `next` up to `last` in the sweep's order, and advances
  /// `next`. Gives for each its member, a count, and the places of that many neighbours, rising.
  std::span<const std::uint32_t> list(std::uint32_t& next, std::uint32_t last,
                                      SweepScratch& scratch) const;

 private:
  void choose_order(std::uint32_t count, const Twins* selves);
  [[nodiscard]] RoughPoint rough(const Point& at) const;
  /// Returns the cover's population, and copies it if there is room.
  std::uint32_t copy(const Grid::Cover& cover, RoughPoint asker,
                     SweepScratch::Vicinity& into) const;

  const Grid* grid_ = nullptr;
  double steps_per_unit_ = 0;
  /// By the grid's places.
  std::array<std::vector<std::uint32_t>, 2> rough_;
  /// By member of the grid's list; `no_member` for one that is nowhere.
  std::vector<std::uint32_t> places_;
  Position askers_;
  const std::uint32_t* selves_ = nullptr;
  const std::uint32_t* order_ = nullptr;

  /// For askers that are not the grid's own sites.
  std::vector<Site> sites_;
  Grid own_grid_;
  std::vector<std::uint32_t> own_order_;
};

}  // namespace precept
