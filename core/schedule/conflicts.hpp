#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/kernel/report.hpp"
#include "core/schedule/rule.hpp"

// Two rules conflict if their order could show in the state, ids included. Rules that do not may
// run in either order, or at once.

namespace precept {

/// The claims of each place in a list.
class ClaimTable {
 public:
  /// Adds the claims of the next place. If its rule spawns a new archetype, that adds to the claims
  /// of the earlier ones that could see it.
  void append(const Rule& rule);
  [[nodiscard]] const std::vector<Claim>& of(std::uint32_t place) const {
    return entries_[place].claims;
  }

 private:
  struct Entry {
    const QueryPlan* plan = nullptr;
    /// The keys of the last claim are the spawned archetypes that the rule could match.
    std::vector<Claim> claims;
  };

  [[nodiscard]] std::uint32_t number_of(const Term& spawn);

  std::vector<Entry> entries_;
  /// By number: the first `spawns` term with those components.
  std::vector<const Term*> archetypes_;
};

/// Finds the places that conflict with some claims, without looking at the others.
class ClaimIndex {
 public:
  /// A place is found only within its group.
  void add(std::uint32_t group, std::uint32_t place, std::span<const Claim> claims);
  /// Call between the last `add` and the first `find`.
  void sort();
  /// The places of the group that conflict with `claims`, in rising order.
  [[nodiscard]] std::vector<std::uint32_t> find(std::uint32_t group,
                                                std::span<const Claim> claims) const;

 private:
  /// The group and the key; then the cause, whether it alters rather than uses, and the place.
  using Entry = std::array<std::uint64_t, 2>;

  std::vector<Entry> entries_;
};

/// Appends each reason why `mine` conflict with the claims of `other`.
void find_conflicts(std::span<const Claim> mine, RuleId other, std::span<const Claim> theirs,
                    std::vector<Conflict>& conflicts);

/// Fills in the `conflicts` and `fused_with` of an outline, by comparing every pair.
void list_pairs(std::span<RuleReport> reports);

}  // namespace precept
