#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cmath>
#include <limits>
#include <random>

#include "tests/core/wire/game.hpp"

namespace precept::test {
namespace {

constexpr double reach = 30;

/// A feed, a replica that has followed it throughout, and one that comes and goes.
struct Link {
  Link(Game& source, std::uint32_t chance, const FeedOptions& options)
      : feed(source.watch(options)), one_in(chance), limited(options.where.has_value()) {}

  FeedId feed;
  /// The chance of a take at each step.
  std::uint32_t one_in;
  bool limited;
  double centre = 0;
  Game steady{1};
  Game fitful{1};
  bool fitful_follows = false;
  /// As of the last take.
  Contents expected;
  Numbers forces;
};

class History {
 public:
  explicit History(std::uint32_t seed) : random_(seed), source_(seed % 3 == 2 ? 2 : 0) {
    // The history's entities then lie on both sides of a page's edge.
    spawn_many(world_, slots_per_page - (2 * lanes_per_block), {add_tag(world_, "Filler")});
    const Region region{source_.position, bounds_around(0), Filter{{source_.owner}, {}}};
    links_.push_back(std::make_unique<Link>(source_, 3, FeedOptions{}));
    links_.push_back(std::make_unique<Link>(source_, 40, FeedOptions{}));
    links_.push_back(std::make_unique<Link>(
        source_, 8, FeedOptions{.where = Where{{{}, {source_.tag}}, region}}));
    for (const auto& link : links_) {
      link->steady.world.watch({}, {}, std::array{source_.hit});
      take(*link);
    }
  }

  void step() {
    change();
    for (const auto& link : links_) {
      if (below(link->one_in) == 0) take(*link);
      if (below(25) == 0) catch_up(*link);
    }
  }

 private:
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random_() % limit); }

  static Bounds bounds_around(double centre) { return {{{0, centre, centre}, {1, 0, 0}}, reach}; }

  EntityId some_entity() {
    const EntityId id = ids_.empty() ? 0 : ids_[below(ids_.size())];
    return world_.alive(id) ? id : 0;
  }

  double some_value(const Definition& definition, std::uint32_t field) {
    const Meaning meaning = definition.layout.fields[field].meaning;
    if (is_entity(meaning)) return number(some_entity());
    if (meaning == Meaning::string) return source_.text(numeral(below(40)));
    if (meaning == Meaning::object) return world_.add_object();
    if (definition.codings[field].choices != 0) return below(2);
    constexpr std::array odd{std::numeric_limits<double>::quiet_NaN(), -0.0, 1e9, 0.003};
    return below(8) == 0 ? odd[below(odd.size())] : (below(8000) * 0.01) - 40;
  }

  std::vector<FieldValue> some_values(const Definition& definition) {
    std::vector<FieldValue> values;
    for (std::uint32_t field = 0; field < definition.layout.fields.size(); ++field) {
      if (below(3) != 0) values.push_back({field, some_value(definition, field)});
    }
    return values;
  }

  /// Calls `visit` for one entity, or for a run of them.
  template <class Visit>
  void for_some(const Visit& visit) {
    const std::size_t first = below(ids_.size() + 1);
    const std::size_t end = std::min<std::size_t>(ids_.size(), first + (below(4) == 0 ? 140 : 1));
    for (std::size_t index = first; index < end; ++index) {
      if (world_.alive(ids_[index])) visit(ids_[index]);
    }
  }

  void change() {
    const ComponentId component = below(source_.components().size());
    const Definition& definition = world_.store().component(component).definition;
    const std::uint32_t choice = below(100);
    if (choice < 12) {
      const Ids fresh = spawn_many(world_, below(5) == 0 ? 130 : 1, {component});
      std::erase_if(ids_, [&](EntityId id) { return !world_.alive(id); });
      ids_.insert(ids_.end(), fresh.begin(), fresh.end());
    } else if (choice < 24) {
      for_some([&](EntityId id) { world_.destroy(id); });
    } else if (choice < 66) {
      for_some([&](EntityId id) { world_.set(id, component, some_values(definition)); });
    } else if (choice < 78) {
      for_some([&](EntityId id) { world_.remove(id, component); });
    } else if (choice < 84) {
      world_.set_resource(source_.score,
                          some_values(world_.store().resource(source_.score).definition));
    } else if (choice < 86) {
      world_.remove_resource(source_.score);
    } else if (choice < 91) {
      const double force = below(50);
      world_.emit(source_.hit, Numbers{number(some_entity()), source_.text(u"bang"), force});
      for (const auto& link : links_) link->forces.push_back(force);
    } else if (choice < 94) {
      Link& link = *links_.back();
      link.centre = below(60) - 30.0;
      world_.move_region(link.feed, bounds_around(link.centre));
    } else if (choice < 97) {
      world_.tick(1);
    } else {
      world_.free_handles(Urgency::now);
    }
  }

  [[nodiscard]] bool in_view(const Link& link, EntityId id) const {
    if (!link.limited) return true;
    if (world_.has(id, source_.tag)) return false;
    std::array<double, 2> at{};
    return world_.has(id, source_.owner) ||
           (world_.get(id, source_.position, at) &&
            ((at[0] - link.centre) * (at[0] - link.centre)) + (at[1] * at[1]) <= reach * reach);
  }

  void take(Link& link) {
    const Bytes bytes = source_.take(link.feed);
    link.expected = source_.contents([&](EntityId id) { return in_view(link, id); });
    World& replica = link.steady.world;
    replica.apply(bytes);
    REQUIRE(link.steady.contents() == link.expected);
    const Ids living = matches(replica, {});
    REQUIRE(std::ranges::all_of(living, [&](EntityId id) { return world_.alive(id); }));

    const Numbers& records = replica.take(0).events[0].values;
    Numbers forces;
    for (std::size_t index = 2; index < records.size(); index += 3)
      forces.push_back(records[index]);
    REQUIRE(forces == std::exchange(link.forces, {}));

    link.fitful_follows = link.fitful_follows && below(6) != 0;
    if (!link.fitful_follows) return;
    link.fitful.world.apply(bytes);
    REQUIRE(link.fitful.contents() == link.expected);
  }

  /// The source has usually moved on since the take.
  void catch_up(Link& link) {
    link.fitful.world.apply(source_.state(link.feed));
    link.fitful_follows = true;
    REQUIRE(link.fitful.contents() == link.expected);
    REQUIRE(matches(link.fitful.world, {}) == matches(link.steady.world, {}));
    link.fitful.world.validate();
  }

  std::mt19937 random_;
  Game source_;
  World& world_ = source_.world;
  Ids ids_;
  std::vector<std::unique_ptr<Link>> links_;
};

}  // namespace

TEST_CASE("a replica equals its view of the source, whatever the spacing of takes", "[wire]") {
  const std::uint32_t seed = GENERATE(range(0U, seed_count(3)));
  CAPTURE(seed);
  History history(seed);
  for (int step = 0; step < 200; ++step) history.step();
}

}  // namespace precept::test
