#include "core/store/entities.hpp"

#include <algorithm>
#include <string>

#include "core/error.hpp"

namespace precept {

Entities::Entities(EntityLimits limits) : limits_(limits) {
  if (limits.slots > max_entities || limits.final_generation > last_generation) {
    throw Error(ErrorCode::invalid_argument, "the entity limits are more than an id can hold");
  }
}

std::optional<Slot> Entities::find(EntityId id) const {
  const Slot slot = slot_of_id(id);
  if (!alive_.contains(slot) || this->id(slot) != id) return std::nullopt;
  return slot;
}

std::span<const ComponentId> Entities::family_of(Block block) const {
  return families_[family_index(block)].components;
}

Entities::FamilyIndex Entities::family(std::span<const ComponentId> components) {
  const auto position =
      std::partition_point(family_order_.begin(), family_order_.end(), [&](FamilyIndex index) {
        return std::ranges::lexicographical_compare(families_[index].components, components);
      });
  if (position != family_order_.end() &&
      std::ranges::equal(families_[*position].components, components)) {
    return *position;
  }
  // If the second step throws, the first has left a family that nothing refers to.
  const auto index = static_cast<FamilyIndex>(families_.size());
  families_.push_back({{components.begin(), components.end()}, {}});
  family_order_.insert(position, index);
  return index;
}

void Entities::plan(FamilyIndex family, std::size_t count, std::vector<BlockLanes>& places) {
  const std::uint32_t available = limits_.slots - alive_.size() - retired_count_;
  if (count > available) {
    throw Error(ErrorCode::entity_limit,
                "cannot spawn " + std::to_string(count) + " more: a world holds at most " +
                    std::to_string(limits_.slots) + " entities, and this one has room for " +
                    std::to_string(available));
  }
  places.clear();
  const auto take = [&](Block block) {
    const LaneMask lanes = lowest_bits(free_lanes(block), static_cast<std::uint32_t>(count));
    places.push_back({block, lanes});
    return count_bits(lanes);
  };
  for (Block block = 0; count > 0; ++block) {
    block = families_[family].blocks_with_room.next(block);
    if (block == Bitset::none) break;
    count -= take(block);
  }
  for (Block block = 0; count > 0; ++block) {
    block = empty_blocks_.next(block);
    if (block == Bitset::none) break;
    make_room(family, block);
    count -= take(block);
  }
  for (Block block = block_limit_; count > 0 && slot_at(block, 0) < limits_.slots; ++block) {
    make_room(family, block);
    count -= take(block);
  }
  for (Block block = 0; count > 0; ++block) {
    if (alive_.lanes(block) != 0 && family_index(block) != family && free_lanes(block) != 0) {
      count -= take(block);
    }
  }
}

void Entities::occupy(FamilyIndex family, std::span<const BlockLanes> places) noexcept {
  for (const BlockLanes& place : places) {
    const Block block = place.block;
    if (alive_.lanes(block) == 0) {
      pages_[page_of(block)]->families[place_of(block)] = family;
      families_[family].blocks_with_room.insert(block);
      empty_blocks_.erase(block);
      block_limit_ = std::max(block_limit_, block + 1);
    }
    alive_.insert(place);
    if (free_lanes(block) == 0) families_[family_index(block)].blocks_with_room.erase(block);
  }
}

void Entities::release(BlockLanes dying) noexcept {
  const Block block = dying.block;
  SlotPage& page = *pages_[page_of(block)];
  for_each_bit(dying.lanes, [&](std::uint32_t lane) {
    if (page.generations[slot_at(place_of(block), lane)]++ == limits_.final_generation) {
      page.retired[place_of(block)] |= bit(lane);
      ++retired_count_;
    }
  });
  if (notes_deaths_) {
    page.died[place_of(block)] |= dying.lanes;
    page.blocks_with_deaths |= bit(place_of(block));
    pages_with_deaths_.insert(page_of(block));
  }
  alive_.erase(dying);
  Bitset& blocks_with_room = families_[family_index(block)].blocks_with_room;
  const bool has_room = free_lanes(block) != 0;
  if (alive_.lanes(block) == 0) {
    blocks_with_room.erase(block);
    if (has_room) empty_blocks_.insert(block);
  } else if (has_room) {
    blocks_with_room.insert(block);
  }
}

bool Entities::died_lately(EntityId id) const {
  const Slot slot = slot_of_id(id);
  const Block block = block_of(slot);
  return block < block_limit_ &&
         (pages_[page_of(block)]->died[place_of(block)] & bit(lane_of(slot))) != 0 &&
         id == make_id(slot, generations(block)[lane_of(slot)] - 1);
}

void Entities::forget_deaths() noexcept {
  pages_with_deaths_.for_each([&](PageIndex index) {
    SlotPage& page = *pages_[index];
    for_each_bit(page.blocks_with_deaths, [&](std::uint32_t place) { page.died[place] = 0; });
    page.blocks_with_deaths = 0;
  });
  pages_with_deaths_.clear();
}

LaneMask Entities::free_lanes(Block block) const {
  const LaneMask within_limit = lowest_bits(all_lanes, limits_.slots - slot_at(block, 0));
  return within_limit & ~alive_.lanes(block) & ~pages_[page_of(block)]->retired[place_of(block)];
}

void Entities::make_room(FamilyIndex family, Block block) {
  make_page_room(block);
  families_[family].blocks_with_room.make_room(block);
}

void Entities::make_page_room(Block block) {
  if (page_of(block) == pages_.size()) pages_.push_back(std::make_unique<SlotPage>());
  alive_.make_page(page_of(block));
  pages_with_deaths_.make_room(page_of(block));
  empty_blocks_.make_room(block);
}

void Entities::validate() const {
  alive_.validate();
  alive_.for_each_block([&](BlockLanes living) {
    check_invariant(living.block < block_limit_, "the living are below the block limit");
  });
  std::uint32_t retired_count = 0;
  for (Block block = 0; block < block_limit_; ++block) {
    LaneMask spent = 0;
    for (std::uint32_t lane = 0; lane < lanes_per_block; ++lane) {
      if (generations(block)[lane] > limits_.final_generation) spent |= bit(lane);
    }
    const LaneMask living = alive_.lanes(block);
    const bool has_room = free_lanes(block) != 0;
    check_invariant(spent == pages_[page_of(block)]->retired[place_of(block)],
                    "a slot is retired exactly when its generations are spent");
    check_invariant((spent & living) == 0, "no retired slot is alive");
    check_invariant(empty_blocks_.contains(block) == (living == 0 && has_room),
                    "the empty blocks are listed");
    check_invariant(
        living == 0 || !has_room || families_[family_index(block)].blocks_with_room.contains(block),
        "a family lists its blocks with room");
    retired_count += count_bits(spent);
  }
  check_invariant(retired_count == retired_count_, "the count of retired slots is right");
  for (FamilyIndex family = 0; family < families_.size(); ++family) {
    families_[family].blocks_with_room.for_each([&](Block block) {
      check_invariant(
          alive_.lanes(block) != 0 && family_index(block) == family && free_lanes(block) != 0,
          "a family lists only its own blocks with room");
    });
  }
}

}  // namespace precept
