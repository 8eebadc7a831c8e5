#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <map>
#include <random>
#include <set>

#include "tests/core/worlds.hpp"

namespace precept::test {
namespace {

constexpr std::array storages{Storage::f32, Storage::f64, Storage::u8, Storage::i16};
/// Components past those of `storages` are tags.
constexpr ComponentId component_count = 6;

bool is_tag(ComponentId component) { return component >= storages.size(); }

struct BySlot {
  bool operator()(EntityId first, EntityId second) const {
    return std::pair((first - 1) % max_entities, first) <
           std::pair((second - 1) % max_entities, second);
  }
};

using IdSet = std::set<EntityId, BySlot>;
using Holders = std::map<EntityId, double, BySlot>;

struct ModelFeed {
  FeedId id = 0;
  Components components;
  std::array<Holders, component_count> at_last_take;
  std::array<IdSet, component_count> written;
  IdSet reported;
};

/// Does everything both to a world and to plain maps, and compares them.
class Trial {
 public:
  explicit Trial(std::uint32_t seed) : random_(seed) {
    for (ComponentId id = 0; id < component_count; ++id) {
      if (is_tag(id)) {
        add_tag(world_, std::to_string(id));
      } else {
        add_number(world_, std::to_string(id), storages[id]);
      }
    }
    // The trial's entities then lie on both sides of a page's edge.
    filler_ = add_tag(world_, "Filler");
    spawn_many(world_, slots_per_page - (3 * lanes_per_block), {filler_});
  }

  void step() {
    const std::uint32_t choice = below(100);
    if (choice < 15) {
      spawn_some(1);
    } else if (choice < 18) {
      spawn_some(below(140));
    } else if (choice < 30) {
      destroy(any_id());
    } else if (choice < 33) {
      destroy_stretch();
    } else if (choice < 60) {
      write(any_id(), below(component_count));
    } else if (choice < 78) {
      remove(any_id(), below(component_count));
    } else if (choice < 82) {
      open_or_close_feed();
    } else if (choice < 94) {
      if (!feeds_.empty()) check_batch(feeds_[below(feeds_.size())]);
    } else {
      check_query();
    }
    world_.validate();
  }

 private:
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random_() % limit); }

  Components some_components(std::uint32_t most) {
    Components chosen{0, 1, 2, 3, 4, 5};
    std::shuffle(chosen.begin(), chosen.end(), random_);
    chosen.resize(below(most + 1));
    return chosen;
  }

  /// Often the same as a moment ago, and sometimes dead.
  EntityId any_id() {
    if (!spawned_.empty() && below(3) == 0) recent_ = spawned_[below(spawned_.size())];
    return recent_;
  }

  void spawn_some(std::size_t count) {
    const Components components = some_components(3);
    const double value = below(4);
    for (const EntityId id : count == 1 ? Ids{spawn(world_, components, value)}
                                        : spawn_many(world_, count, components, value)) {
      if (!ever_.insert(id).second) FAIL("an id was given out twice");
      spawned_.push_back(id);
      alive_.insert(id);
      for (const ComponentId component : components) holders_[component][id] = value;
      recent_ = id;
    }
  }

  void destroy(EntityId id) {
    REQUIRE(world_.destroy(id) == (alive_.erase(id) == 1));
    for (Holders& holders : holders_) holders.erase(id);
  }

  void destroy_stretch() {
    const std::size_t first = below(spawned_.size() + 1);
    const std::size_t end = std::min<std::size_t>(spawned_.size(), first + below(200));
    for (std::size_t index = first; index < end; ++index) destroy(spawned_[index]);
  }

  void write(EntityId id, ComponentId component) {
    const double value = below(4);
    const auto call = [&] {
      is_tag(component) ? world_.set(id, component, {}) : set(world_, id, component, value);
    };
    if (!alive_.contains(id)) {
      REQUIRE(refuses(ErrorCode::dead_entity, call));
      return;
    }
    call();
    const auto [held, added] = holders_[component].try_emplace(id, value);
    if (added || (!is_tag(component) && held->second != value)) {
      for (ModelFeed& feed : feeds_) feed.written[component].insert(id);
    }
    held->second = value;
    if (!is_tag(component)) REQUIRE(get(world_, id, component) == value);
  }

