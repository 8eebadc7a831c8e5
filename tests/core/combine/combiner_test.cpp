#include "core/combine/combiner.hpp"

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "core/error.hpp"

namespace precept::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double absent = std::numeric_limits<double>::quiet_NaN();

/// A field's term is its list's position, or this.
constexpr std::uint32_t resource = 100;
enum Field : std::uint8_t { x, y, z, reach, team, squad, field_count };
using Record = std::array<double, field_count>;
using Numbers = std::vector<std::uint32_t>;

struct List {
  bool each = true;
  std::uint32_t kind = entity_members;
  Numbers keys;
  std::vector<Record> records;
};

struct Scene final : OperandSource {
  std::vector<List> lists;
  Record resources{};
  std::vector<Constraint> constraints;

  Operand operand(FieldRef field) override {
    if (field.term == resource) return {&resources[field.field], 0, no_list};
    const std::vector<Record>& records = lists[field.term].records;
    return {records.empty() ? nullptr : &records[0][field.field], field_count, field.term};
  }

  void build(Combiner& combiner) {
    std::vector<Members> members;
    members.reserve(lists.size());
    for (const List& list : lists) {
      members.push_back({static_cast<std::uint32_t>(members.size()), list.each,
                         static_cast<std::uint32_t>(list.keys.size()), list.kind,
                         list.keys.data()});
    }
    combiner.build(members, constraints, *this);
  }
};

Near near(std::uint32_t first, std::uint32_t second, std::variant<double, FieldRef> radius,
          std::uint32_t nearest = 0, std::uint32_t axes = 2) {
  Near result{{}, {}, radius, nearest};
  for (std::uint32_t axis = 0; axis < axes; ++axis) {
    result.first.push_back({first, axis});
    result.second.push_back({second, axis});
  }
  return result;
}

/// Each combination's members, then each of its narrowed lists after a `no_member`.
void append_walk(const Scene& scene, const Combiner& combiner, CombineCursor& cursor,
                 Numbers& out) {
  while (cursor.next()) {
    for (std::uint32_t list = 0; list < scene.lists.size(); ++list) {
      if (scene.lists[list].each) out.push_back(cursor.member(list));
    }
    for (std::uint32_t list = 0; list < scene.lists.size(); ++list) {
      if (!combiner.narrows(list)) continue;
      const auto order = cursor.order(list);
      if (order.empty() && *order.data() != 0) FAIL("An empty list has no member 0.");
      out.push_back(no_member);
      out.insert(out.end(), order.begin(), order.end());
    }
  }
}

/// What `append_walk` should give, by trying everything.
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

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : bits_(seed) {}

  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(bits_() % limit); }
  double unit() { return static_cast<double>(bits_()) / 0x1p32; }

  template <class Value>
  Value of(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::mt19937 bits_;
};

enum class Spread : std::uint8_t { even, lattice, sparse, clusters, outliers, nasty, count };

double coordinate(Dice& dice, Spread spread) {
  switch (spread) {
    case Spread::even:
      return (dice.unit() * 8) - 4;
    case Spread::lattice:
      return dice.below(7) - 3.0;
    case Spread::sparse:
      return (dice.below(5) * 300.0) + dice.unit();
    case Spread::clusters:
      return dice.of({0.0, 1.5, 1e6}) + dice.of({0.0, dice.unit() / 100});
    case Spread::outliers:
      return dice.below(20) == 0 ? dice.of({1e15, -1e200, absent, infinity}) : dice.unit() * 4;
    default:
      return dice.of({0.0, -0.0, 1.0, 1 + 0x1p-52, -0x1p-60, 1e-170, -5e-324, 0x1p-100, 0x1p53,
                      1.7e308, -1.7e308, 1e154, absent, infinity, -infinity});
  }
}

double radius_of(Dice& dice, double scale) {
  if (dice.below(5) != 0) return dice.of({1.0, 1.0, 2.0, dice.unit() * 3}) * scale;
  return dice.of({0.0, -0.0, -1.0, absent, infinity, infinity, 1e-200, 1e154, 1e160});
}

