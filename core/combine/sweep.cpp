#include "core/combine/sweep.hpp"

#include <algorithm>
#include <numeric>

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
/// Each rough difference is out by hardly more than a step, and a distance by hardly more than the
/// root of 2 or 3 steps. This is what that can do to the square of one near the radius.
template <bool has_z>
constexpr std::int32_t rough_error = steps_per_radius * (has_z ? 7 : 6) / 2;
constexpr double most_radii_from_origin = 0x1p30;

/// Part of a cell, along two axes. By default it holds nothing.
struct SweptBox {
  TwoDoubles low{unbounded, unbounded};
  TwoDoubles high{};

  static SweptBox around(TwoDoubles at, double side) {
    const TwoDoubles cell = floor_of(at / side);
    return {lower_of(at, (cell + cell_inset) * side),
            higher_of(at, (cell + (1 - cell_inset)) * side)};
  }

  [[nodiscard]] bool holds(TwoDoubles at) const {
    return lanes_set(reinterpret_cast<FourInts>((at < low) | (at > high))) == 0;
  }
};

bool are_same_values(const Position& first, const Position& second) {
  return std::ranges::equal(first.axes, second.axes, [](const Operand& one, const Operand& other) {
    return one.values == other.values && one.stride == other.stride;
  });
}

/// Appends the first `count` of the sites that are within reach of `at`, but for `skipped`. Returns
/// null if any is too close to call.
template <bool has_z>
std::uint32_t* append_roughly_within(std::uint32_t* out, const SweepScratch::Vicinity& sites,
                                     std::uint32_t count, RoughPoint at, std::uint32_t skipped) {
  const FourInts self = four_of(skipped);
  const FourInts centre[] = {four_of(at[0]), four_of(at[1])};
  const FourInts reach = four_of((steps_per_radius * steps_per_radius) + rough_error<has_z>);
  const auto doubt = reinterpret_cast<FourWords>(four_of(2 * rough_error<has_z>));
  FourWords least_slack = doubt;
  // One pointer serves the three columns, so that WebAssembly's loads can take constant offsets.
  constexpr std::size_t column = sizeof(SweepScratch::Vicinity::Column);
  const auto* next = reinterpret_cast<const std::byte*>(&sites);
  const std::byte* const end = next + (count * sizeof(std::uint32_t));
  const auto slack_of = [&](const std::byte* four) {
    FourInts slack = reach - squared_differences(load_vector<FourInts>(four), centre[0]);
    if constexpr (has_z)
      slack -= squared_differences(load_vector<FourInts>(four + column), centre[1]);
    // Without its sign, the slack of a site out of reach is large.
    const auto unsigned_slack = reinterpret_cast<FourWords>(slack);
    least_slack = unsigned_slack < least_slack ? unsigned_slack : least_slack;
    return slack;
  };
  for (; next < end; next += 2 * sizeof(FourInts)) {
    const std::byte* const second = next + sizeof(FourInts);
    const FourInts slacks[] = {slack_of(next), slack_of(second)};
    const FourInts found[] = {load_vector<FourInts>(next + (2 * column)),
                              load_vector<FourInts>(second + (2 * column))};
    out = append_unless(out, found[0], slacks[0] | (found[0] == self));
    out = append_unless(out, found[1], slacks[1] | (found[1] == self));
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

bool Sweep::prepare(const Grid& grid, const Position& sites, const Position& askers,
                    std::uint32_t count, const Twins* selves) {
  grid_ = &grid;
  make_rough(grid, rough_);
  if (all_places_.size() < grid.site_count() + Grid::overrun) {
    all_places_.resize(grid.members().size() + (grid.members().size() / 4) + Grid::overrun);
    std::iota(all_places_.begin(), all_places_.end(), 0U);
  }
  askers_ = {&grid, &rough_, all_places_.data()};
  const bool are_sites = selves != nullptr && selves->complete && count == grid.members().size() &&
                         are_same_values(sites, askers);
  return are_sites || arrange_askers(askers, count, selves);
}

bool Sweep::arrange_askers(const Position& askers, std::uint32_t count, const Twins* selves) {
  if (!own_grid_.build(askers, count, grid_->side(), grid_->axes() == 3)) return false;
  make_rough(own_grid_, own_rough_);
  own_selves_.assign(count, no_member);
  askers_ = {&own_grid_, &own_rough_, own_selves_.data()};
  if (selves == nullptr) return true;

  place_of_member_.resize(grid_->members().size());
  std::uint32_t place = 0;
  for (const std::uint32_t member : grid_->members()) place_of_member_[member] = place++;
  std::ranges::transform(own_grid_.members(), own_selves_.begin(), [&](std::uint32_t asker) {
    const std::uint32_t self = selves->members[asker];
    return self == no_member ? no_member : place_of_member_[self];
  });
  return true;
}

void Sweep::make_rough(const Grid& grid, RoughColumns& columns) const {
  const double steps_per_unit = steps_per_radius / grid_->side();
  const std::uint32_t count = grid.site_count();
  const auto four_steps = [&](const double* from) {
    const auto two_steps = [&](const double* two) {
      return reinterpret_cast<FourWords>((load_vector<TwoDoubles>(two) * steps_per_unit) +
                                         whole_rounder);
    };
    return __builtin_shufflevector(two_steps(from), two_steps(from + 2), 0, 2, 4, 6) & 0xffffU;
  };
  const double* const xs = grid.coordinates(0);
  const double* const ys = grid.coordinates(1);
  columns[0].resize(count + SweepScratch::copy_step);
  std::uint32_t* const xys = columns[0].data();
  for (std::uint32_t place = 0; place < count; place += 4) {
    store_vector(xys + place, four_steps(xs + place) | (four_steps(ys + place) << 16U));
  }
  if (grid.axes() != 3) return;
  columns[1].resize(count + SweepScratch::copy_step);
  for (std::uint32_t place = 0; place < count; place += 4) {
    store_vector(&columns[1][place], four_steps(grid.coordinates(2) + place));
  }
}

template <bool has_z>
std::uint32_t Sweep::copy(const Grid::Cover& cover, RoughPoint asker,
                          SweepScratch::Vicinity& into) const {
  const std::uint32_t* const xys = rough_[0].data();
  const std::uint32_t* const zs = rough_[1].data();
  std::uint32_t count = 0;
  grid_->for_each_run(cover, [&](std::uint32_t first, std::uint32_t last) {
    std::uint32_t to = count;
    count += last - first;
    if (count > SweepScratch::capacity) return;
    for (std::uint32_t from = first; from < last;) {
      for (std::uint32_t four = 0; four < SweepScratch::copy_step; four += 4, from += 4, to += 4) {
        store_vector(&into.xys[to], load_vector<FourInts>(xys + from));
        if constexpr (has_z) store_vector(&into.zs[to], load_vector<FourInts>(zs + from));
        store_vector(&into.places[to], four_of(from) + FourInts{0, 1, 2, 3});
      }
    }
  });
  if (count <= SweepScratch::capacity) {
    // Half the way round from this asker, along x.
    for (const std::uint32_t past : {count, count + 4}) {
      store_vector(&into.xys[past], four_of(asker[0] ^ 0x8000U));
      if constexpr (has_z) store_vector(&into.zs[past], four_of(asker[1]));
    }
  }
  return count;
}

template <bool has_z>
std::span<const std::uint32_t> Sweep::list_on(std::uint32_t& next, std::uint32_t last,
                                              SweepScratch& scratch) const {
  // Copies, as the stores might otherwise alter them for all that the compiler knows.
  const Grid& askers = *askers_.grid;
  const auto [xs, ys, zs] =
      std::array{askers.coordinates(0), askers.coordinates(1), askers.coordinates(2)};
  const auto [members, selves, rough_xys, rough_zs] =
      std::array{askers.members().data(), askers_.selves, (*askers_.rough)[0].data(),
                 (*askers_.rough)[1].data()};
  SweepScratch::Vicinity& vicinity = *scratch.vicinity;
  std::uint32_t* words = scratch.words.data();

  std::array<SweptBox, 2> box;
  Grid::Cover cover;
  std::uint32_t candidates = 0;
  std::uint32_t used = 0;
  std::uint32_t place = next;
  const std::uint32_t end_place = std::min({last, place + batch_askers, askers.site_count()});
  for (; place < end_place && used < batch_words; ++place) {
    const TwoDoubles xy{xs[place], ys[place]};
    const TwoDoubles z{has_z ? zs[place] : 0, 0};
    const RoughPoint rough{rough_xys[place], has_z ? rough_zs[place] : 0};
    if (!box[0].holds(xy) || (has_z && !box[1].holds(z))) {
      const double side = grid_->side();
      box = {SweptBox::around(xy, side), has_z ? SweptBox::around(z, side) : SweptBox{}};
      cover = grid_->cover({box[0].low[0], box[0].low[1], box[1].low[0]},
                           {box[0].high[0], box[0].high[1], box[1].high[0]}, side);
      candidates = copy<has_z>(cover, rough, vicinity);
      const std::size_t room = batch_words + 2 + candidates + Grid::overrun;
      if (scratch.words.size() < room) scratch.words.resize(room);
      words = scratch.words.data();
    }
    std::uint32_t* const out = words + used + 2;
    const std::uint32_t* end =
        candidates <= SweepScratch::capacity
            ? append_roughly_within<has_z>(out, vicinity, candidates, rough, selves[place])
            : nullptr;
    if (end == nullptr) {
      std::uint64_t work = 0;
      end = out + grid_->collect_as(all_places_.data(), {xy[0], xy[1], z[0]}, cover, selves[place],
                                    out, work);
    }
    const auto count = static_cast<std::uint32_t>(end - out);
    words[used] = members[place];
    words[used + 1] = count;
    used += 2 + count;
  }
  next = place;
  return {words, used};
}

std::span<const std::uint32_t> Sweep::list(std::uint32_t& next, std::uint32_t last,
                                           SweepScratch& scratch) const {
  if (next >= askers_.grid->site_count()) {
    scratch.words.assign({askers_.grid->members()[next++], 0});
    return scratch.words;
  }
  if (!scratch.vicinity) scratch.vicinity = std::make_unique<SweepScratch::Vicinity>();
  return grid_->axes() == 3 ? list_on<true>(next, last, scratch)
                            : list_on<false>(next, last, scratch);
}

}  // namespace precept
