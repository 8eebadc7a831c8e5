#include "core/rollback/install.hpp"

#include <algorithm>
#include <cstring>

#include "core/schedule/schedule.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

/// First does all that can throw, none of which changes the state, and then all that changes it.
class Installer {
 public:
  Installer(State& state, const Snapshot& target, DirtyBlocks& dirty, bool whole)
      : state_(state), store_(state.store), target_(target), dirty_(dirty), whole_(whole) {}

  void make_room() {
    if (target_.era) store_.entities().keep_births();
    dirty_[living_set].for_each_block([&](BlockLanes marked) { prepare_living(marked.block); });
    store_.entities().make_room_to_reach(target_.reach);
    std::vector<Block> arrivals;
    for (ComponentId id = 0; id < store_.component_count(); ++id) make_room_for(id, arrivals);
    std::ranges::sort(arrivals);
    for (auto first = arrivals.begin(); first != arrivals.end();) {
      const auto end = std::upper_bound(first, arrivals.end(), *first);
      store_.make_room(*first, static_cast<std::uint32_t>(end - first));
      first = end;
    }
    for (std::uint32_t set = 0; set < set_count(state_); ++set) {
      state_.changes.make_room(numbered_set(state_, set), dirty_[set].used_pages());
    }
    for (ComponentId id = 0; id < target_.removals.size(); ++id) {
      store_.component(id).removals.make_room(target_.removals[id].count);
    }
    for (ResourceId id = 0; id < store_.resource_count(); ++id) {
      for (Buffer& buffer : store_.resource(id).buffers) buffer.commit();
    }
    for (EventId id = 0; id < target_.events.size(); ++id) {
      state_.event(id).records().make_room(target_.events[id].records.count);
    }
  }

  void write() noexcept {
    dirty_[living_set].for_each_block([&](BlockLanes marked) {
      store_.entities().assign(marked.block, target_.slots(marked.block),
                               replaced_.lanes(marked.block));
    });
    target_.era ? store_.entities().rewind_to(*target_.era) : store_.entities().begin_era();
    store_.entities().set_reach(target_.reach);
    store_.entities().forget_deaths();
    for (ComponentId id = 0; id < store_.component_count(); ++id) {
      dirty_[set_of(id)].for_each_block([&](BlockLanes marked) {
        is_left_alone(id) ? write_lanes(id, marked) : write_block(id, marked.block);
      });
      RecordLog& removals = store_.component(id).removals;
      const bool kept = id < target_.removals.size() && removals.has_cursors();
      if (kept) removals.replace(removals.end(), target_.removals[id].span());
    }
    for (ResourceId id = 0; id < store_.resource_count(); ++id) write_resource(id);
    for (EventId id = 0; id < state_.event_count(); ++id) {
      static const EventImage none;
      const EventImage& image = id < target_.events.size() ? target_.events[id] : none;
      EventLog& log = state_.event(id);
      log.replace(image.first.value_or(log.records().end()), image.records.span(),
                  image.from_last_tick);
    }
  }

 private:
  /// Whether an entity that lives both now and in the target keeps this component as it is.
  [[nodiscard]] bool is_left_alone(ComponentId id) const {
    return !whole_ && store_.component(id).presentation;
  }

  void prepare_living(Block block) {
    Entities& entities = store_.entities();
    const Entities::BlockState wanted = target_.slots(block);
    entities.make_room(wanted, block);
    store_.make_room(block, 0);
    const BlockLanes both{block, entities.alive().lanes(block) & wanted.living};
    const LaneMask replaced = target_.era != entities.era()
                                  ? both.lanes
                                  : entities.gone(both, wanted.generations.data()) |
                                        entities.reborn(both, wanted.births.data());
    turnover_.insert({block, replaced | (entities.alive().lanes(block) ^ wanted.living)});
    if (replaced == 0) return;
    replaced_.insert({block, replaced});
    // Two images of a tag can be equal although other entities hold it.
    for (const ComponentId id : store_.components_in(block)) {
      dirty_[set_of(id)].insert({block, all_lanes});
    }
  }

