// What an inspector asks of a world.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/threads/timeline.hpp"
#include "tests/core/allocations.hpp"
#include "tests/core/visits.hpp"

namespace precept::test {
namespace {

using enum Access;
using Waits = std::vector<Wait>;

struct Inspected {
  RuleId add(const char* name, std::vector<Term> terms) {
    return world.add_rule(name, std::move(terms), steps([](const Step&) {}),
                          Registration::on_demand);
  }
  RuleId add_gated(const char* name, std::vector<RuleId> members) {
    const auto always = [](const Step&) { return true; };
    return world.add_set({name, std::move(members), {resource(read, mode)}, when({0}, always)},
                         Registration::on_demand);
  }

  World world;
  ComponentId near = add_number(world, "Near");
  ComponentId far = add_number(world, "Far");
  ResourceId mode = add_setting(world, "Mode");
};

}  // namespace

TEST_CASE_METHOD(Inspected, "a rule waits only for the conflicts that decide its stage") {
  const RuleId first = add("first", {component(write, far)});
  const RuleId second = add("second", {component(read, far), component(write, near)});
  const RuleId third = add("third", {component(read, far), component(read, near)});
  world.set_rules(std::vector{first, second, third});
  const std::vector<RuleReport> reports = world.explain();
  CHECK(reports[0].waits.empty());
  CHECK(reports[1].waits == Waits{{second, {first, ConflictCause::component, far}}});
  CHECK(reports[2].conflicts.size() == 2);
  CHECK(reports[2].waits == Waits{{third, {second, ConflictCause::component, near}}});
}

TEST_CASE_METHOD(Inspected, "a set's condition waits on behalf of its members") {
  const RuleId writer = add("writer", {resource(write, mode)});
  const RuleId gated = add_gated("gated", {add("member", {})});
  const RuleId later = add("later", {resource(write, mode)});
  world.set_rules(std::vector{writer, gated, later});
  const std::vector<RuleReport> reports = world.explain();
  CHECK(reports[1].waits == Waits{{gated, {writer, ConflictCause::resource, mode}}});
  CHECK(reports[2].waits == Waits{{later, {writer, ConflictCause::resource, mode}},
                                  {later, {gated, ConflictCause::resource, mode}}});
}

TEST_CASE_METHOD(Inspected, "a rule's own switch is told apart from its set's") {
  const RuleId member = add("member", {});
  const RuleId gated = add_gated("gated", {member});
  world.enable(gated, false);
  CHECK(world.enabled(member));
  CHECK_FALSE(world.enabled(gated));
}

TEST_CASE_METHOD(Inspected, "a tick that is recorded allocates nothing") {
  spawn_many(world, 100, {near});
  world.set_rules(std::vector{add("a", {component(write, near)}), add("b", {})});
  world.tick(1);
  world.timeline(true);
  CHECK(bytes_allocated_by([&] { world.tick(1); }) == 0);
  CHECK(world.timeline(true).tracks()[0].spans.size() == 6);
}

TEST_CASE_METHOD(Inspected, "a stretch of a filter's entities is a slice of them all") {
  const Ids ids = spawn_many(world, 2 * slots_per_page, {near});
  for (std::size_t index = 0; index < ids.size(); index += 3) world.remove(ids[index], near);
  const Filter filter{{near}, {}};
  const Ids every = matches(world, filter);
  const auto total = static_cast<std::uint32_t>(every.size());
  const std::uint32_t skipped = GENERATE_COPY(0U, 1U, 21U, 22U, 3000U, total - 1, total, ~0U);
  const std::uint32_t most = GENERATE(0U, 1U, 50U, ~0U);

  Packed list;
  world.entities(filter, skipped, most, list);
  const auto rest = std::span(every).subspan(std::min(skipped, total));
  const auto expected = rest.first(std::min<std::size_t>(most, rest.size()));
  CHECK(ids_of(list) == Ids(expected.begin(), expected.end()));
}

}  // namespace precept::test
