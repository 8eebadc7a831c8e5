#include <catch2/catch_test_macros.hpp>
#include <random>

#include "tests/core/visits.hpp"

namespace precept::test {
namespace {

using enum Access;

/// A rule that counts the ticks in which an entity's level is below a limit.
struct Alarm {
  static constexpr std::uint32_t count = slots_per_page + 1;

  explicit Alarm(std::optional<bool> impure) {
    ids = spawn_many(world, count, {level, alarms}, 100);
    const auto is_low = [this](const Step& step) {
      ++evaluations;
      return step.get(0) < step.get(2);
    };
    const auto ring = [](const Step& step) { step.set(1, step.get(1) + 1); };
    world.add_rule({.name = "alarm",
                    .terms = {component(check, level), component(write, alarms),
                              resource(read, limit), component(without, muted)},
                    .kernel = when({0, 2}, is_low, ring, {.nanoseconds_per_block = 320}),
                    .impure = impure});
  }

  /// Returns how often the condition was evaluated.
  std::uint64_t tick() {
    evaluations = 0;
    world.tick(1);
    CHECK(world.stats().front().evaluations == evaluations);
    return evaluations;
  }
  [[nodiscard]] bool is_cached() const { return world.store().component(level).set.watched(); }

  World world;
  ComponentId level = add_number(world, "Level");
  ComponentId alarms = add_number(world, "Alarms");
  ComponentId muted = add_tag(world, "Muted");
  ResourceId limit = add_setting(world, "Limit", 10);
  Ids ids;
  std::uint64_t evaluations = 0;
};

/// Rules with conditions of every kind, which write one another's inputs and their own.
struct Tangle {
  explicit Tangle(bool impure) {
    const auto add = [&](Described rule) {
      rule.impure = impure;
      world.add_rule(std::move(rule));
    };
    const auto divides = [](std::uint32_t term, int divisor) -> Test {
      return [=](const Step& step) {
        return !step.has(term) || static_cast<std::int64_t>(step.get(term)) % divisor == 0;
      };
    };
    const auto bump = [](std::uint32_t term) -> Body {
      return [=](const Step& step) { step.set(term, step.has(term) ? step.get(term) + 1 : 0); };
    };
    add({"own", {component(write, a), component(without, tag)}, when({0}, divides(0, 5), bump(0))});
    add({"absent", {component(write, b, true)}, when({0}, divides(0, 3), bump(0))});
    add({"by id", {entity(read), component(write, a)}, when({0}, divides(0, 7), bump(1))});
    add({"in order",
         {component(read, b), resource(write, total), any_of({a, tag})},
         when({0}, divides(0, 2), bump(1))});
    add({"by turns",
         {component(has, a), resource(write, total)},
         when({1}, divides(1, 2), bump(1))});
    add(Described(
            "both",
            {each(), in(0, component(read, a)), in(0, component(write, b)), resource(read, knob)},
            when(
                {2, 3}, [](const Step& step) { return step.get(2) < step.get(3); }, bump(2)))
            .where(0, when({1}, divides(1, 2))));
    add(Described("listed", {all(), in(0, component(read, b)), resource(write, total)},
                  steps([](const Step& step) { step.set(2, step.get(2) + step.length(0)); }))
            .where(0, when({1}, divides(1, 4))));
    spawn_many(world, slots_per_page - 100, {});
    spawn_many(world, 300, {a});
  }

  void disturb(std::uint32_t seed) {
    std::mt19937 random(seed);
    const Ids ids = matches(world, {});
    for (auto changes = random() % 4 == 0 ? 300 : random() % 12; changes > 0; --changes) {
      const EntityId id = ids[ids.size() - 1 - (random() % 600)];
      const ComponentId part = std::array{a, b, tag}[random() % 3];
      const auto choice = random() % 8;
      if (choice == 0) world.destroy(id);
      if (choice == 1) spawn(world, {part}, random() % 20);
      if (choice == 2 || choice == 3) world.remove(id, part);
      if (choice == 4 && world.alive(id)) world.set(id, tag, {});
      if (choice > 4 && world.alive(id) && part != tag) set(world, id, part, random() % 20);
    }
    if (random() % 4 == 0) set_setting(world, knob, random() % 20);
    world.enable(random() % 7, random() % 4 != 0);
  }

