#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <random>
#include <stdexcept>
#include <thread>

#include "tests/core/visits.hpp"

namespace precept::test {
namespace {

using enum Access;

void wait_for(const std::atomic<bool>& flag) {
  while (!flag) std::this_thread::yield();
}

/// Components from `number_count` on are tags. Resource 0 is `Time`.
constexpr std::uint32_t number_count = 5;
constexpr std::uint32_t component_count = 7;
constexpr std::uint32_t setting_count = 3;

/// Few terms each, so that many rules share a stage.
std::vector<Term> random_terms(std::mt19937& random) {
  const auto below = [&](std::uint32_t limit) {
    return static_cast<std::uint32_t>(random() % limit);
  };
  const auto data_term = [&](auto make, std::uint32_t id) {
    const Access access = std::array{read, read, write, write, has, without}[below(6)];
    return make(access, id, (access == read || access == write) && below(2) == 0);
  };
  std::vector<Term> terms;
  const std::uint32_t first = below(component_count);
  for (std::uint32_t index = 0, count = below(3); index < count; ++index) {
    terms.push_back(data_term(component, (first + (3 * index)) % component_count));
  }
  if (below(3) == 0) terms.push_back(data_term(resource, 1 + below(setting_count)));
  if (below(4) == 0) terms.push_back(entity(below(2) == 0 ? write : read));
  if (below(2) == 0) terms.push_back(random_numbers());
  if (below(4) == 0) {
    const std::uint32_t part = below(component_count);
    terms.push_back(spawns({part, (part + 3) % component_count}));
  }
  return terms;
}

/// A digest of all that the match may see.
std::uint32_t observe(const std::vector<Term>& terms, const Match& match) {
  std::uint32_t seen = mix_bits(match.key());
  for (std::uint32_t term = 0; term < terms.size(); ++term) {
    const Subject subject = terms[term].subject;
    if (subject == Subject::random) seen += match.random();
    if (subject == Subject::entity)
      seen += static_cast<std::uint32_t>(match.id(term) >> generation_shift);
    if ((subject == Subject::component || subject == Subject::resource) && match.has(term)) {
      const bool has_value = !match.terms[term].layouts.front()->fields.empty();
      seen += has_value ? static_cast<std::uint32_t>(match.get(term)) : 1;
    }
    seen = mix_bits(seen + 1);
  }
  return seen;
}

/// Gives every kind of command that the terms allow, as a function of what it sees.
void act(const std::vector<Term>& terms, const Match& match) {
  std::uint32_t choice = observe(terms, match);
  for (std::uint32_t term = 0; term < terms.size(); ++term) {
    if (terms[term].access != write) continue;
    choice = mix_bits(choice + 1);
    const double value = choice % 1000;
    const bool rarely = choice % 8 == 0;
    switch (terms[term].subject) {
      case Subject::entity:
        if (rarely) match.command(MaskCommand::destroy, term);
        break;
      case Subject::spawns:
        if (!rarely && match.frame.matches[match.block] != 1) break;
        match.record(term, value, 0, 1, choice >> 8U);
        match.record(term, value + 1, 0, 0);
        break;
      case Subject::resource:
        match.cell(term).present = rarely && terms[term].optional ? 0 : 1;
        match.set(term, value);
        break;
      default:
        if (rarely) {
          match.command(MaskCommand::remove, term);
        } else if (terms[term].definitions.front() >= number_count) {
          match.command(MaskCommand::add_tag, term);
        } else if (match.has(term)) {
          match.set(term, value);
        } else {
          match.record(term, value);
        }
    }
  }
}

/// Random rules over entities spread thinly across several pages.
struct RandomScene {
  static constexpr RuleId rule_count = 12;

