#include "core/state/state.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.hpp"
#include "core/state/held_handles.hpp"
#include "core/store/time.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

void check_no_cascade(const std::string& name, std::span<const FieldSpec> fields) {
  for (const FieldSpec& field : fields) {
    if (field.meaning == Meaning::cascading_entity) {
      refuse_field(name, field, "cannot cascade: only a component has an entity to destroy");
    }
  }
}

}  // namespace

State::State(EntityLimits limits, std::uint32_t origin) : store(limits, origin) {
  const std::array<FieldSpec, time_field_count> time_fields{
      {{"dt", Storage::f64}, {"elapsed", Storage::f64}, {"tick", Storage::f64}}};
  add_resource("Time", time_fields, ResourceScope::world);
}

ComponentId State::add_component(std::string name, std::span<const FieldSpec> fields,
                                 bool presentation) {
  check_name_is_free(name);
  check_defaults(name, fields);
  for (const FieldSpec& field : fields) {
    if (presentation && (is_entity(field.meaning) || field.meaning == Meaning::entity_list)) {
      refuse_field(name, field, "cannot name an entity in a presentation component");
    }
  }
  const ComponentId id = store.add_component(std::move(name), fields);
  store.component(id).presentation = presentation;
  try {
    references.add_component(id);
  } catch (...) {
    store.drop_last_component();
    throw;
  }
  return id;
}

ResourceId State::add_resource(std::string name, std::span<const FieldSpec> fields,
                               ResourceScope scope) {
  const bool awaited = scope == ResourceScope::awaited;
  if (awaited) scope = ResourceScope::local;
  if (scope != ResourceScope::local) check_name_is_free(name);
  check_defaults(name, fields);
  check_no_cascade(name, fields);
  const ResourceId id = store.add_resource(std::move(name), fields);
  try {
    scopes_.push_back(scope);
    references.add_resource(id);
  } catch (...) {
    scopes_.resize(id);
    store.drop_last_resource();
    throw;
  }
  store.resource(id).awaited = awaited;
  store.resource(id).reset();
  return id;
}

EventId State::add_event(std::string name, std::span<const FieldSpec> fields, EventScope scope) {
  check_name_is_free(name);
  check_defaults(name, fields);
  check_no_cascade(name, fields);
  for (const FieldSpec& field : fields) {
    if (field.meaning == Meaning::buffer) refuse_field(name, field, "cannot be a buffer");
  }
  events_.push_back(std::make_unique<EventLog>(Definition(std::move(name), fields, 1), scope));
  return event_count() - 1;
}

const Definition& State::definition(DefinitionId id) const {
  if (id.kind == DefinitionId::component) return store.component(id.number).definition;
  return id.kind == DefinitionId::event ? event(id.number).definition
                                        : store.resource(id.number).definition;
}

void State::check_name_is_free(const std::string& name) const {
  bool taken =
      std::ranges::any_of(events_, [&](const auto& log) { return log->definition.name == name; });
  for (ComponentId id = 0; id < store.component_count(); ++id) {
    taken |= store.component(id).definition.name == name;
  }
  for (ResourceId id = 0; id < store.resource_count(); ++id) {
    taken |= scopes_[id] != ResourceScope::local && store.resource(id).definition.name == name;
  }
  if (taken) throw_error(ErrorCode::duplicate_name, "two definitions are named \"{}\"", name);
}

void State::check_defaults(const std::string& name, std::span<const FieldSpec> fields) const {
  for (const FieldSpec& field : fields) {
    if ((is_entity(field.meaning) || field.meaning == Meaning::entity_list) && field.initial != 0) {
      refuse_field(name, field, "cannot name an entity by default");
    }
    if (is_handle(field.meaning) && !handles.is_live(field.initial, field.meaning)) {
      refuse_field(name, field, "has a default that is not a live handle of its kind");
    }
  }
}

void State::check_event(EventId id) const {
  if (id >= events_.size()) {
    throw_error(ErrorCode::invalid_argument, "there is no event {}", id);
  }
}

void State::start_tick(double dt) noexcept {
  Resource& time = store.resource(time_resource);
  std::array<double, time_field_count> values{};
  read_fields(time.cell.row, time.definition.layout, 0, values);
  values[time_dt] = dt;
  values[time_elapsed] += dt;
  values[time_tick] += 1;
  write_fields(time.cell.row, time.definition.layout, 0, values);
  time.cell.touched = 1;

  for (ResourceId id = 0; id < scopes_.size(); ++id) {
    if (scopes_[id] == ResourceScope::shared) store.resource(id).reset();
  }
  for (const auto& log : events_) log->start_tick();
}

void State::end_tick() noexcept {
  for (const auto& log : events_) log->end_tick();
  for (ComponentId id = 0; id < store.component_count(); ++id) {
    RecordLog& removals = store.component(id).removals;
    if (!removals.has_cursors()) continue;
    removals.limit_backlogs();
    removals.forget_before(removals.end());
  }
}

std::uint64_t State::tick_number() const {
  const Resource& time = store.resource(time_resource);
  return static_cast<std::uint64_t>(
      read_field(time.cell.row, time.definition.layout.fields[time_tick], 0));
}

void State::validate() const {
  store.validate();
  handles.validate();
  references.validate();
  for_each_held_handle(*this, [&](Handle handle, Meaning meaning) {
    check_invariant(handles.is_live(handle, meaning), "a held handle is live, and of its kind");
  });
}

}  // namespace precept
