#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <numeric>
#include <random>

#include "tests/core/failures.hpp"
#include "tests/core/visits.hpp"

namespace precept::test {
namespace {

using enum Access;

/// Rules of every shape in a random order, whose commands depend on all that they see.
struct Medley {
  explicit Medley(std::uint32_t seed = 0, const WorldOptions& options = {}, std::uint32_t size = 14,
                  bool one_at_a_time = false)
      : world(options), random(seed) {
    std::vector<Described> described = describe();
    std::ranges::shuffle(described, random);
    for (Described& rule : described) {
      rule.grain = random() % 2 == 0 ? 0 : 100;
      rule.impure = random() % 2 == 0;
      // What may destroy shares a stage with none of these.
      if (one_at_a_time) world.add_rule("before " + rule.name, {entity(write)}, steps({}));
      world.add_rule(std::move(rule));
    }
    // The gap puts the entities in two pages.
    const Ids gap = spawn_many(world, size > lanes_per_block ? slots_per_page - (size / 2) : 0, {});
    Ids ids;
    for (std::uint32_t index = 0; index < size; ++index) {
      const EntityId id = spawn(world, {place, heat}, random() % (4 * size));
      if (index > 0) set(world, id, link, static_cast<double>(ids[random() % index]));
      if (index > 0 && index % 8 == 0) set(world, id, owner, static_cast<double>(ids.back()));
      if (index % 4 == 0) world.set(id, tag, {});
      ids.push_back(id);
    }
    for (const EntityId id : gap) world.destroy(id);
  }

  static std::uint32_t observe(const std::vector<Term>& terms, const Step& step) {
    std::uint32_t seen = 0;
    for (std::uint32_t term = 0; term < terms.size(); ++term) {
      const Term& described = terms[term];
      if (described.subject == Subject::random) seen += step.random();
      if (step.holding(term) == Holding::unbound || described.subject == Subject::each ||
          described.subject == Subject::all) {
        continue;
      }
      const bool has_field = described.access != has && step.has_field(term);
      const std::uint32_t length = is_snapshot(step.holding(term)) ? step.length(term) : 1;
      for (std::uint32_t member = 0; member < std::min(length, 8U); ++member) {
        const double value = has_field && step.has(term, member) ? step.get(term, member) : 0;
        // A pending id is nothing to go by.
        seen = mix_bits(seen + 1 + static_cast<std::uint32_t>(id_in_field(value)));
      }
    }
    return seen;
  }

  static Described rule(const char* name, const std::vector<Term>& terms) {
    const auto act = [terms](const Step& step) {
      std::uint32_t choice = observe(terms, step);
      if (choice % 64 == 0) std::this_thread::yield();
      for (std::uint32_t term = 0; term < terms.size(); ++term) {
        if (terms[term].access != write) continue;
        choice = mix_bits(choice + 1);
        const Subject subject = terms[term].subject;
        if (subject == Subject::spawns || subject == Subject::emits) {
          if (choice % 16 == 0) step.record(term, (choice >> 8U) % 1000);
        } else if (choice % 32 == 0 && subject != Subject::resource) {
          step.remove(term);
        } else if (subject != Subject::entity && choice % 4 == 1) {
          step.set(term, (choice >> 8U) % 1000);
        }
      }
    };
    const auto often = [terms](const Step& step) { return observe(terms, step) % 8 != 0; };
    std::vector<std::uint32_t> inputs(terms.size());
    std::iota(inputs.begin(), inputs.end(), 0U);
    return {name, terms, when(inputs, often, act, {.nanoseconds_per_block = 1'000'000})};
  }

