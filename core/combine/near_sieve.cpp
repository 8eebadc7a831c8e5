#include "core/combine/near_sieve.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/combine/grid.hpp"
#include "core/combine/vectors.hpp"
#include "core/store/values.hpp"

// The screens round a coordinate and an asker's limits in the same way. Rounding never reverses an
// order, so a coordinate between the limits stays between them.

namespace precept {
namespace {

/// Testing this many boxes costs about as much as the map.
constexpr std::size_t most_boxes = 3;
constexpr std::size_t map_cells_per_asker = 96;
constexpr std::uint32_t least_map_bits = 5;
constexpr std::uint32_t most_map_bits = 10;
/// Lanes are screened in runs of this many, so a thin block costs less.
constexpr std::uint32_t screened_run = 16;

/// Joins what `screen(first)` gives for each run that has one of `lanes`.
template <class Screen>
LaneMask screen_runs(LaneMask lanes, const Screen& screen) {
  LaneMask passed = 0;
  for (std::uint32_t first = 0; first < lanes_per_block; first += screened_run) {
    if (((lanes >> first) & (bit(screened_run) - 1)) != 0)
      passed |= LaneMask{screen(first)} << first;
  }
  return passed & lanes;
}

/// A block's coordinates on one axis, exactly and as floats.
class AxisLanes {
 public:
  void read(const LaneColumn& column) {
    is_single_ = column.field->storage == Storage::f32;
    if (is_single_) {
      floats_ = reinterpret_cast<const float*>(column.row + column.field->offset);
      return;
    }
    read_lanes(column.row, *column.field, all_lanes, exact_.data(), 1);
    std::ranges::transform(exact_, rounded_.begin(),
                           [](double x) { return static_cast<float>(x); });
    floats_ = rounded_.data();
  }

  [[nodiscard]] const float* floats() const { return floats_; }
  [[nodiscard]] double at(std::uint32_t lane) const {
    return is_single_ ? static_cast<double>(floats_[lane]) : exact_[lane];
  }

