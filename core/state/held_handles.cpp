#include "core/state/held_handles.hpp"

#include "core/store/unaligned.hpp"

namespace precept {
namespace {

/// Calls `visit(number, FieldLayout)`.
template <class Visit>
void for_each_handle_field(const Definition& definition, const Visit& visit) {
  for (const std::uint32_t number : definition.handle_fields) {
    visit(number, definition.layout.fields[number]);
  }
}

void visit_defaults(const Definition& definition, const HandleVisitor& visit) {
  for_each_handle_field(definition, [&](std::uint32_t, const FieldLayout& field) {
    visit(static_cast<Handle>(field.initial), field.meaning);
  });
}

void visit_packed(const Definition& definition, const Packed& list, const HandleVisitor& visit) {
  for_each_handle_field(definition, [&](std::uint32_t number, const FieldLayout& field) {
    for (std::uint32_t index = 0; index < list.size(); ++index) {
      visit(load<Handle>(list.column(number), index), field.meaning);
    }
  });
}

std::uint32_t record_width(const Definition& definition) {
  return static_cast<std::uint32_t>(definition.layout.fields.size());
}

}  // namespace

void visit_row(const Definition& definition, const std::byte* row, LaneMask lanes,
               const HandleVisitor& visit) {
  for_each_handle_field(definition, [&](std::uint32_t, const FieldLayout& field) {
    for_each_bit(lanes, [&](std::uint32_t lane) {
      visit(load<Handle>(row + field.offset, lane), field.meaning);
    });
  });
}

void visit_records(const Definition& definition, RecordSpan records, const HandleVisitor& visit) {
  for_each_handle_field(definition, [&](std::uint32_t number, const FieldLayout& field) {
    for (std::uint32_t index = 0; index < records.count; ++index) {
      const double value = records[index].last(definition.layout.fields.size())[number];
      visit(static_cast<Handle>(value), field.meaning);
    }
  });
}

void for_each_held_handle(const Definition& definition, const BlockSet& set,
                          const HandleVisitor& visit) {
  if (definition.handle_fields.empty()) return;
  set.for_each_block([&](BlockLanes members) {
    visit_row(definition, set.row(members.block), members.lanes, visit);
  });
}

void for_each_held_handle(const State& state, const HandleVisitor& visit) {
  for (ComponentId id = 0; id < state.store.component_count(); ++id) {
    const Component& component = state.store.component(id);
    const Definition& definition = component.definition;
    if (definition.handle_fields.empty()) continue;
    visit_defaults(definition, visit);
    for_each_held_handle(definition, component.set, visit);
    visit_records(definition, component.removals.since(component.removals.first()), visit);
  }
  for (ResourceId id = 0; id < state.store.resource_count(); ++id) {
    const Resource& resource = state.store.resource(id);
    visit_defaults(resource.definition, visit);
    if (resource.cell.present != 0) visit_row(resource.definition, resource.cell.row, 1, visit);
  }
  for (EventId id = 0; id < state.event_count(); ++id) {
    const EventLog& event = state.event(id);
    visit_defaults(event.definition, visit);
    visit_records(event.definition, event.records().since(event.records().first()), visit);
  }
}

void for_each_held_handle(const State& state, const Batch& batch, const HandleVisitor& visit) {
  for (const ComponentChanges& changes : batch.components) {
    const Definition& definition = state.store.component(changes.component).definition;
    visit_packed(definition, changes.added, visit);
    visit_packed(definition, changes.changed, visit);
  }
  for (const ResourceChanges& changes : batch.resources) {
    if (changes.change != ResourceChange::changed) continue;
    const Definition& definition = state.store.resource(changes.resource).definition;
    visit_records(definition, {changes.values.data(), 1, record_width(definition)}, visit);
  }
  for (const EventChanges& changes : batch.events) {
    const Definition& definition = state.event(changes.event).definition;
    visit_records(definition, {changes.values.data(), changes.count, record_width(definition)},
                  visit);
  }
}

}  // namespace precept