  RandomScene(std::uint32_t seed, const WorldOptions& options, Registration listing)
      : world(options) {
    std::mt19937 random(seed);
    Components every;
    for (std::uint32_t id = 0; id < component_count; ++id) {
      const std::string name = "C" + std::to_string(id);
      every.push_back(id < number_count ? add_number(world, name, Storage::u16)
                                        : add_tag(world, name));
    }
    for (std::uint32_t id = 0; id < setting_count; ++id) add_setting(world, std::to_string(id));

    spawn_many(world, 5 * slots_per_page, {});
    world.run(world.add_rule("thin", {entity(write)}, per_frame([](Frame& frame, std::uint32_t) {
                               for (std::uint32_t place = 0; place < blocks_per_page; ++place) {
                                 issue(&frame, static_cast<std::uint32_t>(MaskCommand::destroy), 0,
                                       place, place % 8 == 0 ? ~LaneMask{0xff} : all_lanes);
                               }
                               return kernel_done;
                             }),
                             Registration::on_demand));
    for (const EntityId id : matches(world, {})) {
      for (const ComponentId component : every) {
        if (random() % 2 == 0) world.set(id, component, {});
      }
    }

    for (RuleId index = 0; index < rule_count; ++index) {
      const std::vector<Term> terms = random_terms(random);
      KernelTraits traits = heavy;
      traits.main_thread_only = random() % 6 == 0;
      const auto body = [terms](const Match& match) {
        // Lets the workers in, however few cores there are.
        if (match.key() % slots_per_page == 1) std::this_thread::yield();
        act(terms, match);
      };
      rules.push_back(
          world.add_rule("rule " + std::to_string(index), terms, per_match(body, traits), listing));
    }
    feed = world.watch(every, {});
  }

  /// The state's hash, and the ids in the latest batch.
  std::vector<Ids> outcome() {
    world.validate();
    const Batch& batch = world.take(feed);
    std::vector<Ids> lists{{world.hash()}, ids_of(batch.destroyed)};
    for (const ComponentChanges& changes : batch.components) {
      lists.insert(lists.end(),
                   {ids_of(changes.added), ids_of(changes.changed), ids_of(changes.removed)});
    }
    return lists;
  }

