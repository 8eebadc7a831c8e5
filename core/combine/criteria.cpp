#include "core/combine/criteria.hpp"

#include <algorithm>
#include <utility>

namespace precept {

[[gnu::cold]] void Criteria::add(const Constraint& constraint, bool reversed) {
  if (const auto* near = std::get_if<Near>(&constraint)) {
    nears.push_back({near, reversed});
  } else if (const auto* same = std::get_if<Same>(&constraint)) {
    sames.push_back({reversed ? same->second : same->first, reversed ? same->first : same->second});
  } else {
    (reversed ? only_earlier : only_later) = true;
  }
}

void Criteria::load(std::span<const Members> lists, OperandSource& source) {
  for (NearTest& test : nears) {
    const Near& near = *test.source;
    test.from = position_of(test.reversed ? near.second : near.first, source);
    test.to = position_of(test.reversed ? near.first : near.second, source);
    const auto* field = std::get_if<FieldRef>(&near.radius);
    test.radius = field ? source.operand(*field) : Operand{std::get_if<double>(&near.radius)};
  }
  for (SameTest& test : sames) {
    test.from = source.operand(test.from_field);
    test.to = source.operand(test.to_field);
  }
  askers = lists[asking];
  members = lists[target];
  same_members = false;
  disjoint = true;
  if (!is_distinct() && (askers.kind != entity_members || members.kind != entity_members)) return;
  const Partners own(askers.keys, askers.count);
  const Partners other(members.keys, members.count);
  // Emscripten's memcmp takes a byte at a time, while this is vectorised.
  std::uint32_t differences = own.size() ^ other.size();
  for (std::size_t at = 0, end = differences == 0 ? own.size() : 0; at < end; ++at) {
    differences |= own[at] ^ other[at];
  }
  same_members = differences == 0;
  disjoint = !same_members;
  if (same_members || other.empty()) return;
  auto member = other.begin();
  for (auto asker = std::ranges::lower_bound(own, *member); asker != own.end(); ++asker) {
    while (member != other.end() && *member < *asker) ++member;
    if (member == other.end()) break;
    if (*member != *asker) continue;
    if (std::exchange(disjoint, false)) selves.assign(own.size(), no_member);
    selves[asker - own.begin()] = member - other.begin();
  }
}

bool Criteria::passes(std::uint32_t asker, std::uint32_t member) const {
  if (self_of(asker) == member) return false;
  if (is_unary) asker = member;
  for (const SameTest& test : sames) {
    if (test.from.of(asker) != test.to.of(member)) return false;
  }
  for (const NearTest& test : nears) {
    const double reach = test.radius.of(test.radius.list == target ? member : asker);
    const Point from = test.from.of(asker);
    const Point to = test.to.of(member);
    const double squared = squared_distance(from, to);
    if (!(reach >= 0 && squared <= reach * reach)) return false;
    if (squared == unbounded && !(is_finite(from) && is_finite(to))) return false;
  }
  if (!is_distinct()) return true;
  const std::uint32_t key = members.keys[member];
  if (!(askers.keys[asker] < key ? only_earlier : only_later)) return true;
  // Two entities in the wrong order are left out only if they also meet in the right one.
  return members.kind == entity_members && !same_members &&
         (self_of(asker) == no_member ||
          !std::binary_search(askers.keys, askers.keys + askers.count, key));
}

}  // namespace precept