 private:
  bool is_single_;
  const float* floats_;
  std::array<double, lanes_per_block> exact_;
  std::array<float, lanes_per_block> rounded_;
};

}  // namespace

void NearSieve::start(const Askers& askers, std::uint64_t budget) {
  askers_ = &askers;
  budget_ = budget;
  measurements_ = 0;
  depth_ = std::max(askers.nearest, 1U);
  closest_.clear();
  for (const Site& site : askers.sites) {
    for (std::uint32_t rank = 0; rank < depth_; ++rank) closest_.push_back(site.squared_reach);
  }
  choose_axes();
  draw_screen();
}

void NearSieve::choose_axes() {
  Point spread{};
  for (std::uint32_t axis = 0; axis < askers_->axes; ++axis) {
    double low = unbounded;
    double high = -unbounded;
    for (const Site& site : askers_->sites) {
      low = std::min(low, site.at[axis]);
      high = std::max(high, site.at[axis]);
    }
    spread[axis] = std::max(high - low, 0.0);
  }
  screened_ = {0, 1};
  if (spread[2] > std::min(spread[0], spread[1])) screened_[spread[0] < spread[1] ? 0 : 1] = 2;
  spread_ = std::ranges::max(spread);
}

void NearSieve::draw_screen() {
  const std::vector<Site>& sites = askers_->sites;
  boxes_.resize(sites.size());
  for (std::uint32_t asker = 0; asker < sites.size(); ++asker) {
    // No pair is farther apart than this along an axis, whatever the distance test rounds away.
    const double margin = cell_side(std::sqrt(bound(asker))) * (1 + 0x1p-40);
    for (std::uint32_t side = 0; side < 2; ++side) {
      const double centre = sites[asker].at[screened_[side]];
      boxes_[asker].low[side] = static_cast<float>(centre - margin);
      boxes_[asker].high[side] = static_cast<float>(centre + margin);
    }
  }
  if (sites.size() <= most_boxes) {
    screen_ = Screen::boxes;
  } else {
    screen_ = draw_map() ? Screen::map : Screen::none;
  }
  constexpr std::uint64_t measurements_per_drawn_asker = 6;
  next_drawing_ = askers_->nearest == 0
                      ? ~std::uint64_t{0}
                      : (measurements_ * 3 / 2) + (measurements_per_drawn_asker * sites.size());
}

bool NearSieve::draw_map() {
  const auto wanted_bits =
      static_cast<std::uint32_t>(std::bit_width(boxes_.size() * map_cells_per_asker) + 1) / 2;
  const std::uint32_t across = 1U << std::clamp(wanted_bits, least_map_bits, most_map_bits);
  across_ = across;
  const std::uint32_t cells = across * across;

  // The map should span the askers, but not with cells far smaller or larger than their boxes.
  double width = 0;
  for (const Box& box : boxes_) width += static_cast<double>(box.high[0] - box.low[0]);
  width /= static_cast<double>(boxes_.size());
  if (!std::isfinite(width)) return false;
  const double side =
      std::clamp(std::clamp(spread_ / across, width / 3, width * 4), 0x1p-60, 0x1p60);
  // Its last bit is worth the power of two that is closest to the side.
  constexpr std::uint32_t exponent_bits = 0x7f800000;
  rounder_ =
      0x1.8p23F * std::bit_cast<float>(
                      std::bit_cast<std::uint32_t>(static_cast<float>(side * 1.4)) & exponent_bits);

  occupied_.assign(cells, 0);
  if (first_links_.size() < cells) first_links_.resize(cells);
  if (links_.size() < cells / 2) links_.resize(cells / 2);
  std::uint32_t used = 1;
  for (std::uint32_t asker = 0; asker < boxes_.size(); ++asker) {
    std::array<std::uint32_t, 2> first{};
    std::array<std::uint32_t, 2> count{};
    for (std::uint32_t axis = 0; axis < 2; ++axis) {
      // The bits of negative sums fall as they rise, and those of two signs are far apart.
      const auto low = std::bit_cast<std::uint32_t>(boxes_[asker].low[axis] + rounder_);
      const auto high = std::bit_cast<std::uint32_t>(boxes_[asker].high[axis] + rounder_);
      const bool crosses_zero = ((low ^ high) >> 31U) != 0;
      first[axis] = std::min(low, high);
      count[axis] = crosses_zero ? across : std::min(std::max(low, high) - first[axis] + 1, across);
    }
    if (used + (count[0] * count[1]) > cells / 2) return false;
    for (std::uint32_t row = 0; row < count[1]; ++row) {
      const std::uint32_t start = ((first[1] + row) & (across - 1)) * across;
      for (std::uint32_t column = 0; column < count[0]; ++column) {
        const std::uint32_t cell = start | ((first[0] + column) & (across - 1));
        links_[used] = {asker, first_links_[cell] * occupied_[cell]};
        first_links_[cell] = used++;
        occupied_[cell] = 1;
      }
    }
  }
  return true;
}

LaneMask NearSieve::in_boxes(const float* xs, const float* ys, LaneMask lanes) const {
  LaneMask passed = 0;
  for (const Box& box : boxes_) {
    const auto four = [](float value) { return FourFloats{value, value, value, value}; };
    const FourFloats left = four(box.low[0]);
    const FourFloats right = four(box.high[0]);
    const FourFloats bottom = four(box.low[1]);
    const FourFloats top = four(box.high[1]);
    passed |= screen_runs(lanes, [&](std::uint32_t first) {
      std::uint32_t inside = 0;
      for (std::uint32_t lane = 0; lane < screened_run; lane += 4) {
        const FourFloats x = load_vector<FourFloats>(xs + first + lane);
        const FourFloats y = load_vector<FourFloats>(ys + first + lane);
        inside |= lanes_set((left <= x) & (x <= right) & (bottom <= y) & (y <= top)) << lane;
      }
      return inside;
    });
  }
  return passed;
}

LaneMask NearSieve::on_map(const float* xs, const float* ys, LaneMask lanes) {
  const FourWords across = FourWords{} + across_;
  const FourWords wrap = across - 1;
  const FourFloats rounder{rounder_, rounder_, rounder_, rounder_};
  for (std::uint32_t lane = 0; lane < lanes_per_block; lane += 4) {
    const auto columns = reinterpret_cast<FourWords>(load_vector<FourFloats>(xs + lane) + rounder);
    const auto rows = reinterpret_cast<FourWords>(load_vector<FourFloats>(ys + lane) + rounder);
    const FourWords cells = (columns & wrap) | ((rows & wrap) * across);
    store_vector(&cells_[lane], cells);
  }
  const std::uint8_t* const occupied = occupied_.data();
  return screen_runs(lanes, [&](std::uint32_t first) {
    const std::uint32_t* const cells = &cells_[first];
    std::uint32_t found = 0;
    for (std::uint32_t lane = screened_run; lane-- > 0;)
      found = (found * 2) + occupied[cells[lane]];
    return found;
  });
}

inline bool NearSieve::reaches(std::uint32_t asker, const Point& at, Slot slot) {
  ++measurements_;
  const Site& site = askers_->sites[asker];
  const double distance = squared_distance(site.at, at);
  double* const closest = &bound(asker);
  // Whether it is in reach cannot be predicted, so the usual cases do not branch on that.
  const bool reached =
      (static_cast<int>(distance <= *closest) & static_cast<int>(site.member != slot)) != 0;
  if (askers_->nearest == 1) {
    const std::array<double, 2> outcomes{*closest, distance};
    *closest = outcomes[reached ? 1 : 0];
  } else if (askers_->nearest != 0 && reached) {
    std::uint32_t rank = 0;
    for (; rank + 1 < depth_ && closest[rank + 1] > distance; ++rank) {
      closest[rank] = closest[rank + 1];
    }
    closest[rank] = distance;
  }
  return reached;
}

LaneMask NearSieve::sift(BlockLanes entities, const std::array<LaneColumn, 3>& columns) {
  if (measurements_ > budget_) return entities.lanes;
  if (measurements_ > next_drawing_) draw_screen();
  const bool three_axes = askers_->axes == 3;
  std::array<AxisLanes, 3> axes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::uint32_t axis = 0; axis < askers_->axes; ++axis) axes[axis].read(columns[axis]);
  const float* const xs = axes[screened_[0]].floats();
  const float* const ys = axes[screened_[1]].floats();

  LaneMask lanes = entities.lanes;
  if (screen_ == Screen::boxes) lanes = in_boxes(xs, ys, lanes);
  if (screen_ == Screen::map) lanes = on_map(xs, ys, lanes);

  LaneMask kept = 0;
  for_each_bit(lanes, [&](std::uint32_t lane) {
    const Point at{axes[0].at(lane), axes[1].at(lane), three_axes ? axes[2].at(lane) : 0};
    const Slot slot = slot_at(entities.block, lane);
    bool reached = false;
    if (screen_ == Screen::map) {
      for (std::uint32_t link = first_links_[cells_[lane]]; link != 0; link = links_[link].next) {
        reached |= reaches(links_[link].asker, at, slot);
      }
    } else {
      for (std::uint32_t asker = 0; asker < boxes_.size(); ++asker) {
        reached |= reaches(asker, at, slot);
      }
    }
    kept |= LaneMask{reached} << lane;
  });
  return kept;
}

}  // namespace precept
