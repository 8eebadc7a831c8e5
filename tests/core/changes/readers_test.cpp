#include <catch2/catch_test_macros.hpp>

#include "core/changes/removal_reader.hpp"
#include "core/state/held_handles.hpp"
#include "tests/core/failures.hpp"
#include "tests/core/states.hpp"

namespace precept::test {
namespace {

using Reader = ChangeLog::SetReader;

struct Marked : BareState {
  /// The pending members, which it then clears.
  Ids take(Reader& reader) {
    const std::uint64_t uncollected = reader.hash();
    reader.collect();
    REQUIRE(reader.hash() == uncollected);
    Ids ids;
    reader.pending().for_each_block([&](BlockLanes marked) {
      for_each_bit(marked.lanes & set.lanes(marked.block), [&](std::uint32_t lane) {
        ids.push_back(store.entities().id(slot_at(marked.block, lane)));
      });
    });
    reader.clear();
    state.validate();
    return ids;
  }

  ComponentId value = add("Value");
  BlockSet& set = store.component(value).set;
  EntityId first = spawn();
  EntityId second = spawn();
  EntityId third = spawn();
};

struct Subscribed {
  World world;
  ComponentId tag = add_tag(world, "Tag");
};

}  // namespace

TEST_CASE_METHOD(Marked, "each reader of marks sees a change once, whenever it reads", "[state]") {
  write(first, value, 1);
  Reader added(state.changes, set, Marks::structure);
  CHECK_FALSE(set.watched());
  Reader changed(state.changes, set);
  Reader slow(state.changes, set);
  CHECK(take(added) == Ids{first});
  CHECK(take(changed) == Ids{first});

  write(first, value, 2);
  write(second, value, 2);
  CHECK(take(added) == Ids{second});
  CHECK(take(changed) == Ids{first, second});

  remove(first, value);
  write(first, value, 2);
  write(third, value, 3);
  remove(third, value);
  CHECK(take(changed) == Ids{first});
  CHECK(take(added) == Ids{first});
  CHECK(take(slow) == Ids{first, second});
  CHECK(take(slow).empty());
}

TEST_CASE_METHOD(Marked, "a reader forgets its own updates, but not adds or for others",
                 "[state]") {
  write(first, value, 1);
  write(third, value, 1);
  Reader own(state.changes, set, Marks::all_apart);
  Reader other(state.changes, set);
  take(own);
  take(other);
  write(first, value, 2);
  write(second, value, 2);
  own.forget_updates();
  write(third, value, 2);
  CHECK(take(own) == Ids{second, third});
  CHECK(take(other) == Ids{first, second, third});
}

TEST_CASE_METHOD(Marked, "marks stop with the last reader", "[state]") {
  {
    const Reader reader(state.changes, set, Marks::all_apart);
    write(first, value, 1);
  }
  CHECK_FALSE(set.watched());
  CHECK_FALSE(set.marks_structure());
  state.validate();
}

TEST_CASE_METHOD(Marked, "removals have their last values, by slot and then age", "[state]") {
  write(first, value, 9);
  remove(first, value);
  CHECK(store.component(value).removals.end() == 0);

  RemovalReader reader(store, value);
  const RemovalReader slow(store, value);
  write(second, value, 1);
  remove(second, value);
  remove(third, value);
  write(first, value, 2);
  write(second, value, 3);
  destroy(second);
  destroy(first);
  const Numbers expected{number(second), 1, number(second), 3, number(first), 2};
  CHECK(values_of(reader.pending()) == expected);
  std::vector<std::uint32_t> order;
  reader.sort(order);
  CHECK(order == std::vector<std::uint32_t>{2, 0, 1});
  CHECK(reader.hash(state.handles) == slow.hash(state.handles));

  reader.clear();
  tick();
  CHECK(reader.pending().count == 0);
  CHECK(values_of(slow.pending()) == expected);
  CHECK(reader.hash(state.handles) != slow.hash(state.handles));
}

TEST_CASE_METHOD(Marked, "a cascade's removals keep their ids and their strings", "[state]") {
  const ComponentId parent = add("Parent", Meaning::cascading_entity);
  const ComponentId name = add("Name", Meaning::string);
  const RemovalReader parents(store, parent);
  RemovalReader names(store, name);
  write(second, parent, number(first));
  write(second, name, state.handles.intern(u"child"));
  state.references.destroy(slot_of_id(first));
  CHECK(values_of(parents.pending()) == Numbers{number(second), number(first)});

  const auto held_strings = [&] {
    int count = 0;
    for_each_held_handle(state, [&](Handle handle, Meaning) { count += handle != 0 ? 1 : 0; });
    return count;
  };
  CHECK(held_strings() == 1);
  names.clear();
  CHECK(held_strings() == 0);
}

TEST_CASE_METHOD(Marked, "only a reader that has stopped loses removals", "[state]") {
  const ComponentId tag = state.add_component("Tag", {});
  RemovalReader reading(store, tag);
  const RemovalReader stopped(store, tag);
  const BlockLanes block = store.spawn(std::array{tag}, lanes_per_block).front();
  reading.clear();
  for (std::uint32_t count = 0; count <= max_backlog; count += lanes_per_block) {
    store.attach(tag, block);
    store.detach(tag, block);
  }
  tick();
  CHECK(reading.pending().count == max_backlog + lanes_per_block);
  CHECK(stopped.pending().count == max_backlog);
}

TEST_CASE_METHOD(Subscribed, "a subscription reports the net difference", "[state]") {
  const Ids ids = spawn_many(world, 3, {});
  const SubscriptionId untagged = world.subscribe({{}, {tag}});
  world.set(ids[0], tag, {});
  world.remove(ids[0], tag);
  world.set(ids[1], tag, {});
  world.destroy(ids[2]);
  world.destroy(spawn(world, {}));
  const EntityId occupant = spawn(world, {});
  const MatchChanges& changes = world.take_matches(untagged);
  CHECK(ids_of(changes.exited) == Ids{ids[1], ids[2]});
  CHECK(ids_of(changes.entered) == Ids{occupant});
  CHECK_FALSE(world.store().component(tag).set.watched());

  world.unsubscribe(untagged);
  CHECK(refuses(ErrorCode::invalid_argument, [&] { world.take_matches(untagged); }));
}

TEST_CASE("a subscription that runs out of memory loses nothing", "[state]") {
  fail_each_allocation<Subscribed>(
      [](Subscribed& scene) {
        spawn(scene.world, {scene.tag});
        scene.world.subscribe({{scene.tag}, {}});
        scene.world.destroy(1);
        spawn_many(scene.world, 5000, {scene.tag});
      },
      [](Subscribed& scene) { scene.world.take_matches(0); },
      [](Subscribed& scene, std::uint64_t) {
        const MatchChanges& changes = scene.world.take_matches(0);
        REQUIRE(ids_of(changes.exited) == Ids{1});
        REQUIRE(changes.entered.size() == 5000);
      });
}

}  // namespace precept::test
