#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "tests/core/allocations.hpp"
#include "tests/core/combine/scene.hpp"

namespace precept::test::combine {
namespace {

/// All that is allocated counts, including what a vector frees as it grows.
constexpr std::size_t most_bytes_per_member = 256;

struct Tally {
  std::uint64_t pairs = 0;
  /// For each member of the first list.
  std::uint64_t work = 0;
};

/// Walks every combination, and checks that memory was in proportion to the lists.
Tally tally(std::vector<List> lists, std::vector<Constraint> constraints) {
  Scene scene;
  scene.lists = std::move(lists);
  scene.constraints = std::move(constraints);
  Combiner combiner = scene.plan();
  CombineCursor cursor(combiner);
  std::uint64_t pairs = 0;
  const std::size_t bytes = bytes_allocated_by([&] {
    scene.build(combiner);
    cursor.start(0, scene.start_count());
    for (std::uint32_t count = 1; count != 0;) {
      const Combinations& found = cursor.next(Combinations::capacity);
      count = found.count;
      for (std::uint32_t index = 0; index < count; ++index) {
        pairs += found.narrowed.empty() ? 1 : found.narrowed[0][index].size();
      }
    }
  });
  std::size_t members = 0;
  for (const List& list : scene.lists) members += list.keys.size();
  CHECK(bytes / members < most_bytes_per_member);
  return {pairs, (combiner.work() + cursor.work()) / scene.start_count()};
}

}  // namespace

TEST_CASE("work grows with the result and memory with the lists", "[combine]") {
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
  SECTION("tight clusters, far apart in three dimensions") {
    for (std::uint32_t member = 0; member < count; ++member) {
      for (const Field axis : {x, y, z}) {
        each.records[member][axis] = dice.unit() + (((member >> (2U * axis)) & 3U) * 1e12);
      }
    }
    const Tally result = tally({each, as_all(each)}, {near(0, 1, 0.2, 0, 3)});
    CHECK(result.pairs > count);
    CHECK(result.work < 80);
  }
  SECTION("the largest numbers, and the smallest radius") {
    each.records[0] = {-1.7e308, 1.7e308};
    each.records[1] = each.records[2] = {1.7e308, -1.7e308};
    const Tally result = tally({each, each}, {near(0, 1, 5e-324)});
    CHECK(result.pairs == 2);
    CHECK(result.work < 40);
  }
  SECTION("no finite position at all") {
    for (Record& record : each.records) record[y] = dice.of({infinity, -infinity, absent});
    const Tally result = tally({each, each}, {near(0, 1, infinity)});
    CHECK(result.pairs == 0);
    CHECK(result.work < 4);
  }
  SECTION("every pair, which is never stored") {
    const List heap = list_of(true, 0, 512, at(3));
    CHECK(tally({heap, heap}, {near(0, 1, 1.0)}).pairs == 512 * 511);
  }
  SECTION("one huge radius among small ones, on either side") {
    each.records[7][reach] = infinity;
    for (const std::uint32_t side : {0U, 1U}) {
      const Tally result = tally({each, each}, {near(0, 1, FieldRef{side, reach})});
      CHECK(result.pairs > 3 * count);
      CHECK(result.work < 80);
    }
  }
  SECTION("a few searches for the nearest, from within a large list and from far outside") {
    List towers = list_of(true, count, 64, scattered);
    for (std::uint32_t member = 0; member < 64; ++member) {
      towers.records[member][reach] = dice.of({30.0, infinity});
      if (member % 8 == 0) towers.records[member] = {dice.of({-50.0, 900.0}), 32, 0, infinity};
    }
    const Tally result = tally({towers, each}, {near(0, 1, FieldRef{0, reach}, 1)});
    CHECK(result.pairs == 64);
    CHECK(result.work < 160);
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
  SECTION("very many nearest, which are never stored") {
    const List some = list_of(true, 0, 600, scattered);
    CHECK(tally({some, as_all(some)}, {near(0, 1, infinity, 500)}).pairs == 600 * 500);
  }

  SECTION("one large group of equal fields, which is never tested or copied") {
    const List heap = list_of(true, 0, 600, at(3));
    const Tally result = tally({heap, heap}, {Same{{0, team}, {1, team}}});
    CHECK(result.pairs == 600 * 599);
    CHECK(result.work < 4);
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

}  // namespace precept::test::combine