/// `sizes` are upper bounds, one for each list.
Scene random_scene(Dice& dice, const Numbers& sizes) {
  const auto spread = static_cast<Spread>(dice.below(static_cast<std::size_t>(Spread::count)));
  const double scale = dice.of({1.0, 1.0, 1.0, 0.1, 1e-165, 1e-31, 1e153});
  const double offset = dice.of({0.0, 0.0, 0.0, -1e15}) * scale;
  const std::uint32_t teams = dice.of({2U, 3U, 40U});
  const auto record = [&] {
    Record result{};
    for (const Field axis : {x, y, z}) result[axis] = (coordinate(dice, spread) * scale) + offset;
    result[reach] = radius_of(dice, scale);
    result[team] = dice.below(12) == 0 ? dice.of({absent, -0.0}) : dice.below(teams);
    result[squad] = dice.below(2);
    return result;
  };

  Scene scene;
  scene.resources = record();
  std::vector<Record> entities(*std::ranges::max_element(sizes));
  std::ranges::generate(entities, record);
  const std::uint32_t usual_kind = dice.below(6) == 0 ? 7 : entity_members;
  for (const std::uint32_t size : sizes) {
    List& list = scene.lists.emplace_back();
    list.each = dice.below(3) != 0;
    list.kind = dice.below(8) == 0 ? dice.of({7U, unrelated_members}) : usual_kind;
    const std::uint32_t gaps = dice.of({1000U, 1000U, 4U, 2U});
    const std::uint32_t limit = dice.below(10) == 0 ? dice.below(4) : size;
    for (std::uint32_t slot = 0; slot < limit; ++slot) {
      if (dice.below(gaps) == 0) continue;
      list.keys.push_back(slot * 3);
      list.records.push_back(entities[slot]);
    }
  }

  for (std::uint32_t left = dice.of({0U, 1U, 1U, 1U, 1U, 2U, 2U, 2U, 3U, 4U}); left != 0; --left) {
    const std::uint32_t second = dice.below(sizes.size());
    std::uint32_t first = dice.below(sizes.size());
    if (first == second && dice.below(10) != 0) first = (first + 1) % sizes.size();
    if (!scene.lists[first].each || dice.below(10) == 0) first = resource;
    const std::uint32_t kind = scene.lists[second].kind;
    const std::uint32_t sort = dice.below(6);
    if (sort == 0 && first != resource && first != second && kind != unrelated_members &&
        scene.lists[first].kind == kind) {
      scene.constraints.emplace_back(Distinct{first, second});
    } else if (sort == 1) {
      const Field field = dice.of({team, team, squad});
      const std::uint32_t other = dice.below(12) == 0 && first == resource ? resource : second;
      scene.constraints.emplace_back(Same{{first, field}, {other, dice.of({field, field, team})}});
    } else {
      std::variant<double, FieldRef> radius = radius_of(dice, scale);
      if (dice.below(3) == 0) radius = FieldRef{dice.of({first, second, resource}), reach};
      const std::uint32_t nearest = dice.of({0U, 0U, 0U, 0U, 0U, 1U, 1U, 3U, 1000U});
      scene.constraints.emplace_back(near(first, second, radius, nearest, 2 + dice.below(2)));
    }
  }
  return scene;
}

/// Counts the numbers compared. One combiner and its cursors serve throughout, as for a rule.
class Comparer {
 public:
  std::size_t compared = 0;

  void compare(Scene& scene, Dice& dice) {
    scene.build(combiner_);
    Numbers out;
    for (std::uint32_t first = 0; first < combiner_.outer_count();) {
      const std::uint32_t last = first + dice.of({1U, 7U, 1000U});
      CombineCursor& cursor = cursors_[dice.below(2)];
      cursor.start(combiner_, first, last);
      append_walk(scene, combiner_, cursor, out);
      first = last;
    }
    const bool as_brute_force = out == BruteForce(scene).out;
    REQUIRE(as_brute_force);
    compared += out.size();
  }

 private:
  Combiner combiner_;
  std::array<CombineCursor, 2> cursors_;
};

/// A list of `count` entities, from the slot `first` on.
template <class Make>
List list_of(bool each, std::uint32_t first, std::uint32_t count, const Make& make) {
  List list{each, entity_members, Numbers(count), std::vector<Record>(count)};
  std::iota(list.keys.begin(), list.keys.end(), first);
  for (std::uint32_t member = 0; member < count; ++member) list.records[member] = make(member);
  return list;
}

struct Tally {
  std::uint64_t pairs = 0;
  /// For each member of the first list.
  std::uint64_t work = 0;
};

Tally tally(std::vector<List> lists, std::vector<Constraint> constraints) {
  Scene scene;
  scene.lists = std::move(lists);
  scene.constraints = std::move(constraints);
  Combiner combiner;
  CombineCursor cursor;
  scene.build(combiner);
  cursor.start(combiner, 0, combiner.outer_count());
  std::uint64_t pairs = 0;
  while (cursor.next()) pairs += combiner.narrows(1) ? cursor.order(1).size() : 1;
  return {pairs, (combiner.work() + cursor.work()) / combiner.outer_count()};
}

}  // namespace