  World world;
  std::vector<RuleId> rules;
  FeedId feed = 0;
};

}  // namespace

TEST_CASE("stages on 1, 2 and 4 threads equal running the rules one at a time", "[threads]") {
  const std::uint32_t seed = GENERATE(range(0U, 16U));
  ReadyPool pool;
  RandomScene reference(seed, {}, Registration::on_demand);
  std::vector<std::unique_ptr<RandomScene>> staged;
  for (const std::uint32_t threads : {1U, 2U, 4U}) {
    staged.push_back(std::make_unique<RandomScene>(
        seed, WorldOptions{.threads = threads, .pool = &pool}, Registration::listed));
  }
  REQUIRE(staged[0]->world.explain().back().stage < RandomScene::rule_count - 1);
  for (int tick = 0; tick < 3; ++tick) {
    reference.world.tick(1);
    for (const RuleId rule : reference.rules) reference.world.run(rule);
    const std::vector<Ids> expected = reference.outcome();
    for (std::size_t index = 0; index < staged.size(); ++index) {
      CAPTURE(seed, tick, index);
      staged[index]->world.tick(1);
      REQUIRE((staged[index]->outcome() == expected));
    }
  }
}

TEST_CASE("workers do a stage's other rules while the caller runs a main-thread one", "[threads]") {
  ReadyPool pool;
  World world({.threads = 4, .pool = &pool});
  constexpr int pages = 9;
  spawn_many(world, pages * slots_per_page, {});
  std::array<std::atomic<int>, pages> visits{};
  std::atomic<int> pages_done = 0;
  std::atomic<bool> all_done = false;
  std::atomic<std::uint32_t> waiting_threads = 0;
  KernelTraits main_only = heavy;
  main_only.main_thread_only = true;
  const auto wait = [&](Frame&, std::uint32_t thread) {
    waiting_threads |= 1U << thread;
    wait_for(all_done);
    return kernel_done;
  };
  const auto count = [&](Frame& frame, std::uint32_t) {
    ++visits[frame.first_slot / slots_per_page];
    if (++pages_done == pages) all_done = true;
    return kernel_done;
  };
  world.add_rule("wait", {entity(read)}, per_frame(wait, main_only));
  world.add_rule("count", {entity(read)}, per_frame(count, heavy));
  world.tick(1);
  CHECK(waiting_threads == 1);
  for (const auto& visited : visits) CHECK(visited == 1);
}

TEST_CASE("a small stage stays on the calling thread", "[threads]") {
  ReadyPool pool;
  World world({.threads = 4, .pool = &pool});
  spawn_many(world, 4 * slots_per_page, {});
  std::vector<std::uint32_t> threads;
  const auto note = [&](Frame&, std::uint32_t thread) {
    threads.push_back(thread);
    std::this_thread::yield();
    return kernel_done;
  };
  world.add_rule("light", {entity(read)}, per_frame(note, {.nanoseconds_per_block = 10}));
  world.tick(1);
  CHECK(threads == std::vector<std::uint32_t>{0, 0, 0, 0});
}

TEST_CASE("a cheap rule that spawns for every match stays on the calling thread", "[threads]") {
  ReadyPool pool;
  World world({.threads = 4, .pool = &pool});
  const ComponentId parent = add_tag(world, "Parent");
  const ComponentId child = add_number(world, "Child");
  spawn_many(world, 4 * slots_per_page, {parent});
  const std::thread::id main_thread = std::this_thread::get_id();
  std::atomic<std::uint32_t> threads = 0;
  const auto breed = [&](const Match& match) {
    threads |= std::this_thread::get_id() == main_thread ? 1U : 2U;
    match.record(1, 7);
  };
  world.add_rule("breed", {component(has, parent), spawns({child})},
                 per_match(breed, {.nanoseconds_per_block = 400}));
  world.tick(1);
  threads = 0;
  world.tick(1);
  CHECK(threads == 1);
  CHECK(matches(world, {{child}}).size() == std::size_t{8} * slots_per_page);
}

TEST_CASE("the earliest rule's lowest failing page is reported, whichever fails first",
          "[threads]") {
  const std::uint32_t threads = GENERATE(1U, 2U, 4U);
  const bool throws = GENERATE(false, true);
  CAPTURE(threads, throws);
  ReadyPool pool;
  World world({.threads = threads, .pool = &pool});
  const ComponentId tag = add_tag(world, "Tag");
  spawn_many(world, 8 * slots_per_page, {});
  std::atomic<bool> failing = true;
  std::atomic<bool> a_later_page_failed = threads == 1;
  const auto mark_then_fail = [&](Frame& frame, std::uint32_t) {
    issue(&frame, static_cast<std::uint32_t>(MaskCommand::add_tag), 0, 0, 1);
    const auto page = static_cast<KernelStatus>(frame.first_slot / slots_per_page);
    if (!failing || page == 0) return kernel_done;
    if (page == 1) wait_for(a_later_page_failed);
    a_later_page_failed = true;
    if (throws) throw std::runtime_error("page " + std::to_string(page));
    return page;
  };
  const auto fail = [&](Frame&, std::uint32_t) { return failing ? 99 : kernel_done; };
  world.add_rule("calm", {}, per_match([](auto&) {}));
  const RuleId first =
      world.add_rule("first", {component(write, tag, true)}, per_frame(mark_then_fail, heavy));
  world.add_rule("second", {}, per_frame(fail, heavy));

  const auto failure = thrown_by<RuleFailure>([&] { world.tick(1); });
  REQUIRE(failure);
  CHECK(failure->code() == ErrorCode::rule_failed);
  CHECK(failure->rule() == first);
  CHECK(failure->status() == (throws ? 0 : 1));
  if (throws) CHECK(std::string(failure->what()) == "page 1");
  CHECK(world.count({{tag}, {}}) == 0);
  world.validate();

  failing = false;
  world.tick(1);
  CHECK(world.count({{tag}, {}}) == 8);
}

}  // namespace precept::test
