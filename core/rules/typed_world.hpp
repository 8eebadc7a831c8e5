#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/rules/runnable.hpp"
#include "core/world.hpp"

namespace precept {
inline namespace typed {

/// A `World` in terms of described structs and C++ rules, for native programs. A struct is defined
/// in it when it is first used. Calls fail as the world's own do.
class TypedWorld {
 public:
  explicit TypedWorld(const std::vector<Runnable>& rules = {}, const WorldOptions& options = {});

  /// These give a unique or an event another scope, and must come before its first use.
  template <detail::UniqueData T>
  void define(ResourceScope scope) {
    add_definition(detail::schema_of<T>(), scope, EventScope::two_ticks);
  }
  template <detail::EventData T>
  void define(EventScope scope) {
    add_definition(detail::schema_of<T>(), ResourceScope::world, scope);
  }

  /// Replaces what `tick` runs, and keeps the state.
  void set_rules(const std::vector<Runnable>& rules);
  void enable(const Runnable& runnable, bool enabled);
  /// A rule that throws ends these with a `RuleFailure` that names it.
  void tick(double dt);
  /// Runs it once, listed or not.
  void run(const Runnable& runnable);

  template <detail::ComponentData... Ts>
  Entity spawn(const Ts&... parts) {
    const std::array<ComponentId, sizeof...(Ts)> components{id<Ts>()...};
    return Entity(world_.spawn(components, doubles(parts...)));
  }
  /// Returns whether it was alive.
  bool destroy(Entity entity) { return world_.destroy(entity.id()); }
  [[nodiscard]] bool alive(Entity entity) const { return world_.alive(entity.id()); }

  template <detail::ComponentData T>
  [[nodiscard]] std::optional<T> get(Entity entity) {
    std::array<double, detail::field_count<T>> values{};
    if (!world_.get(entity.id(), id<T>(), values)) return std::nullopt;
    return detail::from_doubles<T>(values.data());
  }
  /// Adds it if it is absent. Throws `dead_entity`.
  template <detail::ComponentData T>
  void set(Entity entity, const T& value) {
    world_.set(entity.id(), id<T>(), updates(doubles(value)));
  }
  /// Returns whether it was there.
  template <detail::ComponentData T>
  bool remove(Entity entity) {
    return world_.remove(entity.id(), id<T>());
  }

  /// The same for a unique, which is present with its defaults from its first use.
  template <detail::UniqueData T>
  [[nodiscard]] std::optional<T> get() {
    std::array<double, detail::field_count<T>> values{};
    if (!world_.get_resource(id<T>(), values)) return std::nullopt;
    return detail::from_doubles<T>(values.data());
  }
  template <detail::UniqueData T>
  void set(const T& value) {
    world_.set_resource(id<T>(), updates(doubles(value)));
  }
  template <detail::UniqueData T>
  bool remove() {
    return world_.remove_resource(id<T>());
  }

  /// Input for the next tick.
  template <detail::EventData T>
  void emit(const T& record) {
    world_.emit(id<T>(), doubles(record));
  }
  /// The records that the last tick's rules emitted.
  template <detail::EventData T>
  [[nodiscard]] std::vector<T> events() {
    const RecordSpan records = world_.events(id<T>());
    std::vector<T> result(records.count);
    for (std::uint32_t i = 0; i < records.count; ++i)
      result[i] = detail::from_doubles<T>(records[i].data());
    return result;
  }

  /// Those that have all of these components, in slot order.
  template <detail::ComponentData... Ts>
  [[nodiscard]] std::vector<Entity> entities() {
    return matches({{id<Ts>()...}, {}});
  }

  /// Store the result before the next tick or run ends.
  [[nodiscard]] String intern(std::u16string_view text) {
    return std::bit_cast<String>(world_.intern(text));
  }
  [[nodiscard]] std::u16string_view text(String string) const {
    return world_.text(detail::encode(string));
  }

  /// For feeds, bulk spawns, the hash and the rest.
  [[nodiscard]] World& untyped() { return world_; }
  /// The number by which that knows a component, unique or event.
  template <detail::Data T>
  [[nodiscard]] std::uint32_t id() {
    return id_of(detail::schema_of<T>());
  }

 private:
  using PlanPointer = std::shared_ptr<const detail::Plan>;
  using KnownRules = std::vector<std::pair<PlanPointer, RuleId>>;

  template <class... Ts>
  static auto doubles(const Ts&... values) {
    std::array<double, (0 + ... + detail::field_count<Ts>)> result{};
    [[maybe_unused]] double* out = result.data();
    ((out = detail::to_doubles(values, out)), ...);
    return result;
  }

  /// Valid until the next call.
  std::span<const FieldValue> updates(std::span<const double> values);
  std::vector<Entity> matches(const Filter& filter);
  std::uint32_t add_definition(const detail::Schema& schema, ResourceScope resource_scope,
                               EventScope event_scope);
  std::uint32_t id_of(const detail::Schema& schema);
  /// Adds the plan, and its members, unless the world has them. Notes each in `reached`.
  RuleId find_or_add(const PlanPointer& plan, Registration registration, KnownRules& reached);
  RuleId add_plan(const PlanPointer& plan, std::vector<RuleId> members, Registration registration);
  [[noreturn]] void name_culprit(const RuleFailure& failure) const;

  World world_;
  std::vector<std::pair<const detail::Schema*, std::uint32_t>> definitions_;
  KnownRules rules_;
  std::vector<FieldValue> updates_;
};

}  // namespace typed
}  // namespace precept
