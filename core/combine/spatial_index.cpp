#include "core/combine/spatial_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/store/unaligned.hpp"
#include "core/store/values.hpp"
#include "core/store/vectors.hpp"

// A member's coordinate and the limits of a search are rounded to cells in the same way. Rounding
// never reverses an order, so a coordinate between the limits has a cell between theirs.

namespace precept {
namespace {

constexpr double members_per_indexed_cell = 3;
constexpr std::uint32_t most_side_bits = 10;
constexpr std::uint32_t sampled_members = 64;
constexpr std::uint32_t updates_between_fits = 256;
/// The rounder tells apart cells up to this many from the origin.
constexpr double most_cells_from_origin = 0x1p21;

}  // namespace

std::uint32_t SpatialIndex::difference(std::span<const BlockLanes> members,
                                       std::uint32_t count) const {
  std::uint32_t shared = 0;
  for (const BlockLanes lanes : members) {
    const std::uint32_t number = number_of(lanes.block);
    if (number != no_entry) shared += count_bits(lanes.lanes & blocks_[number].lanes);
  }
  return count + count_ - (2 * shared);
}

double SpatialIndex::coordinate(const std::byte* row, std::size_t axis, std::uint32_t lane) const {
  const FieldLayout& field = layouts_[axis];
  return field.storage == Storage::f32 ? load<float>(row + field.offset, lane)
                                       : read_field(row, field, lane);
}

void SpatialIndex::fit(std::span<const BlockLanes> members, std::uint32_t count) {
  // Twice the width of the middle half, which a few far-flung members do not stretch.
  Point widths{};
  for (std::size_t axis = 0; axis < layouts_.size(); ++axis) {
    std::array<double, sampled_members> sample{};
    for (std::uint32_t taken = 0; taken < sampled_members; ++taken) {
      const BlockLanes lanes = members[taken * members.size() / sampled_members];
      const LaneMask rest =
          lanes.lanes ^ lowest_bits(lanes.lanes, taken * 37 % count_bits(lanes.lanes));
      const double value = coordinate(component_.set.row(lanes.block), axis, lowest_bit(rest));
      sample[taken] = std::isfinite(value) ? std::clamp(value, -0x1p60, 0x1p60) : 0;
    }
    std::ranges::sort(sample);
    widths[axis] = 2 * (sample[sampled_members * 3 / 4] - sample[sampled_members / 4]);
  }
  std::array<std::uint32_t, 2> plane = plane_;
  const std::uint32_t unused = 3 - plane[0] - plane[1];
  std::uint32_t& narrower = plane[widths[plane[0]] < widths[plane[1]] ? 0 : 1];
  if (widths[unused] > 2 * widths[narrower]) narrower = unused;

  const double cells = count / members_per_indexed_cell;
  const auto [least, most] = std::minmax(widths[plane[0]], widths[plane[1]]);
  const double side = std::max({std::sqrt(least * most / cells), most / cells, 0x1p-8});
  const std::uint32_t bits =
      std::min(static_cast<std::uint32_t>(std::bit_width(count)) / 2, most_side_bits);
  if (plane == plane_ && side < 2 * side_ && side_ < 2 * side && bits <= side_bits_) return;

  first_entries_.reserve(std::size_t{1} << (2 * bits));
  first_entries_.assign(std::size_t{1} << (2 * bits), no_entry);
  for (IndexedBlock& indexed : blocks_) indexed.lanes = 0;
  count_ = 0;
  plane_ = plane;
  side_bits_ = bits;
  side_ = std::ldexp(1.0, std::ilogb(side * 1.4));
  rounder_ = static_cast<float>(0x1.8p23 * side_);
}

std::uint32_t SpatialIndex::add_block(Block block) {
  numbers_.make_room(block);
  cells_.resize((blocks_.size() + 1) * lanes_per_block);
  links_.resize(cells_.size());
  blocks_.push_back({.block = block});
  return (numbers_[block] = static_cast<std::uint32_t>(blocks_.size())) - 1;
}

void SpatialIndex::link(std::uint32_t entry) {
  std::uint32_t& first = first_entries_[cells_[entry]];
  links_[entry] = {no_entry, first};
  links_[first != no_entry ? first : entry].previous = first != no_entry ? entry : no_entry;
  first = entry;
  ++count_;
}

void SpatialIndex::unlink(std::uint32_t entry) {
  const auto [previous, next] = links_[entry];
  *(previous != no_entry ? &links_[previous].next : &first_entries_[cells_[entry]]) = next;
  links_[next != no_entry ? next : entry].previous = previous;
  --count_;
}

void SpatialIndex::find_cells(std::uint32_t number, LaneMask lanes) {
  IndexedBlock& indexed = blocks_[number];
  std::array<std::array<float, lanes_per_block>, 2> rounded;
  std::array<const float*, 2> floats{};
  for (std::size_t side = 0; side < 2; ++side) {
    const FieldLayout& field = layouts_[plane_[side]];
    floats[side] = reinterpret_cast<const float*>(indexed.row + field.offset);
    if (field.storage == Storage::f32) continue;
    std::array<double, lanes_per_block> exact;
    read_lanes(indexed.row, field, exact.data());
    std::ranges::transform(exact, rounded[side].begin(),
                           [](double value) { return static_cast<float>(value); });
    floats[side] = rounded[side].data();
  }

  const std::uint32_t first = number * lanes_per_block;
  const std::uint32_t* const known = &cells_[first];
  const FourFloats rounder = FourFloats{} + rounder_;
  const FourInts wrap = four_of((1U << side_bits_) - 1);
  // V8 prepares the count of a shift anew each time.
  const FourInts across = wrap + 1;
  std::array<std::uint32_t, lanes_per_block> cells;
  LaneMask same = 0;
#pragma GCC unroll 1
  for (std::uint32_t lane = 0; lane < lanes_per_block; lane += 16) {
    const auto find = [&](std::uint32_t at) {
      const auto along = [&](const float* values) {
        return reinterpret_cast<FourInts>(load_vector<FourFloats>(values + at) + rounder) & wrap;
      };
      const FourInts found = along(floats[0]) | (along(floats[1]) * across);
      store_vector(&cells[at], found);
      return found == load_vector<FourInts>(known + at);
    };
    same |= LaneMask{lanes_set(find(lane), find(lane + 4), find(lane + 8), find(lane + 12))}
            << lane;
  }
  for_each_bit(lanes & ~(same & indexed.lanes), [&](std::uint32_t lane) {
    if ((indexed.lanes & bit(lane)) != 0) return moves_.push_back({cells[lane], first + lane});
    cells_[first + lane] = cells[lane];
    link(first + lane);
  });
}

bool SpatialIndex::will_fit(std::uint32_t count) const {
  return updates_ % updates_between_fits == 0 || count / 2 > count_ || count_ / 2 > count;
}

void SpatialIndex::update(std::span<const BlockLanes> members, std::uint32_t count,
                          std::uint64_t epoch, const LaneSet* marks) {
  if (will_fit(count)) fit(members, count);
  ++updates_;
  moves_.clear();
  const std::array read_at{epoch, component_.updating_runs};
  const bool all_stale = std::exchange(read_at_, {}) != read_at;
  const auto keep_only = [&](std::uint32_t number, LaneMask lanes) {
    for_each_bit(blocks_[number].lanes & ~lanes,
                 [&](std::uint32_t lane) { unlink((number * lanes_per_block) + lane); });
    blocks_[number].lanes &= lanes;
  };
  for (std::uint32_t position = 0; position < members.size(); ++position) {
    const auto [block, lanes] = members[position];
    std::uint32_t number = number_of(block);
    if (number == no_entry) number = add_block(block);
    const Page& page = *component_.set.pages()[page_of(block)];
    IndexedBlock& indexed = blocks_[number];
    indexed.row = page.rows[place_of(block)];
    indexed.position = position;
    indexed.update = updates_;
    const bool is_stale =
        marks != nullptr ? marks->lanes(block) != 0 : all_stale || indexed.edition != page.edition;
    if (!is_stale && indexed.lanes == lanes) continue;
    keep_only(number, lanes);
    moves_.reserve(std::bit_ceil(moves_.size() + lanes_per_block));
    if (lanes != 0) find_cells(number, lanes);
    indexed.lanes = lanes;
    indexed.edition = page.edition;
  }
  for (const auto [cell, entry] : moves_) {
    unlink(entry);
    cells_[entry] = cell;
    link(entry);
  }
  for (std::uint32_t number = 0; count_ != count && number < blocks_.size(); ++number) {
    if (blocks_[number].update != updates_) keep_only(number, 0);
  }
  read_at_ = read_at;
}

bool SpatialIndex::make_room(std::size_t more, std::int64_t& budget) {
  budget -= static_cast<std::int64_t>(more);
  const std::size_t needed = candidate_count_ + more;
  if (budget >= 0 && candidates_.size() < needed) candidates_.resize(2 * needed);
  return budget >= 0;
}

bool SpatialIndex::add_heads(const Point& low, const Point& high, std::uint32_t asker,
                             std::int64_t& budget) {
  const std::uint32_t across = 1U << side_bits_;
  const double farthest = side_ * most_cells_from_origin;
  const auto cell_of = [&](double value) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(value) + rounder_);
  };
  std::array<std::uint32_t, 2> first{};
  std::array<std::uint32_t, 2> cells{};
  for (std::size_t side = 0; side < 2; ++side) {
    const std::uint32_t axis = plane_[side];
    if (!(low[axis] > -farthest && high[axis] < farthest)) return false;
    first[side] = cell_of(low[axis]);
    cells[side] = std::min(cell_of(high[axis]) - first[side] + 1, across);
  }
  if (!make_room(std::size_t{cells[0]} * cells[1], budget)) return false;
  Candidate* out = candidates_.data() + candidate_count_;
  for (std::uint32_t row = first[1]; row != first[1] + cells[1]; ++row) {
    const std::uint32_t* const heads = &first_entries_[(row & (across - 1)) * across];
    for (std::uint32_t column = first[0]; column != first[0] + cells[0]; ++column) {
      out->entry = heads[column & (across - 1)];
      out->asker = asker;
      out += out->entry != no_entry ? 1 : 0;
    }
  }
  candidate_count_ = static_cast<std::size_t>(out - candidates_.data());
  return true;
}

