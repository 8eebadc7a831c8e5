#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "tests/core/visits.hpp"

namespace precept::test {
namespace {

using enum Access;
using Rules = std::vector<RuleId>;

constexpr KernelTraits in_place{.nanoseconds_per_block = 1'000'000, .in_place = true};

/// Random rules, most of which can be fused, over nine pages with a few entities in each.
struct Mixture {
  Mixture(std::uint32_t seed, const WorldOptions& options, Registration listing)
      : world(options), random(seed) {
    for (const char* name : {"A", "B", "C", "D"}) parts.push_back(add_number(world, name));
    const Ids spawned = spawn_many(world, 9 * slots_per_page, {});
    for (std::size_t index = 0; index < spawned.size(); index += 300) ids.push_back(spawned[index]);
    for (int round = 0; round < 20; ++round) disturb();
    for (int index = 0; index < 10; ++index) {
      const ComponentId own = parts[random() % 4];
      const ComponentId other = (own + 1 + (random() % 3)) % 4;
      const Since when = random() % 8 == 0 ? Since::changed : Since::ever;
      const bool optional = when == Since::ever && random() % 2 == 0;
      const bool removes = random() % 5 == 0;
      const auto body = [removes](const Step& step) {
        const auto seen = static_cast<std::uint32_t>(step.get(0) + (step.has(1) ? step.get(1) : 1));
        const std::uint32_t value = mix_bits(seen + step.random()) % 1000;
        return removes && value < 50 ? step.remove(0) : step.set(0, value);
      };
      rules.push_back(world.add_rule(
          std::to_string(index),
          {component(write, own), since(when, component(read, other, optional)), random_numbers()},
          steps(body, removes || listing == Registration::on_demand ? heavy : in_place), listing));
    }
  }

  void disturb() {
    for (int change = 0; change < 20; ++change) {
      const EntityId id = ids[random() % ids.size()];
      set(world, id, parts[random() % 4], change);
      if (change % 4 == 0) world.remove(id, parts[random() % 4]);
    }
  }

  World world;
  std::mt19937 random;
  Components parts;
  Ids ids;
  Rules rules;
};

}  // namespace

TEST_CASE("fused rules equal running the rules one at a time", "[threads][fusion]") {
  const std::uint32_t threads = GENERATE(1U, 2U, 4U);
  ReadyPool pool;
  for (std::uint32_t seed = 0; seed < seed_count(4); ++seed) {
    Mixture apart(seed, {}, Registration::on_demand);
    Mixture fused(seed, {.threads = threads, .pool = &pool}, Registration::listed);
    for (int tick = 0; tick < 4; ++tick) {
      CAPTURE(threads, seed, tick);
      apart.world.tick(1);
      for (const RuleId rule : apart.rules) apart.world.run(rule);
      fused.world.tick(1);
      fused.world.validate();
      for (const ComponentId part : fused.parts) {
        REQUIRE(column(fused.world, part) == column(apart.world, part));
      }
      apart.disturb();
      fused.disturb();
    }
  }
}

TEST_CASE("fused rules take a page in turn, and the next tick goes the other way", "[fusion]") {
  World world;
  const ComponentId value = add_number(world, "Value");
  spawn_many(world, 3 * slots_per_page, {value});
  std::string calls;
  for (const char* name : {"a", "b"}) {
    const auto note = [&calls, name](Frame& frame, std::uint32_t) {
      calls += name + std::to_string(frame.first_slot / slots_per_page);
      return kernel_done;
    };
    world.add_rule(name, {component(write, value)}, per_frame(note, in_place));
  }
  world.tick(1);
  world.tick(1);
  CHECK(calls == "a2b2a1b1a0b0a0b0a1b1a2b2");
  CHECK(world.stats()[1].matches == 3 * slots_per_page);
}

TEST_CASE("a rule that must see earlier rules finished ends a fusion", "[fusion]") {
  World world;
  const ComponentId value = add_number(world, "Value");
  const Term own = component(write, value);
  const auto add = [&](const char* name, std::vector<Term> terms, const KernelTraits& traits) {
    return world.add_rule(name, std::move(terms), steps(increment, traits));
  };
  const RuleId first = add("first", {own}, in_place);
  const RuleId second = add("second", {own}, in_place);
  SECTION("with commands") { add("middle", {own}, {}); }
  SECTION("with a cursor") { add("middle", {since(Since::changed, own)}, in_place); }
  SECTION("with a list") { add("middle", {own, all(), in(1, component(read, value))}, in_place); }
  SECTION("with a cached condition") {
    Described cached("middle", {own}, when({0}, [](auto&) { return true; }, increment, in_place));
    cached.impure = false;
    world.add_rule(std::move(cached));
  }
  add("last", {own}, in_place);
  const std::vector<RuleReport> reports = world.explain();
  CHECK(reports[0].fused_with == Rules{second});
  CHECK(reports[1].fused_with == Rules{first});
  CHECK(reports[2].fused_with.empty());
  CHECK(reports[3].fused_with.empty());
  spawn(world, {value});
  world.tick(1);
  CHECK(column(world, value) == Numbers{4});
}

TEST_CASE("a rule leaves its fusion when its condition comes to be cached", "[fusion]") {
  World world;
  const ComponentId value = add_number(world, "Value");
  const ComponentId switched = add_number(world, "Switched");
  spawn_many(world, 64, {value, switched});
  const RuleId first =
      world.add_rule("first", {component(write, value)}, steps(increment, in_place));
  world.add_rule("second", {component(write, value), component(read, switched)},
                 when({1}, [](const Step& step) { return step.get(1) != 0; }, increment, in_place));
  CHECK(world.explain()[1].fused_with == Rules{first});
  for (int tick = 0; tick < 6; ++tick) world.tick(1);
  CHECK(world.explain()[1].fused_with.empty());
  CHECK(world.stats()[1].evaluations == 0);
  CHECK(column(world, value) == Numbers(64, 6));
}

TEST_CASE("a rule that is listed twice is not fused", "[fusion]") {
  World world;
  const ComponentId value = add_number(world, "Value");
  spawn(world, {value});
  const RuleId rule =
      world.add_rule("twice", {component(write, value)}, steps(increment, in_place));
  world.set_rules(Rules{rule, rule});
  world.tick(1);
  CHECK(world.explain()[0].fused_with.empty());
  CHECK(column(world, value) == Numbers{2});
}

}  // namespace precept::test
