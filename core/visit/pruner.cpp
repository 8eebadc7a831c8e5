#include "core/visit/pruner.hpp"

#include <algorithm>
#include <bit>
#include <utility>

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
constexpr std::uint32_t hashes_per_asker = 64;

}  // namespace

[[gnu::cold]] Pruner::Pruner(RuleParts& rule, std::span<const Constraint> constraints)
    : context_(rule.context), plan_(rule.plan), lists_(rule.lists) {
  for (const Constraint& constraint : constraints) {
    if (const auto* near = std::get_if<Near>(&constraint)) {
      // Another constraint could rule out the closest, and so call for one that is farther.
      const std::uint32_t nearest = constraints.size() == 1 ? near->nearest : 0;
      offer({near, near->second, near->first, nearest}, constraints);
      offer({near, near->first, near->second}, constraints);
    } else if (const auto* same = std::get_if<Same>(&constraint)) {
      offer({nullptr, {&same->second, 1}, {&same->first, 1}}, constraints);
      offer({nullptr, {&same->first, 1}, {&same->second, 1}}, constraints);
    }
  }
}

[[gnu::cold]] void Pruner::offer(Cut cut, std::span<const Constraint> constraints) {
  const Term& term = plan_.terms[cut.own.front().term];
  cut.target = plan_.list_with(cut.own.front());
  cut.asking = plan_.list_with(cut.other.front());
  const auto is_in_term = [&](FieldRef field) { return &plan_.terms[field.term] == &term; };
  const auto needs_every_member = [&](const Constraint& constraint) {
    return (cut.near == nullptr || std::get_if<Near>(&constraint) != cut.near) &&
           plan_.needs_every_member(constraint, cut.target);
  };
  // A member is visited even if its `all` list is empty.
  const bool all_asks = cut.asking != no_list && plan_.lists[cut.asking].subject == Subject::all;
  if (term.subject != Subject::component || !std::ranges::all_of(cut.own, is_in_term) ||
      cut.asking == cut.target || all_asks || (cut.near != nullptr && term.optional) ||
      std::ranges::any_of(constraints, needs_every_member)) {
    return;
  }
  if (cut.near != nullptr) {
    std::vector<std::uint32_t> fields;
    for (const FieldRef axis : cut.own) fields.push_back(axis.field);
    const Component& component = context_.state.store.component(term.definitions.front());
    cut.index = std::make_shared<SpatialIndex>(component, fields);
    std::erase_if(context_.spatial_indexes, [](const auto& index) { return index.expired(); });
    context_.spatial_indexes.push_back(cut.index);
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
    cut.near != nullptr ? cut_by_near(cut, askers, source) : cut_by_same(cut, askers, source);
    // Hashing costs less than a search, so less need go for it to pay.
    const std::uint32_t least_cut = count / (cut.near != nullptr ? 2 : 4);
    if (count - members.count() < least_cut) cut.runs_to_rest = rest_after_poor_cut;
  }
}

SpatialIndex& Pruner::find_index(const Cut& cut) {
  const MemberList& members = *lists_[cut.target];
  // The earliest that will do, so that rules agree on one.
  const auto shared = std::ranges::find_if(context_.spatial_indexes, [&](const auto& other) {
    const std::shared_ptr<SpatialIndex> index = other.lock();
    return index && index->has_coordinates_of(*cut.index) && index->count() != 0 &&
           index->difference(members.blocks(), members.count()) <=
               members.count() / members_per_difference;
  });
  const auto found = shared != context_.spatial_indexes.end() ? shared->lock() : cut.index;
  found->update(members.blocks(), members.count(), context_.epoch);
  return *found;
}

void Pruner::cut_by_near(const Cut& cut, std::uint32_t askers, OperandSource& source) {
  MemberList& members = *lists_[cut.target];
  const Position position = position_of(cut.other, source);
  const auto* field = std::get_if<FieldRef>(&cut.near->radius);
  const bool has_own_radii = field != nullptr && plan_.list_with(*field) == cut.target;
  double widest = field != nullptr ? -1 : std::get<double>(cut.near->radius);
  for (std::size_t index = 0; has_own_radii && index < members.blocks().size(); ++index) {
    std::array<double, lanes_per_block> radii{};
    members.gather(*field, members.blocks().subspan(index, 1), radii.data());
    for (const double own : radii) widest = std::max(widest, own);
  }
  const Operand radius = field && !has_own_radii ? source.operand(*field) : Operand{&widest};

  used_index_ = true;
  const bool has_slots =
      cut.asking != no_list && plan_.lists[cut.asking].source == Source::entities;
  askers_.clear();
  for (std::uint32_t member = 0; member < askers; ++member) {
    const Point at = position.of(member);
    const double reach = radius.of(member);
    if (!(reach >= 0) || !is_finite(at)) continue;
    const Slot slot = has_slots ? lists_[cut.asking]->keys()[member] : no_member;
    askers_.push_back({at, reach * reach, slot});
  }
  kept_.assign(members.blocks().size(), 0);
  const std::int64_t budget = (looks_per_member * members.count()) + (looks_per_asker * askers);
  const std::uint32_t nearest = has_own_radii ? 0 : cut.nearest;
  if (find_index(cut).search(askers_, nearest, budget, kept_)) members.keep_only(kept_);
}

void Pruner::cut_by_same(const Cut& cut, std::uint32_t askers, OperandSource& source) {
  wanted_.assign(std::min(std::bit_ceil(askers), 1U << 18U) * hashes_per_asker, 0);
  const auto hash = [mask = wanted_.size() - 1](double value) {
    return hash_with(0, value) & mask;
  };
  const Operand keys = source.operand(cut.other.front());
  for (std::uint32_t member = 0; member < askers; ++member) wanted_[hash(keys.of(member))] = 1;

  kept_.clear();
  for (const BlockLanes& block : lists_[cut.target]->blocks()) {
    std::array<double, lanes_per_block> values;
    lists_[cut.target]->gather(cut.own.front(), {&block, 1}, values.data());
    const double* next = values.data();
    LaneMask kept = 0;
    for_each_bit(block.lanes, [&](int lane) { kept |= LaneMask{wanted_[hash(*next++)]} << lane; });
    kept_.push_back(kept);
  }
  lists_[cut.target]->keep_only(kept_);
}

}  // namespace precept
