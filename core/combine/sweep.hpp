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
  /// Sites are copied this many at a time, so their arrays have as many to spare.
  static constexpr std::uint32_t copy_step = 8;

  /// The sites that can be within reach of the cell being swept, then some that are out of reach.
  struct Vicinity {
    using Column = std::array<std::uint32_t, capacity + copy_step>;
    Column xys;
    Column zs;
    Column places;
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

  /// The grid was built from `sites`. `selves` gives the member that each of the `count` askers
  /// leaves out, if it is not null. The grid must last until the next call. Returns false if no
  /// asker is anywhere.
  bool prepare(const Grid& grid, const Position& sites, const Position& askers, std::uint32_t count,
               const Twins* selves);

  /// The other list's members, by their places in the grid.
  [[nodiscard]] std::span<const std::uint32_t> sites() const {
    return grid_->members().first(grid_->site_count());
  }

  /// Takes some of the askers from number `next` up to `last` in the sweep's order, and advances
  /// `next`. Gives for each its member, a count, and the places of that many neighbours, rising.
  std::span<const std::uint32_t> list(std::uint32_t& next, std::uint32_t last,
                                      SweepScratch& scratch) const;

 private:
  /// `RoughPoint`s by a grid's places.
  using RoughColumns = std::array<std::vector<std::uint32_t>, 2>;

  bool arrange_askers(const Position& askers, std::uint32_t count, const Twins* selves);
  void make_rough(const Grid& grid, RoughColumns& columns) const;
  template <bool has_z>
  std::span<const std::uint32_t> list_on(std::uint32_t& next, std::uint32_t last,
                                         SweepScratch& scratch) const;
  /// Returns the cover's population, and copies it if there is room.
  template <bool has_z>
  std::uint32_t copy(const Grid::Cover& cover, RoughPoint asker,
                     SweepScratch::Vicinity& into) const;

  const Grid* grid_ = nullptr;
  RoughColumns rough_;
  /// 0, 1, 2 and so on.
  std::vector<std::uint32_t> all_places_;

  /// The askers in order. In a flock they are the grid's own sites, and these are the three above.
  struct {
    const Grid* grid = nullptr;
    const RoughColumns* rough = nullptr;
    /// By an asker's place, that of the site which it leaves out, or `no_member`.
    const std::uint32_t* selves = nullptr;
  } askers_;

  Grid own_grid_;
  RoughColumns own_rough_;
  std::vector<std::uint32_t> own_selves_;
  std::vector<std::uint32_t> place_of_member_;
};

}  // namespace precept
