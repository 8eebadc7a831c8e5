#include "core/feeds/world_tracker.hpp"

#include "core/feeds/named.hpp"
#include "core/store/values.hpp"

namespace precept {

[[gnu::cold]] WorldTracker::WorldTracker(State& state, std::span<const ComponentId> components)
    : entities_(state.store.entities()),
      handles_(state.handles),
      alive_reader_(state.changes, state.store.entities().alive()) {
  for (const ComponentId id : components) {
    components_.push_back(
        std::make_unique<ComponentCursor>(state.changes, state.store.component(id)));
  }
}

void WorldTracker::take(Batch& batch, std::span<const Slot> named) {
  new_.clear();
  find_dead(batch);
  for (std::size_t index = 0; index < components_.size(); ++index) {
    make_room(*components_[index], batch.components[index]);
  }
  for (const Slot slot : named) introduce(only(slot));
  make_room_for_new(batch);
  for (std::size_t index = 0; index < components_.size(); ++index) {
    report(*components_[index], batch.components[index]);
  }
  report_introduced_and_destroyed(batch);
  identities_.catch_up();
  rewinds_ = entities_.rewinds();
}

void WorldTracker::for_each_known(const std::function<void(EntityId, std::uint32_t)>& visit) const {
  known_.for_each_block([&](BlockLanes known) {
    for_each_bit(known.lanes, [&](std::uint32_t lane) {
      const Slot slot = slot_at(known.block, lane);
      visit(make_id(slot, identities_.generations()[slot]), identities_.birth(slot));
    });
  });
}

void WorldTracker::BlockList::make_room(BlockMask more) {
  if (size + count_bits(more) > room.size()) room.resize(size + blocks_per_page);
}

void WorldTracker::compare(ComponentCursor& cursor, PageIndex page) const {
  static constexpr LaneSet::Masks none{};
  const auto or_none = [](const LaneSet::Masks* masks) { return masks != nullptr ? masks : &none; };
  const Page* members = cursor.component.set.page(page);
  const LaneSet::Masks& present = members != nullptr ? members->lanes : none;
  const LaneSet::Masks& pending = *or_none(cursor.reader.pending().page(page));
  const LaneSet::Masks& reported = *or_none(cursor.reported.page(page));
  const LaneSet::Masks& dead = *or_none(dead_.blocks(page) != 0 ? dead_.page(page) : nullptr);
  const LaneSet::Masks& structural = *or_none(cursor.reader.structural().page(page));
  const BlockMask blocks = cursor.reader.pending().blocks(page);
  cursor.changed.make_room(blocks);
  for_each_bit(blocks, [&](std::uint32_t place) {
    if (pending[place] == 0) return;
    const Block block = block_at(page, place);
    const LaneMask before = reported[place];
    const LaneMask now = present[place];
    const LaneMask kept = before & now & ~dead[place];
    cursor.changed.add({block, kept & pending[place]});
    if ((before | now) == kept && structural[place] == 0) return;
    cursor.renewed.make_room(bit(place));
    cursor.renewed.add({block, kept & structural[place]});
    cursor.added.make_room(bit(place));
    cursor.added.add({block, now & ~kept});
    cursor.removed.make_room(bit(place));
    cursor.removed.add({block, before & ~kept});
  });
}

void WorldTracker::find_dead(Batch& batch) {
  alive_reader_.collect();
  dead_.clear();
  std::uint32_t count = 0;
  alive_reader_.pending().for_each_block([&](BlockLanes pending) {
    const LaneMask known = pending.lanes & known_.lanes(pending.block);
    if (known == 0) return;
    const LaneMask dead = identities_.gone({pending.block, known});
    if (dead == 0) return;
    if (entities_.rewinds() != rewinds_ && identities_.is_same_era()) {
      // A field that has not changed may name the entity that now has the id.
      const BlockLanes lanes{pending.block, dead};
      new_.insert(
          {lanes.block, dead & ~entities_.gone(lanes, identities_.generations(lanes.block))});
    }
    dead_.make_room(pending.block);
    dead_.assign({pending.block, dead});
    count += count_bits(dead);
  });
  batch.destroyed.reset(count);
}

void WorldTracker::introduce(BlockLanes entities) {
  const LaneMask known = known_.lanes(entities.block) & ~dead_.lanes(entities.block);
  if ((entities.lanes & ~known) != 0) new_.insert({entities.block, entities.lanes & ~known});
}

void WorldTracker::make_room_for_new(Batch& batch) {
  std::uint32_t count = 0;
  new_.for_each_block([&](BlockLanes fresh) {
    known_.make_room(fresh.block);
    identities_.make_room(fresh.block);
    count += count_bits(fresh.lanes);
  });
  batch.introduced.reset(count);
  batch.births.clear();
  batch.births.reserve(count);
}

void WorldTracker::make_room(ComponentCursor& cursor, ComponentChanges& changes) {
  cursor.reader.collect();
  cursor.added.clear();
  cursor.changed.clear();
  cursor.removed.clear();
  cursor.renewed.clear();
  cursor.reader.pending().used_pages().for_each([&](PageIndex page) { compare(cursor, page); });
  for (const BlockLanes added : cursor.added.blocks()) {
    cursor.reported.make_room(added.block);
    introduce(added);
  }
  const Definition& definition = cursor.component.definition;
  for (const BlockList* list : {&cursor.added, &cursor.changed}) {
    if (!definition.names_entities()) break;
    for (const BlockLanes holders : list->blocks()) {
      const std::byte* const row = cursor.component.set.row(holders.block);
      for_each_bit(holders.lanes, [&](std::uint32_t lane) {
        for_each_named(definition, row, lane, handles_, [&](Slot slot) { introduce(only(slot)); });
      });
    }
  }
  changes.added.reset_to_gather(cursor.added.lane_count, definition.layout);
  changes.changed.reset_to_gather(cursor.changed.lane_count, definition.layout);
  changes.removed.reset(cursor.removed.lane_count);
  changes.renewed.reset(cursor.renewed.lane_count);
}

void WorldTracker::report(ComponentCursor& cursor, ComponentChanges& changes) noexcept {
  // From the end of this take until the next, all of these are known.
  changes.added.gather(cursor.added.blocks(), cursor.component.set, identities_.generations());
  changes.changed.gather(cursor.changed.blocks(), cursor.component.set, identities_.generations());
  for (const BlockLanes renewed : cursor.renewed.blocks()) {
    changes.renewed.append(renewed, identities_.generations(renewed.block));
  }
  LaneSet& reported = cursor.reported;
  for (const BlockLanes removed : cursor.removed.blocks()) {
    changes.removed.append(removed, identities_.generations(removed.block));
    reported.assign({removed.block, reported.lanes(removed.block) & ~removed.lanes});
  }
  for (const BlockLanes added : cursor.added.blocks()) {
    reported.assign({added.block, reported.lanes(added.block) | added.lanes});
  }
  cursor.reader.clear();
}

void WorldTracker::report_introduced_and_destroyed(Batch& batch) noexcept {
  dead_.for_each_block([&](BlockLanes dead) {
    batch.destroyed.append(dead, identities_.generations(dead.block));
    known_.assign({dead.block, known_.lanes(dead.block) & ~dead.lanes});
  });
  alive_reader_.clear();
  new_.for_each_block([&](BlockLanes fresh) {
    known_.assign({fresh.block, known_.lanes(fresh.block) | fresh.lanes});
    identities_.remember(fresh);
    batch.introduced.append(fresh, entities_.generations(fresh.block));
    for_each_bit(fresh.lanes, [&](std::uint32_t lane) {
      batch.births.push_back(entities_.birth(slot_at(fresh.block, lane)));
    });
  });
}

}  // namespace precept
