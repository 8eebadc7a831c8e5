// That a rule takes the path that is meant for it, and what that costs in memory.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/commands/command_buffer.hpp"
#include "tests/core/allocations.hpp"
#include "tests/core/visits.hpp"

namespace precept::test {
namespace {

using enum Access;

constexpr KernelTraits scatters{.takes_scattered = true};

struct Paths {
  World world;
  ComponentId place = add_number(world, "Place", Storage::f32);
  ComponentId heat = add_number(world, "Heat");
  ComponentId link = add_holder(world, "Link", Meaning::entity);
  ComponentId tag = add_tag(world, "Tag");
  ResourceId total = add_setting(world, "Total");
  EventId poke = add_signal(world, "Poke", Meaning::entity);
  Term at = component(read, place);
  Term heats = component(write, heat);
  Term via = component(read, link);
  Ids ids;

  /// Entities a unit apart. One in `per_link` has a link, and those form a tree.
  void populate(std::uint32_t count, std::uint32_t per_link = 1) {
    ids = spawn_many(world, count, {place, heat});
    for (std::uint32_t index = 0; index < count; ++index) {
      set(world, ids[index], place, index);
      if (index % per_link == 0) point(index, index == 0 ? 0 : ids[index / 2]);
    }
    world.tick(1);
  }
  void point(std::size_t holder, EntityId target) {
    set(world, ids[holder], link, static_cast<double>(target));
  }

  RuleReport tick(int ticks = 1) {
    for (; ticks > 0; --ticks) world.tick(1);
    return world.explain().front();
  }
  /// Makes this the only rule, and runs it once.
  RuleReport try_out(RuleSpec rule) {
    world.set_rules(std::array{world.add_rule(std::move(rule), Registration::proposed)});
    return tick();
  }

  [[nodiscard]] Described chase(KernelTraits traits = {}) const {
    return {"chase", {heats, via, follow(1), in(2, at)}, updates(increment, std::move(traits))};
  }
  [[nodiscard]] Described inherit() const {
    return Described("inherit", {heats, via, follow(1), in(2, component(read, heat))},
                     updates(increment))
        .ordered_by(1);
  }
  /// Terms 1 and 3 are the places.
  [[nodiscard]] Described pairs(Constraint constraint, const std::vector<Term>& more = {}) const {
    std::vector terms{heats, at, each(), in(2, at)};
    terms.insert(terms.end(), more.begin(), more.end());
    return Described("pairs", terms, updates(increment)).combined(std::move(constraint));
  }
};

std::uint32_t index_bits(std::initializer_list<IndexKind> kinds) {
  Indexes indexes;
  for (const IndexKind kind : kinds) indexes.add(kind, true);
  return indexes.bits;
}

/// Counts how often it is prepared.
class PreparedKernel final : public StepKernel {
 public:
  explicit PreparedKernel(int& count) : StepKernel(nullptr, increment, scatters), count_(count) {}

  KernelTraits prepare(const FrameLayout& layout, const FrameLayout* scattered) override {
    ++count_;
    return StepKernel::prepare(layout, scattered);
  }

