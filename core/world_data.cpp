// The world's entities, resources and records, as its host reads and changes them.

#include <algorithm>
#include <bit>

#include "core/store/gather.hpp"
#include "core/world.hpp"

namespace precept {
namespace {

template <class... Parts>
[[noreturn]] void refuse(const char* pattern, const Parts&... parts) {
  throw_error(ErrorCode::invalid_argument, pattern, parts...);
}

[[noreturn, gnu::noinline]] void refuse_field_count(const Definition& definition) {
  refuse("\"{}\" has {} fields", definition.name, definition.layout.fields.size());
}

[[noreturn, gnu::noinline]] void refuse_dead(const char* verb, const Definition& definition,
                                             EntityId id) {
  throw_error(ErrorCode::dead_entity, "cannot {} \"{}\" on entity {}, which is not alive", verb,
              definition.name, id);
}

void check_value(const State& state, const Definition& definition, std::uint32_t field,
                 double value) {
  const Meaning meaning = definition.layout.fields[field].meaning;
  if (meaning == Meaning::buffer) refuse("a buffer of \"{}\" is written in place", definition.name);
  if (is_handle(meaning) && !state.handles.is_live(value, meaning)) {
    refuse("a field of \"{}\" takes only a live handle of its kind", definition.name);
  }
  if (!is_entity(meaning) || value == 0) return;
  const EntityId id = id_in_field(value);
  if (id == 0) refuse("an entity field of \"{}\" takes only an id or 0", definition.name);
  if (!state.store.entities().find(id)) {
    throw_error(ErrorCode::dead_entity, "\"{}\" cannot name entity {}, which is not alive",
                definition.name, id);
  }
}

void check_fields(const State& state, const Definition& definition,
                  std::span<const FieldValue> values) {
  for (const FieldValue& value : values) {
    if (value.field >= definition.layout.fields.size()) refuse_field_count(definition);
    if (definition.layout.fields[value.field].meaning == Meaning::number) continue;
    check_value(state, definition, value.field, value.value);
  }
}

/// Calls `visit(field)` for each field that cannot take every number.
template <class Visit>
void for_each_checked_field(const Definition& definition, const Visit& visit) {
  for (const std::uint32_t field : definition.entity_fields) visit(field);
  for (const std::uint32_t field : definition.handle_fields) visit(field);
}

void check_sources(const State& state, const Definition& definition,
                   std::span<const FieldSource> sources, std::size_t count) {
  if (sources.size() != definition.layout.fields.size()) refuse_field_count(definition);
  for_each_checked_field(definition, [&](std::uint32_t field) {
    const FieldSource& source = sources[field];
    if (source.column == nullptr) {
      check_value(state, definition, field, source.constant);
      return;
    }
    const auto* column = static_cast<const std::byte*>(source.column);
    for (std::uint32_t index = 0; index < count; ++index) {
      check_value(state, definition, field, read_field(column, {source.storage}, index));
    }
  });
}

void check_room(const Definition& definition, std::span<double> values) {
  if (values.size() < definition.layout.fields.size()) refuse_field_count(definition);
}

/// Returns whether anything changed.
bool update(std::byte* row, const Layout& layout, std::uint32_t lane,
            std::span<const FieldValue> values) {
  bool changed = false;
  for (const FieldValue& value : values) {
    changed |= write_field(row, layout.fields[value.field], lane, value.value);
  }
  return changed;
}

/// The ids in order, as the longest runs of rising lanes in one block.
std::vector<BlockLanes> runs_of(const Store& store, std::span<const double> ids, const char* verb,
                                const Definition& definition) {
  std::vector<BlockLanes> runs;
  runs.reserve((ids.size() / lanes_per_block) + 2);
  for (std::size_t index = 0; index < ids.size();) {
    const EntityId id = id_in_field(ids[index++]);
    if (id == 0) refuse("an entity id is a positive whole number");
    const auto slot = store.entities().find(id);
    if (!slot) refuse_dead(verb, definition, id);
    // The ids of a query, or of entities that were made together, mostly go from lane to lane.
    const Block block = block_of(*slot);
    std::uint32_t last = lane_of(*slot);
    const LaneMask later = (store.entities().alive().lanes(block) >> last) >> 1U;
    const std::size_t most = std::min<std::size_t>(std::countr_one(later), ids.size() - index);
    const std::uint32_t following = count_ids_from(
        *slot + 1, store.entities().generations(block) + last + 1, ids.subspan(index, most));
    index += following;
    last += following;
    const LaneMask first = only(*slot).lanes;
    if (runs.empty() || runs.back().block != block || runs.back().lanes >= first) {
      runs.push_back({block, 0});
    }
    runs.back().lanes |= bits_through(last) & ~(first - 1);
  }
  return runs;
}

/// Adds the component, with its defaults, where it is absent; or if that throws, nowhere.
void attach_all(Store& store, ComponentId id, std::span<const BlockLanes> runs) {
  const Component& component = store.component(id);
  std::vector<BlockLanes> attached;
  try {
    for (const auto [block, lanes] : runs) {
      const BlockLanes lacking{block, lanes & ~component.set.lanes(block)};
      if (lacking.lanes == 0) continue;
      store.attach(id, attached.emplace_back(lacking));
      for_each_bit(lacking.lanes, [&](std::uint32_t lane) {
        write_defaults(component.set.row(lacking.block), component.definition.layout, lane);
      });
    }
  } catch (...) {
    for (const BlockLanes added : attached) store.erase(id, added);
    throw;
  }
}

void write_column(BlockSet& set, const FieldLayout& field, std::span<const BlockLanes> runs,
                  const std::byte* values) {
  if (!set.watched()) return scatter_field(set, runs, field, values);
  for (const auto [block, lanes] : runs) {
    const LaneMask changed = update_field(set.row(block), field, lanes, values);
    if (changed != 0) set.touch({block, changed});
    values += std::size_t{count_bits(lanes)} * bytes_of(field.storage);
  }
}

}  // namespace

EntityId World::spawn(std::span<const ComponentId> components, std::span<const double> values) {
  check_idle();
  std::size_t field_count = 0;
  for (const ComponentId id : components) {
    state_.store.check_component(id);
    const Definition& definition = state_.store.component(id).definition;
    const std::size_t first = field_count;
    field_count += definition.layout.fields.size();
    if (field_count > values.size()) break;
    for_each_checked_field(definition, [&](std::uint32_t field) {
      check_value(state_, definition, field, values[first + field]);
    });
  }
  if (values.size() != field_count) refuse("a spawn needs one value for each field");

  const BlockLanes place = state_.store.spawn(components, 1).front();
  const std::uint32_t lane = lowest_bit(place.lanes);
  for (const ComponentId id : components) {
    const Component& component = state_.store.component(id);
    write_fields(component.set.row(place.block), component.definition.layout, lane, values);
    values = values.subspan(component.definition.layout.fields.size());
    state_.references.note_component(id);
  }
  return state_.store.entities().id(slot_at(place.block, lane));
}

void World::spawn_many(std::span<const SpawnPart> parts, std::span<double> ids) {
  check_idle();
  std::vector<ComponentId> components;
  components.reserve(parts.size());
  for (const SpawnPart& part : parts) {
    state_.store.check_component(part.component);
    const Definition& definition = state_.store.component(part.component).definition;
    check_sources(state_, definition, part.fields, ids.size());
    components.push_back(part.component);
    state_.references.note_component(part.component);
  }

  std::uint32_t done = 0;
  for (const BlockLanes& place : state_.store.spawn(components, ids.size())) {
    for (const SpawnPart& part : parts) {
      const Component& component = state_.store.component(part.component);
      for (std::size_t field = 0; field < part.fields.size(); ++field) {
        fill_field(component.set.row(place.block), component.definition.layout.fields[field],
                   place.lanes, part.fields[field], done);
      }
    }
    write_ids(place, state_.store.entities().generations(place.block), &ids[done]);
    done += count_bits(place.lanes);
  }
}

bool World::destroy(EntityId id) {
  check_idle();
  const auto slot = state_.store.entities().find(id);
  if (slot) state_.references.destroy(*slot);
  return slot.has_value();
}

bool World::has(EntityId id, ComponentId component) const {
  return find_member(id, component).has_value();
}

bool World::get(EntityId id, ComponentId component, std::span<double> values) const {
  const auto slot = find_member(id, component);
  const Component& found = state_.store.component(component);
  check_room(found.definition, values);
  if (!slot) return false;
  read_fields(found.set.row(block_of(*slot)), found.definition.layout, lane_of(*slot), values);
  return true;
}

void World::set(EntityId id, ComponentId component, std::span<const FieldValue> values) {
  check_idle();
  state_.store.check_component(component);
  Component& found = state_.store.component(component);
  check_fields(state_, found.definition, values);
  const auto slot = state_.store.entities().find(id);
  if (!slot) refuse_dead("set", found.definition, id);
  const Layout& layout = found.definition.layout;
  if (!found.set.contains(*slot)) {
    state_.store.attach(component, only(*slot));
    write_defaults(found.set.row(block_of(*slot)), layout, lane_of(*slot));
  }
  if (update(found.set.row(block_of(*slot)), layout, lane_of(*slot), values)) {
    found.set.touch(only(*slot));
  }
  state_.references.note_component(component);
}

void World::touch(Slot slot, ComponentId component) noexcept {
  state_.store.component(component).set.touch(only(slot));
}

void World::get_many(std::span<const double> ids, ComponentId component, Packed& out) const {
  check_idle();
  const Store& store = state_.store;
  store.check_component(component);
  const Component& found = store.component(component);
  const std::vector<BlockLanes> runs = runs_of(store, ids, "get", found.definition);
  out.reset(static_cast<std::uint32_t>(ids.size()), &found.definition.layout);
  for (const BlockLanes run : runs) {
    if (const LaneMask lacking = run.lanes & ~found.set.lanes(run.block); lacking != 0) {
      const EntityId id = store.entities().id(slot_at(run.block, lowest_bit(lacking)));
      refuse("entity {} has no \"{}\" to get", id, found.definition.name);
    }
    out.append(run, store.entities().generations(run.block), found.set.row(run.block));
  }
}

void World::set_many(std::span<const double> ids, ComponentId component,
                     std::span<const std::byte* const> columns) {
  check_idle();
  state_.store.check_component(component);
  Component& found = state_.store.component(component);
  const std::vector<FieldLayout>& fields = found.definition.layout.fields;
  if (columns.size() != fields.size()) refuse_field_count(found.definition);
  for_each_checked_field(found.definition, [&](std::uint32_t field) {
    for (std::uint32_t index = 0; columns[field] != nullptr && index < ids.size(); ++index) {
      check_value(state_, found.definition, field,
                  read_field(columns[field], {fields[field].storage}, index));
    }
  });
  const std::vector<BlockLanes> runs = runs_of(state_.store, ids, "set", found.definition);
  attach_all(state_.store, component, runs);

  for (std::size_t field = 0; field < fields.size(); ++field) {
    if (columns[field] != nullptr) write_column(found.set, fields[field], runs, columns[field]);
  }
  state_.references.note_component(component);
}

bool World::remove(EntityId id, ComponentId component) {
  check_idle();
  const auto slot = find_member(id, component);
  if (slot) state_.store.detach(component, only(*slot));
  return slot.has_value();
}

bool World::has_resource(ResourceId resource) const {
  state_.store.check_resource(resource);
  return state_.store.resource(resource).cell.present != 0;
}

bool World::get_resource(ResourceId resource, std::span<double> values) const {
  if (!has_resource(resource)) return false;
  const Resource& found = state_.store.resource(resource);
  check_room(found.definition, values);
  read_fields(found.cell.row, found.definition.layout, 0, values);
  return true;
}

void World::set_resource(ResourceId resource, std::span<const FieldValue> values) {
  Resource& found = writable_resource(resource);
  check_fields(state_, found.definition, values);
  if (found.cell.present == 0) found.reset();
  if (update(found.cell.row, found.definition.layout, 0, values)) found.cell.touched = 1;
  state_.references.note_resource(resource);
}

void World::touch_resource(ResourceId resource) { writable_resource(resource).cell.touched = 1; }

bool World::remove_resource(ResourceId resource) {
  Cell& cell = writable_resource(resource).cell;
  if (cell.present == 0) return false;
  cell.present = 0;
  cell.touched = 1;
  return true;
}

void World::emit(EventId event, std::span<const double> values) {
  check_idle();
  state_.check_event(event);
  EventLog& log = state_.event(event);
  if (values.size() != log.definition.layout.fields.size()) refuse_field_count(log.definition);
  for (const std::uint32_t field : log.definition.entity_fields) {
    if (values[field] != 0 && id_in_field(values[field]) == 0) {
      refuse("an entity field of \"{}\" takes only an id or 0", log.definition.name);
    }
  }
  for (const std::uint32_t field : log.definition.handle_fields) {
    check_value(state_, log.definition, field, values[field]);
  }
  log.emit(values);
}

RecordSpan World::events(EventId event) const {
  state_.check_event(event);
  return state_.event(event).last_tick();
}

std::optional<Slot> World::find_member(EntityId id, ComponentId component) const {
  state_.store.check_component(component);
  const auto slot = state_.store.entities().find(id);
  return slot && state_.store.component(component).set.contains(*slot) ? slot : std::nullopt;
}

Resource& World::writable_resource(ResourceId resource) {
  check_idle();
  state_.store.check_resource(resource);
  if (resource == time_resource) refuse("Time cannot be set or removed");
  return state_.store.resource(resource);
}

}  // namespace precept
