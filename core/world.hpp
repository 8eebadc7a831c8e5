#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/changes/batch.hpp"
#include "core/error.hpp"
#include "core/query/join.hpp"
#include "core/query/packed.hpp"
#include "core/schedule/kernel.hpp"
#include "core/schedule/report.hpp"
#include "core/schedule/rule_failure.hpp"
#include "core/store/store.hpp"
#include "core/store/time.hpp"
#include "core/store/values.hpp"

namespace precept {

class ChangeLog;
class Feed;
class Pool;
class Schedule;

struct WorldOptions {
  std::uint64_t seed = 0;
  /// Counts the caller of `tick`. More than one needs a `pool`, which must outlive the world.
  std::uint32_t threads = 1;
  Pool* pool = nullptr;
  EntityLimits limits{};
};

/// One component of a bulk spawn, with a source for each of its fields.
struct SpawnPart {
  ComponentId component = 0;
  std::span<const FieldSource> fields;
};

/// Whether `tick` runs a rule, or only `run` does.
enum class Listing : std::uint8_t { listed, on_demand };

/// A closed feed's number is given out again.
using FeedId = std::uint32_t;

/// A store, the rules that run on it, and the feeds that report its changes, for use from one
/// thread. A call that fails throws `Error` or `std::bad_alloc` and, unless it runs rules, leaves
/// the world unchanged. From inside a rule, the calls that are not `const` throw `world_busy`.
class World {
 public:
  explicit World(const WorldOptions& options = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// Definitions may be added at any time. Components and resources share one set of names.
  ComponentId add_component(std::string name, std::span<const FieldSpec> fields);
  /// It is present from the start, with its defaults.
  ResourceId add_resource(std::string name, std::span<const FieldSpec> fields);

  /// `values` has every field of the first component, then of the second, and so on. No component
  /// may be given twice.
  EntityId spawn(std::span<const ComponentId> components, std::span<const double> values);
  /// Spawns one entity for each element of `ids` and writes its id there, as single spawns would.
  void spawn_many(std::span<const SpawnPart> parts, std::span<double> ids);
  /// Returns whether it was alive.
  bool destroy(EntityId id);
  [[nodiscard]] bool alive(EntityId id) const;

  /// False for a dead id.
  [[nodiscard]] bool has(EntityId id, ComponentId component) const;
  /// If the entity has the component, writes every field to the front of `values`.
  [[nodiscard]] bool get(EntityId id, ComponentId component, std::span<double> values) const;
  /// Updates these fields, first adding the component with its defaults if it is absent. Throws
  /// `dead_entity`.
  void set(EntityId id, ComponentId component, std::span<const FieldValue> values);
  /// Returns whether it had the component; false for a dead id.
  bool remove(EntityId id, ComponentId component);

  /// The same for resources.
  [[nodiscard]] bool has_resource(ResourceId resource) const;
  [[nodiscard]] bool get_resource(ResourceId resource, std::span<double> values) const;
  void set_resource(ResourceId resource, std::span<const FieldValue> values);
  bool remove_resource(ResourceId resource);

  [[nodiscard]] std::uint32_t count(const Filter& filter) const;
  /// Fills `out` with the ids of the matches.
  void entities(const Filter& filter, Packed& out) const;
  /// Fills `out` with the ids and with the fields of a component that the filter requires.
  void columns(const Filter& filter, ComponentId component, Packed& out) const;

  /// Prepares the kernel, and passes on what that throws. Listed rules take effect in the order
  /// they were added. Names must differ.
  RuleId add_rule(std::string name, std::vector<Term> terms, std::unique_ptr<Kernel> kernel,
                  Listing listing = Listing::listed);
  /// Advances `Time` by `dt`, which must be finite, and runs the listed rules. After a
  /// `RuleFailure` the world is valid, but which of the tick's writes landed is unspecified.
  void tick(double dt);
  /// Runs one rule, listed or not, and leaves `Time` alone. Fails as `tick` does.
  void run(RuleId rule);
  /// The listed rules, in order.
  [[nodiscard]] std::vector<RuleReport> explain() const;
  /// Whether a rule is running.
  [[nodiscard]] bool busy() const { return busy_; }

  /// Opens a feed, whose first take has the whole of these definitions' state as added.
  FeedId watch(std::span<const ComponentId> components, std::span<const ResourceId> resources);
  /// Everything since the feed's last take, valid until it is next taken or closed. If this
  /// throws, the next take has those changes.
  const Batch& take(FeedId feed);
  void close(FeedId feed);

  /// Of all that decides later ticks and ids. It is the same on every platform, and does not
  /// depend on when definitions were added, on unused components or on resources at their defaults.
  [[nodiscard]] std::uint64_t hash() const;

  /// For names and layouts.
  [[nodiscard]] const Store& store() const { return store_; }
  /// Checks every invariant, slowly, and throws `std::logic_error` with the first broken one.
  void validate() const;

 private:
  void check_idle() const;
  /// The slot of a living entity that has the component.
  [[nodiscard]] std::optional<Slot> find_holder(EntityId id, ComponentId component) const;
  [[nodiscard]] Resource& writable_resource(ResourceId resource);
  [[nodiscard]] std::unique_ptr<Feed>& open_feed(FeedId feed);
  [[nodiscard]] std::uint64_t tick_number() const;

  bool busy_ = false;
  Store store_;
  std::unique_ptr<Schedule> schedule_;
  std::unique_ptr<ChangeLog> change_log_;
  std::vector<std::unique_ptr<Feed>> feeds_;
};

}  // namespace precept