 private:
  int& count_;
};

}  // namespace

TEST_CASE_METHOD(Paths, "a rule's frames and visits are the freest that its uses allow") {
  using Path = std::pair<FrameKind, Visit>;
  using enum FrameKind;
  using enum Visit;
  populate(4);
  const auto path_of = [&](RuleSpec rule) {
    world.emit(poke, Numbers{static_cast<double>(ids[0])});
    const RuleReport report = try_out(std::move(rule));
    return Path(report.frames, report.visit);
  };
  const auto updating = [&](std::vector<Term> terms) {
    return path_of({"rule", std::move(terms), updates({})});
  };
  const auto commanding = [&](std::vector<Term> terms) {
    return path_of({"rule", std::move(terms), steps({})});
  };
  const Term sums = resource(write, total);
  const Term poked = in(0, event(poke));

  CHECK(commanding({heats, entity(write)}) == Path(page, independent));
  CHECK(commanding({heats, all(), in(1, at)}) == Path(page, independent));
  CHECK(commanding({heats, via, follow(1), in(2, at)}) == Path(page, independent));
  CHECK(commanding({at, sums}) == Path(page, accumulating));
  CHECK(updating({via, follow(0), in(1, heats)}) == Path(page, ordered));
  CHECK(commanding({via, follow(0), in(1, heats)}) == Path(tuples, immediate));
  CHECK(commanding({via, entity(write), follow(0), in(2, at)}) == Path(tuples, immediate));

  CHECK(commanding({at, each(), in(1, at)}) == Path(tuples, independent));
  CHECK(commanding({at, each(), in(1, at), sums}) == Path(tuples, accumulating));
  CHECK(updating({heats, each(), in(1, at)}) == Path(tuples, ordered));
  CHECK(commanding({heats, each(), in(1, at)}) == Path(tuples, immediate));

  CHECK(commanding({each(), poked}) == Path(tuples, independent));
  CHECK(updating({each(), poked, follow(1), in(2, heats)}) == Path(tuples, ordered));
  CHECK(commanding({sums}) == Path(tuples, ordered));
  CHECK(path_of(inherit()) == Path(tuples, ordered));
  CHECK(path_of(Described("rule", {heats, at, all(), in(2, at)}, steps({}))
                    .combined(near_by(1, 3, 2))) == Path(tuples, independent));
}

TEST_CASE_METHOD(Paths, "matches come as tuples while they lie far apart, if the kernel agrees") {
  const bool agrees = GENERATE(true, false);
  const bool vectorised = GENERATE(true, false);
  populate(1024, 32);
  FrameKind given = FrameKind::page;
  const auto body = [&](const Step& step) {
    given = step.frame().kind;
    increment(step);
  };
  world.add_rule("warm", {heats, component(has, link)},
                 steps(body, {.vectorised = vectorised, .takes_scattered = agrees}));
  const FeedId feed = world.watch(Components{heat}, {});
  world.take(feed);
  const auto check_tick = [&](FrameKind expected) {
    CHECK(tick().frames == expected);
    CHECK(given == expected);
    CHECK(ids_of(world.take(feed).components[0].changed) == matches(world, {{link}, {}}));
    world.validate();
  };
  const FrameKind when_thin = agrees ? FrameKind::tuples : FrameKind::page;
  // Until they are known to be steady, only a kernel with lanes to fill gains by it.
  const FrameKind when_newly_thin = vectorised ? when_thin : FrameKind::page;
  check_tick(when_newly_thin);
  check_tick(when_thin);
  for (std::size_t index = 1; index < ids.size(); index += 2) point(index, 0);
  check_tick(FrameKind::page);
  for (std::size_t index = 1; index < ids.size(); index += 2) world.remove(ids[index], link);
  check_tick(when_newly_thin);
  check_tick(when_thin);
  CHECK(get(world, ids[32], heat) == 5);
  CHECK(get(world, ids[33], heat) == 1);
  CHECK(get(world, ids[34], heat) == 0);
}

TEST_CASE_METHOD(Paths, "the few matches that pass a condition are packed into tuples") {
  populate(512);
  const int per_pass = GENERATE(1, 32);
  const auto passes = [=](const Step& step) {
    return static_cast<int>(step.get(1)) % per_pass == 0;
  };
  const KernelTraits traits{.vectorised = true,
                            .nanoseconds_per_block = 256,
                            .sifts_faster = true,
                            .takes_scattered = true};
  Described rule("warm", {heats, at}, when({1}, passes, increment, traits));
  rule.impure = true;
  const RuleReport report = try_out(std::move(rule));
  CHECK(report.frames == (per_pass == 1 ? FrameKind::page : FrameKind::tuples));
  CHECK(std::ranges::count(column(world, heat), 1) == 512 / per_pass);
  CHECK(get(world, ids[480], heat) == 1);
}

TEST_CASE_METHOD(Paths, "what a run finds is kept in a steady world, and not through churn") {
  FrameKind frames = FrameKind::tuples;
  std::function<void()> churn = [&] { point(64, ids[0]); };
  SECTION("targets on pages") {
    populate(200);
    world.add_rule(chase());
    frames = FrameKind::page;
    // A few targets would be mended.
    churn = [&] {
      for (const EntityId id : std::span(ids).subspan(10, 150)) world.remove(id, place);
    };
  }
  SECTION("scattered targets") {
    populate(1024, 32);
    world.add_rule(chase(scatters));
  }
  SECTION("a hierarchy") {
    populate(200);
    world.add_rule(inherit());
  }
  SECTION("pairs") {
    populate(200);
    world.add_rule(pairs(near_by(1, 3, 2)));
    SECTION("of which one moves") {
      churn = [&] { set(world, ids[3], place, 50); };
    }
    SECTION("of which one dies") {
      churn = [&] { world.destroy(ids[3]); };
    }
    SECTION("which another joins") {
      churn = [&] { spawn(world, {place}); };
    }
  }
  CHECK_FALSE(tick().kept);
  const RuleReport steady = tick(2);
  CHECK(steady.kept);
  CHECK(steady.frames == frames);
  set(world, ids[5], heat, -1);
  CHECK(tick().kept);
  churn();
  CHECK_FALSE(tick().kept);
  CHECK(tick(2).kept);
}

TEST_CASE_METHOD(Paths, "pairs that far outnumber their members are not kept") {
  populate(64);
  world.add_rule(pairs(near_by(1, 3, 1000)));
  CHECK_FALSE(tick(3).kept);
}

TEST_CASE_METHOD(Paths, "each kind of index serves the search that it is meant for") {
  using enum IndexKind;
  const auto indexes_of = [&](RuleSpec rule) { return try_out(std::move(rule)).indexes.bits; };
  populate(256);
  CHECK(indexes_of(chase()) == 0);
  CHECK(indexes_of(pairs(Same{{1, 0}, {3, 0}})) == index_bits({hash}));

  // The places lie on a diagonal, which a wide radius cuts into few cells.
  CHECK(indexes_of(pairs(near_by(1, 3, 12))) == index_bits({grid, pair_table}));
  CHECK(indexes_of(Described("flock", {heats, at, all(), in(2, at)}, steps({}))
                       .combined(near_by(1, 3, 12))) == index_bits({grid, neighbour_scan}));

  Near by_own_radius = near_by(1, 3, 0);
  by_own_radius.radius = FieldRef{4, 0};
  for (const EntityId id : ids) set(world, id, heat, 2);
  CHECK(indexes_of(pairs(by_own_radius, {in(2, component(read, heat))})) == index_bits({tree}));

  world.set(ids[9], tag, {});
  CHECK(indexes_of(pairs(near_by(1, 3, 2), {component(has, tag)})) == index_bits({spatial_index}));
}

TEST_CASE_METHOD(Paths, "a kernel is prepared once, whatever readers come and go") {
  populate(1024, 32);
  std::vector terms{heats};
  SECTION("on pages") {}
  SECTION("scattered") { terms.push_back(via); }
  SECTION("on tuples") { terms.insert(terms.end(), {via, follow(1), in(2, entity(write))}); }
  const std::uint32_t visited = terms.size() == 1 ? 1024 : 32;
  int prepared = 0;
  world.add_rule("warm", terms, std::make_unique<PreparedKernel>(prepared));
  tick(3);

  const FeedId feed = world.watch(Components{heat}, {});
  world.take(feed);
  tick();
  CHECK(world.take(feed).components[0].changed.size() == visited);
  world.close(feed);
  tick();

  const RuleId reader =
      world.add_rule("read", {since(Since::changed, component(read, heat))}, steps({}));
  tick(2);
  CHECK(world.stats()[reader].matches == visited);
  const CheckpointId checkpoint = world.checkpoint();
  tick();
  world.restore(checkpoint);
  CHECK(get(world, ids[32], heat) == 7);
  CHECK(prepared == 1);
}

TEST_CASE_METHOD(Paths,
                 "a steady tick allocates nothing, whether or not it finds its matches anew") {
  populate(640, GENERATE(1U, 16U));
  const bool churns = GENERATE(false, true);
  const auto strike = [](const Step& step) { step.set(3, step.get(3) + 1); };
  SECTION("a follow") { world.add_rule(chase(scatters)); }
  SECTION("parents first") { world.add_rule(inherit()); }
  SECTION("sorted") {
    RuleSpec sorted{"sorted", {heats, at}, updates(increment)};
    sorted.sorted_by = {{1, 0}, true};
    world.add_rule(std::move(sorted));
  }
  SECTION("a lookup") {
    world.add_rule("reach", {via, {Subject::lookup}, in(1, heats)}, steps([](const Step& step) {
                     const std::array<double, lookup_record_size> record{0, 0, 0, step.get(0),
                                                                         2, 0, 9};
                     std::ranges::copy(record, step.frame().commands->add_records(1));
                   }));
  }
  SECTION("pairs nearby") { world.add_rule(pairs(near_by(1, 3, 2))); }
  SECTION("equal pairs") { world.add_rule(pairs(Same{{0, 0}, {3, 0}})); }
  SECTION("events") {
    const std::vector terms{each(), in(0, event(poke)), follow(1), in(2, heats)};
    world.add_rule("poke", {via, emits(poke)}, steps([](const Step& step) {
                     if (step.get(0) != 0) step.record(1, step.get(0));
                   }));
    world.add_rule("ordered", terms, updates(strike));
    world.add_rule("immediate", terms, steps(strike));
  }
  const auto run = [&] {
    for (std::size_t round = 0; round < 6; ++round) {
      if (churns) point(64, ids[round % 2]);
      if (churns) set(world, ids[600], place, static_cast<double>(round % 2));
      world.tick(1);
    }
  };
  run();
  CHECK(bytes_allocated_by(run) == 0);
  CHECK(world.stats().back().matches != 0);
}

TEST_CASE_METHOD(Paths, "kept matches take at most 32 bytes each in WebAssembly") {
  // One size is just past a power of two, where a growing vector has the most to spare.
  const std::uint32_t count = GENERATE(3000U, 4200U);
  SECTION("targets on pages") {
    populate(count);
    world.add_rule(chase(scatters));
  }
  SECTION("scattered targets") {
    populate(2 * count, 8);
    world.add_rule(chase(scatters));
  }
  SECTION("a hierarchy") {
    populate(count);
    world.add_rule(inherit());
  }
  SECTION("the widest pairs") {
    populate(count);
    world.add_rule(pairs(near_by(1, 3, 1.5), {in(2, heats), in(2, entity(read))}));
  }
  // Tuples are kept from the second run on, and targets on pages from the first.
  const std::ptrdiff_t at_first = held_bytes;
  const bool on_pages = tick().frames == FrameKind::page;
  const std::ptrdiff_t before = on_pages ? at_first : held_bytes;
  REQUIRE(tick(2).kept);
  const auto words = static_cast<double>(held_bytes - before) / sizeof(Word);
  const double words_each = words / static_cast<double>(world.stats().front().matches);
  CAPTURE(count);
  CHECK(words_each >= 1);
  CHECK(words_each * sizeof(std::uint32_t) <= 32);
}

}  // namespace precept::test