  void remove(EntityId id, ComponentId component) {
    REQUIRE(world_.alive(id) == alive_.contains(id));
    REQUIRE(world_.has(id, component) == holders_[component].contains(id));
    REQUIRE(world_.remove(id, component) == (holders_[component].erase(id) == 1));
  }

  void open_or_close_feed() {
    if (feeds_.size() == 3) {
      const auto closing = feeds_.begin() + below(feeds_.size());
      world_.close(closing->id);
      feeds_.erase(closing);
    } else {
      const Components components = some_components(component_count);
      feeds_.push_back({world_.watch(components, {}), components});
    }
  }

  void check_list(const Packed& list, ComponentId component, const Ids& expected) {
    REQUIRE(ids_of(list) == expected);
    if (is_tag(component)) return;
    std::vector<double> values;
    values.reserve(expected.size());
    for (const EntityId id : expected) values.push_back(holders_[component].at(id));
    REQUIRE(values_of(list, storages[component]) == values);
  }

  void check_batch(ModelFeed& feed) {
    const Batch& batch = world_.take(feed.id);
    Ids destroyed;
    for (const EntityId id : feed.reported) {
      if (!alive_.contains(id)) destroyed.push_back(id);
    }
    for (const EntityId id : destroyed) feed.reported.erase(id);
    REQUIRE(ids_of(batch.destroyed) == destroyed);

    for (std::size_t index = 0; index < feed.components.size(); ++index) {
      const ComponentId component = feed.components[index];
      Holders& before = feed.at_last_take[component];
      Ids added;
      Ids changed;
      Ids removed;
      for (const auto& [id, value] : holders_[component]) {
        if (!before.contains(id)) {
          added.push_back(id);
        } else if (feed.written[component].contains(id)) {
          changed.push_back(id);
        }
      }
      for (const auto& [id, value] : before) {
        if (!holders_[component].contains(id)) removed.push_back(id);
      }
      check_list(batch.components[index].added, component, added);
      check_list(batch.components[index].changed, component, changed);
      REQUIRE(ids_of(batch.components[index].removed) == removed);
      feed.reported.insert(added.begin(), added.end());
      feed.written[component].clear();
      before = holders_[component];
    }
  }

  void check_query() {
    Filter filter{some_components(2), some_components(2)};
    Ids expected;
    for (const EntityId id : alive_) {
      const auto holds = [&](ComponentId component) { return holders_[component].contains(id); };
      if (std::ranges::all_of(filter.required, holds) &&
          std::ranges::none_of(filter.excluded, holds)) {
        expected.push_back(id);
      }
    }
    if (filter.required.empty()) filter.excluded.push_back(filler_);
    REQUIRE(world_.count(filter) == expected.size());
    REQUIRE(matches(world_, filter) == expected);
    for (const ComponentId component : filter.required) {
      world_.columns(filter, component, columns_);
      check_list(columns_, component, expected);
    }
  }

  std::mt19937 random_;
  /// Slots retire within a trial.
  World world_{{.limits = {.final_generation = 2}}};
  ComponentId filler_ = 0;
  Packed columns_;

  Ids spawned_;
  EntityId recent_ = 0;
  IdSet ever_;
  IdSet alive_;
  std::array<Holders, component_count> holders_;
  std::vector<ModelFeed> feeds_;
};

}  // namespace

TEST_CASE("random operations leave the store, queries and feeds as a plain model has them") {
  const std::uint32_t seed = GENERATE(range(0U, 8U));
  CAPTURE(seed);
  Trial trial(seed);
  for (int step = 0; step < 600; ++step) trial.step();
}

}  // namespace precept::test
