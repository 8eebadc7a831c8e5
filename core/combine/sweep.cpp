#include "core/combine/sweep.hpp"

#include <algorithm>

namespace precept {
namespace {

/// A batch ends at either of these, so that its lists are still in the cache when they are used.
constexpr std::uint32_t batch_askers = 128;
constexpr std::uint32_t batch_words = 2048;
/// With its very edges, a cell would reach one cell farther on each side.
constexpr double cell_inset = 0x1p-20;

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

}  // namespace

void Sweep::prepare(const Grid& grid, double radius, const Position& askers, std::uint32_t count,
                    const Twins* selves) {
  grid_ = &grid;
  radius_ = radius;
  askers_ = askers;
  selves_ = selves != nullptr ? selves->members : nullptr;

  // Any order is right. If the askers are the grid's entities, they are most likely at its sites.
  const std::span<const std::uint32_t> members = grid.members();
  if (selves != nullptr && selves->complete && members.size() == count &&
      std::ranges::max(members) == count - 1) {
    order_ = members.data();
    return;
  }
  sites_.clear();
  own_order_.clear();
  for (std::uint32_t member = 0; member < count; ++member) {
    const Point at = askers.of(member);
    if (is_finite(at)) {
      sites_.push_back({at, unbounded, member});
    } else {
      own_order_.push_back(member);
    }
  }
  if (!sites_.empty()) {
    own_grid_.build(sites_, radius, grid.has_three_axes());
    own_order_.insert(own_order_.end(), own_grid_.members().begin(), own_grid_.members().end());
  }
  order_ = own_order_.data();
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

  std::vector<std::uint32_t>& words = scratch.words;
  if (words.size() < batch_words + 2) words.resize(batch_words + 2);
  SweptBox box;
  std::uint32_t candidates = 0;
  std::uint32_t used = 0;
  std::uint32_t index = 0;
  for (; index < count && used < batch_words; ++index) {
    const auto& [at, self] = askers[index];
    if (!box.holds(at)) {
      const bool finite = is_finite(at);
      box = finite ? cell_around(at, grid_->side()) : SweptBox{};
      candidates =
          finite ? grid_->copy(grid_->cover(box.low, box.high, radius_), scratch.vicinity) : 0;
      const std::size_t room = batch_words + 2 + candidates + Grid::overrun;
      if (words.size() < room) words.resize(room);
    }
    std::uint32_t* const out = words.data() + used;
    out[0] = members[index];
    out[1] = grid_->collect(at, radius_ * radius_, scratch.vicinity, candidates, self, out + 2);
    used += 2 + out[1];
  }
  next += index;
  return {words.data(), used};
}

}  // namespace precept
