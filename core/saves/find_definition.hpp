#pragma once

#include <optional>

#include "core/saves/tables.hpp"
#include "core/state/state.hpp"

// Each finds the world's definition that has a table's name.

namespace precept {

[[nodiscard]] inline std::optional<ComponentId> find_component(const State& state,
                                                               const Table& table) {
  for (ComponentId id = 0; id < state.store.component_count(); ++id) {
    if (state.store.component(id).definition.name == table.name) return id;
  }
  return std::nullopt;
}

/// A local only for a table of that kind, and then the latest of its name.
[[nodiscard]] inline std::optional<ResourceId> find_resource(const State& state,
                                                             const Table& table) {
  for (ResourceId id = state.store.resource_count(); id-- > 0;) {
    if (state.store.resource(id).definition.name == table.name &&
        (state.scope(id) == ResourceScope::local) == (table.kind == TableKind::local)) {
      return id;
    }
  }
  return std::nullopt;
}

[[nodiscard]] inline std::optional<EventId> find_event(const State& state, const Table& table) {
  for (EventId id = 0; id < state.event_count(); ++id) {
    if (state.event(id).definition.name == table.name) return id;
  }
  return std::nullopt;
}

}  // namespace precept
