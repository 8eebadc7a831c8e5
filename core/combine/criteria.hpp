#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/combine/lists.hpp"
#include "core/combine/site.hpp"

namespace precept {

/// The present member of every list, by list. The resources form one more list, of one member,
/// so that no operand here has `no_list`.
using Choice = const std::uint32_t*;

inline double value_in(Choice choice, const Operand& operand) {
  return operand.of(choice[operand.list]);
}

/// Three coordinates in one list.
struct Position {
  std::array<Operand, 3> axes;

  [[nodiscard]] std::uint32_t list() const { return axes[0].list; }

  [[nodiscard]] Point of(std::uint32_t member) const {
    return {axes[0].of(member), axes[1].of(member), axes[2].of(member)};
  }

  [[nodiscard]] Point in(Choice choice) const { return of(choice[list()]); }
};

struct NearTest {
  /// The constraint that this is for.
  const Near* source = nullptr;
  Position first;
  Position second;
  Operand radius;
  /// If not null, the last of the second side that each member of the first side keeps.
  const Closeness* cutoffs = nullptr;

  [[nodiscard]] Closeness closeness(Choice choice) const {
    return {squared_distance(first.in(choice), second.in(choice)), choice[second.list()]};
  }

  [[nodiscard]] bool passes(Choice choice) const;
};

struct SameTest {
  Operand first;
  Operand second;
};

/// One list's entities as members of another.
struct MemberMap {
  std::uint32_t from = no_list;
  std::uint32_t to = no_list;
  /// By member of `from`: that entity's position in `to`, or `no_member`.
  const std::uint32_t* members = nullptr;
  /// Whether none is `no_member`, and whether all are.
  bool complete = false;
  bool disjoint = false;

  [[nodiscard]] std::uint32_t in(Choice choice) const { return members[choice[from]]; }
};

struct DistinctTest {
  std::uint32_t first = no_list;
  std::uint32_t second = no_list;
  const Members* first_members = nullptr;
  const Members* second_members = nullptr;
  /// For lists of entities.
  MemberMap first_as_second;
  MemberMap second_as_first;

  [[nodiscard]] bool passes(Choice choice) const;

  /// Whether all that `narrow` leaves pass.
  [[nodiscard]] bool is_range() const {
    return first_as_second.complete && second_as_first.complete;
  }
  /// Narrows `range` to the members of `target`, one of its two lists, that can pass.
  void narrow(std::uint32_t target, Choice choice, MemberRange& range) const;
};

/// Tests that a choice of members must all pass.
struct Criteria {
  /// The two lists' members must be different entities.
  std::vector<MemberMap> aparts;
  std::vector<SameTest> sames;
  std::vector<DistinctTest> distincts;
  std::vector<NearTest> nears;

  void clear();
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool passes(Choice choice) const;
};

}  // namespace precept
