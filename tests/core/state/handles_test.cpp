#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "tests/core/failures.hpp"
#include "tests/core/worlds.hpp"

namespace precept::test {
namespace {

struct Named {
  bool frees(Handle handle) {
    const bool freed = std::ranges::count(world.free_handles(Urgency::now), handle) == 1;
    world.validate();
    return freed;
  }

  World world{{.frees_handles = false}};
  ComponentId name = add_holder(world, "Name", Meaning::string);
  ComponentId mesh = add_holder(world, "Mesh", Meaning::object);
  ResourceId title = world.add_resource("Title", std::array{field_of(Meaning::string)});
  EventId said = world.add_event("Said", std::array{field_of(Meaning::string)});
};

}  // namespace

TEST_CASE("equal strings share a handle, whatever code units they have", "[state]") {
  World world;
  const std::u16string odd{0xd800, 0, u'a'};
  const Handle handle = world.intern(odd);
  CHECK(world.intern(u"") == 0);
  CHECK(world.intern(odd) == handle);
  CHECK(world.intern(odd.substr(0, 2)) != handle);
  CHECK((world.text(handle) == odd));
}

TEST_CASE_METHOD(Named, "a handle is freed once nothing holds it, and no sooner", "[state]") {
  Handle handle = world.intern(u"held");
  SECTION("by a component") {
    const Ids ids = spawn_many(world, 2, {name}, handle);
    world.destroy(ids[0]);
    CHECK_FALSE(frees(handle));
    world.remove(ids[1], name);
  }
  SECTION("as an object") {
    handle = world.add_object();
    const EntityId id = spawn(world, {mesh}, handle);
    CHECK_FALSE(frees(handle));
    set(world, id, mesh, 0);
  }
  SECTION("by a resource") {
    set_setting(world, title, handle);
    CHECK_FALSE(frees(handle));
    world.remove_resource(title);
  }
  SECTION("by a record") {
    world.emit(said, Numbers{static_cast<double>(handle)});
    CHECK_FALSE(frees(handle));
    world.tick(1);
  }
  SECTION("by a record that a feed has yet to report, and then by the batch") {
    const FeedId feed = world.watch({}, {}, std::array{said});
    world.take(feed);
    world.emit(said, Numbers{static_cast<double>(handle)});
    world.tick(1);
    CHECK_FALSE(frees(handle));
    world.take(feed);
    world.tick(1);
    CHECK_FALSE(frees(handle));
    world.take(feed);
  }
  SECTION("by a batch's columns") {
    const FeedId feed = world.watch(std::array{name}, {});
    const EntityId id = spawn(world, {name}, handle);
    world.take(feed);
    world.destroy(id);
    CHECK_FALSE(frees(handle));
    world.close(feed);
  }
  SECTION("by pins, which are counted") {
    world.pin(handle);
    world.pin(handle);
    world.unpin(handle);
    CHECK_FALSE(frees(handle));
    world.unpin(handle);
    CHECK(refuses(ErrorCode::invalid_argument, [&] { world.unpin(handle); }));
  }
  CHECK(frees(handle));
  CHECK(world.memory().strings + world.memory().objects == 0);
}

TEST_CASE_METHOD(Named, "a definition keeps its default string", "[state]") {
  FieldSpec field = field_of(Meaning::string);
  const Handle handle = world.intern(u"nobody");
  field.initial = handle;
  const ComponentId nick = world.add_component("Nick", std::array{field});
  CHECK_FALSE(frees(handle));
  const EntityId id = spawn(world, {});
  world.set(id, nick, {});
  CHECK(get(world, id, nick) == handle);
}

TEST_CASE_METHOD(Named, "a field takes only a live handle of its kind", "[state]") {
  const double freed = world.intern(u"gone");
  const double object = world.add_object();
  const EntityId id = spawn(world, {mesh}, object);
  world.free_handles(Urgency::now);
  const std::uint64_t before = world.hash();
  for (const double value : {freed, object, 0.5, -1.0, 1e10}) {
    CHECK(refuses(ErrorCode::invalid_argument, [&] { set(world, id, name, value); }));
    CHECK(refuses(ErrorCode::invalid_argument, [&] { spawn(world, {name}, value); }));
    CHECK(refuses(ErrorCode::invalid_argument, [&] { spawn_many(world, 3, {name}, value); }));
    CHECK(refuses(ErrorCode::invalid_argument, [&] { set_setting(world, title, value); }));
    CHECK(refuses(ErrorCode::invalid_argument, [&] { world.emit(said, Numbers{value}); }));
  }
  CHECK(world.hash() == before);
}

TEST_CASE_METHOD(Named, "a stream of new strings holds flat memory without ticks", "[state]") {
  const EntityId id = spawn(world, {name});
  std::uint32_t most = 0;
  for (std::size_t index = 0; index < 10'000; ++index) {
    world.free_handles();
    set(world, id, name, world.intern(numeral(index)));
    most = std::max(most, world.state().handles.string_count());
  }
  CHECK(most < 1000);
  CHECK((world.text(static_cast<Handle>(*get(world, id, name))) == u"9999"));
}

TEST_CASE_METHOD(Named, "sweeps do not search many checkpoints again and again", "[state]") {
  const EntityId id = spawn(world, {name});
  constexpr std::size_t count = 2000;
  const auto advance = [&](std::size_t number) {
    set(world, id, name, world.intern(numeral(number)));
    world.tick(1);
    world.free_handles();
    return world.checkpoint();
  };
  for (std::size_t index = 0; index < count; ++index) REQUIRE(advance(index) == index);
  CHECK(world.checkpoint_scans() > count / 2);
  CHECK(world.checkpoint_scans() <= count);

  // Each new checkpoint now replaces the oldest.
  for (std::size_t index = count; index < 4 * count; ++index) {
    world.release(static_cast<CheckpointId>(index % count));
    REQUIRE(advance(index) == index % count);
    REQUIRE(world.state().handles.string_count() < (2 * count) + 100);
  }
  CHECK(world.checkpoint_scans() < 3 * (4 * count));
  world.restore(7);
  CHECK((world.text(static_cast<Handle>(*get(world, id, name))) == numeral((3 * count) + 7)));

  world.free_handles(Urgency::now);
  CHECK(world.state().handles.string_count() == count);
  world.release(0);
  for (int tick = 0; tick < 10'000; ++tick) {
    world.tick(1);
    world.free_handles();
  }
  CHECK(world.state().handles.string_count() == count - 1);
}

TEST_CASE("ticks alone free what was dropped", "[state]") {
  World world;
  world.destroy(spawn(world, {add_holder(world, "Mesh", Meaning::object)}, world.add_object()));
  for (int tick = 0; tick < 40; ++tick) world.tick(1);
  CHECK(world.memory().objects == 0);
}

TEST_CASE("the hash counts strings by content, and objects not at all", "[state]") {
  const auto hash_with = [](std::size_t earlier, std::array<std::u16string_view, 3> texts) {
    Named scene;
    World& world = scene.world;
    for (std::size_t index = 0; index < earlier; ++index) (void)world.intern(numeral(index));
    set(world, spawn(world, {scene.name}, world.intern(texts[0])), scene.mesh, world.add_object());
    set_setting(world, scene.title, world.intern(texts[1]));
    world.emit(scene.said, Numbers{static_cast<double>(world.intern(texts[2]))});
    return world.hash();
  };
  const std::uint64_t plain = hash_with(0, {u"a", u"b", u"c"});
  CHECK(hash_with(5, {u"a", u"b", u"c"}) == plain);
  CHECK(hash_with(0, {u"x", u"b", u"c"}) != plain);
  CHECK(hash_with(0, {u"a", u"x", u"c"}) != plain);
  CHECK(hash_with(0, {u"a", u"b", u"x"}) != plain);
}

TEST_CASE("a string that runs out of memory is not kept", "[state]") {
  fail_each_allocation<Named>(
      [](Named&) {},
      [](Named& scene) { (void)scene.world.intern(u"too long to be kept in place"); },
      [](Named& scene, std::uint64_t) { REQUIRE(scene.world.memory().strings == 0); });
}

}  // namespace precept::test
