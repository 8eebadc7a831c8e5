#include "core/rollback/history.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/error.hpp"
#include "core/schedule/schedule.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

constexpr std::uint32_t most_idle_ticks = 256;

/// How many checkpoints each sweep may scan again, on average, to forget the released ones.
constexpr std::uint32_t scans_per_sweep = 16;

void copy_records(State& state, Snapshot& snapshot) {
  Store& store = state.store;
  snapshot.removals.resize(store.component_count());
  for (ComponentId id = 0; id < store.component_count(); ++id) {
    const RecordLog& log = store.component(id).removals;
    snapshot.removals[id] = Records(log.since(log.first()));
  }
  snapshot.resources.resize(store.resource_count());
  for (ResourceId id = 0; id < store.resource_count(); ++id) {
    snapshot.resources[id] = copy_of(store.resource(id));
    for (Buffer& buffer : store.resource(id).buffers)
      snapshot.resources[id].buffers.push_back(buffer.version());
  }
  snapshot.events.resize(state.event_count());
  for (EventId id = 0; id < state.event_count(); ++id) {
    const EventLog& log = state.event(id);
    snapshot.events[id] = {Records(log.records().since(log.last_tick_start())),
                           log.last_tick().count, log.last_tick_start()};
  }
}

}  // namespace

Records copy_of(const Resource& resource) {
  const Layout& layout = resource.definition.layout;
  Records copy;
  copy.width = static_cast<std::uint32_t>(layout.fields.size());
  if (resource.cell.present == 0) return copy;
  copy.count = 1;
  copy.values.resize(copy.width);
  read_fields(resource.cell.row, layout, 0, copy.values);
  return copy;
}

void History::catch_up() {
  images_.resize(set_count(state_));
  dirty_.resize(set_count(state_));
  while (readers_.size() < set_count(state_)) {
    const auto set = static_cast<std::uint32_t>(readers_.size());
    if (set == living_set) {
      // A new reader starts with the living, but an empty block has its generations too.
      for (const Block block : state_.store.entities().used_blocks()) copy_block(set, block);
    }
    schedule_.note_watching_changed();
    readers_.push_back(
        std::make_unique<ChangeLog::SetReader>(state_.changes, numbered_set(state_, set)));
  }
  for (const auto& reader : readers_) reader->collect();
}

void History::copy_block(std::uint32_t set, Block block) {
  const BlockSet& members = numbered_set(state_, set);
  const BlockLanes held{block, members.lanes(block)};
  if (set == living_set) {
    const Entities::BlockState living = state_.store.entities().state_of(block);
    std::memcpy(images_[set].replace(held, sizeof living), &living, sizeof living);
    return;
  }
  const std::size_t size =
      held.lanes != 0 ? state_.store.component(set - 1).definition.layout.row_bytes : 0;
  std::byte* row = images_[set].replace(held, size);
  if (size != 0) std::memcpy(row, members.row(block), size);
}

void History::copy_marked(std::uint32_t set, PageIndex page) {
  const BlockMask marked = readers_[set]->pending().blocks(page);
  if (set != living_set) {
    const Component& component = state_.store.component(set - 1);
    const Page& members = *component.set.page(page);
    if (2 * count_bits(marked) > count_bits(members.blocks)) {
      return images_[set].replace_page(page, members, component.definition.layout.row_bytes);
    }
  }
  for_each_bit(marked, [&](std::uint32_t place) { copy_block(set, block_at(page, place)); });
}

std::uint32_t History::checkpoint() {
  catch_up();
  for (std::uint32_t set = 0; set < readers_.size(); ++set) {
    readers_[set]->pending().used_pages().for_each([&](PageIndex page) { copy_marked(set, page); });
    readers_[set]->clear();
  }
  auto snapshot = std::make_unique<Snapshot>();
  snapshot->sets = images_;
  snapshot->reach = state_.store.entities().reach();
  snapshot->era = state_.store.entities().era();
  copy_records(state_, *snapshot);
  snapshot->schedule = schedule_.image();

  const std::uint32_t id =
      std::min(released_.next(0), static_cast<std::uint32_t>(checkpoints_.size()));
  if (id == checkpoints_.size()) {
    released_.make_room(id);
    unscanned_.make_room(id);
    checkpoints_.emplace_back();
  }
  released_.erase(id);
  unscanned_.insert(id);
  checkpoints_[id] = std::move(snapshot);
  ++live_count_;
  idle_ticks_ = 0;
  return id;
}

