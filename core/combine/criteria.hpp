#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/combine/site.hpp"

namespace precept {

/// A `near`, from an asker to a member of the list that it searches.
struct NearTest {
  const Near* source = nullptr;
  /// Whether the asker is on its second side.
  bool reversed = false;
  Position from = {};
  Position to = {};
  Operand radius = {};
};

struct SameTest {
  FieldRef from_field;
  FieldRef to_field;
  Operand from = {};
  Operand to = {};
};

/// All the constraints between two lists, with one run's values, but for `nearest`. The members of
/// one list are the **askers**, which search the other, the **target**.
struct Criteria {
  /// `reversed` says that its first side is in the target and its second is not.
  void add(const Constraint& constraint, bool reversed);
  /// Takes this run's members and values.
  void load(std::span<const Members> lists, OperandSource& source);

  [[nodiscard]] bool passes(std::uint32_t asker, std::uint32_t member) const;
  [[nodiscard]] bool is_distinct() const { return only_later || only_earlier; }
  /// Whether one `near` or `same` at most decides, among the `others`.
  [[nodiscard]] bool is_one_test() const {
    return nears.size() + sames.size() <= 1 && !is_unary && (same_members || !is_distinct());
  }
  /// The member that is the asker's own entity, or `no_member`.
  [[nodiscard]] std::uint32_t self_of(std::uint32_t asker) const {
    return same_members ? asker : disjoint ? no_member : selves[asker];
  }
  /// The members that `distinct` can let pass.
  [[nodiscard]] MemberRange range(std::uint32_t asker) const {
    const std::uint32_t first = same_members && only_later ? asker + 1 : 0;
    return {first, std::max(first, same_members && only_earlier ? asker : members.count)};
  }
  /// The same without the asker's own entity, for which it may wrap around.
  [[nodiscard]] MemberRange others(std::uint32_t asker) const {
    if (same_members && is_distinct()) return range(asker);
    return {self_of(asker) + 1, self_of(asker)};
  }

  /// Positions among the lists.
  std::uint32_t asking = 0;
  std::uint32_t target = 0;
  /// Whether both sides are in the target. There is then one asker, which plays no part.
  bool is_unary = false;
  std::vector<NearTest> nears = {};
  std::vector<SameTest> sames = {};
  /// For `distinct`: whether the member must come after the asker, or before it.
  bool only_later = false;
  bool only_earlier = false;

  /// The rest is for one run.
  Members askers = {};
  Members members = {};
  /// Whether the two lists have all their members in common, and whether they have none.
  bool same_members = false;
  bool disjoint = true;
  /// By asker, if they have only some.
  std::vector<std::uint32_t> selves = {};
};

}  // namespace precept
