#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/combine/site.hpp"
#include "core/store/aligned_bytes.hpp"
#include "core/store/lanes.hpp"
#include "core/store/layout.hpp"

namespace precept {

/// One field's 64 lanes in a block.
struct LaneColumn {
  const std::byte* row = nullptr;
  const FieldLayout* field = nullptr;
};

/// The short side of a `near`.
struct Askers {
  static constexpr std::uint32_t most_nearest = 8;

  /// Each one's `member` is its slot, which it is never paired with, or `no_member`.
  std::vector<Site> sites;
  std::uint32_t axes = 2;
  /// If not 0, each wants no more than this many of the closest.
  std::uint32_t nearest = 0;
};

/// Drops the entities that no asker can be paired with, straight from their rows. It may keep
/// others too. A coarse test takes four lanes at a time, and what passes that is measured exactly.
class alignas(cache_line_bytes) NearSieve {
 public:
  /// `askers` must last until the final `sift`. After `budget` measurements it keeps everything.
  void start(const Askers& askers, std::uint64_t budget);

  /// Blocks may come in any order, but each only once.
  [[nodiscard]] LaneMask sift(BlockLanes entities, const std::array<LaneColumn, 3>& columns);

 private:
  /// The coarse test.
  enum class Screen : std::uint8_t { none, boxes, map };

  /// Holds all that an asker can still reach, on the two `screened_` axes.
  struct Box {
    std::array<float, 2> low;
    std::array<float, 2> high;
  };

  /// One of the askers that reach into a cell. A chain ends at link 0.
  struct Link {
    std::uint32_t asker = 0;
    std::uint32_t next = 0;
  };

  void choose_axes();
  void draw_screen();
  bool draw_map();
  [[nodiscard]] LaneMask in_boxes(const float* xs, const float* ys, LaneMask lanes) const;
  /// Fills `cells_` for the lanes that it returns.
  LaneMask on_map(const float* xs, const float* ys, LaneMask lanes);
  bool reaches(std::uint32_t asker, const Point& at, Slot slot);

  /// By asker, the squared distance beyond which it wants nothing.
  [[nodiscard]] double& bound(std::uint32_t asker) { return closest_[std::size_t{asker} * depth_]; }

  const Askers* askers_ = nullptr;
  /// For each asker, `depth_` squared distances, falling: the least so far, or else its reach.
  std::vector<double> closest_;
  std::uint32_t depth_ = 1;
  std::uint64_t measurements_ = 0;
  std::uint64_t budget_ = 0;
  /// When the bounds may have fallen enough to repay a new screen.
  std::uint64_t next_drawing_ = 0;

  Screen screen_ = Screen::none;
  std::array<std::uint32_t, 2> screened_{};
  /// The askers' greatest spread along an axis.
  double spread_ = 0;
  std::vector<Box> boxes_;

  /// The map is a square of `across_` cells a side that repeats over the whole plane. Adding
  /// `rounder_` to a coordinate leaves its column or row in the low bits of the sum.
  std::uint32_t across_ = 0;
  float rounder_ = 0;
  std::vector<std::uint8_t> occupied_;
  /// Meaningful only where `occupied_`.
  std::vector<std::uint32_t> first_links_;
  std::vector<Link> links_;
  std::array<std::uint32_t, lanes_per_block> cells_{};
};

}  // namespace precept