TEST_CASE("combinations and narrowed lists are those of brute force", "[combine]") {
  Comparer comparer;
  for (std::uint32_t seed = 0; seed < 700; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Scene scene = random_scene(dice, dice.of<Numbers>({{40},
                                                       {24, 60},
                                                       {24, 60},
                                                       {60, 24},
                                                       {36, 36},
                                                       {36, 36},
                                                       {5, 5, 40},
                                                       {18, 3, 18},
                                                       {4, 4, 4, 16}}));
    comparer.compare(scene, dice);
  }
  CHECK(comparer.compared > 100'000);
}

TEST_CASE("crowds, and many nearest, give what brute force does", "[combine]") {
  Comparer comparer;
  Dice dice(1);
  for (const double outlier : {2.0, 1e9}) {
    const auto crowded = [&](std::uint32_t member) {
      return Record{member == 40 ? outlier : dice.unit(), dice.unit(), 0, 0, 1.0 * (member % 3)};
    };
    const auto around = [&](std::uint32_t /*member*/) {
      return Record{(dice.unit() * 3) - 1, (dice.unit() * 3) - 1};
    };
    Scene scene;
    scene.lists = {list_of(true, 0, 40, around), list_of(false, 0, 1500, crowded)};
    scene.constraints = {near(0, 1, 1.0)};
    comparer.compare(scene, dice);
    scene.constraints.emplace_back(Same{{0, team}, {1, team}});
    comparer.compare(scene, dice);

    scene.lists = {list_of(true, 0, 60, around), list_of(true, 50, 90, crowded)};
    scene.constraints = {near(1, 0, 2.0, 55)};
    comparer.compare(scene, dice);
  }
  CHECK(comparer.compared > 20'000);
}

TEST_CASE("work grows with the result, not with the product of the lists", "[combine]") {
  constexpr std::uint32_t count = 4096;
  Dice dice(2);
  const auto scattered = [&](std::uint32_t member) {
    return Record{dice.unit() * 64, dice.unit() * 64, 0, 1, std::floor(member / 2.0)};
  };
  const auto at = [](double place) { return [=](std::uint32_t) { return Record{place, 0}; }; };
  List each = list_of(true, 0, count, scattered);
  const auto as_all = [](List list) {
    list.each = false;
    return list;
  };

  SECTION("an even spread") {
    const Tally result = tally({each, as_all(each)}, {near(0, 1, 2.0)});
    CHECK(result.pairs > 10 * count);
    CHECK(result.work < 40);
  }
  SECTION("far-flung and non-finite positions") {
    for (std::uint32_t member = 0; member < count; member += 4) {
      each.records[member][x] = dice.of({std::ldexp(1, 10 + (member / 5)), infinity, absent});
    }
    const Tally result = tally({each, as_all(each)}, {near(0, 1, 1.0)});
    CHECK(result.pairs > count);
    CHECK(result.work < 60);
  }
  SECTION("one huge radius among small ones, on either side") {
    each.records[7][reach] = infinity;
    for (const std::uint32_t side : {0U, 1U}) {
      const Tally result = tally({each, each}, {near(0, 1, FieldRef{side, reach})});
      CHECK(result.pairs > 3 * count);
      CHECK(result.work < 80);
    }
  }
  SECTION("a crowd just out of reach of another") {
    const Tally result = tally(
        {list_of(true, 0, count, at(0)), list_of(true, count, count, at(1.5))}, {near(0, 1, 1.0)});
    CHECK(result.pairs == 0);
    CHECK(result.work < 4);
  }
  SECTION("the nearest of 100,000 coincident points, at any distance") {
    const Tally result =
        tally({each, list_of(false, 0, 100'000, at(3))}, {near(0, 1, infinity, 2)});
    CHECK(result.pairs == 2 * count);
    CHECK(result.work < 40);
  }
  SECTION("the nearest among coincident points, from the inner list and among later members") {
    const List heap = list_of(true, 0, count, at(3));
    const Tally reversed = tally({heap, each}, {near(1, 0, infinity, 1)});
    CHECK(reversed.pairs == count);
    CHECK(reversed.work < 40);
    const Tally later = tally({heap, heap}, {near(0, 1, infinity, 1), Distinct{0, 1}});
    CHECK(later.pairs == count - 1);
    CHECK(later.work < 40);
  }
  SECTION("equal fields, alone and with the nearest") {
    const Same teams{{0, team}, {1, team}};
    const Tally alone = tally({each, each}, {teams});
    CHECK(alone.pairs == count);
    CHECK(alone.work < 6);
    // One large team makes a tree worth building, which the small ones must not search through.
    for (std::uint32_t member = 0; member < count / 2; ++member) each.records[member][team] = -1;
    const Tally nearest = tally({each, each}, {near(0, 1, infinity, 1), teams});
    CHECK(nearest.pairs == count);
    CHECK(nearest.work < 40);
  }
  SECTION("a list between two that never meet") {
    const Tally result = tally({each, each, list_of(true, 0, count, at(-9))}, {near(0, 2, 1.0)});
    CHECK(result.pairs == 0);
    CHECK(result.work < 4);
  }
}

TEST_CASE("constraints that have no meaning are refused", "[combine]") {
  const auto origin = [](std::uint32_t) { return Record{}; };
  const List each = list_of(true, 0, 2, origin);
  const List all = list_of(false, 0, 2, origin);
  List records = each;
  records.kind = 7;
  CHECK_THROWS_AS(tally({each, all}, {near(1, 0, 1.0)}), Error);
  CHECK_THROWS_AS(tally({each, all}, {near(0, resource, 1.0)}), Error);
  CHECK_THROWS_AS(tally({each, all}, {near(0, 1, 1.0, 0, 1)}), Error);
  CHECK_THROWS_AS(tally({each, each, each}, {near(0, 1, FieldRef{2, reach})}), Error);
  CHECK_THROWS_AS(tally({all, all}, {Same{{0, team}, {1, team}}}), Error);
  CHECK_THROWS_AS(tally({each, records}, {Distinct{0, 1}}), Error);
  CHECK_THROWS_AS(tally({each, each}, {Distinct{0, 0}}), Error);
}

}  // namespace precept::test