  World world;
  ComponentId a = add_number(world, "A");
  ComponentId b = add_number(world, "B");
  ComponentId tag = add_tag(world, "Tag");
  ResourceId total = add_setting(world, "Total");
  ResourceId knob = add_setting(world, "Knob", 9);
};

}  // namespace

TEST_CASE("a cached condition is evaluated only where its inputs or its matches have changed") {
  Alarm scene(false);
  World& world = scene.world;
  CHECK(scene.tick() == Alarm::count);
  CHECK(scene.tick() == 0);
  set(world, scene.ids[5], scene.level, 1);
  set(world, scene.ids[6], scene.alarms, 50);
  CHECK(scene.tick() == 1);
  CHECK(scene.tick() == 0);
  world.set(scene.ids[5], scene.muted, {});
  CHECK(scene.tick() == 0);
  CHECK(world.stats().front().matches == Alarm::count - 1);
  world.remove(scene.ids[5], scene.muted);
  spawn(world, {scene.level, scene.alarms});
  CHECK(scene.tick() == 2);
  CHECK(get(world, scene.ids[5], scene.alarms) == 103);
  set_setting(world, scene.limit, 11);
  CHECK(scene.tick() == Alarm::count + 1);
  world.validate();
}

TEST_CASE("an impure condition is always evaluated, and watches nothing") {
  Alarm scene(true);
  for (int tick = 0; tick < 6; ++tick) CHECK(scene.tick() == Alarm::count);
  CHECK_FALSE(scene.is_cached());
}

TEST_CASE("a condition is cached while that pays") {
  Alarm scene(std::nullopt);
  SECTION("it stops once the inputs keep changing") {
    for (int tick = 0; tick < 4; ++tick) scene.tick();
    CHECK(scene.tick() == 0);
    scene.world.add_rule("stir", {component(write, scene.level)},
                         steps([](const Step& step) { step.set(0, step.get(0) + 1); }));
    for (int tick = 0; tick < 40 && scene.is_cached(); ++tick) scene.tick();
    CHECK_FALSE(scene.is_cached());
    scene.tick();
    scene.world.validate();
  }
  SECTION("it never starts for one that always holds") {
    set_setting(scene.world, scene.limit, 1000);
    for (int tick = 0; tick < 6; ++tick) {
      scene.tick();
      CHECK_FALSE(scene.is_cached());
    }
  }
}

TEST_CASE("a cached condition that fails is evaluated afresh") {
  World world;
  const ComponentId level = add_number(world, "Level");
  const Ids ids = spawn_many(world, slots_per_page + 1, {level}, 1);
  int visits = 0;
  const auto is_zero = [](const Step& step) {
    if (step.get(0) < 0) throw Error(ErrorCode::rule_failed, "negative");
    return step.get(0) == 0;
  };
  world.add_rule({.name = "zero",
                  .terms = {component(read, level)},
                  .kernel = when({0}, is_zero, [&](const Step&) { ++visits; }),
                  .impure = false});
  world.tick(1);
  set(world, ids.front(), level, -1);
  set(world, ids.back(), level, 0);
  CHECK(refuses(ErrorCode::rule_failed, [&] { world.tick(1); }));
  CHECK(refuses(ErrorCode::rule_failed, [&] { world.tick(1); }));
  set(world, ids.front(), level, 0);
  world.tick(1);
  CHECK(visits == 2);
}

TEST_CASE("caching never shows in the state or in what rules match") {
  for (std::uint32_t seed = 0; seed < seed_count(2); ++seed) {
    Tangle cached(false);
    Tangle plain(true);
    for (std::uint32_t tick = 0; tick < 20; ++tick) {
      CAPTURE(seed, tick);
      std::vector<Ids> outcomes;
      for (Tangle* scene : {&cached, &plain}) {
        scene->disturb((seed * 100) + tick);
        scene->world.tick(1);
        scene->world.validate();
        Ids& outcome = outcomes.emplace_back(1, scene->world.hash());
        for (const RuleStats& stats : scene->world.stats()) outcome.push_back(stats.matches);
      }
      REQUIRE(outcomes[0] == outcomes[1]);
    }
  }
}

}  // namespace precept::test