  [[nodiscard]] std::vector<Described> describe() const {
    const Term at = component(read, place);
    const Term heats = component(write, heat, true);
    const Term marks = component(write, mark, true);
    const auto is_even = [](std::uint32_t term) {
      return when(
          {term}, [=](const Step& step) { return static_cast<int>(step.get(term)) % 2 == 0; }, {},
          heavy);
    };
    std::vector<Described> list;
    list.push_back(rule("pages", {marks, at, all(), in(2, component(read, heat))}));
    list.push_back(rule("sifted", {each(), in(0, at), in(0, heats)}).where(0, is_even(1)));
    list.push_back(rule("flock", {at, heats, random_numbers(), spawns({place}), all(), in(4, at),
                                  in(4, component(read, heat))})
                       .combined(near_by(0, 5, 20)));
    list.push_back(
        rule("chase", {component(read, link), marks, emits(ping), follow(0), in(3, at)}));
    list.push_back(rule("hit", {each(), in(0, at), in(0, component(has, tag)), each(), in(3, at),
                                in(3, entity(write)), in(3, heats), random_numbers()})
                       .combined(near_by(1, 4, 6))
                       .where(3, is_even(4)));
    list.push_back(
        rule("crowd", {at, resource(write, total), all(), in(2, at)}).combined(near_by(0, 3, 500)));
    list.push_back(
        rule("poll", {at, resource(write, total), all(), in(2, at)}).combined(near_by(0, 3, 8)));
    list.push_back(
        rule("inherit", {component(read, link), heats, follow(0), in(2, component(read, heat))})
            .ordered_by(0));
    list.push_back(rule("splash", {each(), in(0, event(ping)), at, component(write, tag, true)})
                       .combined(near_by(1, 2, 10)));
    list.push_back(rule("react", {since(Since::changed, component(read, heat)), marks}));
    list.push_back(rule("greet", {since(Since::added, at), component(has, mark), emits(ping)}));
    list.push_back(
        rule("mourn", {each(), in(0, entity(read)), in(0, removed(heat)), spawns({place, heat})}));
    return list;
  }

  World world;
  std::mt19937 random;
  ComponentId tag = add_tag(world, "Tag");
  ComponentId place = add_number(world, "Place", Storage::f32);
  ComponentId heat = add_number(world, "Heat", Storage::u16);
  ComponentId mark = add_number(world, "Mark");
  ComponentId link = add_holder(world, "Link", Meaning::entity);
  ComponentId owner = add_holder(world, "Owner", Meaning::cascading_entity);
  ResourceId total = add_setting(world, "Total");
  EventId ping = add_signal(world, "Ping");
};

/// How many threads visit a rule. With `waits`, the first waits for a second.
std::uint32_t threads_that_visit(World& world, RuleSpec rule, KernelTraits traits, bool waits) {
  const auto threads = std::make_shared<std::atomic<std::uint32_t>>(0);
  rule.kernel = per_frame(
      [threads, waits](Frame&, std::uint32_t thread) {
        *threads |= 1U << thread;
        std::this_thread::yield();
        while (waits && std::has_single_bit(threads->load())) std::this_thread::yield();
        return kernel_done;
      },
      std::move(traits));
  world.run(world.add_rule(std::move(rule), Registration::on_demand));
  return count_bits(*threads);
}

}  // namespace

TEST_CASE("rules of every shape, in stages on 1 and 4 threads, equal the list", "[threads]") {
  ReadyPool pool;
  for (std::uint32_t seed = 0; seed < seed_count(3); ++seed) {
    constexpr std::uint32_t size = 500;
    Medley reference(seed, {}, size, true);
    Medley alone(seed, {}, size);
    Medley together(seed, {.threads = 4, .pool = &pool}, size);
    for (int tick = 0; tick < 3; ++tick) {
      CAPTURE(seed, tick);
      reference.world.tick(1);
      alone.world.tick(1);
      together.world.tick(1);
      together.world.validate();
      REQUIRE(alone.world.hash() == reference.world.hash());
      REQUIRE(together.world.hash() == reference.world.hash());
    }
    for (const RuleStats& stats : together.world.stats()) {
      CHECK(stats.matches == alone.world.stats()[stats.rule].matches);
    }
  }
}

TEST_CASE("a rule that writes only its own entity is split, unless it asks not to be",
          "[threads]") {
  ReadyPool pool;
  World world({.threads = 4, .pool = &pool});
  const ComponentId place = add_number(world, "Place");
  spawn_many(world, 512, {place});
  Described rule("look", {component(write, place), all(), in(1, component(read, place))}, nullptr);
  KernelTraits traits = heavy;
  bool is_split = true;
  SECTION("on pages, within one page") {}
  SECTION("with a narrowed list") { rule.constraints = {near_by(0, 2, 1)}; }
  SECTION("with a grain, however light") {
    traits.nanoseconds_per_block = 0;
    rule.grain = 128;
  }
  SECTION("with a grain that takes in all") {
    rule.grain = 512;
    is_split = false;
  }
  SECTION("with parallel off") { rule.parallel = is_split = false; }
  const std::uint32_t threads = threads_that_visit(world, std::move(rule), traits, is_split);
  CHECK((threads > 1) == is_split);
}

TEST_CASE("a tick with rules of every shape survives running out of memory") {
  fail_each_allocation<Medley>([](Medley&) {}, [](Medley& scene) { scene.world.tick(1); },
                               [](Medley& scene, std::uint64_t) {
                                 scene.world.tick(1);
                                 scene.world.validate();
                               });
}

}  // namespace precept::test
