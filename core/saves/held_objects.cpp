#include "core/saves/held_objects.hpp"

#include "core/store/values.hpp"

namespace precept {
namespace {

/// Lists the objects of one field.
class ObjectCollector {
 public:
  ObjectCollector(const State& state, DefinitionId owner, std::uint32_t field,
                  std::vector<HeldObject>& found)
      : layout_(state.definition(owner).layout), next_{owner, field}, found_(found) {}

  void run(const State& state) {
    const DefinitionId owner = next_.owner;
    if (owner.kind == DefinitionId::component) {
      const Component& component = state.store.component(owner.number);
      component.set.for_each_block(
          [&](BlockLanes members) { add_row(component.set.row(members.block), members.lanes); });
      add_records(component.removals.since(component.removals.first()));
    } else if (owner.kind == DefinitionId::resource) {
      const Cell& cell = state.store.resource(owner.number).cell;
      add_row(cell.row, cell.present != 0 ? 1 : 0);
    } else {
      const EventLog& event = state.event(owner.number);
      add_records(event.records().since(event.last_tick_start()));
    }
  }

 private:
  void add(double value) {
    next_.handle = static_cast<Handle>(value);
    if (next_.handle != 0) found_.push_back(next_);
    ++next_.row;
  }

  void add_row(const std::byte* row, LaneMask lanes) {
    for_each_bit(lanes, [&](std::uint32_t lane) {
      add(read_field(row, layout_.fields[next_.field], lane));
    });
  }

  void add_records(RecordSpan records) {
    for (std::uint32_t index = 0; index < records.count; ++index) {
      add(records[index].last(layout_.fields.size())[next_.field]);
    }
  }

  const Layout& layout_;
  HeldObject next_;
  std::vector<HeldObject>& found_;
};

}  // namespace

std::vector<HeldObject> held_objects(const State& state, Saving least) {
  std::vector<HeldObject> found;
  const auto search = [&](DefinitionId::Kind kind, std::uint32_t count) {
    for (DefinitionId id{kind, 0}; id.number < count; ++id.number) {
      if (kind == DefinitionId::component && state.store.component(id.number).presentation)
        continue;
      for (const Property& property : state.definition(id).properties) {
        if (property.saving >= least) ObjectCollector(state, id, property.first, found).run(state);
      }
    }
  };
  search(DefinitionId::component, state.store.component_count());
  search(DefinitionId::resource, state.store.resource_count());
  search(DefinitionId::event, state.event_count());
  return found;
}

}  // namespace precept
