#include "core/combine/criteria.hpp"

#include <algorithm>

namespace precept {

bool NearTest::passes(Choice choice) const {
  const double reach = value_in(choice, radius);
  const Point from = first.in(choice);
  const Point to = second.in(choice);
  const Closeness found{squared_distance(from, to), choice[second.list()]};
  if (!(reach >= 0 && found.squared_distance <= reach * reach)) return false;
  if (found.squared_distance == unbounded && !(is_finite(from) && is_finite(to))) return false;
  return cutoffs == nullptr || !(cutoffs[choice[first.list()]] < found);
}

bool DistinctTest::passes(Choice choice) const {
  if (first_members->keys[choice[first]] < second_members->keys[choice[second]]) return true;
  return first_members->kind == entity_members &&
         (first_as_second.in(choice) == no_member || second_as_first.in(choice) == no_member);
}

void DistinctTest::narrow(std::uint32_t target, Choice choice, MemberRange& range) const {
  if (first_members->kind != entity_members) return;
  const bool is_second = target == second;
  const std::uint32_t mapped = (is_second ? first_as_second : second_as_first).in(choice);
  if (mapped == no_member || !(is_second ? second_as_first : first_as_second).complete) return;
  if (is_second) {
    range.first = std::max(range.first, mapped + 1);
  } else {
    range.last = std::min(range.last, mapped);
  }
}

void Criteria::clear() {
  aparts.clear();
  sames.clear();
  distincts.clear();
  nears.clear();
}

std::size_t Criteria::size() const {
  return aparts.size() + sames.size() + distincts.size() + nears.size();
}

bool Criteria::passes(Choice choice) const {
  for (const MemberMap& map : aparts) {
    if (map.in(choice) == choice[map.to]) return false;
  }
  for (const SameTest& same : sames) {
    if (value_in(choice, same.first) != value_in(choice, same.second)) return false;
  }
  const auto passed = [choice](const auto& test) { return test.passes(choice); };
  return std::ranges::all_of(distincts, passed) && std::ranges::all_of(nears, passed);
}

}  // namespace precept
