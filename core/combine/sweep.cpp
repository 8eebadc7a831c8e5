#include "core/combine/sweep.hpp"

#include <algorithm>

#include "core/combine/vectors.hpp"

namespace precept {
namespace {

/// A batch ends at either of these, so that its lists are still in the cache when they are used.
constexpr std::uint32_t batch_askers = 128;
constexpr std::uint32_t batch_words = 2048;
/// With its very edges, a cell would reach one cell farther on each side.
constexpr double cell_inset = 0x1p-20;

constexpr float far_away = 0x1p60F;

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

/// Appends the first `count` of the sites that are within 1 of `at`, but for `skipped`. Returns null
/// if any squared distance is within `tolerance` of 1.
template <std::uint32_t axes>
std::uint32_t* append_roughly_within(std::uint32_t* out, const SweepScratch::Vicinity& sites, std::uint32_t count,
                                     const std::array<float, 3>& at, std::uint32_t skipped, float tolerance) {
  const FourInts self = four_of(skipped);
  const std::array<FourFloats, 3> centre{FourFloats{} + at[0], FourFloats{} + at[1], FourFloats{} + at[2]};
  // The bits of positive numbers have the numbers' order.
  const auto enough = std::bit_cast<std::int32_t>(tolerance);
  FourInts closest_call = FourInts{} + enough;
  for (std::uint32_t place = 0; place < count; place += 4) {
    FourFloats excess = FourFloats{} - 1;
    for (std::uint32_t axis = 0; axis < axes; ++axis) {
      const FourFloats apart = load_vector<FourFloats>(&sites.coordinates[axis][place]) - centre[axis];
      excess += apart * apart;
    }
    const auto bits = reinterpret_cast<FourInts>(excess);
    const FourInts size = bits & 0x7fffffff;
    closest_call = size < closest_call ? size : closest_call;
    const auto found = load_vector<FourInts>(&sites.members[place]);
    out = append_kept(out, found, and_not(bits, found == self));
  }
  return any_of(closest_call < enough) ? nullptr : out;
}

}  // namespace

void Sweep::prepare(const Grid& grid, double radius, const Position& askers, std::uint32_t count,
                    const Twins* selves) {
  grid_ = &grid;
  radius_ = radius;
  askers_ = askers;
  selves_ = selves != nullptr ? selves->members : nullptr;
  choose_order(count, selves);

  inverse_radius_ = 1 / radius;
  corner_ = grid.corner();
  // Each coordinate is out by at most 2^-24 of the grid's span, which alters a square near 1 by
  // less than 7 times that.
  tolerance_ = static_cast<float>(((grid.span() * inverse_radius_) + 4) * 0x1p-21);
  const std::size_t sites = grid.members().size();
  for (std::uint32_t axis = 0; axis < grid.axes(); ++axis) {
    rough_[axis].resize(sites + Grid::overrun);
    std::transform(grid.coordinates(axis), grid.coordinates(axis) + sites, rough_[axis].begin(),
                   [&](double coordinate) { return rough(coordinate, axis); });
  }
}

void Sweep::choose_order(std::uint32_t count, const Twins* selves) {
  // Any order is right. If the askers are the grid's entities, they are most likely at its sites.
  const std::span<const std::uint32_t> members = grid_->members();
  if (selves != nullptr && selves->complete && members.size() == count &&
      std::ranges::max(members) == count - 1) {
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
    own_grid_.build(sites_, radius_, grid_->axes() == 3);
    own_order_.insert(own_order_.end(), own_grid_.members().begin(), own_grid_.members().end());
  }
  order_ = own_order_.data();
}

std::uint32_t Sweep::copy(const Grid::Cover& cover, SweepScratch::Vicinity& into) const {
  const float* const xs = rough_[0].data();
  const float* const ys = rough_[1].data();
  const float* const zs = grid_->axes() == 3 ? rough_[2].data() : nullptr;
  const std::uint32_t* const members = grid_->members().data();
  std::uint32_t count = 0;
  grid_->for_each_run(cover, [&](std::uint32_t first, std::uint32_t last) {
    std::uint32_t to = count;
    count += last - first;
    if (count > SweepScratch::capacity) return;
    for (std::uint32_t from = first; from < last; from += 4, to += 4) {
      store_vector(&into.coordinates[0][to], load_vector<FourFloats>(xs + from));
      store_vector(&into.coordinates[1][to], load_vector<FourFloats>(ys + from));
      if (zs != nullptr) store_vector(&into.coordinates[2][to], load_vector<FourFloats>(zs + from));
      store_vector(&into.members[to], load_vector<FourInts>(members + from));
    }
  });
  if (count <= SweepScratch::capacity) store_vector(&into.coordinates[0][count], FourFloats{} + far_away);
  return count;
}

std::span<const std::uint32_t> Sweep::list(std::uint32_t& next, std::uint32_t last,
                                           SweepScratch& scratch) const {
  // These loads miss the cache, and here they can all wait at once.
  struct Asker {
    Point at;
    std::uint32_t self;
  };
  std::array<Asker, batch_askers> askers;
  const std::uint32_t* const members = order_ + next;
  const std::uint32_t count = std::min(last - next, batch_askers);
  for (std::uint32_t index = 0; index < count; ++index) {
    askers[index] = {askers_.of(members[index]),
                     selves_ != nullptr ? selves_[members[index]] : no_member};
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
    const auto& [at, self] = askers[index];
    if (!box.holds(at)) {
      box = {};
      candidates = 0;
      if (is_finite(at)) {
        box = cell_around(at, grid_->side());
        cover = grid_->cover(box.low, box.high, radius_);
        candidates = copy(cover, vicinity);
      }
      const std::size_t room = batch_words + 2 + candidates + Grid::overrun;
      if (words.size() < room) words.resize(room);
    }
    std::uint32_t* const head = words.data() + used;
    std::uint32_t* const out = head + 2;
    const std::uint32_t* end = nullptr;
    if (candidates <= SweepScratch::capacity) {
      const std::array centre{rough(at[0], 0), rough(at[1], 1), has_z ? rough(at[2], 2) : 0};
      end = has_z ? append_roughly_within<3>(out, vicinity, candidates, centre, self, tolerance_)
                  : append_roughly_within<2>(out, vicinity, candidates, centre, self, tolerance_);
    }
    std::uint64_t work = 0;
    head[0] = members[index];
    head[1] = end != nullptr ? static_cast<std::uint32_t>(end - out) : grid_->collect(at, cover, self, out, work);
    used += 2 + head[1];
  }
  next += index;
  return {words.data(), used};
}

}  // namespace precept
