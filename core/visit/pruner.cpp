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

/// A search gives up once it has looked at this many for each member and each asker.
constexpr std::int64_t looks_per_member = 1;
constexpr std::int64_t looks_per_asker = 256;
/// An index is shared if no more than one in this many members would come or go.
constexpr std::uint32_t members_per_difference = 8;

}  // namespace

[[gnu::cold]] Pruner::Pruner(RunContext& context, const QueryPlan& plan,
                             std::span<const std::unique_ptr<MemberList>> lists,
                             std::span<const Constraint> constraints)
    : context_(context), plan_(plan), lists_(lists) {
  for (const Constraint& constraint : constraints) {
    if (const auto* near = std::get_if<Near>(&constraint)) {
      // Another constraint could rule out the closest, and so call for one that is farther.
      const bool ranks = constraints.size() == 1;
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
  std::vector<SpatialIndex*>& indexes = context.spatial_indexes;
  indexes.reserve(indexes.size() + cuts_.size());
  for (const Cut& cut : cuts_) {
    if (cut.index) indexes.push_back(cut.index.get());
  }
}

Pruner::~Pruner() {
  for (const Cut& cut : cuts_) std::erase(context_.spatial_indexes, cut.index.get());
}

const Component& Pruner::component_of(FieldRef field) const {
  return context_.state.store.component(plan_.terms[field.term].definitions.front());
}

std::uint32_t Pruner::list_of(FieldRef field) const {
  return plan_.terms[field.term].subject == Subject::resource ? no_list : plan_.list_of[field.term];
}

[[gnu::cold]] void Pruner::offer(Cut cut, std::span<const Constraint> constraints) {
  const auto is_stored = [&](FieldRef field) {
    return plan_.terms[field.term].subject == Subject::component;
  };
  cut.target = list_of(cut.own.front());
  cut.asking = list_of(cut.other.front());
  const auto is_in_first_term = [&](FieldRef field) { return field.term == cut.own.front().term; };
  if (!is_stored(cut.own.front()) || !std::ranges::all_of(cut.own, is_in_first_term) ||
      cut.asking == cut.target) {
    return;
  }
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
  if (std::ranges::any_of(constraints, needs_every_member)) return;
  if (cut.near != nullptr) {
    std::vector<std::uint32_t> fields;
    for (const FieldRef axis : cut.own) fields.push_back(axis.field);
    cut.index = std::make_unique<SpatialIndex>(component_of(cut.own.front()), std::move(fields));
  }
  cuts_.push_back(std::move(cut));
}

void Pruner::prune(OperandSource& source) {
  used_index_ = false;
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
    if (members.count() == 0) continue;
    cut.near != nullptr ? cut_by_near(cut, askers, source) : cut_by_same(cut, askers, source);
    // Hashing costs less than a search, so less need go for it to pay.
    const std::uint32_t least_cut = count / (cut.near != nullptr ? 2 : 4);
    if (count - members.count() < least_cut) cut.runs_to_rest = rest_after_poor_cut;
  }
}

void Pruner::keep_holders(const Cut& cut) {
  MemberList& members = *lists_[cut.target];
  const auto keep = [&](FieldRef field) {
    if (!plan_.terms[field.term].optional || list_of(field) != cut.target) return;
    kept_.clear();
    for (const BlockLanes block : members.blocks()) {
      kept_.push_back(component_of(field).set.lanes(block.block));
    }
    members.keep_only(kept_);
  };
  keep(cut.own.front());
  if (cut.near == nullptr) return;
  if (const auto* radius = std::get_if<FieldRef>(&cut.near->radius)) keep(*radius);
}

double Pruner::widest_radius(const Cut& cut, FieldRef radius) const {
  const Component& component = component_of(radius);
  double widest = -1;
  std::array<double, lanes_per_block> radii{};
  for (const BlockLanes block : lists_[cut.target]->blocks()) {
    read_lanes(component.set.row(block.block), component.definition.layout.fields[radius.field],
               block.lanes, radii.data(), 1);
    for (const double own : std::span(radii).first(count_bits(block.lanes))) {
      if (own > widest) widest = own;
    }
  }
  return widest;
}

SpatialIndex& Pruner::find_index(const Cut& cut) {
  const MemberList& members = *lists_[cut.target];
  SpatialIndex* found = cut.index.get();
  // The earliest that will do, so that rules agree on one.
  for (SpatialIndex* index : context_.spatial_indexes) {
    if (index->has_coordinates_of(*cut.index) && index->count() != 0 &&
        index->difference(members.blocks(), members.count()) <=
            members.count() / members_per_difference) {
      found = index;
      break;
    }
  }
  found->update(members.blocks(), members.count(), context_.epoch);
  return *found;
}

void Pruner::cut_by_near(const Cut& cut, std::uint32_t askers, OperandSource& source) {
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

  MemberList& members = *lists_[cut.target];
  used_index_ = true;
  const bool has_slots =
      cut.asking != no_list && plan_.lists[cut.asking].source == Source::entities;
  askers_.clear();
  for (std::uint32_t member = 0; member < askers; ++member) {
    Point at{};
    for (std::uint32_t axis = 0; axis < axes; ++axis) at[axis] = position[axis].of(member);
    const double reach = radius.of(member);
    if (!(reach >= 0) || !is_finite(at)) continue;
    const Slot slot = has_slots ? lists_[cut.asking]->keys()[member] : no_member;
    askers_.push_back({at, reach * reach, slot});
  }
  kept_.assign(members.blocks().size(), 0);
  const std::int64_t budget = (looks_per_member * members.count()) + (looks_per_asker * askers);
  if (find_index(cut).search(askers_, cut.nearest, budget, kept_)) members.keep_only(kept_);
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
  const Component& component = component_of(cut.own.front());
  const FieldLayout& field = component.definition.layout.fields[cut.own.front().field];
  kept_.clear();
  for (const BlockLanes block : lists_[cut.target]->blocks()) {
    read_lanes(component.set.row(block.block), field, block.lanes, values.data(), 1);
    const double* next = values.data();
    LaneMask kept = 0;
    for_each_bit(block.lanes,
                 [&](std::uint32_t lane) { kept |= LaneMask{wanted_[hash(*next++)]} << lane; });
    kept_.push_back(kept);
  }
  lists_[cut.target]->keep_only(kept_);
}

}  // namespace precept
