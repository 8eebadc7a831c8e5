#include <catch2/catch_test_macros.hpp>

#include "tests/core/failures.hpp"
#include "tests/core/kernels.hpp"
#include "tests/core/worlds.hpp"

namespace precept::test {
namespace {

/// Entities age, gain and lose a component, die and are replaced.
struct Churn {
  Churn() {
    spawn_many(world, 200, {age});
    world.add_rule("age",
                   {component(Access::write, age), component(Access::write, mark, true),
                    entity(Access::write), spawns({age})},
                   per_match([](const Match& match) {
                     match.set(0, match.get(0) + 1);
                     if (match.has(1)) {
                       match.command(MaskCommand::remove, 1);
                     } else {
                       match.record(1, 1);
                     }
                     if (match.get(0) < 3) return;
                     match.command(MaskCommand::destroy, 2);
                     match.record(3, 0);
                   }));
  }

  World world;
  ComponentId age = add_number(world, "Age");
  ComponentId mark = add_number(world, "Mark");
  Components both{age, mark};
};

}  // namespace

TEST_CASE("a million entities with four f32 fields take at most 28 bytes each") {
  World world;
  const std::array<FieldSpec, 2> fields{{{"x"}, {"y"}}};
  const std::array<FieldSource, 2> zeros{};
  const std::array parts{SpawnPart{world.add_component("Position", fields), zeros},
                         SpawnPart{world.add_component("Velocity", fields), zeros}};
  std::vector<double> ids(1'000'000);
  CHECK(bytes_allocated_by([&] { world.spawn_many(parts, ids); }) <= 28 * ids.size());
  CHECK(world.count({{0, 1}, {}}) == ids.size());
}

TEST_CASE("steady ticks allocate nothing, with a feed that is read and one that never is") {
  Churn scene;
  const FeedId read = scene.world.watch(scene.both, {});
  scene.world.watch(scene.both, {});
  const auto run = [&] {
    for (int tick = 0; tick < 30; ++tick) {
      scene.world.tick(1);
      scene.world.take(read);
    }
  };
  run();
  CHECK(bytes_allocated_by(run) == 0);
}

TEST_CASE("removing and destroying allocate nothing") {
  Churn scene;
  scene.world.take(scene.world.watch(scene.both, {}));
  const Ids ids = spawn_many(scene.world, 5000, scene.both);
  CHECK(bytes_allocated_by([&] {
          for (const EntityId id : ids) scene.world.remove(id, scene.mark);
          for (const EntityId id : ids) scene.world.destroy(id);
        }) == 0);
}

TEST_CASE("a call that runs out of memory leaves the world unchanged") {
  const auto as_is = [](Churn&) {};
  SECTION("spawning") {
    const std::array<FieldSource, 1> zero{};
    std::vector<double> ids(4000);
    const auto spawn_both = [&](Churn& scene) {
      scene.world.spawn_many(std::array{SpawnPart{scene.age, zero}, SpawnPart{scene.mark, zero}},
                             ids);
    };
    fail_each_allocation<Churn>(as_is, spawn_both, check_unchanged<Churn>);
  }
  SECTION("adding a component") {
    fail_each_allocation<Churn>(
        as_is, [](Churn& scene) { set(scene.world, 1, scene.mark, 1); }, check_unchanged<Churn>);
  }
  SECTION("opening a feed") {
    fail_each_allocation<Churn>(
        as_is, [](Churn& scene) { scene.world.watch(scene.both, std::array{time_resource}); },
        [](Churn& scene, std::uint64_t) {
          // Hashes watch it too, for a while.
          for (int tick = 0; tick <= 64; ++tick) scene.world.tick(1);
          REQUIRE_FALSE(scene.world.store().component(scene.age).set.watched());
        });
  }
  SECTION("adding a rule") {
    fail_each_allocation<Churn>(
        as_is,
        [](Churn& scene) {
          scene.world.add_rule("look", {component(Access::read, scene.age)},
                               per_match([](auto&) {}));
        },
        [](Churn& scene, std::uint64_t) {
          REQUIRE(scene.world.explain().size() == 1);
          scene.world.tick(1);
        });
  }
}

TEST_CASE("a take that runs out of memory loses nothing") {
  fail_each_allocation<Churn>(
      [](Churn& scene) {
        scene.world.take(scene.world.watch(scene.both, {}));
        scene.world.tick(1);
        scene.world.destroy(1);
      },
      [](Churn& scene) { scene.world.take(0); },
      [](Churn& scene, std::uint64_t) {
        const Batch& batch = scene.world.take(0);
        REQUIRE(batch.components[0].changed.size() == 199);
        REQUIRE(ids_of(batch.components[0].removed) == Ids{1});
        REQUIRE(batch.components[1].added.size() == 199);
        REQUIRE(ids_of(batch.destroyed) == Ids{1});
      });
}

TEST_CASE("a tick that runs out of memory leaves the world usable") {
  fail_each_allocation<Churn>(
      [](Churn& scene) {
        spawn_many(scene.world, 100, {scene.age}, 5);
        scene.world.watch(scene.both, {});
      },
      [](Churn& scene) { scene.world.tick(1); },
      [](Churn& scene, std::uint64_t) {
        scene.world.tick(1);
        scene.world.validate();
        REQUIRE(scene.world.take(0).components[0].added.size() == scene.world.count({}));
      });
}

}  // namespace precept::test
