#include <catch2/catch_test_macros.hpp>

#include "tests/core/combine/brute_force.hpp"
#include "tests/core/combine/scene.hpp"

namespace precept::test::combine {
namespace {

/// The whole scan, taken in uneven parts, in the form of `BruteForce::out`.
Numbers scanned(const Combiner& combiner, std::uint32_t askers, Dice& dice) {
  std::vector<Numbers> by_member(askers);
  CombineCursor cursor(combiner);
  for (std::uint32_t next = 0; next < askers;) {
    cursor.start(next, std::min(askers, next + 1 + dice.below(200)));
    for (std::uint32_t count = 1; count != 0; next += count) {
      const Combinations& found = cursor.next(dice.of({7U, Combinations::capacity}));
      count = found.count;
      for (std::uint32_t index = 0; index < count; ++index) {
        Numbers& own = by_member.at(found.members[0][index]);
        own.insert(own.end(), {found.members[0][index], no_member});
        for (const std::uint32_t place : found.narrowed[0][index]) {
          own.push_back(combiner.scan()->grid().members()[place]);
        }
      }
    }
  }
  Numbers out;
  for (const Numbers& own : by_member) out.insert(out.end(), own.begin(), own.end());
  return out;
}

TEST_CASE("a scan finds the neighbours that trying everything does") {
  std::uint32_t scans = 0;
  for (std::uint32_t seed = 0; seed < 120; ++seed) {
    Dice dice(seed);
    const double radius = dice.of({1.0, 0.1, 7.0, 1e-20, 1e100});
    const double offset = dice.of({0.0, -3.0, 1e9, -1e15});
    const double width = dice.of({2.0, 5.0, 12.0});
    // On a lattice, many pairs are at the radius or a hair from it.
    const double jitter = dice.of({0.0, 1e-9, 1e-4, 1.0});
    const auto record = [&](std::uint32_t /*member*/) {
      Record result{};
      for (const Field axis : {x, y, z}) {
        result[axis] = (offset + std::floor(dice.unit() * width) + (dice.unit() * jitter)) * radius;
      }
      if (seed % 3 == 0 && dice.below(50) == 0) result[x] = dice.of({absent, infinity});
      return result;
    };

    Scene scene;
    const std::uint32_t sites = seed == 1 ? 1100 : 20 + dice.below(100);
    scene.lists = {list_of(true, dice.of({0U, 9U, 5000U}), sites, record),
                   list_of(false, 0, sites, record)};
    if (seed % 2 == 0) scene.lists[0].records = scene.lists[1].records;
    if (seed % 5 == 0) scene.lists[0].records[3][y] = dice.of({1e300, -1e18 * radius});
    scene.share_records = seed % 4 == 0 && seed % 5 != 0;
    scene.constraints = {near(0, 1, radius, 0, 2 + dice.below(2))};
    Combiner combiner = scene.plan();
    scene.build(combiner, {.any_order = true});
    if (combiner.scan() == nullptr) continue;
    ++scans;
    INFO("seed " << seed);
    const bool same = scanned(combiner, sites, dice) == BruteForce(scene).out;
    CHECK(same);
  }
  CHECK(scans > 60);
}

}  // namespace
}  // namespace precept::test::combine
