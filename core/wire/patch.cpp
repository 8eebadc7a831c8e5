#include "core/wire/patch.hpp"

#include <algorithm>
#include <new>

#include "core/store/values.hpp"

namespace precept {
namespace {

using Action = Patch::Action;

/// What a patch will add to the logs of one definition, or to its set.
using CountByDefinition = std::vector<std::size_t>;

void make_room_for_adoptions(Store& store, const Patch& patch) {
  Entities& entities = store.entities();
  bool reuses_id = false;
  for (const EntityId id : patch.adopted) {
    const Slot slot = slot_of_id(id);
    store.make_room(block_of(slot), 0);
    reuses_id |= id < entities.id(slot) || entities.find(id).has_value();
  }
  if (reuses_id || !patch.births.empty()) entities.keep_births();
  if (reuses_id) entities.rewind_to(entities.era());
}

void make_room_for_adds(Store& store, const Patch& patch) {
  // A block and then a component, for each that the patch may bring together.
  std::vector<std::uint64_t> arrivals;
  for (const Patch::Step& step : patch.steps) {
    if (step.action != Action::add) continue;
    const BlockSet& set = store.component(step.definition).set;
    for (const Slot slot : patch.slots_of(step)) {
      if (slot == Patch::skipped || set.lanes(block_of(slot)) != 0) continue;
      const std::uint64_t arrival = (std::uint64_t{block_of(slot)} << 32U) | step.definition;
      if (arrivals.empty() || arrivals.back() != arrival) arrivals.push_back(arrival);
    }
  }
  if (arrivals.empty()) return;
  std::ranges::sort(arrivals);
  arrivals.erase(std::unique(arrivals.begin(), arrivals.end()), arrivals.end());

  CountByDefinition blocks(store.component_count());
  std::uint32_t in_block = 0;
  for (std::size_t index = 0; index < arrivals.size(); ++index) {
    const auto block = static_cast<Block>(arrivals[index] >> 32U);
    const auto id = static_cast<ComponentId>(arrivals[index]);
    in_block = index > 0 && arrivals[index - 1] >> 32U == block ? in_block + 1 : 1;
    store.make_room(block, in_block);
    store.component(id).set.make_page(page_of(block));
    store.component(id).set.reserve_blocks(static_cast<std::uint32_t>(++blocks[id]));
  }
}

void make_room_in_logs(State& state, const Patch& patch) {
  CountByDefinition removals(state.store.component_count());
  CountByDefinition records(state.event_count());
  for (const Patch::Step& step : patch.steps) {
    if (step.action == Action::remove || step.action == Action::renew)
      removals[step.definition] += step.count;
    if (step.action == Action::emit) records[step.definition] += step.count;
  }
  for (ComponentId id = 0; id < removals.size(); ++id) {
    Component& component = state.store.component(id);
    if (!component.removals.has_cursors()) continue;
    component.removals.make_room(
        removals[id] + std::min<std::size_t>(patch.destroyed.size(), component.set.size()));
  }
  for (EventId id = 0; id < records.size(); ++id) state.event(id).records().make_room(records[id]);
}

void change_component(Store& store, const Patch& patch, const Patch::Step& step) {
  Component& component = store.component(step.definition);
  const Layout& layout = component.definition.layout;
  BlockSet& set = component.set;
  std::size_t next_value = step.first_value;
  for (const Slot slot : patch.slots_of(step)) {
    const std::size_t value = next_value++;
    if (slot == Patch::skipped || set.contains(slot) == (step.action == Action::add)) continue;
    if (step.action == Action::write) {
      if (write_field(set.row(block_of(slot)), layout.fields[step.field], lane_of(slot),
                      patch.values[value])) {
        set.touch(only(slot));
      }
    } else if (step.action == Action::add) {
      store.attach(step.definition, only(slot));
      write_defaults(set.row(block_of(slot)), layout, lane_of(slot));
    } else if (step.action == Action::renew) {
      store.renew(step.definition, only(slot));
    } else {
      store.detach(step.definition, only(slot));
    }
  }
}

/// Returns whether it altered the buffer.
bool change_buffer(Buffer& buffer, const Patch& patch, const Patch::Step& step) {
  if (step.action == Action::fill_buffer) return buffer.fill(patch.values[step.first_value]);
  const std::byte* elements = patch.elements.data() + step.first_value;
  if (step.count == buffer.length()) return buffer.assign(elements, buffer.storage());
  bool altered = false;
  for (std::uint32_t at = 0; at < step.count; ++at) {
    altered |= buffer.write(patch.slots[step.first_slot + at],
                            read_field(elements, {buffer.storage()}, at));
  }
  return altered;
}

void change_resource(Resource& resource, const Patch& patch, const Patch::Step& step) {
  Cell& cell = resource.cell;
  if ((cell.present != 0) == (step.action == Action::add_resource)) return;
  if (step.action == Action::add_resource) {
    resource.reset();
  } else if (step.action == Action::remove_resource) {
    cell.present = 0;
    cell.touched = 1;
  } else if (step.action != Action::write_resource) {
    if (change_buffer(resource.buffer(step.field), patch, step)) cell.touched = 1;
  } else if (write_field(cell.row, resource.definition.layout.fields[step.field], 0,
                         patch.values[step.first_value])) {
    cell.touched = 1;
  }
}

void emit_records(EventLog& event, const Patch& patch, const Patch::Step& step) {
  const std::vector<FieldLayout>& fields = event.definition.layout.fields;
  for (std::size_t index = 0; index < step.count; ++index) {
    double* record = event.records().append();
    for (std::size_t field = 0; field < fields.size(); ++field) {
      record[field] = as_stored(fields[field].storage,
                                patch.values[step.first_value + (field * step.count) + index]);
    }
  }
}

/// There is room for all of it.
void apply_steps(State& state, const Patch& patch) {
  for (const Patch::Step& step : patch.steps) {
    if (step.action == Action::emit) state.event(step.definition).keep_latest(max_waiting_records);
  }
  Store& store = state.store;
  for (const Slot slot : patch.destroyed) store.destroy(only(slot));
  for (std::size_t index = 0; index < patch.adopted.size(); ++index) {
    store.entities().adopt(patch.adopted[index], patch.births.empty() ? 0 : patch.births[index]);
  }
  for (const Patch::Step& step : patch.steps) {
    if (step.action <= Action::remove) {
      change_component(store, patch, step);
      state.references.note_component(step.definition);
    } else if (step.action <= Action::remove_resource) {
      change_resource(store.resource(step.definition), patch, step);
      state.references.note_resource(step.definition);
    } else {
      emit_records(state.event(step.definition), patch, step);
    }
  }
}

}  // namespace

void apply_patch(State& state, const Patch& patch) {
  state.references.settle();
  make_room_for_adoptions(state.store, patch);
  try {
    make_room_for_adds(state.store, patch);
    make_room_in_logs(state, patch);
  } catch (...) {
    state.store.trim();
    throw;
  }
  apply_steps(state, patch);
  try {
    state.references.settle();
  } catch (const std::bad_alloc&) {
    // The patch is in, so this call must not fail. `World::settle` makes up for it.
    return;
  }
}

}  // namespace precept
