// The world's lists of entities.

#include <algorithm>

#include "core/feeds/searches.hpp"
#include "core/schedule/schedule.hpp"
#include "core/world.hpp"

namespace precept {

void World::check_filter(const Filter& filter) const {
  for_each_component(filter, [&](ComponentId id) { state_.store.check_component(id); });
}

std::uint32_t World::count(const Filter& filter) const {
  check_filter(filter);
  return count_matches(state_.store, filter);
}

bool World::matches(const Filter& filter, EntityId id) const {
  check_filter(filter);
  const auto slot = state_.store.entities().find(id);
  return slot && (join_block(state_.store, filter, block_of(*slot)) & bit(lane_of(*slot))) != 0;
}

void World::entities(const Filter& filter, Packed& out) const {
  out.reset(count(filter));
  for_each_match(state_.store, filter, [&](BlockLanes matches) {
    out.append(matches, state_.store.entities().generations(matches.block));
  });
}

void World::entities(const Filter& filter, std::uint32_t skipped, std::uint32_t most,
                     Packed& out) const {
  const std::uint32_t wanted = std::min(most, count(filter));
  out.reset(wanted);
  for_each_match(state_.store, filter, [&](BlockLanes matches) {
    if (out.size() == wanted) return;
    if (skipped >= count_bits(matches.lanes)) {
      skipped -= count_bits(matches.lanes);
      return;
    }
    for_each_bit(matches.lanes, [&](std::uint32_t lane) {
      if (skipped != 0) {
        --skipped;
      } else if (out.size() < wanted) {
        out.append({matches.block, bit(lane)}, state_.store.entities().generations(matches.block));
      }
    });
  });
}

Block World::entities_from(const Filter& filter, Block first, std::uint32_t most_blocks,
                           Packed& out) const {
  check_filter(filter);
  std::uint32_t count = 0;
  for_some_matches(state_.store, filter, first, most_blocks,
                   [&](BlockLanes matches) { count += count_bits(matches.lanes); });
  out.reset(count);
  return for_some_matches(state_.store, filter, first, most_blocks, [&](BlockLanes matches) {
    out.append(matches, state_.store.entities().generations(matches.block));
  });
}

const Component& World::required(const Filter& filter, ComponentId component) const {
  state_.store.check_component(component);
  const Component& found = state_.store.component(component);
  if (std::ranges::count(filter.required, component) == 0) {
    throw_error(ErrorCode::invalid_argument, "the query does not require \"{}\"",
                found.definition.name);
  }
  return found;
}

void World::columns(const Filter& filter, ComponentId component, Packed& out) const {
  const Component& found = required(filter, component);
  out.reset(count(filter), &found.definition.layout);
  for_each_match(state_.store, filter, [&](BlockLanes matches) {
    out.append(matches, state_.store.entities().generations(matches.block),
               found.set.row(matches.block));
  });
}

Searches& World::searches() {
  check_idle();
  if (!searches_) searches_ = std::make_unique<Searches>(view_context());
  return *searches_;
}

void World::sorted(const Filter& filter, std::span<const SortKey> keys,
                   std::optional<ComponentId> component, Packed& out) {
  check_filter(filter);
  for (const SortKey& key : keys) {
    if (key.field >= required(filter, key.component).definition.layout.fields.size()) {
      throw_error(ErrorCode::invalid_argument, "a sort key names no field");
    }
  }
  const Component* const found = component ? &required(filter, *component) : nullptr;
  const std::span<const Slot> slots = searches().sorted(filter, keys);
  out.reset(static_cast<std::uint32_t>(slots.size()),
            found != nullptr ? &found->definition.layout : nullptr);
  for (const Slot slot : slots) {
    out.append(only(slot), state_.store.entities().generations(block_of(slot)),
               found != nullptr ? found->set.row(block_of(slot)) : nullptr);
  }
}

void World::search(const Filter& filter, const Region& region, bool nearest_first, Packed& out) {
  check_filter(filter);
  state_.store.check_component(region.component);
  // Rules must start to mark what a new index reads, even if the search then fails.
  if (!state_.store.component(region.component).set.watches_values()) {
    schedule_->note_watching_changed();
  }
  const std::span<const Slot> slots = searches().find(filter, region, nearest_first);
  out.reset(static_cast<std::uint32_t>(slots.size()));
  for (const Slot slot : slots) out.append(state_.store.entities().id(slot));
}

void World::referrers(EntityId target, ComponentId component, std::span<const std::uint32_t> fields,
                      Packed& out) {
  check_idle();
  state_.store.check_component(component);
  state_.references.find_holders(target, component, fields, holders_);
  out.reset(static_cast<std::uint32_t>(holders_.size()));
  for (const Slot holder : holders_) {
    out.append(only(holder), state_.store.entities().generations(block_of(holder)));
  }
}

}  // namespace precept
