#include "core/visit/visit_order.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/store/unaligned.hpp"

namespace precept {
namespace {

/// Depths count from 1, so that "no parent" can be a member of depth 0.
constexpr std::uint32_t unknown_depth = ~0U;
constexpr std::uint32_t on_path = ~1U;

/// Whether all that a visit can see of others is what its parent's has done.
bool sees_parent_alone(const RuleParts& rule, FieldRef parent) {
  const QueryPlan& plan = rule.plan;
  const auto sees_no_other = [&](const TermGroup& follow) {
    const bool is_parent = plan.terms[follow.term].via == parent;
    return plan.is_in_all(follow.term) || std::ranges::none_of(follow.terms, [&](auto term) {
             return is_parent ? rule.mode.uses[term].updates : plan.writes(plan.terms[term]);
           });
  };
  const KernelTraits& traits = rule.kernel.traits();
  return traits.only_updates && !traits.main_thread_only && !plan.writes_resource &&
         plan.lookups.empty() && !rule.mode.binds_singly &&
         std::ranges::all_of(plan.follows, sees_no_other);
}

}  // namespace

[[gnu::cold]] VisitOrder::VisitOrder(RuleParts& rule, const RuleSpec& spec)
    : rule_(rule), field_(spec.parents_first ? *spec.parents_first : spec.sorted_by->field) {
  const QueryPlan& plan = rule.plan;
  const bool is_of_first_list = plan.gives_field(field_) && !plan.each_lists.empty() &&
                                plan.list_with(field_) == plan.each_lists.front() &&
                                !plan.is_in_follow(field_.term) &&
                                plan.terms[field_.term].subject != Subject::entity;
  if (!spec.parents_first) {
    if (!is_of_first_list) plan.refuse("can be sorted only by a field of its first each list");
    descending_ = spec.sorted_by->descending;
    rule.own_list().operand(field_);
    return;
  }
  plan.check_entity_field(field_);
  if (spec.sorted_by || !plan.has_own_entity() || !is_of_first_list) {
    plan.refuse("can put parents first only by a component of its one each list");
  }
  State& state = rule.context.state;
  Component& component = state.store.component(plan.terms[field_.term].definitions.front());
  parents_.emplace(state.changes, component.set, Marks::references);
  by_depth_ = !sees_parent_alone(rule, field_);
}

bool VisitOrder::update(bool has_changed) {
  if (parents_) parents_->collect();
  if (!has_changed && (!parents_ || parents_->pending().used_pages().empty())) return false;
  const std::uint32_t count = rule_.own_list().count();
  order_.resize(count);
  if (parents_) {
    parents_->clear();
    find_parents();
    find_depths();
    if (!by_depth_) return true;
    auto& [listed, parents, depths, path, by_depth] = rule_.context.tree_scratch;
    by_depth.clear();
    for (std::uint32_t member = 0; member < count; ++member) by_depth.add(depths[member], member);
    by_depth.seal(count + 1);
    std::copy_n(by_depth[0].data(), count, order_.data());
    return true;
  }
  const Operand field = rule_.own_list().operand(field_);
  keys_.resize(count);
  for (std::uint32_t member = 0; member < count; ++member) keys_[member] = field.of(member);
  std::iota(order_.begin(), order_.end(), 0U);
  sorter_.sort(order_, keys_, descending_);
  return true;
}

void VisitOrder::find_parents() {
  // A parent's position is that of its block's first member, plus the members in lower lanes.
  const std::span<const BlockLanes> blocks = rule_.own_list().blocks();
  auto& [listed, parents, depths, path, by_depth] = rule_.context.tree_scratch;
  for (const BlockLanes members : blocks) listed.make_room(members.block);
  parents.resize(order_.size());
  std::uint32_t count = 0;
  for (const BlockLanes members : blocks) {
    listed[members.block] = {members.lanes, count};
    count += count_bits(members.lanes);
  }
  const BlockSet& set = parents_->set();
  const std::uint32_t offset =
      rule_.plan.definition(field_.term).layout.fields[field_.field].offset;
  std::uint32_t* next = parents.data();
  for (const BlockLanes members : blocks) {
    const LaneMask holders = set.lanes(members.block);
    const std::byte* const ids = holders != 0 ? set.row(members.block) + offset : nullptr;
    for_each_bit(members.lanes, [&](std::uint32_t lane) {
      const Slot slot = slot_in_settled((holders & bit(lane)) != 0 ? load<double>(ids, lane) : 0);
      const auto [lanes, first] = listed.has_room(block_of(slot))
                                      ? listed[block_of(slot)]
                                      : std::pair<LaneMask, std::uint32_t>();
      const LaneMask own = bit(lane_of(slot));
      *next++ = (lanes & own) != 0 ? first + count_bits(lanes & (own - 1)) : count;
    });
  }
  for (const BlockLanes members : blocks) listed[members.block].first = 0;
}

void VisitOrder::find_depths() {
  TreeScratch& scratch = rule_.context.tree_scratch;
  const std::span<const Slot> slots = rule_.own_list().keys();
  scratch.depths.assign(slots.size() + 1, unknown_depth);
  std::uint32_t* const depths = scratch.depths.data();
  const std::uint32_t* const parents = scratch.parents.data();
  scratch.path.resize(slots.size());
  std::uint32_t* const path = scratch.path.data();
  depths[slots.size()] = 0;
  std::uint32_t* next = order_.data();
  for (std::uint32_t start = 0; start < slots.size(); ++start) {
    if (depths[start] != unknown_depth) continue;
    std::uint32_t member = parents[start];
    std::uint32_t waiting = 0;
    for (; depths[member] == unknown_depth; member = parents[member]) {
      depths[member] = on_path;
      path[waiting++] = member;
    }
    if (depths[member] == on_path) {
      // If the start is on the cycle, it was the last to be added.
      const Slot slot = slots[path[waiting - 1] == start ? start : member];
      throw_error(ErrorCode::rule_failed,
                  "parentsFirst found a cycle: entity {} is its own ancestor",
                  rule_.context.state.store.entities().id(slot));
    }
    std::uint32_t depth = depths[member];
    while (waiting != 0) depths[*next++ = path[--waiting]] = ++depth;
    depths[*next++ = start] = ++depth;
  }
}

}  // namespace precept
