#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/events/event_log.hpp"
#include "core/state/references.hpp"
#include "core/store/handles.hpp"
#include "core/store/store.hpp"

namespace precept {

enum class ResourceScope : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/state/resource_scopes.def"
#undef ENUMERATOR
};

/// All that rules read and change: the store, and what gives its contents their meaning and their
/// lifetimes. Readers of its changes must not outlive it.
class State {
 public:
  /// It starts with `Time`.
  explicit State(EntityLimits limits, std::uint32_t origin = 0);

  /// The three kinds share one set of names. A call that throws adds nothing.
  ComponentId add_component(std::string name, std::span<const FieldSpec> fields,
                            bool presentation = false);
  ResourceId add_resource(std::string name, std::span<const FieldSpec> fields, ResourceScope scope);
  EventId add_event(std::string name, std::span<const FieldSpec> fields, EventScope scope);

  [[nodiscard]] std::uint32_t event_count() const {
    return static_cast<std::uint32_t>(events_.size());
  }
  /// Throws `invalid_argument` for an id that was not given out.
  void check_event(EventId id) const;
  /// An event never moves.
  [[nodiscard]] const EventLog& event(EventId id) const { return *events_[id]; }
  [[nodiscard]] EventLog& event(EventId id) { return *events_[id]; }

  [[nodiscard]] const Definition& definition(DefinitionId id) const;
  [[nodiscard]] ResourceScope scope(ResourceId id) const { return scopes_[id]; }

  /// Advances `Time` and resets the shared resources.
  void start_tick(double dt) noexcept;
  /// Expires records. It follows every `start_tick`, even if a rule failed.
  void end_tick() noexcept;
  [[nodiscard]] std::uint64_t tick_number() const;

  void validate() const;

  Store store;
  Handles handles;
  ChangeLog changes;
  References references{store, changes, handles};

 private:
  void check_name_is_free(const std::string& name) const;
  void check_defaults(const std::string& name, std::span<const FieldSpec> fields) const;

  std::vector<std::unique_ptr<EventLog>> events_;
  /// Each resource's scope.
  std::vector<ResourceScope> scopes_;
};

}  // namespace precept
