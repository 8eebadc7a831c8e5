#include "core/visit/pruner.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/store/values.hpp"

namespace precept {
namespace {

/// A list is cut if it has this many members, and this many for each of the other side's.
constexpr std::uint32_t least_pruned_members = 128;
constexpr std::uint32_t least_members_per_asker = 16;
constexpr std::uint32_t rest_after_poor_cut = 15;

constexpr std::uint64_t measurements_per_member = 2;
constexpr std::uint64_t measurements_per_asker = 256;

/// Rough times, in nanoseconds: of screening a block for one asker, and for many.
constexpr std::uint64_t boxed_block_time = 20;
constexpr std::uint64_t mapped_block_time = 60;
constexpr std::uint32_t blocks_per_pruned_part = 64;

}  // namespace

Pruner::Pruner(RunContext& context, const QueryPlan& plan,
               std::span<const std::unique_ptr<MemberList>> lists,
               std::span<const Constraint> constraints)
    : context_(context), plan_(plan), lists_(lists) {
  for (const Constraint& constraint : constraints) {
    if (const auto* near = std::get_if<Near>(&constraint)) {
      // Another constraint could rule out the closest, and so call for one that is farther.
      const bool ranks = constraints.size() == 1 && near->nearest <= Askers::most_nearest;
      offer({.near = near,
             .own = near->second,
             .other = near->first,
             .nearest = ranks ? near->nearest : 0},
            constraints);
      offer({.near = near, .own = near->first, .other = near->second}, constraints);
    } else if (const auto* same = std::get_if<Same>(&constraint)) {
      offer({.own = {&same->second, 1}, .other = {&same->first, 1}}, constraints);
      offer({.own = {&same->first, 1}, .other = {&same->second, 1}}, constraints);
    }
  }
}

std::uint32_t Pruner::list_of(FieldRef field) const {
  return plan_.terms[field.term].subject == Subject::resource ? no_list : plan_.list_of[field.term];
}

void Pruner::offer(Cut cut, std::span<const Constraint> constraints) {
  const auto is_stored = [&](FieldRef field) {
    return plan_.terms[field.term].subject == Subject::component;
  };
  cut.target = list_of(cut.own.front());
  cut.asking = list_of(cut.other.front());
  if (!std::ranges::all_of(cut.own, is_stored) || cut.asking == cut.target) return;
  // A member is visited even if its `all` list is empty.
  if (cut.asking != no_list && plan_.lists[cut.asking].subject == Subject::all) return;

  if (const auto* radius = cut.near != nullptr ? std::get_if<FieldRef>(&cut.near->radius) : nullptr;
      radius != nullptr && list_of(*radius) == cut.target) {
    if (!is_stored(*radius)) return;
    cut.nearest = 0;
  }
  // In these, even a member that is in no combination bears on which others are.
  const auto needs_every_member = [&](const Constraint& constraint) {
    if (const auto* pair = std::get_if<Distinct>(&constraint)) {
      const std::uint32_t term = plan_.lists[cut.target].term;
      return pair->first == term || pair->second == term;
    }
    const auto* near = std::get_if<Near>(&constraint);
    return near != nullptr && near != cut.near && near->nearest != 0 &&
           list_of(near->second.front()) == cut.target;
  };
  if (std::ranges::none_of(constraints, needs_every_member)) cuts_.push_back(cut);
}

void Pruner::prune(OperandSource& source, bool parallel) {
  for (Cut& cut : cuts_) {
    MemberList& members = *lists_[cut.target];
    const std::uint32_t count = members.count();
    const std::uint32_t askers = cut.asking == no_list ? 1 : lists_[cut.asking]->count();
    if (members.is_listed() || count < least_pruned_members ||
        count / least_members_per_asker < askers) {
      continue;
    }
    if (cut.runs_to_rest != 0) {
      --cut.runs_to_rest;
      continue;
    }
    if (cut.asking != no_list) lists_[cut.asking]->list_members();
    keep_holders(cut);
    if (cut.near != nullptr) {
      find_askers(cut, askers, source);
      cut_by_near(cut, parallel);
    } else {
      cut_by_same(cut, askers, source);
    }
    members.recount();
    if (members.count() > count / 2) cut.runs_to_rest = rest_after_poor_cut;
  }
}

LaneColumn Pruner::column(FieldRef field, Block block) const {
  const Component& component =
      context_.state.store.component(plan_.terms[field.term].definitions.front());
  return {component.set.row(block), &component.definition.layout.fields[field.field]};
}

void Pruner::keep_holders(const Cut& cut) {
  MemberList& members = *lists_[cut.target];
  const auto keep = [&](FieldRef field) {
    const Term& term = plan_.terms[field.term];
    if (!term.optional || list_of(field) != cut.target) return;
    const BlockSet& set = context_.state.store.component(term.definitions.front()).set;
    for (BlockLanes& block : members.blocks()) block.lanes &= set.lanes(block.block);
    members.recount();
  };
  std::ranges::for_each(cut.own, keep);
  if (cut.near == nullptr) return;
  if (const auto* radius = std::get_if<FieldRef>(&cut.near->radius)) keep(*radius);
}

double Pruner::widest_radius(const Cut& cut, FieldRef radius) const {
  double widest = -1;
  std::array<double, lanes_per_block> radii{};
  for (const BlockLanes block : lists_[cut.target]->blocks()) {
    const auto [row, field] = column(radius, block.block);
    read_lanes(row, *field, block.lanes, radii.data(), 1);
    for (const double own : std::span(radii).first(count_bits(block.lanes))) {
      if (own > widest) widest = own;
    }
  }
  return widest;
}

void Pruner::find_askers(const Cut& cut, std::uint32_t askers, OperandSource& source) {
  const auto axes = static_cast<std::uint32_t>(cut.own.size());
  std::array<Operand, 3> position;
  for (std::uint32_t axis = 0; axis < axes; ++axis)
    position[axis] = source.operand(cut.other[axis]);
  double common_radius = 0;
  Operand radius{&common_radius};
  if (const auto* field = std::get_if<FieldRef>(&cut.near->radius); field == nullptr) {
    common_radius = std::get<double>(cut.near->radius);
  } else if (list_of(*field) == cut.target) {
    common_radius = widest_radius(cut, *field);
  } else {
    radius = source.operand(*field);
  }

  const bool has_slots =
      cut.asking != no_list && plan_.lists[cut.asking].source == Source::entities;
  askers_.axes = axes;
  askers_.nearest = cut.nearest;
  askers_.sites.clear();
  for (std::uint32_t member = 0; member < askers; ++member) {
    Point at{};
    for (std::uint32_t axis = 0; axis < axes; ++axis) at[axis] = position[axis].of(member);
    const double reach = radius.of(member);
    if (!(reach >= 0) || !is_finite(at)) continue;
    askers_.sites.push_back(
        {at, reach * reach, has_slots ? lists_[cut.asking]->keys()[member] : no_member});
  }
}

void Pruner::cut_by_near(const Cut& cut, bool parallel) {
  const std::uint32_t axes = askers_.axes;
  const std::uint64_t askers = askers_.sites.size();
  const std::span<BlockLanes> blocks = lists_[cut.target]->blocks();
  const std::uint64_t budget =
      (measurements_per_member * lists_[cut.target]->count()) + (measurements_per_asker * askers);
  const auto count = static_cast<std::uint32_t>(blocks.size());
  sieves_.resize(context_.crew.threads());
  started_.assign(sieves_.size(), 0);
  std::array<const BlockSet*, 3> sets{};
  std::array<LaneColumn, 3> fields;
  for (std::uint32_t axis = 0; axis < axes; ++axis) {
    const Component& component =
        context_.state.store.component(plan_.terms[cut.own[axis].term].definitions.front());
    sets[axis] = &component.set;
    fields[axis].field = &component.definition.layout.fields[cut.own[axis].field];
  }

  const std::uint64_t block_time = std::min(boxed_block_time * askers, mapped_block_time);
  context_.crew.split(
      (count + blocks_per_pruned_part - 1) / blocks_per_pruned_part,
      parallel ? count * block_time : 0, [&](std::uint32_t part, std::uint32_t thread) {
        NearSieve& sieve = sieves_[thread];
        if (std::exchange(started_[thread], 1) == 0) sieve.start(askers_, budget);
        std::array<LaneColumn, 3> columns = fields;
        const std::uint32_t first = part * blocks_per_pruned_part;
        for (BlockLanes& block :
             blocks.subspan(first, std::min(blocks_per_pruned_part, count - first))) {
          for (std::uint32_t axis = 0; axis < axes; ++axis) {
            columns[axis].row = sets[axis]->row(block.block);
          }
          block.lanes = sieve.sift(block, columns);
        }
      });
}

void Pruner::cut_by_same(const Cut& cut, std::uint32_t askers, OperandSource& source) {
  constexpr std::uint32_t spare_bits = 6;
  const std::uint32_t bits =
      std::min(static_cast<std::uint32_t>(std::bit_width(askers)) + spare_bits, 24U);
  const auto hash = [bits](double value) {
    // The sum turns -0 into 0.
    const auto word = std::bit_cast<std::uint64_t>(value + 0.0);
    return static_cast<std::size_t>(((word ^ (word >> 32U)) * 0x9e3779b97f4a7c15U) >> (64 - bits));
  };
  wanted_.assign(std::size_t{1} << bits, 0);
  const Operand keys = source.operand(cut.other.front());
  for (std::uint32_t member = 0; member < askers; ++member) wanted_[hash(keys.of(member))] = 1;

  std::array<double, lanes_per_block> values{};
  for (BlockLanes& block : lists_[cut.target]->blocks()) {
    const auto [row, field] = column(cut.own.front(), block.block);
    read_lanes(row, *field, block.lanes, values.data(), 1);
    const double* next = values.data();
    LaneMask kept = 0;
    for_each_bit(block.lanes,
                 [&](std::uint32_t lane) { kept |= LaneMask{wanted_[hash(*next++)]} << lane; });
    block.lanes = kept;
  }
}

}  // namespace precept