void History::restore(std::uint32_t id, bool whole) {
  const Snapshot& target = *live(id);
  catch_up();
  for (std::uint32_t set = 0; set < readers_.size(); ++set) {
    dirty_[set].clear();
    dirty_[set].merge(readers_[set]->pending());
    images_[set].find_differences(target.set(set), dirty_[set]);
  }
  std::vector<SetImage> images = target.sets;
  images.resize(images_.size());
  install(state_, schedule_, target, dirty_, whole);
  for (std::uint32_t set = 0; set < readers_.size(); ++set) {
    // What has been spared is not as in the target, so it keeps its image and its marks.
    if (!whole && set != living_set && state_.store.component(set - 1).presentation) continue;
    images_[set] = std::move(images[set]);
    readers_[set]->rewind({});
  }
}

void History::release(std::uint32_t id) {
  live(id).reset();
  released_.insert(id);
  if (!unscanned_.contains(id)) ++scan_credit_;
  unscanned_.erase(id);
  --live_count_;
}

void History::list_copies(DefinitionId id, std::vector<SetImage*>& sets,
                          std::vector<Records*>& records) {
  const auto add = [&](auto& all, std::uint32_t index, auto& out) {
    if (index < all.size()) out.push_back(&all[index]);
  };
  for (const auto& snapshot : checkpoints_) {
    if (!snapshot) continue;
    if (id.kind == DefinitionId::component) {
      add(snapshot->sets, set_of(id.number), sets);
      add(snapshot->removals, id.number, records);
    } else if (id.kind == DefinitionId::resource) {
      add(snapshot->resources, id.number, records);
    } else if (id.number < snapshot->events.size()) {
      records.push_back(&snapshot->events[id.number].records);
    }
  }
  if (id.kind == DefinitionId::component) add(images_, set_of(id.number), sets);
  forget_scans();
}

std::unique_ptr<Snapshot>& History::live(std::uint32_t id) {
  if (id >= checkpoints_.size() || !checkpoints_[id]) {
    throw_error(ErrorCode::invalid_argument, "the checkpoint has been released");
  }
  return checkpoints_[id];
}

bool History::has_lapsed() noexcept { return live_count_ == 0 && ++idle_ticks_ > most_idle_ticks; }

std::uint32_t History::mark_families() const {
  LaneSet unshared;
  const SetImage none;
  const SetImage* previous = &none;
  for (const auto& snapshot : checkpoints_) {
    if (!snapshot) continue;
    const SetImage& image = snapshot->set(living_set);
    unshared.clear();
    image.find_differences(*previous, unshared);
    unshared.for_each_block([&](BlockLanes different) {
      state_.store.entities().mark_family(snapshot->slots(different.block).family);
    });
    previous = &image;
  }
  return live_count_;
}

void History::mark_handles(bool exactly) {
  if (scan_credit_ != 0) {
    scan_credit_ += scans_per_sweep;
    if (exactly || scan_credit_ >= live_count_) forget_scans();
  }
  const HandleVisitor hold = [&](Handle handle, Meaning meaning) {
    if (!state_.handles.is_live(handle, meaning)) return;
    held_handles_.make_room(handle);
    held_handles_.insert(handle);
  };
  LaneSet unshared;
  const Snapshot none;
  const Snapshot* previous = &none;
  unscanned_.for_each([&](std::uint32_t id) {
    scan(*checkpoints_[id], *previous, unshared, hold);
    previous = checkpoints_[id].get();
    unscanned_.erase(id);
    ++scans_;
  });
  state_.handles.mark(held_handles_);
}

void History::forget_scans() noexcept {
  held_handles_.clear();
  scan_credit_ = 0;
  for (std::uint32_t id = 0; id < checkpoints_.size(); ++id) {
    if (checkpoints_[id]) unscanned_.insert(id);
  }
}

void History::scan(const Snapshot& snapshot, const Snapshot& scanned, LaneSet& unshared,
                   const HandleVisitor& visit) const {
  const Store& store = state_.store;
  for (ComponentId id = 0; id < snapshot.removals.size(); ++id) {
    const Definition& definition = store.component(id).definition;
    if (definition.handle_fields.empty()) continue;
    const SetImage& image = snapshot.set(set_of(id));
    unshared.clear();
    image.find_differences(scanned.set(set_of(id)), unshared);
    unshared.for_each_block([&](BlockLanes different) {
      const auto [lanes, row] = image.block(different.block);
      if (lanes != 0) visit_row(definition, row, lanes, visit);
    });
    visit_records(definition, snapshot.removals[id].span(), visit);
  }
  for (ResourceId id = 0; id < snapshot.resources.size(); ++id) {
    visit_records(store.resource(id).definition, snapshot.resources[id].span(), visit);
  }
  for (EventId id = 0; id < snapshot.events.size(); ++id) {
    visit_records(state_.event(id).definition, snapshot.events[id].records.span(), visit);
  }
}

}  // namespace precept
