#include "core/combine/sweep.hpp"

#include <algorithm>
#include <bit>

#include "core/combine/vectors.hpp"

namespace precept {
namespace {

/// A batch ends at either of these, so that its lists are still in the cache when they are used.
constexpr std::uint32_t batch_askers = 128;
constexpr std::uint32_t batch_words = 2048;
/// With its very edges, a cell would reach one cell farther on each side.
constexpr double cell_inset = 0x1p-20;

/// A site in a cell's cover is within three radii of any asker in the cell, so no difference wraps.
constexpr std::int32_t steps_per_radius = 8192;
/// Each rough difference is out by hardly more than a step, and a distance by less than two.
constexpr std::int32_t surely_within = (steps_per_radius - 2) * (steps_per_radius - 2);
constexpr std::int32_t possibly_within = (steps_per_radius + 2) * (steps_per_radius + 2);
constexpr double most_radii_from_origin = 0x1p30;

/// By default it holds nothing.
struct SweptBox {
  Point low{unbounded, unbounded, unbounded};
  Point high{};

  [[nodiscard]] bool holds(const Point& at) const {
    return at[0] >= low[0] && at[0] <= high[0] && at[1] >= low[1] && at[1] <= high[1] &&
           at[2] >= low[2] && at[2] <= high[2];
  }
};

SweptBox cell_around(const Point& at, double side) {
  SweptBox box;
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    const double cell = std::floor(at[axis] / side);
    box.low[axis] = std::min(at[axis], (cell + cell_inset) * side);
    box.high[axis] = std::max(at[axis], (cell + 1 - cell_inset) * side);
  }
  return box;
}

/// Appends the first `count` of the sites that are within reach of `at`, but for `skipped`. Returns
/// null if any is too close to call.
template <bool has_z>
std::uint32_t* append_roughly_within(std::uint32_t* out, const SweepScratch::Vicinity& sites,
                                     std::uint32_t count, RoughPoint at, std::uint32_t skipped) {
  const FourInts self = four_of(skipped);
  const FourInts centre[] = {four_of(at[0]), four_of(at[1])};
  const auto doubt = reinterpret_cast<FourWords>(four_of(possibly_within - surely_within));
  FourWords least_slack = doubt;
  for (std::uint32_t place = 0; place < count; place += 4) {
    const auto squares = [&](std::size_t part) {
      return squared_differences(load_vector<FourInts>(&sites.rough[part][place]), centre[part]);
    };
    FourInts slack = four_of(possibly_within) - squares(0);
    if constexpr (has_z) slack -= squares(1);
    // Without its sign, the slack of a site out of reach is large.
    const auto unsigned_slack = reinterpret_cast<FourWords>(slack);
    least_slack = unsigned_slack < least_slack ? unsigned_slack : least_slack;
    const auto found = load_vector<FourInts>(&sites.places[place]);
    out = append_unless(out, found, slack | (found == self));
  }
  return any_of(least_slack != doubt) ? nullptr : out;
}

}  // namespace

bool Sweep::suits(const Grid& grid, double radius) {
  const auto is_small = [&](double coordinate) {
    return std::abs(coordinate) + grid.span() < radius * most_radii_from_origin;
  };
  return grid.side() == radius && std::ranges::all_of(grid.corner(), is_small);
}

RoughPoint Sweep::rough(const Point& at) const {
  // The sum's last bit is worth 1, so its low bits are the nearest step.
  const auto steps = [&](std::size_t axis) -> std::uint32_t {
    return static_cast<std::uint16_t>(
        std::bit_cast<std::uint64_t>((at[axis] * steps_per_unit_) + 0x1.8p52));
  };
  return {steps(0) | (steps(1) << 16U), steps(2)};
}

void Sweep::prepare(const Grid& grid, std::uint32_t grid_count, const Position& askers,
                    std::uint32_t count, const Twins* selves) {
  grid_ = &grid;
  askers_ = askers;
  selves_ = selves != nullptr ? selves->members : nullptr;
  places_.assign(grid_count, no_member);
  std::uint32_t next_place = 0;
  for (const std::uint32_t member : grid.members()) places_[member] = next_place++;
  choose_order(count, selves);

  steps_per_unit_ = steps_per_radius / grid.side();
  const std::size_t sites = grid.members().size();
  const double* const xs = grid.coordinates(0);
  const double* const ys = grid.coordinates(1);
  rough_[0].resize(sites + Grid::overrun);
  for (std::size_t place = 0; place < sites; ++place)
    rough_[0][place] = rough({xs[place], ys[place], 0})[0];
  if (grid.axes() != 3) return;
  rough_[1].resize(sites + Grid::overrun);
  std::transform(grid.coordinates(2), grid.coordinates(2) + sites, rough_[1].begin(),
                 [&](double z) { return rough({0, 0, z})[1]; });
}

