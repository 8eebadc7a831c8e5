#include <catch2/catch_test_macros.hpp>
#include <stdexcept>
#include <string>

#include "tests/core/rules/data.hpp"

namespace precept::test::rules {
namespace {

/// Appends a decimal digit to the score, which then tells what ran.
TypedRule digit(std::int32_t value) {
  return rule(std::to_string(value),
              [value](Score& score) { score.points = (score.points * 10) + value; });
}

std::int32_t digits_of_tick(TypedWorld& world) {
  world.set(Score{});
  world.tick(1);
  return score_of(world);
}

template <class Call>
std::string message_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

TEST_CASE("workloads nest, share rules, and are gated and switched as one", "[rules]") {
  const auto one = digit(1);
  const auto inner = workload("inner", {digit(2), one});
  const auto outer = workload("outer", {one, inner, digit(3)}).when([](const Time& time) {
    return time.tick != 2;
  });
  TypedWorld world({outer, digit(4)});

  CHECK(digits_of_tick(world) == 12134);
  CHECK(digits_of_tick(world) == 4);
  world.enable(inner, false);
  CHECK(digits_of_tick(world) == 134);
  world.run(workload("extra", {digit(5), one}));
  CHECK(score_of(world) == 13451);
  world.set_rules({digit(4), one});
  CHECK(digits_of_tick(world) == 41);
}

TEST_CASE("a shared unique starts each tick afresh", "[rules]") {
  TypedWorld world;
  world.define<Score>(ResourceScope::shared);
  world.set_rules({digit(7)});
  world.tick(1);
  world.tick(1);
  CHECK(score_of(world) == 7);
  CHECK_THROWS_AS(world.define<Score>(ResourceScope::world), Error);
}

TEST_CASE("a mistake is refused with the rule's name, and the old rules stay", "[rules]") {
  TypedWorld world({digit(1)});
  const auto refusal = [&](const Runnable& wrong) {
    std::string message =
        message_of([&] { world.set_rules({digit(2), workload("all", {wrong})}); });
    CHECK(digits_of_tick(world) == 1);
    return message;
  };
  const auto pairs =
      rule("r", [](const Each<Position, Health>&, const All<Position, Target>&, const Score&) {});
  const auto on_health = [](const Health&) { return true; };

  CHECK(refusal(rule("r", [](Health&, const Health&) {})) ==
        "rule \"r\" takes Health twice; to pair entities, put each in an Each");
  CHECK(refusal(rule("r", [](const Follow<&Target::entity, Health>&) {})) ==
        "rule \"r\" follows Target::entity, but takes no Target before that");
  CHECK(refusal(pairs.distinct(0, 3)) == "rule \"r\" has no parameter 3; they count from 0");
  CHECK(refusal(pairs.distinct(0, 2)) == "rule \"r\" needs a list as its parameter 2");
  CHECK(refusal(pairs.distinct(1, 0)) ==
        "rule \"r\" has an All as the first side of distinct(); it can only be the second");
  CHECK(refusal(pairs.near(arg<Position>(0), arg<Health>(1), 1.0)) ==
        "rule \"r\" has no Health in its parameter 1");
  CHECK(refusal(pairs.near(arg<Position>(0), arg<Position>(1), 1.0, {.axes = {"x", "z"}})) ==
        "rule \"r\" uses Position in near(), but it has no number field \"z\"; name others in "
        "`axes`");
  CHECK(refusal(pairs.same(arg(0, &Health::value), arg(1, &Target::entity))) ==
        "rule \"r\" needs two numbers, two entities or two strings in same()");
  CHECK(refusal(pairs.parents_first(arg(1, &Target::entity)))
            .starts_with("rule \"r\" needs an entity field"));
  CHECK(refusal(pairs.when(on_health)).starts_with("rule \"r\" has a condition about an entity"));
  CHECK(refusal(pairs.where(1, on_health)).starts_with("rule \"r\" has a where() that takes"));
  CHECK(refusal(workload("w", {}).when(on_health)) ==
        "rule \"w\" is a workload, whose condition can take only uniques");
  CHECK(refusal(digit(2)).find("\"2\"") != std::string::npos);
}

TEST_CASE("an exception from a body ends the tick, and names the rule", "[rules]") {
  TypedWorld world({rule("picky", [](const Health& health) {
    if (health.value < 0) throw std::runtime_error("no health");
  })});
  const Entity entity = world.spawn(Health{-1});
  CHECK(message_of([&] { world.tick(1); }) == "rule \"picky\" failed: no health");
  world.destroy(entity);
  world.tick(1);
  world.untyped().validate();
}

}  // namespace precept::test::rules