bool SpatialIndex::add_tails(std::int64_t& budget) {
  // Every cell's list goes one step at a time.
  for (std::size_t next = 0; next < candidate_count_;) {
    if (!make_room(candidate_count_ - next, budget)) return false;
    Candidate* out = candidates_.data() + candidate_count_;
    for (const Candidate& last : std::span(candidates_.data() + next, out)) {
      out->entry = links_[last.entry].next;
      out->asker = last.asker;
      out += out->entry != no_entry ? 1 : 0;
    }
    next = std::exchange(candidate_count_, static_cast<std::size_t>(out - candidates_.data()));
  }
  return true;
}

bool SpatialIndex::search_box(const Point& low, const Point& high, std::int64_t budget,
                              std::vector<Slot>& out) {
  candidate_count_ = 0;
  if (!add_heads(low, high, 0, budget) || !add_tails(budget)) return false;
  for (std::size_t at = 0; at < candidate_count_; ++at)
    out.push_back(slot_of(candidates_[at].entry));
  return true;
}

bool SpatialIndex::search(std::vector<Site>& askers, std::uint32_t nearest, std::int64_t budget,
                          std::span<LaneMask> found) {
  const bool has_z = layouts_.size() == 3;
  for (double squared = nearest == 0 ? unbounded : side_ * side_ * nearest / 4; !askers.empty();
       squared *= 4) {
    candidate_count_ = 0;
    for (std::uint32_t asker = 0; asker < askers.size(); ++asker) {
      const auto [x, y, z] = askers[asker].at;
      const double margin = axis_margin(std::sqrt(std::min(squared, askers[asker].squared_reach)));
      if (!add_heads({x - margin, y - margin, z - margin}, {x + margin, y + margin, z + margin},
                     asker, budget))
        return false;
    }
    if (!add_tails(budget)) return false;
    tallies_.assign(askers.size(), {0, unbounded});
    const std::span candidates = std::span(candidates_).first(candidate_count_);
    std::size_t hits = 0;
    for (const Candidate candidate : candidates) {
      const Site& asker = askers[candidate.asker];
      const IndexedBlock& indexed = blocks_[candidate.entry / lanes_per_block];
      const std::uint32_t lane = candidate.entry % lanes_per_block;
      const double distance = squared_distance(
          asker.at, {coordinate(indexed.row, 0, lane), coordinate(indexed.row, 1, lane),
                     has_z ? coordinate(indexed.row, 2, lane) : 0});
      candidates[hits] = {candidate.entry, candidate.asker, distance};
      hits += static_cast<std::size_t>(distance <= squared) &
              static_cast<std::size_t>(distance <= asker.squared_reach) &
              static_cast<std::size_t>(slot_of(candidate.entry) != asker.member);
    }
    for (const Candidate& hit : candidates.first(nearest == 0 ? 0 : hits)) {
      const auto [count, least] = tallies_[hit.asker];
      tallies_[hit.asker] = {count + 1, std::min(least, hit.squared_distance)};
    }
    for (const Candidate& hit : candidates.first(hits)) {
      const bool is_wanted = nearest != 1 || hit.squared_distance == tallies_[hit.asker].second;
      found[blocks_[hit.entry / lanes_per_block].position] |= LaneMask{is_wanted}
                                                              << (hit.entry % lanes_per_block);
    }
    // Those that have too few look farther.
    std::size_t left = 0;
    for (std::size_t asker = 0; asker < askers.size(); ++asker) {
      if (tallies_[asker].first < nearest && squared < askers[asker].squared_reach)
        askers[left++] = askers[asker];
    }
    askers.resize(left);
  }
  return true;
}

}  // namespace precept
