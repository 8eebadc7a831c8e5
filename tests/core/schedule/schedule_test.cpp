#include <catch2/catch_test_macros.hpp>
#include <set>

#include "tests/core/kernels.hpp"
#include "tests/core/worlds.hpp"

namespace precept::test {

using enum Access;

TEST_CASE("a rule waits only for the earlier rules that it conflicts with, and says why") {
  World world;
  const ComponentId a = add_number(world, "A");
  const ComponentId b = add_number(world, "B");
  const ResourceId score = add_setting(world, "Score");
  const auto add = [&](const char* name, std::vector<Term> terms, const KernelTraits& traits = {}) {
    return world.add_rule(name, std::move(terms), per_match([](auto&) {}, traits));
  };
  const RuleId writer = add("writer", {component(write, a)}, {.vectorised = true});
  const RuleId filterer = add("filterer", {component(has, b), component(without, a)});
  const RuleId scorer = add("scorer", {component(read, b), resource(write, score)});
  const RuleId spawner = add("spawner", {resource(read, score), spawns({a})});
  const RuleId destroyer = add("destroyer", {entity(write), component(has, b)}, {true});
  world.add_rule("spare", {component(write, a)}, per_match([](auto&) {}), Registration::on_demand);

  const std::vector<RuleReport> reports = world.explain();
  std::vector<std::uint32_t> stages;
  stages.reserve(reports.size());
  for (const RuleReport& report : reports) stages.push_back(report.stage);
  CHECK(stages == std::vector<std::uint32_t>{0, 1, 0, 1, 2});
  CHECK(reports[filterer].conflicts == std::vector<Conflict>{{writer, ConflictCause::component, a},
                                                             {destroyer, ConflictCause::destroys}});
  CHECK(reports[spawner].conflicts ==
        std::vector<Conflict>{{writer, ConflictCause::spawns},
                              {scorer, ConflictCause::resource, score},
                              {destroyer, ConflictCause::ids}});
  CHECK(reports[writer].not_vectorised == Obstacle::none);
  CHECK(reports[writer].not_parallel == Obstacle::one_thread);
  CHECK(reports[filterer].not_vectorised == Obstacle::scalar_kernel);
  CHECK(reports[scorer].not_parallel == Obstacle::writes_resource);
  CHECK(reports[spawner].not_parallel == Obstacle::runs_once);
  CHECK(reports[destroyer].not_parallel == Obstacle::main_thread_only);
  CHECK(refuses(ErrorCode::duplicate_name, [&] { add("writer", {}); }));
}

TEST_CASE("a spawner that has to wait still takes its ids before later spawners") {
  World world;
  const ComponentId early = add_tag(world, "Early");
  const ComponentId late = add_tag(world, "Late");
  const ResourceId wave = add_setting(world, "Wave");
  const auto spawn_one = [](const Match& match) { match.record(0, 0); };
  world.add_rule("wave", {resource(write, wave)}, per_match([](auto&) {}));
  world.add_rule("early", {spawns({early}), resource(read, wave)}, per_match(spawn_one));
  world.add_rule("late", {spawns({late})}, per_match(spawn_one));
  world.tick(1);
  CHECK(matches(world, {{early}, {}}) == Ids{make_id(0, 0)});
  CHECK(matches(world, {{late}, {}}) == Ids{make_id(lanes_per_block, 0)});
}

TEST_CASE("frames come in slot order, and tell full blocks from partial ones") {
  World world;
  const ComponentId tag = add_tag(world, "Tag");
  const Ids ids = spawn_many(world, slots_per_page + 130, {tag});
  world.destroy(ids[slots_per_page]);
  std::vector<std::array<std::uint64_t, 3>> frames;
  world.add_rule("look", {component(has, tag)}, per_frame([&](Frame& frame, std::uint32_t) {
                   frames.push_back({frame.first_slot, frame.blocks, frame.full_blocks});
                   return kernel_done;
                 }));
  world.tick(1);
  CHECK(frames == decltype(frames){{0, all_lanes, all_lanes}, {slots_per_page, 0b111, 0b010}});
}

TEST_CASE("a tick advances Time before its rules, and a run leaves it alone") {
  World world;
  std::vector<double> seen;
  const RuleId rule =
      world.add_rule("clock", {resource(read, time_resource)},
                     per_match([&](const Match& match) { seen.push_back(match.get(0)); }));
  world.tick(0.5);
  world.tick(0.25);
  world.run(rule);
  CHECK(seen == std::vector{0.5, 0.25, 0.25});
  std::array<double, time_field_count> time{};
  CHECK(world.get_resource(time_resource, time));
  CHECK(time == std::array{0.25, 0.75, 2.0});
}

TEST_CASE("resources decide whether a rule runs") {
  World world;
  const ResourceId pause = add_setting(world, "Pause");
  std::string ran;
  const auto add = [&](const char* name, const Term& term) {
    world.add_rule(name, {term}, per_match([&ran, name](auto&) { ran += name; }));
  };
  add("h", resource(has, pause));
  add("n", resource(without, pause));
  add("m", resource(read, pause, true));
  world.tick(1);
  world.remove_resource(pause);
  world.tick(1);
  CHECK(ran == "hmnm");
}

TEST_CASE("a rule's later pages are skipped once it is idle or has removed its resource") {
  World world;
  const ResourceId fuel = add_setting(world, "Fuel");
  spawn_many(world, 3 * slots_per_page, {});
  int frames = 0;
  world.add_rule("idle", {entity(read)}, per_frame([&](Frame&, std::uint32_t) {
                   ++frames;
                   return kernel_idle;
                 }));
  world.add_rule("burn", {resource(write, fuel), entity(read)},
                 per_frame([&](Frame& frame, std::uint32_t) {
                   ++frames;
                   static_cast<Cell*>(frame.bindings[0])->present = 0;
                   return kernel_done;
                 }));
  world.tick(1);
  CHECK(frames == 2);
}

TEST_CASE("spawns take effect by term, slot, segment and index, after the destroys") {
  World world;
  const ComponentId value = add_number(world, "Value");
  const ComponentId tag = add_tag(world, "Tag");
  spawn_many(world, 2, {value});
  world.add_rule("split", {entity(write), spawns({value}), spawns({tag, value})},
                 per_match([](const Match& match) {
                   const double base = 10.0 * match.key();
                   match.record(2, base + 5, 0, 0, 0b10);
                   match.record(2, base + 6, 0, 1, 0b11);
                   match.record(1, base + 3, 2, 0);
                   match.record(1, 99, 1, 0);
                   match.record(1, base + 2, 0, 1);
                   match.record(1, 99, 1, -1);
                   match.record(1, 99, 1, 1);
                   match.record(1, base + 1, 0, 0);
                   match.command(MaskCommand::destroy, 0);
                 }));
  world.tick(1);
  Packed list;
  world.columns({{value}, {}}, value, list);
  CHECK(values_of(list) == std::vector<double>{1, 2, 3, 11, 12, 13, 5, 15, 6, 16});
  CHECK(ids_of(list).front() == make_id(0, 1));
  CHECK(world.count({{tag}, {}}) == 2);
  world.validate();
}

TEST_CASE("a component removed by one rule and added by the next is listed once, as changed") {
  World world;
  const ComponentId value = add_number(world, "Value");
  const EntityId id = spawn(world, {value}, 1);
  const FeedId feed = world.watch(Components{value}, {});
  world.take(feed);
  world.add_rule("drop", {component(write, value)},
                 per_match([](const Match& match) { match.command(MaskCommand::remove, 0); }));
  world.add_rule("give", {component(write, value, true)}, per_match([](const Match& match) {
                   if (!match.has(0)) match.record(0, 2);
                 }));
  world.tick(1);
  const ComponentChanges& changes = world.take(feed).components[0];
  CHECK(ids_of(changes.changed) == Ids{id});
  CHECK(values_of(changes.changed) == std::vector<double>{2});
  CHECK(changes.added.size() + changes.removed.size() == 0);
}

TEST_CASE("random numbers follow the seed, the tick, the rule's name and its run") {
  const auto rolls = [](std::uint64_t seed, const char* name, bool with_other_rule) {
    World world({.seed = seed});
    std::vector<std::uint32_t> rolled;
    if (with_other_rule) world.add_rule("other", {random_numbers()}, per_match([](auto&) {}));
    const RuleId rule =
        world.add_rule(name, {random_numbers()},
                       per_match([&](const Match& match) { rolled.push_back(match.random()); }));
    world.tick(1);
    world.run(rule);
    world.run(rule);
    world.tick(1);
    return rolled;
  };
  CHECK(rolls(1, "a", false) == rolls(1, "a", true));
  std::set<std::uint32_t> distinct;
  for (const auto& rolled : {rolls(1, "a", false), rolls(2, "a", false), rolls(1, "b", false)}) {
    distinct.insert(rolled.begin(), rolled.end());
  }
  CHECK(distinct.size() == 12);
}

TEST_CASE("a rule cannot change its world") {
  World world;
  const ComponentId value = add_number(world, "Value");
  const EntityId id = spawn(world, {value});
  const FeedId feed = world.watch(Components{value}, {});
  const std::vector<std::function<void()>> calls{
      [&] { spawn(world, {}); },        [&] { spawn_many(world, 1, {}); },
      [&] { world.destroy(id); },       [&] { set(world, id, value, 1); },
      [&] { world.remove(id, value); }, [&] { world.set_resource(0, {}); },
      [&] { add_tag(world, "New"); },   [&] { world.add_rule("new", {}, nullptr); },
      [&] { world.tick(1); },           [&] { world.run(0); },
      [&] { world.watch({}, {}); },     [&] { world.take(feed); },
      [&] { world.close(feed); }};
  std::size_t next = 0;
  const RuleId rule = world.add_rule("meddle", {}, per_match([&](auto&) { calls[next](); }));
  const std::uint64_t before = world.hash();
  for (; next < calls.size(); ++next) {
    CAPTURE(next);
    CHECK(refuses(ErrorCode::world_busy, [&] { world.run(rule); }));
  }
  CHECK(world.hash() == before);
  CHECK(world.destroy(id));
}

TEST_CASE("a feed gets the writes of a kernel that failed before marking them") {
  for (const bool throws : {false, true}) {
    World world;
    const ComponentId value = add_number(world, "Value");
    const ResourceId score = add_setting(world, "Score");
    const EntityId id = spawn(world, {value});
    const FeedId feed = world.watch(Components{value}, std::array{score});
    world.take(feed);
    const auto write_then_fail = [&](Frame& frame, std::uint32_t) {
      write_field(static_cast<Page*>(frame.bindings[0])->rows[0], {Storage::f64}, 0, 7);
      write_field(static_cast<Cell*>(frame.bindings[1])->row, {Storage::f64}, 0, 8);
      if (throws) throw Error(ErrorCode::rule_failed, "midway");
      return 1;
    };
    world.add_rule("fail", {component(write, value), resource(write, score)},
                   per_frame(write_then_fail));
    CHECK(refuses(ErrorCode::rule_failed, [&] { world.tick(1); }));
    const Batch& batch = world.take(feed);
    CHECK(ids_of(batch.components[0].changed) == Ids{id});
    CHECK(values_of(batch.components[0].changed) == std::vector<double>{7});
    CHECK(batch.resources[0].values == std::vector<double>{8});
  }
}

TEST_CASE("a rule that spawns past the limit is blamed for it") {
  World world({.limits = {.slots = 10}});
  spawn_many(world, 6, {});
  world.add_rule("calm", {}, per_match([](auto&) {}));
  const RuleId breed = world.add_rule("breed", {entity(read), spawns({})},
                                      per_match([](const Match& match) { match.record(1, 0); }));
  const auto failure = thrown_by<RuleFailure>([&] { world.tick(1); });
  REQUIRE(failure);
  CHECK(failure->code() == ErrorCode::entity_limit);
  CHECK(failure->rule() == breed);
  CHECK(world.count({}) == 6);
  world.validate();
}

}  // namespace precept::test
