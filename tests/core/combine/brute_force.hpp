#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "tests/core/combine/scene.hpp"

namespace precept::test::combine {

/// A scene's combinations, found by trying everything: each one's members, then each of its
/// narrowed lists after a `no_member`.
class BruteForce {
 public:
  explicit BruteForce(const Scene& scene) : scene_(scene) { loop(0); }

  Numbers out;

 private:
  using Sides = std::pair<std::uint32_t, std::uint32_t>;

  static Sides sides(const Constraint& constraint) {
    if (const auto* n = std::get_if<Near>(&constraint))
      return {n->first[0].term, n->second[0].term};
    if (const auto* s = std::get_if<Same>(&constraint)) return {s->first.term, s->second.term};
    return {std::get<Distinct>(constraint).first, std::get<Distinct>(constraint).second};
  }

  [[nodiscard]] bool is_all(std::uint32_t list) const {
    return list != resource && !scene_.lists[list].each;
  }

  [[nodiscard]] std::uint32_t key(std::uint32_t list) const {
    return scene_.lists[list].keys[chosen_[list]];
  }

  [[nodiscard]] double value(FieldRef field) const {
    if (field.term == resource) return scene_.resources[field.field];
    return scene_.lists[field.term].records[chosen_[field.term]][field.field];
  }

  [[nodiscard]] bool one_entity(std::uint32_t a, std::uint32_t b) const {
    return a != b && a != resource && b != resource && scene_.lists[a].kind == entity_members &&
           scene_.lists[b].kind == entity_members && key(a) == key(b);
  }

  [[nodiscard]] double distance(const Near& test) const {
    double sum = 0;
    for (std::size_t axis = 0; axis < test.first.size(); ++axis) {
      const double from = value(test.first[axis]);
      const double to = value(test.second[axis]);
      sum += std::isfinite(from) && std::isfinite(to) ? (to - from) * (to - from) : absent;
    }
    return sum;
  }

  [[nodiscard]] bool holds_but_for_nearest(const Constraint& constraint) const {
    const auto [a, b] = sides(constraint);
    if (one_entity(a, b)) return false;
    if (const auto* test = std::get_if<Near>(&constraint)) {
      const auto* path = std::get_if<FieldRef>(&test->radius);
      const double radius = path != nullptr ? value(*path) : std::get<double>(test->radius);
      return radius >= 0 && distance(*test) <= radius * radius;
    }
    if (const auto* test = std::get_if<Same>(&constraint)) {
      return value(test->first) == value(test->second);
    }
    if (scene_.lists[a].kind != entity_members) return key(a) < key(b);
    return !(key(a) > key(b) && std::ranges::binary_search(scene_.lists[a].keys, key(b)) &&
             std::ranges::binary_search(scene_.lists[b].keys, key(a)));
  }

  bool is_among_nearest(const Constraint& constraint) {
    const auto* test = std::get_if<Near>(&constraint);
    const auto [a, b] = sides(constraint);
    if (test == nullptr || test->nearest == 0 || a == b) return true;
    const std::pair own(distance(*test), chosen_[b]);
    std::uint32_t closer = 0;
    for (chosen_[b] = 0; chosen_[b] < scene_.lists[b].keys.size() && closer < test->nearest;
         ++chosen_[b]) {
      bool counts = std::pair(distance(*test), chosen_[b]) < own;
      for (const Constraint& other : scene_.constraints) {
        if (counts && (sides(other) == Sides(a, b) || sides(other) == Sides(b, a))) {
          counts = holds_but_for_nearest(other);
        }
      }
      closer += counts ? 1 : 0;
    }
    chosen_[b] = own.second;
    return closer < test->nearest;
  }

  /// Whether the constraints on the list `all` hold, or with `no_list` those on no `all` list.
  bool holds(std::uint32_t all) {
    const auto applies = [&](const Constraint& constraint) {
      const auto [a, b] = sides(constraint);
      return all == no_list ? !is_all(a) && !is_all(b) : a == all || b == all;
    };
    for (const Constraint& constraint : scene_.constraints) {
      if (applies(constraint) && !holds_but_for_nearest(constraint)) return false;
    }
    for (const Constraint& constraint : scene_.constraints) {
      if (applies(constraint) && !is_among_nearest(constraint)) return false;
    }
    return true;
  }

  void narrow(std::uint32_t list) {
    const Near* first_near = nullptr;
    bool narrowed = false;
    for (const Constraint& constraint : scene_.constraints) {
      if (sides(constraint).second != list) continue;
      narrowed = true;
      if (first_near == nullptr) first_near = std::get_if<Near>(&constraint);
    }
    if (!narrowed) return;

    std::vector<std::array<double, 4>> kept;
    for (chosen_[list] = 0; chosen_[list] < scene_.lists[list].keys.size(); ++chosen_[list]) {
      if (!holds(list)) continue;
      auto& place = kept.emplace_back(std::array<double, 4>{0, 0, 0, 1.0 * chosen_[list]});
      if (first_near == nullptr) continue;
      if (first_near->nearest != 0) {
        place[0] = distance(*first_near);
      } else if (const auto* radius = std::get_if<double>(&first_near->radius)) {
        for (std::size_t axis = 0; axis < first_near->second.size(); ++axis) {
          place[2 - axis] =
              std::floor(value(first_near->second[axis]) / std::max(*radius, 0x1p-100));
        }
      }
    }
    std::sort(kept.begin(), kept.end());
    out.push_back(no_member);
    for (const auto& place : kept) out.push_back(static_cast<std::uint32_t>(place[3]));
  }

  void loop(std::uint32_t list) {
    const auto count = static_cast<std::uint32_t>(scene_.lists.size());
    if (list == count) {
      if (!holds(no_list)) return;
      for (std::uint32_t each = 0; each < count; ++each) {
        if (!is_all(each)) out.push_back(chosen_[each]);
      }
      for (std::uint32_t all = 0; all < count; ++all) {
        if (is_all(all)) narrow(all);
      }
    } else if (is_all(list)) {
      loop(list + 1);
    } else {
      for (chosen_[list] = 0; chosen_[list] < scene_.lists[list].keys.size(); ++chosen_[list]) {
        bool repeated = false;
        for (std::uint32_t outer = 0; outer < list; ++outer) {
          repeated = repeated || (!is_all(outer) && one_entity(outer, list));
        }
        if (!repeated) loop(list + 1);
      }
    }
  }

  const Scene& scene_;
  std::array<std::uint32_t, 4> chosen_{};
};

}  // namespace precept::test::combine
