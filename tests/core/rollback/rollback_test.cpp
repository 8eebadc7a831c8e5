#include <catch2/catch_test_macros.hpp>
#include <random>

#include "tests/core/failures.hpp"
#include "tests/core/saves/saga.hpp"

using namespace precept;
using namespace precept::test;

TEST_CASE("Random restores and loads are exact, and a replica follows them", "[rollback]") {
  struct Moment {
    CheckpointId checkpoint;
    Bytes save;
    std::uint64_t hash;
  };
  std::mt19937 random(1);
  for (const std::uint32_t origin : {0U, 15U}) {
    Saga saga(origin);
    World& world = saga.world;
    Game replica(1);
    const FeedId feed = saga.watch();
    std::vector<Moment> moments;
    for (int step = 0; step < 100; ++step) {
      CAPTURE(origin, step);
      const auto choice = random() % 8;
      if (choice < 2 || moments.empty()) {
        moments.push_back({world.checkpoint(), saga.save(), world.hash()});
      } else if (choice < 4) {
        saga.play(3 + (random() % 150));
      } else if (choice == 4) {
        for (const EntityId id : matches(world, {})) {
          if (random() % 3 != 0) world.destroy(id);
        }
        world.enable(saga.losses, random() % 2 == 0);
        world.free_handles(Urgency::now);
      } else {
        Moment& moment = moments[random() % moments.size()];
        choice == 5 ? world.load(moment.save) : world.restore(moment.checkpoint);
        REQUIRE(saga.save() == moment.save);
        REQUIRE(world.hash() == moment.hash);
        if (random() % 2 == 0) world.release(std::exchange(moment.checkpoint, world.checkpoint()));
      }
      world.validate();
      if (random() % 3 != 0) continue;
      replica.world.apply(saga.take(feed));
      REQUIRE(replica.contents() == saga.contents());
    }
  }
}

TEST_CASE("A restore takes back what a replica has applied and predicted", "[rollback]") {
  Saga server;
  Saga client(4);
  const FeedId feed = server.watch();
  server.play(100);
  client.world.apply(server.take(feed));
  const CheckpointId confirmed = client.world.checkpoint();
  const Bytes before = client.save();
  client.world.destroy(1);
  client.play(100);
  client.world.restore(confirmed);
  client.world.validate();
  REQUIRE(client.save() == before);
  server.play(100);
  client.world.apply(server.take(feed));
  REQUIRE(client.contents() == server.contents());
}

TEST_CASE("Checkpoints and restores take memory only for the blocks that changed", "[rollback]") {
  World world;
  const ComponentId value = add_number(world, "Value");
  const Ids ids = spawn_many(world, 100'000, {value});
  CheckpointId first = 0;
  REQUIRE(bytes_allocated_by([&] { first = world.checkpoint(); }) > 800'000);
  REQUIRE(bytes_allocated_by([&] { world.release(world.checkpoint()); }) < 2000);
  // The first restore alone makes room for every slot's birth.
  REQUIRE(bytes_allocated_by([&] { world.restore(first); }) < 420'000);
  set(world, ids[70'000], value, 1);
  REQUIRE(bytes_allocated_by([&] { world.release(world.checkpoint()); }) < 4000);

  const FeedId feed = world.watch(std::array{value}, {});
  world.take(feed);
  REQUIRE(bytes_allocated_by([&] { world.restore(first); }) < 4000);
  REQUIRE(ids_of(world.take(feed).components[0].changed) == Ids{ids[70'000]});
}

TEST_CASE("A small world's checkpoint does not pay for a whole page", "[rollback]") {
  World world;
  const ComponentId value = add_number(world, "Value");
  const EntityId id = spawn(world, {value});
  const CheckpointId first = world.checkpoint();
  set(world, id, value, 1);
  CHECK(bytes_allocated_by([&] { world.release(world.checkpoint()); }) < sizeof(Page));

  const std::uint64_t small = world.hash();
  const CheckpointId before_growth = world.checkpoint();
  spawn_many(world, 1000, {value});
  const std::uint64_t grown = world.hash();
  const CheckpointId after_growth = world.checkpoint();
  world.restore(first);
  world.restore(after_growth);
  CHECK(world.hash() == grown);
  world.restore(before_growth);
  CHECK(world.hash() == small);
}

TEST_CASE("Components are watched only while checkpoints are in use", "[rollback]") {
  World world;
  const BlockSet& set = world.store().component(add_number(world, "Value")).set;
  const auto watched_after = [&](int ticks) {
    for (int tick = 0; tick < ticks; ++tick) world.tick(1);
    return set.watched();
  };
  REQUIRE_FALSE(watched_after(1));
  const CheckpointId checkpoint = world.checkpoint();
  REQUIRE(watched_after(300));
  world.release(checkpoint);
  REQUIRE(watched_after(10));
  REQUIRE_FALSE(watched_after(300));
  REQUIRE(refuses(ErrorCode::invalid_argument, [&] { world.restore(checkpoint); }));
}

TEST_CASE("Sweeping families spares those that only a checkpoint has", "[rollback]") {
  World world;
  Components tags;
  for (std::size_t index = 0; index < 10; ++index) {
    tags.push_back(add_tag(world, "Tag" + std::to_string(index)));
  }
  const EntityId first = spawn(world, tags);
  const CheckpointId checkpoint = world.checkpoint();
  const std::uint64_t before = world.hash();
  world.destroy(first);
  for (std::uint32_t mixture = 0; mixture < 1000; ++mixture) {
    Components some;
    for_each_bit(mixture, [&](std::uint32_t index) { some.push_back(tags[index]); });
    world.destroy(spawn(world, some));
    world.tick(1);
    REQUIRE_FALSE(world.store().entities().family_sweep_is_due());
  }
  world.restore(checkpoint);
  world.validate();
  REQUIRE(world.hash() == before);
  REQUIRE(spawn(world, tags) == first + 1);
}

TEST_CASE("A checkpoint or restore that runs out of memory changes nothing", "[rollback]") {
  const auto set_up = [](Saga& saga) {
    saga.play();
    static_cast<void>(saga.world.checkpoint());
    saga.play(70);
    saga.watch();
  };
  Saga untroubled;
  untroubled.play();
  const auto check = [&](Saga& saga, std::uint64_t before) {
    check_unchanged(saga, before);
    const CheckpointId later = saga.world.checkpoint();
    saga.world.restore(0);
    REQUIRE(saga.world.hash() == untroubled.world.hash());
    saga.world.restore(later);
    check_unchanged(saga, before);
  };
  fail_each_allocation<Saga>(set_up, [](Saga& saga) { saga.world.restore(0); }, check);
  fail_each_allocation<Saga>(
      set_up, [](Saga& saga) { static_cast<void>(saga.world.checkpoint()); }, check);
}
