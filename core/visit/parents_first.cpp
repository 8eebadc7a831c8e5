#include "core/visit/parents_first.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "core/error.hpp"
#include "core/store/unaligned.hpp"

namespace precept {
namespace {

/// Depths count from 1, so that "no parent" can be a member of depth 0.
constexpr std::uint32_t unknown_depth = ~0U;
constexpr std::uint32_t on_path = ~1U;

}  // namespace

ParentsFirst::ParentsFirst(RunContext& context, const QueryPlan& plan, FieldRef parent,
                           bool by_depth)
    : entities_(context.state.store.entities()),
      component_(context.state.store.component(plan.terms[parent.term].definitions.front())),
      offset_(component_.definition.layout.fields[parent.field].offset),
      by_depth_(by_depth),
      reader_(context.state.changes,
              context.state.store.component(plan.terms[parent.term].definitions.front()).set,
              Marks::references),
      scratch_(context.tree_scratch) {}

bool ParentsFirst::update(const MemberList& list, bool has_changed) {
  reader_.collect();
  if (!has_changed && reader_.pending().used_pages().empty()) return false;
  reader_.clear();
  find_parents(list);
  order_.resize(list.count());
  const std::uint32_t deepest = find_depths(list.keys());
  if (!by_depth_) return true;
  std::vector<std::uint32_t>& starts = scratch_.depth_starts;
  starts.assign(deepest + 2, 0);
  const std::span depths = std::span(scratch_.depths).first(list.count());
  for (const std::uint32_t depth : depths) ++starts[depth + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::uint32_t member = 0; member < depths.size(); ++member) {
    order_[starts[depths[member]]++] = member;
  }
  return true;
}

void ParentsFirst::find_parents(const MemberList& list) {
  // A parent's position is that of its block's first member, plus the members in lower lanes.
  BlockTable<TreeScratch::ListedBlock>& listed = scratch_.blocks;
  for (const BlockLanes members : list.blocks()) listed.make_room(members.block);
  scratch_.parents.resize(list.count());
  std::uint32_t count = 0;
  for (const BlockLanes members : list.blocks()) {
    listed[members.block] = {members.lanes, count};
    count += count_bits(members.lanes);
  }
  std::uint32_t* next = scratch_.parents.data();
  for (const BlockLanes members : list.blocks()) {
    const LaneMask holders = component_.set.lanes(members.block);
    const std::byte* const ids =
        holders != 0 ? component_.set.row(members.block) + offset_ : nullptr;
    for_each_bit(members.lanes, [&](std::uint32_t lane) {
      const Slot slot = slot_in_settled((holders & bit(lane)) != 0 ? load<double>(ids, lane) : 0);
      const auto [lanes, first] =
          listed.has_room(block_of(slot)) ? listed[block_of(slot)] : TreeScratch::ListedBlock{};
      const LaneMask own = bit(lane_of(slot));
      *next++ = (lanes & own) != 0 ? first + count_bits(lanes & (own - 1)) : count;
    });
  }
  for (const BlockLanes members : list.blocks()) listed[members.block] = {};
}

std::uint32_t ParentsFirst::find_depths(std::span<const Slot> slots) {
  scratch_.depths.assign(slots.size() + 1, unknown_depth);
  std::uint32_t* const depths = scratch_.depths.data();
  const std::uint32_t* const parents = scratch_.parents.data();
  std::vector<std::uint32_t>& path = scratch_.path;
  depths[slots.size()] = 0;
  path.clear();
  std::uint32_t deepest = 0;
  std::uint32_t* next = order_.data();
  for (std::uint32_t start = 0; start < slots.size(); ++start) {
    if (depths[start] != unknown_depth) continue;
    std::uint32_t member = parents[start];
    for (; depths[member] == unknown_depth; member = parents[member]) {
      depths[member] = on_path;
      path.push_back(member);
    }
    if (depths[member] == on_path) {
      // If the start is on the cycle, it was the last to be added.
      throw Error(ErrorCode::rule_failed,
                  "parentsFirst found a cycle: entity " +
                      std::to_string(entities_.id(slots[path.back() == start ? start : member])) +
                      " is its own ancestor");
    }
    std::uint32_t depth = depths[member];
    for (; !path.empty(); path.pop_back()) depths[*next++ = path.back()] = ++depth;
    depths[*next++ = start] = ++depth;
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

}  // namespace precept
