#include "core/visit/parents_first.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "core/error.hpp"

namespace precept {
namespace {

constexpr std::uint32_t unknown_depth = ~0U;
constexpr std::uint32_t on_path = ~1U;

}  // namespace

std::span<const std::uint32_t> ParentsFirst::sort(const Entities& entities,
                                                  std::span<const Slot> slots,
                                                  const Operand& parents) {
  for (std::uint32_t member = 0; member < slots.size(); ++member) {
    member_of_slot_.make_room(block_of(slots[member]));
    member_of_slot_[slots[member]] = member;
  }
  depth_starts_.assign(find_depths(entities, slots, parents) + 2, 0);
  for (const std::uint32_t depth : depths_) ++depth_starts_[depth + 1];
  std::partial_sum(depth_starts_.begin(), depth_starts_.end(), depth_starts_.begin());
  order_.resize(slots.size());
  for (std::uint32_t member = 0; member < slots.size(); ++member) {
    order_[depth_starts_[depths_[member]]++] = member;
  }
  return order_;
}

std::uint32_t ParentsFirst::find_depths(const Entities& entities, std::span<const Slot> slots,
                                        const Operand& parents) {
  const auto parent_of = [&](std::uint32_t member) {
    const auto slot = entities.find(id_in_field(parents.of(member)));
    if (!slot || !member_of_slot_.has_room(block_of(*slot))) return no_member;
    const std::uint32_t parent = member_of_slot_[*slot];
    return parent < slots.size() && slots[parent] == *slot ? parent : no_member;
  };
  depths_.assign(slots.size(), unknown_depth);
  path_.clear();
  std::uint32_t deepest = 0;
  for (std::uint32_t start = 0; start < slots.size(); ++start) {
    std::uint32_t member = start;
    for (; member != no_member && depths_[member] == unknown_depth; member = parent_of(member)) {
      depths_[member] = on_path;
      path_.push_back(member);
    }
    if (member != no_member && depths_[member] == on_path) {
      throw Error(ErrorCode::rule_failed, "parentsFirst found a cycle: entity " +
                                              std::to_string(entities.id(slots[member])) +
                                              " is its own ancestor");
    }
    std::uint32_t depth = member == no_member ? 0 : depths_[member] + 1;
    for (; !path_.empty(); path_.pop_back()) depths_[path_.back()] = depth++;
    deepest = std::max(deepest, depths_[start]);
  }
  return deepest;
}

}  // namespace precept
