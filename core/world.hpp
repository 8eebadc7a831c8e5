#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/changes/batch.hpp"
#include "core/error.hpp"
#include "core/feeds/where.hpp"
#include "core/kernel/kernel.hpp"
#include "core/kernel/report.hpp"
#include "core/kernel/rule_failure.hpp"
#include "core/kernel/rule_spec.hpp"
#include "core/query/join.hpp"
#include "core/query/packed.hpp"
#include "core/saves/held_objects.hpp"
#include "core/state/memory_report.hpp"
#include "core/state/state.hpp"
#include "core/store/time.hpp"
#include "core/store/values.hpp"
#include "core/wire/header.hpp"

namespace precept {

class ByteWriter;
class Encoder;
struct EncoderScratch;
class Feed;
class History;
struct Patch;
class Pool;
class Receiver;
class RecordEncoder;
class Redefinition;
class Schedule;
class Searches;
struct SortKey;
class StateHasher;
class Subscription;
class Timeline;
class ViewContext;
struct Snapshot;

struct WorldOptions {
  std::uint64_t seed = 0;
  /// Counts the caller of `tick`. More than one needs a `pool`, which must outlive the world.
  std::uint32_t threads = 1;
  Pool* pool = nullptr;
  EntityLimits limits{};
  /// 0 to 15. Worlds of different origins spawn different ids.
  std::uint32_t origin = 0;
  /// Lets replicas tell this world's batches from any other's, so it should be random.
  std::uint32_t sender = 0;
  /// Whether `tick` and `run` end with `free_handles`. A host that keeps anything by handle turns
  /// this off and makes that call itself, to learn which were freed.
  bool frees_handles = true;
};

/// One component of a bulk spawn, with a source for each of its fields.
struct SpawnPart {
  ComponentId component = 0;
  std::span<const FieldSource> fields;
};

/// The memory that reading and applying one batch may take, unless the caller says otherwise.
inline constexpr std::uint64_t default_batch_budget = std::uint64_t{512} << 20U;

/// The number of a checkpoint, feed or subscription that has ended is given out again.
using CheckpointId = std::uint32_t;
using FeedId = std::uint32_t;
using SubscriptionId = std::uint32_t;

/// Whether `free_handles` may put its work off until enough has happened to pay for it.
enum class Urgency : std::uint8_t { when_due, now };

/// A store, the rules that run on it, and the feeds that report its changes, for use from one
/// thread. A call that fails throws `Error` or `std::bad_alloc` and, unless it runs rules, leaves
/// the world unchanged. From inside a rule, the calls that are not `const` throw `world_busy`,
/// apart from those that make and pin handles.
///
/// Every field's value is given as a double. An entity field takes 0 or a living id (else
/// `dead_entity`), and a string or object field a live handle of its kind.
class World {
 public:
  explicit World(const WorldOptions& options = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// Definitions may be added at any time, and share one set of names. They keep their defaults'
  /// handles alive. Only a component's fields may cascade. For `presentation`, see
  /// `Component`.
  ComponentId add_component(std::string name, std::span<const FieldSpec> fields,
                            bool presentation = false);
  /// It is present from the start, with its defaults.
  ResourceId add_resource(std::string name, std::span<const FieldSpec> fields,
                          ResourceScope scope = ResourceScope::world);
  EventId add_event(std::string name, std::span<const FieldSpec> fields,
                    EventScope scope = EventScope::two_ticks);
  /// Gives a definition other fields or defaults, and converts its values as `Conversion` does. The
  /// rules that use it must be replaced before any runs. `awaited` is for a local: see `Resource`.
  /// Until `end_redefining`, the only calls allowed are these, those that make handles, and either
  /// those that replace the rules or a load.
  void redefine(DefinitionId id, std::span<const FieldSpec> fields, bool awaited = false);
  /// Keeps the new versions, or goes back to the old if nothing else has changed meanwhile.
  void end_redefining(bool keep) noexcept;

  /// A new handle must be stored or pinned before the next `free_handles`. These calls and `text`
  /// are for the world's own thread alone.
  [[nodiscard]] Handle intern(std::u16string_view text) { return state_.handles.intern(text); }
  /// A handle under which the host keeps an object.
  [[nodiscard]] Handle add_object() { return state_.handles.add_object(); }
  /// Valid until the handle is freed.
  [[nodiscard]] std::u16string_view text(Handle handle) const {
    return state_.handles.text(handle);
  }
  /// Keeps a handle that something outside the world holds, such as a kernel. Pins are counted.
  void pin(Handle handle) { state_.handles.pin(handle); }
  void unpin(Handle handle) { state_.handles.unpin(handle); }
  /// Frees the handles that are neither pinned nor held by the state or a feed's last batch, and
  /// returns them, valid until the next handle is made. It is nearly free when no sweep is due, so
  /// memory stays flat if it is called after each tick and before each call that makes handles.
  std::span<const Handle> free_handles(Urgency urgency = Urgency::when_due);

  /// `values` has every field of the first component, then of the second, and so on. No component
  /// may be given twice.
  EntityId spawn(std::span<const ComponentId> components, std::span<const double> values);
  /// Spawns one entity for each element of `ids` and writes its id there, as single spawns would
  /// unless their mix is rare.
  void spawn_many(std::span<const SpawnPart> parts, std::span<double> ids);
  /// Returns whether it was alive. It cascades, and fields that named the destroyed become 0.
  bool destroy(EntityId id);
  [[nodiscard]] bool alive(EntityId id) const {
    return state_.store.entities().find(id).has_value();
  }

  /// False for a dead id.
  [[nodiscard]] bool has(EntityId id, ComponentId component) const;
  /// If the entity has the component, writes every field to the front of `values`.
  [[nodiscard]] bool get(EntityId id, ComponentId component, std::span<double> values) const;
  /// Updates these fields, first adding the component with its defaults if it is absent. Throws
  /// `dead_entity`.
  void set(EntityId id, ComponentId component, std::span<const FieldValue> values);
  /// Fills `out` with the ids, as doubles, and their fields. Throws unless each has the component.
  void get_many(std::span<const double> ids, ComponentId component, Packed& out) const;
  /// `set` for each id in turn, or for none if it throws. By field, `columns` has a value of its
  /// storage for each id, or null to leave it alone.
  void set_many(std::span<const double> ids, ComponentId component,
                std::span<const std::byte* const> columns);
  /// Returns whether it had the component; false for a dead id.
  bool remove(EntityId id, ComponentId component);

  /// The same for resources.
  [[nodiscard]] bool has_resource(ResourceId resource) const;
  [[nodiscard]] bool get_resource(ResourceId resource, std::span<double> values) const;
  void set_resource(ResourceId resource, std::span<const FieldValue> values);
  /// Call after altering, in place, fields that name no entity. The slot has the component.
  void touch(Slot slot, ComponentId component) noexcept;
  /// Call after altering one of its buffers in place.
  void touch_resource(ResourceId resource);
  bool remove_resource(ResourceId resource);

  /// Adds a record, with a value for each field, which expires when the next tick ends. An entity
  /// field may name the dead.
  void emit(EventId event, std::span<const double> values);
  /// The records that the last tick's rules emitted, valid until the next `emit`, `tick` or `run`.
  [[nodiscard]] RecordSpan events(EventId event) const;

  /// Fills `out` with the ids of the entities in which any of these entity fields of the component
  /// names `target`, each once. A dead id has none.
  void referrers(EntityId target, ComponentId component, std::span<const std::uint32_t> fields,
                 Packed& out);

  [[nodiscard]] std::uint32_t count(const Filter& filter) const;
  /// False for a dead id.
  [[nodiscard]] bool matches(const Filter& filter, EntityId id) const;
  /// Fills `out` with the ids of the matches.
  void entities(const Filter& filter, Packed& out) const;
  /// The same for at most `most` of them, after skipping `skipped`, which are only counted.
  void entities(const Filter& filter, std::uint32_t skipped, std::uint32_t most, Packed& out) const;
  /// The same for those from block `first` on, in at most `most_blocks` blocks, at a cost that does
  /// not depend on the rest. Returns the block from which to go on, or 0 if there are no more.
  Block entities_from(const Filter& filter, Block first, std::uint32_t most_blocks,
                      Packed& out) const;
  /// Fills `out` with the ids and with the fields of a component that the filter requires.
  void columns(const Filter& filter, ComponentId component, Packed& out) const;
  /// Fills `out` with the ids, and the fields of a `component` if one is given, after a stable sort
  /// by each key in turn. The filter must require all of those components.
  void sorted(const Filter& filter, std::span<const SortKey> keys,
              std::optional<ComponentId> component, Packed& out);
  /// Fills `out` with the ids of the matches in the region, in slot order or nearest first. While
  /// such calls keep coming, the region's component is watched and has a spatial index.
  void search(const Filter& filter, const Region& region, bool nearest_first, Packed& out);

  /// Prepares the kernels, and passes on what that throws. Listed rules take effect in the order
  /// they were added. Rules and sets share their ids and one set of names.
  RuleId add_rule(RuleSpec spec, Registration registration = Registration::listed);
  RuleId add_rule(std::string name, std::vector<Term> terms, std::unique_ptr<Kernel> kernel,
                  Registration registration = Registration::listed);
  RuleId add_set(SetSpec spec, Registration registration = Registration::listed);
  /// Makes `listed` the list, and removes every rule and set that it does not lead to. A proposed
  /// one takes over the enabled flag, counts and cursors of the removed one with its name.
  void set_rules(std::span<const RuleId> listed);
  /// Removes the proposed rules and sets.
  void withdraw();
  void enable(RuleId rule, bool enabled);
  /// The rule's own flag, whatever those of its sets are.
  [[nodiscard]] bool enabled(RuleId rule) const;

  /// Advances `Time` by `dt`, which must be finite, resets the shared resources, runs the listed
  /// rules and expires records. After a `RuleFailure` the world is valid, but which of the tick's
  /// writes landed is unspecified.
  void tick(double dt);
  /// Runs one rule or set, listed or not. Time and records do not age. Fails as `tick` does.
  void run(RuleId rule);
  /// Whether a call has lacked the memory to carry out cascades and clear fields that name the
  /// dead.
  [[nodiscard]] bool is_unsettled() const { return state_.references.was_interrupted(); }
  /// Carries out what such a call has left undone, as ticks, saves, checkpoints, takes and hashes
  /// do first.
  void settle();
  /// The listed rules, in order.
  [[nodiscard]] std::vector<RuleReport> explain() const;
  /// The same without `conflicts` and `fused_with`, which may grow as the square of the list.
  [[nodiscard]] std::vector<RuleReport> outline() const;
  /// See `Schedule::stats`.
  [[nodiscard]] std::vector<RuleStats> stats();
  /// See `Schedule::timeline`.
  const Timeline& timeline(bool records);
  /// Whether a rule is running.
  [[nodiscard]] bool busy() const { return busy_; }

  /// Opens a feed, whose first take has the whole of these definitions' state as added.
  FeedId watch(std::span<const ComponentId> components, std::span<const ResourceId> resources,
               std::span<const EventId> events = {}, const FeedOptions& options = {});
  /// Everything since the feed's last take, valid until it is next taken or closed. If this
  /// throws, the next take has those changes.
  const Batch& take(FeedId feed);
  /// What the feed's last take returned, provided that it did. This may be called during a tick.
  const Batch& last_batch(FeedId feed);
  /// Gives a feed's region other bounds, as of its next take.
  void move_region(FeedId feed, const Bounds& bounds);
  /// The feed's last batch, for `apply`. The bytes are valid as long as the batch is.
  std::span<const std::byte> encode(FeedId feed);
  /// All that the feed's batches so far add up to, apart from records. A replica that applies this
  /// can follow from the next batch on. The bytes are valid until the next take.
  std::span<const std::byte> encode_state(FeedId feed);
  /// Those records of the feed's last batch that a client may have, or nothing. `view` is the
  /// feed of the client's entities, just after a take. The bytes are valid until the next call.
  std::span<const std::byte> encode_records(FeedId feed, Handle client, FeedId view,
                                            std::span<const Addressing> addressings);
  void close(FeedId feed);

  /// Applies all of another world's batch or state, or none. Throws `damaged_bytes`, `too_large`,
  /// `schema_mismatch`, `batch_gap`, `batch_repeat` or `id_collision`.
  BatchHeader apply(std::span<const std::byte> bytes,
                    std::uint64_t budget_bytes = default_batch_budget);
  /// Takes the next batches for clients to be from another world than the last.
  void change_server();
  /// The same as `apply` for a patch, which it does not check.
  void apply(const Patch& patch);

  /// These three are for a world that predicts another. See `Entities::set_origin` for the first.
  [[nodiscard]] bool set_origin(std::uint32_t origin);
  [[nodiscard]] std::uint64_t seed() const;
  void set_seed(std::uint64_t seed);

  /// Follows a filter's matches, starting from the present ones.
  SubscriptionId subscribe(Filter filter);
  /// The net difference since the last take; a reused slot is an exit and an entry. It is valid
  /// until the subscription is next taken or ended. If this throws, the next take has the changes.
  const MatchChanges& take_matches(SubscriptionId subscription);
  void unsubscribe(SubscriptionId subscription);

  /// Replaces what `out` holds with the whole state. See docs/saves.md.
  void save(ByteWriter& out, const ObjectTexts& objects = {});
  /// The objects that a save or, with `Saving::bytes`, a checkpoint needs the host's help with.
  [[nodiscard]] std::vector<HeldObject> objects(Saving least);
  /// Replaces the whole state. Feeds and subscriptions see every entity go and the new ones come.
  /// Throws `damaged_bytes`, `too_large`, or `schema_mismatch` for data that has no place here.
  void load(std::span<const std::byte> bytes);
  /// `load` in two steps, with no other call in between, and a limit of the caller's on
  /// `load_cost`.
  [[nodiscard]] Snapshot read_save(std::span<const std::byte> bytes, std::uint64_t budget_bytes);
  void load(const Snapshot& read);

  /// Keeps the whole state, objects included, at a cost in proportion to the blocks that have
  /// changed since the last checkpoint or restore. Every component is watched for a while.
  [[nodiscard]] CheckpointId checkpoint();
  /// Goes to a checkpoint, which stays live, at a cost in proportion to the blocks that differ.
  /// Feeds and subscriptions report the difference. An entity that lives on both sides keeps its
  /// presentation components as they are, unless it is to be restored `whole`.
  void restore(CheckpointId checkpoint, bool whole = false);
  void release(CheckpointId checkpoint);
  /// While they are paused, feeds neither gain nor lose records. They must be resumed in the state
  /// in which they were paused.
  void pause_feeds(bool paused);
  /// See `History::scans`.
  [[nodiscard]] std::uint64_t checkpoint_scans() const;

  /// The hash of all that decides later ticks and ids. It is the same on every platform, and does
  /// not depend on when definitions were added, on unused components or on resources at their
  /// defaults. While hashes keep coming, every component is watched and each costs only what has
  /// changed.
  [[nodiscard]] std::uint64_t hash();

  [[nodiscard]] MemoryReport memory() const { return measure_memory(state_); }

  /// For names and layouts.
  [[nodiscard]] const Store& store() const { return state_.store; }
  [[nodiscard]] const State& state() const { return state_; }
  /// Checks every invariant, slowly, and throws `std::logic_error` with the first broken one.
  void validate() const;

 private:
  void check_idle() const {
    if (busy_) refuse_busy();
  }
  [[noreturn]] static void refuse_busy();
  [[nodiscard]] History& history();
  /// `hash_state`, through `hasher_` if there is the memory for that.
  [[nodiscard]] std::uint64_t hash_changes();
  void drop_hasher() noexcept;
  /// The slot of a living entity that has the component.
  [[nodiscard]] std::optional<Slot> find_member(EntityId id, ComponentId component) const;
  [[nodiscard]] Resource& writable_resource(ResourceId resource);
  void check_filter(const Filter& filter) const;
  /// Returns the component. Throws unless the filter requires it.
  [[nodiscard]] const Component& required(const Filter& filter, ComponentId component) const;
  [[nodiscard]] ViewContext& view_context();
  [[nodiscard]] Searches& searches();
  [[nodiscard]] Encoder& encoder_of(FeedId feed);
  /// Runs rules, and leaves the state settled even if one fails.
  template <class Run>
  void run_rules(const Run& run);

  bool busy_ = false;
  bool frees_handles_;
  std::uint32_t sender_;
  State state_;
  std::unique_ptr<Schedule> schedule_;
  /// These four are null until they are needed.
  std::unique_ptr<ViewContext> view_context_;
  std::unique_ptr<Searches> searches_;
  std::unique_ptr<EncoderScratch> encoder_scratch_;
  std::unique_ptr<RecordEncoder> record_encoder_;
  std::vector<std::unique_ptr<Feed>> feeds_;
  /// By feed, and null for one that does not encode.
  std::vector<std::unique_ptr<Encoder>> encoders_;
  std::uint64_t feeds_opened_ = 0;
  /// Null until something is applied.
  std::unique_ptr<Receiver> receiver_;
  std::vector<std::unique_ptr<Subscription>> subscriptions_;
  /// Null in a world that has had no checkpoint lately.
  std::unique_ptr<History> history_;
  /// Null in a world that has not been hashed lately.
  std::unique_ptr<StateHasher> hasher_;
  std::vector<std::unique_ptr<Redefinition>> redefinitions_;
  /// Working memory for `referrers`.
  std::vector<Slot> holders_;
};

}  // namespace precept