  void make_room_for(ComponentId id, std::vector<Block>& arrivals) {
    BlockSet& set = store_.component(id).set;
    if (is_left_alone(id)) {
      dirty_[set_of(id)].clear();
      dirty_[set_of(id)].merge(turnover_);
    } else if (store_.component(id).definition.has_bytes) {
      set.for_each_block([&](BlockLanes held) { dirty_[set_of(id)].insert(held); });
    }
    const std::size_t earlier = arrivals.size();
    dirty_[set_of(id)].for_each_block([&](BlockLanes marked) {
      if (set.lanes(marked.block) != 0) return;
      if (target_.set(set_of(id)).block(marked.block).lanes == 0) return;
      set.make_page(page_of(marked.block));
      arrivals.push_back(marked.block);
    });
    set.reserve_blocks(static_cast<std::uint32_t>(arrivals.size() - earlier));
  }

  void write_block(ComponentId id, Block block) noexcept {
    Component& component = store_.component(id);
    BlockSet& set = component.set;
    const Layout& layout = component.definition.layout;
    const auto [lanes, row] = target_.set(set_of(id)).block(block);
    const LaneMask kept = lanes & set.lanes(block) & ~replaced_.lanes(block);
    store_.erase(id, {block, ~kept});
    store_.attach(id, {block, lanes & ~kept});
    if (row == nullptr) return;
    if (component.definition.has_bytes) set.touch({block, kept});
    if (set.watched()) set.touch({block, changed_lanes(layout, set.row(block), row, kept)});
    std::memcpy(set.row(block), row, layout.row_bytes);
  }

  /// As `write_block`, for some slots whose entities come, go or are replaced.
  void write_lanes(ComponentId id, BlockLanes slots) noexcept {
    const Component& component = store_.component(id);
    const SetImage::BlockView wanted = target_.set(set_of(id)).block(slots.block);
    store_.erase(id, slots);
    store_.attach(id, {slots.block, slots.lanes & wanted.lanes});
    for_each_bit(slots.lanes & wanted.lanes, [&](std::uint32_t lane) {
      for (const FieldLayout& field : component.definition.layout.fields) {
        write_field(component.set.row(slots.block), field, lane,
                    read_field(wanted.row, field, lane));
      }
    });
  }

  void write_resource(ResourceId id) noexcept {
    Resource& resource = store_.resource(id);
    if (id >= target_.resources.size()) {
      resource.reset();
      return;
    }
    const Records& image = target_.resources[id];
    Cell& cell = resource.cell;
    bool changed =
        image.count != 0 && write_fields(cell.row, resource.definition.layout, 0, image.values);
    for (std::size_t index = 0; image.count != 0 && index < resource.buffers.size(); ++index) {
      changed |= resource.buffers[index].restore(index < image.buffers.size() ? image.buffers[index]
                                                                              : nullptr);
    }
    if (changed || cell.present != image.count || resource.definition.has_bytes) cell.touched = 1;
    cell.present = image.count;
  }

  State& state_;
  Store& store_;
  const Snapshot& target_;
  DirtyBlocks& dirty_;
  bool whole_;
  /// The slots that have one entity now and another in the target.
  LaneSet replaced_;
  /// Those, and the slots that have an entity on one side alone.
  LaneSet turnover_;
};

}  // namespace

void install(State& state, Schedule& schedule, const Snapshot& target, DirtyBlocks& dirty,
             bool whole) {
  Schedule::Rewind rules(schedule, target.schedule);
  Installer installer(state, target, dirty, whole);
  try {
    installer.make_room();
  } catch (...) {
    state.store.trim();
    throw;
  }
  installer.write();
  state.references.note_everything();
  if (!target.era) state.references.forget_holders();
  rules.finish();
  for (ComponentId id = 0; id < state.store.component_count(); ++id) {
    RecordLog& removals = state.store.component(id).removals;
    removals.forget_before(removals.end());
  }
}

void install(State& state, Schedule& schedule, const Snapshot& target) {
  DirtyBlocks dirty(set_count(state));
  for (const Block block : state.store.entities().used_blocks()) {
    dirty[living_set].insert({block, all_lanes});
  }
  for (std::uint32_t set = 0; set < dirty.size(); ++set) {
    numbered_set(state, set).for_each_block([&](BlockLanes held) { dirty[set].insert(held); });
    target.set(set).find_differences({}, dirty[set]);
  }
  install(state, schedule, target, dirty, true);
}

}  // namespace precept
