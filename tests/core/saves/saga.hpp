#pragma once

#include "tests/core/kernels.hpp"
#include "tests/core/wire/game.hpp"

// A game whose rules have every kind of cursor, in a world small enough to retire slots.

namespace precept::test {

struct Saga : Game {
  static constexpr EntityLimits limits{.slots = 9000, .final_generation = 3};

  explicit Saga(std::uint32_t origin = 0)
      : Game(WorldOptions{.seed = 5, .limits = limits, .origin = origin}) {}

  RuleId count(const std::string& rule, std::vector<Term> terms,
               Registration listing = Registration::listed) {
    const auto last = static_cast<std::uint32_t>(terms.size());
    terms.push_back(resource(Access::write, visits));
    return world.add_rule(
        rule, std::move(terms),
        per_match([last](const Match& match) { match.set(last, match.get(last) + 1); }), listing);
  }
  static Term since(Since when, Term term) {
    term.since = when;
    return term;
  }

  [[nodiscard]] Bytes save() {
    ByteWriter out;
    world.save(out);
    return {out.bytes().begin(), out.bytes().end()};
  }

  /// Leaves something pending for every cursor.
  void play(std::size_t crowd = 3) {
    const Ids ids = spawn_many(world, crowd, {position, aim}, 1);
    world.tick(1);
    set(world, ids[0], name, text(u"é"));
    set(world, ids[1], owner, number(ids[2]));
    set(world, spawn(world, {tag, link}), link, number(ids[0]));
    world.destroy(ids[2]);
    set(world, ids[0], position, world.state().tick_number() + 1.0);
    world.set_resource(score,
                       std::array{FieldValue{1, number(ids[0])}, FieldValue{2, text(u"go")}});
    world.emit(hit, Numbers{number(ids[1]), text(u"ow"), -2});
    world.run(shake);
  }

  ResourceId visits = add_setting(world, "Visits");
  RuleId arrivals = count("arrivals", {since(Since::added, component(Access::has, tag))});
  RuleId moves = count("moves", {since(Since::changed, component(Access::has, position))});
  RuleId news = count("news", {since(Since::changed, resource(Access::has, score))});
  RuleId hits = count("hits", {{Subject::each}, {Subject::event, Access::read, false, {hit}, 0}});
  RuleId losses = count("losses", {{Subject::each},
                                   {Subject::entity, Access::read, false, {}, 0},
                                   {Subject::removed, Access::read, false, {position}, 0}});
  RuleId shake =
      count("shake", {random_numbers(), since(Since::added, component(Access::has, aim))},
            Registration::on_demand);
};

}  // namespace precept::test
