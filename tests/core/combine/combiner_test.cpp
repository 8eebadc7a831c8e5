#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "core/error.hpp"
#include "tests/core/combine/brute_force.hpp"
#include "tests/core/combine/scene.hpp"
#include "tests/core/worlds.hpp"

namespace precept::test::combine {
namespace {

/// In the form of `BruteForce::out`.
void append_walk(const Scene& scene, CombineCursor& cursor, std::uint32_t capacity, Numbers& out) {
  const bool has_each = std::ranges::any_of(scene.lists, &List::each);
  for (std::uint32_t count = 1; count != 0;) {
    const Combinations& found = cursor.next(capacity);
    count = found.count;
    if (count > capacity) FAIL("A batch exceeds its capacity.");
    for (std::uint32_t index = 0; index < count; ++index) {
      for (const auto& column : found.members) {
        if (has_each) out.push_back(column[index]);
      }
      for (const auto& lists : found.narrowed) {
        out.push_back(no_member);
        out.insert(out.end(), lists[index].begin(), lists[index].end());
      }
    }
  }
}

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

/// Compares a scene's walks with brute force, and counts the numbers compared. One combiner and its
/// cursors serve for several builds, as for a rule.
std::size_t compare(Scene& scene, Dice& dice) {
  const Numbers expected = BruteForce(scene).out;
  Combiner combiner = scene.plan();
  std::array cursors{CombineCursor(combiner), CombineCursor(combiner)};
  for (const bool lazy : {false, true, false}) {
    CAPTURE(lazy);
    scene.build(combiner, {.lazy = lazy});
    Numbers out;
    for (std::uint32_t first = 0; first < scene.start_count();) {
      const std::uint32_t last = std::min(first + dice.of({1U, 7U, 1000U}), scene.start_count());
      CombineCursor& cursor = cursors[dice.below(2)];
      cursor.start(first, last);
      append_walk(scene, cursor, dice.of({1U, 5U, 64U, 256U}), out);
      first = last;
    }
    const bool as_brute_force = out == expected;
    REQUIRE(as_brute_force);
    // Other lists, and a walk that ends early, must leave no trace.
    scene.build(combiner, {.lazy = true}, 0.7);
    cursors[0].start(0, 1);
    cursors[0].next(1);
  }
  return expected.size();
}

}  // namespace

TEST_CASE("combinations and narrowed lists are those of brute force", "[combine]") {
  std::size_t compared = 0;
  for (std::uint32_t seed = 0; seed < seed_count(700); ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Scene scene = random_scene(dice, dice.of<Numbers>({{40},
                                                       {24, 60},
                                                       {24, 60},
                                                       {60, 24},
                                                       {36, 36},
                                                       {36, 36},
                                                       {8, 80},
                                                       {64, 64},
                                                       {5, 5, 40},
                                                       {18, 3, 18},
                                                       {4, 4, 4, 16}}));
    compared += compare(scene, dice);
  }
  CHECK(compared > 100'000);
}

TEST_CASE("crowds, and many nearest, give what brute force does", "[combine]") {
  std::size_t compared = 0;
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
    compared += compare(scene, dice);
    scene.constraints.emplace_back(Same{{0, team}, {1, team}});
    compared += compare(scene, dice);

    scene.lists = {list_of(true, 0, 60, around), list_of(true, 50, 90, crowded)};
    scene.constraints = {near(1, 0, 2.0, 55)};
    compared += compare(scene, dice);
  }
  CHECK(compared > 20'000);
}

TEST_CASE("constraints that have no meaning are refused", "[combine]") {
  const auto build = [](std::vector<List> lists, const Constraint& constraint) {
    Scene scene;
    scene.lists = std::move(lists);
    scene.constraints = {constraint};
    return scene.plan();
  };
  const auto origin = [](std::uint32_t) { return Record{}; };
  const List each = list_of(true, 0, 2, origin);
  const List all = list_of(false, 0, 2, origin);
  List records = each;
  records.kind = 7;
  CHECK_THROWS_AS(build({each, all}, near(1, 0, 1.0)), Error);
  CHECK_THROWS_AS(build({each, all}, near(0, resource, 1.0)), Error);
  CHECK_THROWS_AS(build({each, all}, near(0, 1, 1.0, 0, 1)), Error);
  CHECK_THROWS_AS(build({each, each, each}, near(0, 1, FieldRef{2, reach})), Error);
  CHECK_THROWS_AS(build({all, all}, Same{{0, team}, {1, team}}), Error);
  CHECK_THROWS_AS(build({each, records}, Distinct{0, 1}), Error);
  CHECK_THROWS_AS(build({each, each}, Distinct{0, 0}), Error);
}

}  // namespace precept::test::combine