void Sweep::choose_order(std::uint32_t count, const Twins* selves) {
  // Any order is right. If the askers are the grid's entities, they are most likely at its sites.
  const std::span<const std::uint32_t> members = grid_->members();
  if (selves != nullptr && selves->complete && members.size() == count && places_.size() == count) {
    order_ = members.data();
    return;
  }
  sites_.clear();
  own_order_.clear();
  for (std::uint32_t member = 0; member < count; ++member) {
    const Point at = askers_.of(member);
    if (is_finite(at)) {
      sites_.push_back({at, unbounded, member});
    } else {
      own_order_.push_back(member);
    }
  }
  if (!sites_.empty()) {
    own_grid_.build(sites_, grid_->side(), grid_->axes() == 3);
    own_order_.insert(own_order_.end(), own_grid_.members().begin(), own_grid_.members().end());
  }
  order_ = own_order_.data();
}

std::uint32_t Sweep::copy(const Grid::Cover& cover, RoughPoint asker,
                          SweepScratch::Vicinity& into) const {
  const std::uint32_t* const xys = rough_[0].data();
  const std::uint32_t* const zs = grid_->axes() == 3 ? rough_[1].data() : nullptr;
  std::uint32_t count = 0;
  grid_->for_each_run(cover, [&](std::uint32_t first, std::uint32_t last) {
    std::uint32_t to = count;
    count += last - first;
    if (count > SweepScratch::capacity) return;
    for (std::uint32_t from = first; from < last; from += 4, to += 4) {
      store_vector(&into.rough[0][to], load_vector<FourInts>(xys + from));
      if (zs != nullptr) store_vector(&into.rough[1][to], load_vector<FourInts>(zs + from));
      store_vector(&into.places[to], four_of(from) + FourInts{0, 1, 2, 3});
    }
  });
  if (count <= SweepScratch::capacity) {
    // Half the way round from this asker, along x.
    store_vector(&into.rough[0][count], four_of(asker[0] ^ 0x8000U));
    store_vector(&into.rough[1][count], four_of(asker[1]));
  }
  return count;
}

std::span<const std::uint32_t> Sweep::list(std::uint32_t& next, std::uint32_t last,
                                           SweepScratch& scratch) const {
  // These loads miss the cache, and here they can all wait at once.
  struct Asker {
    Point at;
    /// The member that it leaves out, and that one's place.
    std::uint32_t self;
    std::uint32_t own_place;
  };
  std::array<Asker, batch_askers> askers;
  const std::uint32_t* const members = order_ + next;
  const std::uint32_t count = std::min(last - next, batch_askers);
  for (std::uint32_t index = 0; index < count; ++index) {
    const std::uint32_t self = selves_ != nullptr ? selves_[members[index]] : no_member;
    askers[index] = {askers_.of(members[index]), self,
                     self != no_member ? places_[self] : no_member};
  }

  if (!scratch.vicinity) scratch.vicinity = std::make_unique<SweepScratch::Vicinity>();
  SweepScratch::Vicinity& vicinity = *scratch.vicinity;
  std::vector<std::uint32_t>& words = scratch.words;
  const bool has_z = grid_->axes() == 3;
  SweptBox box;
  Grid::Cover cover;
  std::uint32_t candidates = 0;
  std::uint32_t used = 0;
  std::uint32_t index = 0;
  for (; index < count && used < batch_words; ++index) {
    const auto& [at, self, own_place] = askers[index];
    if (!box.holds(at)) {
      box = {};
      candidates = 0;
      if (is_finite(at)) {
        box = cell_around(at, grid_->side());
        cover = grid_->cover(box.low, box.high, grid_->side());
        candidates = copy(cover, rough(at), vicinity);
      }
      const std::size_t room = batch_words + 2 + candidates + Grid::overrun;
      if (words.size() < room) words.resize(room);
    }
    std::uint32_t* const head = words.data() + used;
    std::uint32_t* const out = head + 2;
    const std::uint32_t* end = nullptr;
    if (candidates <= SweepScratch::capacity) {
      end = has_z ? append_roughly_within<true>(out, vicinity, candidates, rough(at), own_place)
                  : append_roughly_within<false>(out, vicinity, candidates, rough(at), own_place);
    }
    if (end == nullptr) {
      std::uint64_t work = 0;
      end = std::transform(out, out + grid_->collect(at, cover, self, out, work), out,
                           [&](std::uint32_t member) { return places_[member]; });
    }
    head[0] = members[index];
    head[1] = static_cast<std::uint32_t>(end - out);
    used += 2 + head[1];
  }
  next += index;
  return {words.data(), used};
}

}  // namespace precept
