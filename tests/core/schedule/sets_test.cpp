#include <catch2/catch_test_macros.hpp>

#include "tests/core/failures.hpp"
#include "tests/core/visits.hpp"

namespace precept::test {
namespace {

using enum Access;
using Rules = std::vector<RuleId>;

struct Book {
  World world;
  ComponentId value = add_number(world, "Value");
  ComponentId link = add_holder(world, "Link", Meaning::entity);
  ResourceId mode = add_setting(world, "Mode");
  ResourceId focus = world.add_resource("Focus", std::array{field_of(Meaning::entity)});
  EventId ping = add_signal(world, "Ping");
  std::string log;

  /// A rule that logs its name at each visit.
  RuleId add(const char* name, std::vector<Term> terms = {},
             Registration listing = Registration::on_demand) {
    return world.add_rule(name, std::move(terms), steps([this, name](const Step&) { log += name; }),
                          listing);
  }
  RuleId add_switch(double to) {
    return world.add_rule("switch", {resource(write, mode)},
                          steps([to](const Step& step) { step.set(0, to); }),
                          Registration::on_demand);
  }
  /// A set that runs while the mode is `wanted`.
  RuleId add_gated(const char* name, Rules members, double wanted) {
    return world.add_set({name,
                          std::move(members),
                          {resource(read, mode)},
                          when({0}, [wanted](const Step& step) { return step.get(0) == wanted; })},
                         Registration::on_demand);
  }
  std::string tick() {
    log.clear();
    world.tick(1);
    world.validate();
    return log;
  }
  /// Why two rules with these terms conflict.
  std::vector<ConflictCause> causes(std::vector<Term> first, std::vector<Term> second) {
    world.set_rules(Rules{add("a", std::move(first), Registration::proposed),
                          add("b", std::move(second), Registration::proposed)});
    const RuleReport report = world.explain().back();
    CHECK(report.stage == (report.conflicts.empty() ? 0 : 1));
    std::vector<ConflictCause> found;
    found.reserve(report.conflicts.size());
    for (const Conflict& conflict : report.conflicts) found.push_back(conflict.cause);
    return found;
  }
  void reload() {
    const Term changes = since(Since::changed, component(read, value));
    const RuleId rule = add("a", {changes, all(), in(1, event(ping))}, Registration::proposed);
    world.set_rules(Rules{world.add_set({"set", {rule}}, Registration::proposed)});
  }
};

}  // namespace

TEST_CASE_METHOD(Book, "a set's condition is evaluated once, as the set starts") {
  const RuleId inner = add_gated("inner", {add("c")}, 1);
  const RuleId outer =
      add_gated("outer", {add("a"), add_switch(1), add("b", {resource(read, mode)}), inner}, 0);
  world.set_rules(Rules{outer, add_gated("after", {add("d")}, 1)});
  CHECK(tick() == "abcd");
  CHECK(tick() == "d");
  world.remove_resource(mode);
  CHECK(tick().empty());

  world.set_resource(mode, {});
  world.enable(outer, false);
  CHECK(tick().empty());
  const RuleReport report = world.explain()[3];
  CHECK(report.sets == Rules{outer, inner});
  CHECK_FALSE(report.enabled);
  world.enable(inner, false);
  world.run(outer);
  CHECK(log == "ab");
}

TEST_CASE_METHOD(Book, "a writer that follows a set's condition cannot overtake it") {
  const RuleId slow =
      world.add_rule("slow", {resource(write, focus)}, steps({}), Registration::on_demand);
  const RuleId inner = add_gated("inner", {add("a")}, 0);
  const RuleId outer = world.add_set(
      {"outer", {inner}, {resource(read, focus)}, when({0}, [](const Step&) { return true; })},
      Registration::on_demand);
  world.set_rules(Rules{slow, outer, add_switch(1)});
  CHECK(tick() == "a");
  CHECK(tick().empty());
}

TEST_CASE_METHOD(Book, "a failing condition is blamed on its set") {
  const RuleId set =
      world.add_set({"set", {}, {}, per_frame([](Frame&, std::uint32_t) { return 3; })});
  const auto failure = thrown_by<RuleFailure>([&] { tick(); });
  REQUIRE(failure);
  CHECK(failure->rule() == set);
  CHECK(failure->status() == 3);
}

TEST_CASE_METHOD(Book, "a rule that is listed twice runs twice, with one cursor") {
  const RuleId twice = add("a");
  const RuleId reader = add("b", {each(), in(0, event(ping))});
  world.set_rules(Rules{twice, reader, twice, reader});
  world.emit(ping, Numbers{1});
  CHECK(tick() == "aba");
  const RuleReport report = world.explain()[2];
  CHECK(report.stage == 1);
  CHECK(report.conflicts == std::vector<Conflict>{{twice, ConflictCause::itself}});
  CHECK(world.stats().front().runs == 2);
}

TEST_CASE_METHOD(Book, "a replacement takes over its namesake's flag, counts and cursors") {
  const EntityId id = spawn_each(world, {value}, {1, 2}).front();
  reload();
  CHECK(tick() == "aa");
  set(world, id, value, 5);
  const RuleId old = world.explain().front().rule;
  world.enable(old, false);
  const std::uint64_t before = world.hash();

  reload();
  CHECK(world.hash() == before);
  CHECK(tick().empty());
  CHECK(refuses(ErrorCode::invalid_argument, [&] { world.run(old); }));
  world.enable(world.explain().front().rule, true);
  CHECK(tick() == "a");
  CHECK(world.stats().front().runs == 2);

  // Hashes watch it too, for a while.
  for (int idle = 0; idle < 64; ++idle) tick();
  CHECK(world.store().component(value).set.watched());
  world.set_rules({});
  CHECK_FALSE(world.store().component(value).set.watched());
}

TEST_CASE_METHOD(Book, "a refused list changes nothing, and its proposals can be withdrawn") {
  const RuleId old = add("a", {}, Registration::listed);
  const RuleId twin =
      add("a", {since(Since::changed, component(read, value))}, Registration::proposed);
  CHECK(refuses(ErrorCode::duplicate_name, [&] { add("a", {}, Registration::proposed); }));
  CHECK(refuses(ErrorCode::duplicate_name, [&] { world.set_rules(Rules{old, twin}); }));
  CHECK(refuses(ErrorCode::invalid_argument, [&] { world.set_rules(Rules{twin, 99}); }));
  CHECK(refuses(ErrorCode::invalid_argument, [&] { world.add_set({"set", {twin}}); }));
  world.withdraw();
  CHECK_FALSE(world.store().component(value).set.watched());
  CHECK(tick() == "a");
}

TEST_CASE_METHOD(Book, "sets that nest too deeply or unfold too far are refused") {
  const auto levels = [&](const char* name, std::size_t copies) {
    RuleId last = add(name);
    int count = 0;
    const auto nest = [&] {
      last = world.add_set({name + std::to_string(count), Rules(copies, last)},
                           Registration::on_demand);
    };
    while (!refuses(ErrorCode::invalid_argument, nest)) ++count;
    return count;
  };
  CHECK(levels("deep", 1) == 64);
  CHECK(levels("wide", 2) == 15);
}

TEST_CASE("reloading rules changes nothing if it runs out of memory") {
  fail_each_allocation<Book>(
      [](Book& book) {
        spawn(book.world, {book.value});
        book.reload();
      },
      [](Book& book) { book.reload(); },
      [](Book& book, std::uint64_t before) {
        book.world.withdraw();
        REQUIRE(book.world.hash() == before);
        REQUIRE(book.tick() == "a");
      });
}

TEST_CASE_METHOD(Book, "the hash has flags and cursors, and nothing of a rule that has neither") {
  const EntityId id = spawn(world, {value});
  const std::uint64_t bare = world.hash();
  const RuleId plain = add("plain");
  CHECK(world.hash() == bare);
  world.enable(plain, false);
  CHECK(world.hash() != bare);
  world.enable(plain, true);

  const RuleId added = add("added", {since(Since::added, component(read, value))});
  CHECK(world.hash() != bare);
  world.run(added);
  CHECK(world.hash() == bare);

  const RuleId mourner = add("mourner", {all(), in(0, entity(read)), in(0, removed(value))});
  const RuleId listener = add("listener", {all(), in(0, event(ping))});
  world.destroy(id);
  world.emit(ping, Numbers{1});
  for (const RuleId reader : {mourner, listener}) {
    const std::uint64_t unread = world.hash();
    world.run(reader);
    CHECK(world.hash() != unread);
  }
}

TEST_CASE_METHOD(Book, "every kind of term conflicts with what could show in it") {
  using Causes = std::vector<ConflictCause>;
  using Cause = ConflictCause;
  const std::vector writer{component(write, value)};
  const std::vector destroyer{entity(write)};
  const std::vector mourner{all(), in(0, entity(read)), in(0, removed(value))};
  const std::vector listener{each(), in(0, event(ping))};
  const std::vector follower{resource(read, focus), follow(0), in(1, component(read, value))};
  CHECK(causes(writer, mourner) == Causes{Cause::component});
  CHECK(causes(writer, follower) == Causes{Cause::component});
  CHECK(causes(writer, {any_of({link, value})}) == Causes{Cause::component});
  CHECK(causes(destroyer, mourner) == Causes{Cause::destroys});
  CHECK(causes(destroyer, {resource(read, focus)}) == Causes{Cause::destroys});
  CHECK(causes(destroyer, {resource(write, mode)}).empty());
  CHECK(causes(destroyer, listener).empty());
  CHECK(causes({emits(ping)}, listener) == Causes{Cause::event});
  CHECK(causes({emits(ping)}, {emits(ping)}) == Causes{Cause::event});
  CHECK(causes(listener, listener).empty());
  CHECK(causes({spawns({value})}, mourner).empty());
  CHECK(causes({spawns({value})}, {component(read, value), component(has, link)}).empty());
  CHECK(causes({spawns({value})}, {since(Since::added, component(read, value)),
                                   component(has, link)}) == Causes{Cause::spawns});
}

TEST_CASE_METHOD(Book, "a report says what keeps a rule from lanes and from threads") {
  using Obstacles = std::pair<Obstacle, Obstacle>;
  const auto obstacles = [&](RuleSpec rule) {
    world.set_rules(Rules{world.add_rule(std::move(rule), Registration::proposed)});
    const RuleReport report = world.explain().front();
    return Obstacles(report.not_vectorised, report.not_parallel);
  };
  const auto rule = [](std::vector<Term> terms) {
    return Described("rule", std::move(terms), steps({}));
  };
  const auto both = [](Obstacle obstacle) { return Obstacles(obstacle, obstacle); };
  const Term number = component(read, value);
  const Term via = component(read, link);
  const Term written = component(write, value);
  const Term poked = in(0, event(add_signal(world, "Poke", Meaning::entity)));
  CHECK(obstacles(rule({written, each(), in(1, number)})) == both(Obstacle::combinations));
  CHECK(obstacles(rule({each(), poked, follow(1), in(2, written)})) ==
        both(Obstacle::visits_records));
  CHECK(obstacles(rule({via, written}).ordered_by(0)) == both(Obstacle::parents_first));
  // Visits that alter no entity can share lanes, whatever their order.
  const auto in_order = [](Obstacle obstacle) {
    return Obstacles(Obstacle::scalar_kernel, obstacle);
  };
  CHECK(obstacles(rule({number, each(), in(1, number)})) == in_order(Obstacle::combinations));
  CHECK(obstacles(rule({each(), in(0, event(ping))})) == in_order(Obstacle::visits_records));
  CHECK(obstacles(rule({via}).ordered_by(0)) == in_order(Obstacle::parents_first));
  CHECK(obstacles(rule({via, follow(0), in(1, number)})) ==
        Obstacles(Obstacle::scalar_kernel, Obstacle::one_thread));
  CHECK(obstacles(rule({via, follow(0), in(1, number), entity(write)})) == both(Obstacle::follows));
  CHECK(obstacles(rule({number, all(), in(1, number)}).combined(near_by(0, 2, 1))) ==
        Obstacles(Obstacle::narrowed, Obstacle::one_thread));
  Described hinted = rule({number});
  hinted.parallel = false;
  const Obstacles found = obstacles(std::move(hinted));
  CHECK(found == Obstacles(Obstacle::scalar_kernel, Obstacle::hint));
}

TEST_CASE_METHOD(Book, "a steady tick of lists, pairs, follows and caches allocates nothing") {
  const Ids ids = spawn_many(world, 100, {value, link});
  for (const EntityId id : ids) set(world, id, link, static_cast<double>(ids.front()));
  const Term number = component(read, value);
  const auto flip = [](const Step& step) { step.set(0, 1 - step.get(0)); };
  const auto is_set = [](const Step& step) { return step.get(2) != 0; };
  Described flock = Described("flock", {component(write, value), all(), in(1, number)}, steps(flip))
                        .combined(near_by(0, 2, 1))
                        .where(1, when({2}, is_set));
  flock.impure = false;
  world.add_rule(std::move(flock));
  world.add_rule(Described("tree", {component(read, link), follow(0), in(1, number)}, steps({})));
  world.add_rule("tell", {since(Since::changed, number), emits(ping)},
                 steps([](const Step& step) { step.record(1, 0); }));
  world.add_rule(Described("hear", {each(), in(0, event(ping)), number}, steps({}))
                     .combined(Same{{1, 0}, {2, 0}}));
  const auto run = [&] {
    for (int tick = 0; tick < 6; ++tick) world.tick(1);
  };
  run();
  CHECK(bytes_allocated_by(run) == 0);
}

}  // namespace precept::test
