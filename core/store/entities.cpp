#include "core/store/entities.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/error.hpp"

namespace precept {

Entities::Entities(EntityLimits limits, std::uint32_t origin) : limits_(limits) {
  if (limits.slots > max_entities || limits.final_generation > last_generation) {
    throw_error(ErrorCode::invalid_argument, "the entity limits are more than an id can hold");
  }
  std::ignore = set_origin(origin);
}

bool Entities::set_origin(std::uint32_t origin) {
  if (origin >= origin_count) throw_error(ErrorCode::invalid_argument, "an origin is 0 to 15");
  if (!pages_.empty()) return false;
  block_limit_ = first_block_ = block_of(origin * slots_per_origin);
  if (origin != 0) limits_.slots = std::min(limits_.slots, slots_per_origin);
  return true;
}

std::span<const ComponentId> Entities::family_of(Block block) const {
  if (family_index(block) == no_family) return {};
  return families_[family_index(block)].components;
}

std::uint32_t Entities::rank_of(std::span<const ComponentId> components) const {
  const auto used = std::span(family_order_).first(family_count_);
  const auto position = std::ranges::partition_point(used, [&](FamilyIndex index) {
    return std::ranges::lexicographical_compare(families_[index].components, components);
  });
  return static_cast<std::uint32_t>(position - used.begin());
}

const Entities::FamilyIndex* Entities::find_family(std::span<const ComponentId> components) const {
  const std::uint32_t rank = rank_of(components);
  const bool found = rank < family_count_ &&
                     std::ranges::equal(families_[family_order_[rank]].components, components);
  return found ? &family_order_[rank] : nullptr;
}

bool Entities::has_blocks(std::span<const ComponentId> components) const {
  const FamilyIndex* found = find_family(components);
  return found != nullptr && families_[*found].blocks != 0;
}

Block Entities::filling_block(FamilyIndex family) const {
  const Block index = families_[family].blocks_with_room.next(0);
  return index != Bitset::none ? first_block_ + index : block_limit_ - 1;
}

void Entities::join_family(Block block, FamilyIndex family) noexcept {
  pages_[page_of(block)]->families[place_of(block)] = family;
  if (family != no_family && families_[family].blocks++ == 0) ++families_with_blocks_;
}

void Entities::leave_family(Block block) noexcept {
  const FamilyIndex family = family_index(block);
  if (family != no_family && --families_[family].blocks == 0) --families_with_blocks_;
}

Entities::FamilyIndex Entities::family(std::span<const ComponentId> components) {
  if (const FamilyIndex* found = find_family(components)) return *found;
  const std::uint32_t rank = rank_of(components);
  if (family_count_ == family_order_.size()) {
    if (family_count_ == families_.size()) families_.emplace_back();
    family_order_.push_back(family_count_);
  }
  const FamilyIndex index = family_order_[family_count_];
  families_[index].components.assign(components.begin(), components.end());
  FamilyIndex* order = family_order_.data();
  std::copy_backward(order + rank, order + family_count_, order + family_count_ + 1);
  ++family_count_;
  return order[rank] = index;
}

void Entities::sweep_families(std::uint32_t checkpoints) noexcept {
  alive_.for_each_block([&](BlockLanes living) { mark_family(family_index(living.block)); });
  std::uint32_t kept = 0;
  for (FamilyIndex& index : std::span(family_order_).first(family_count_)) {
    if (std::exchange(families_[index].marked, false)) {
      std::swap(family_order_[kept++], index);
    } else {
      families_[index] = {};
    }
  }
  family_count_ = kept;
  next_family_sweep_ = (2 * kept) + families_between_sweeps + alive_.page_limit() + checkpoints;
}

void Entities::plan(FamilyIndex family, std::size_t count, std::vector<BlockLanes>& places) {
  if (count > room()) {
    throw_error(
        ErrorCode::entity_limit,
        "cannot spawn {} more: a world holds at most {} entities, and this one has room for {}",
        count, limits_.slots, room());
  }
  places.clear();
  const auto take = [&](Block block) {
    const LaneMask lanes = lowest_bits(free_lanes(block), static_cast<std::uint32_t>(count));
    places.push_back({block, lanes});
    return count_bits(lanes);
  };
  for (Block index = 0; count > 0; ++index) {
    index = families_[family].blocks_with_room.next(index);
    if (index == Bitset::none) break;
    count -= take(first_block_ + index);
  }
  for (Block index = 0; count > 0; ++index) {
    index = empty_blocks_.next(index);
    if (index == Bitset::none) break;
    make_room(family, first_block_ + index);
    count -= take(first_block_ + index);
  }
  for (Block block = block_limit_; count > 0 && own_lanes(block) != 0; ++block) {
    make_room(family, block);
    if (alive_.lanes(block) == 0 && free_lanes(block) != 0) count -= take(block);
  }
  for (Block block = first_block_; count > 0; ++block) {
    if (alive_.lanes(block) != 0 && family_index(block) != family && free_lanes(block) != 0) {
      count -= take(block);
    }
  }
}

void Entities::occupy(FamilyIndex family, std::span<const BlockLanes> places) noexcept {
  for (const BlockLanes& place : places) {
    const Block block = place.block;
    if (alive_.lanes(block) == 0) join_family(block, family);
    if (keeps_births_) {
      std::uint32_t* births = &births_[slot_at(block, 0)];
      for_each_bit(place.lanes, [&](std::uint32_t lane) { births[lane] = next_birth_; });
    }
    block_limit_ = std::max(block_limit_, block + 1);
    alive_.insert(place);
    used_count_ += count_bits(place.lanes);
    relist(block);
  }
}

void Entities::adopt(EntityId id, std::uint32_t birth) noexcept {
  const Slot slot = slot_of_id(id);
  const auto [block, lane] = only(slot);
  SlotPage& page = *pages_[page_of(block)];
  if (alive_.lanes(block) == 0) join_family(block, no_family);
  if (keeps_births_) births_[slot] = birth != 0 ? birth : next_birth_;
  used_count_ += count_bits(lane & free_lanes(block));
  page.generations[slot % slots_per_page] = generation_of_id(id);
  page.retired[place_of(block)] &= ~lane;
  page.adopted[place_of(block)] |= lane;
  alive_.insert({block, lane});
  relist(block);
}

void Entities::release(BlockLanes dying) noexcept {
  const Block block = dying.block;
  SlotPage& page = *pages_[page_of(block)];
  std::uint32_t* generations = &page.generations[slot_at(place_of(block), 0)];
  std::uint32_t oldest = 0;
  for_each_stretch(dying.lanes, [&](std::uint32_t first, std::uint32_t length) {
    for (std::uint32_t& generation : std::span(generations + first, length)) {
      oldest = std::max(oldest, ++generation);
    }
  });
  if (oldest > limits_.final_generation) {
    for_each_bit(dying.lanes, [&](std::uint32_t lane) {
      if (generations[lane] > limits_.final_generation) page.retired[place_of(block)] |= bit(lane);
    });
  }
  page.adopted[place_of(block)] &= ~dying.lanes;
  if (notes_deaths_) {
    page.died[place_of(block)] |= dying.lanes;
    page.blocks_with_deaths |= bit(place_of(block));
    pages_with_deaths_.insert(page_of(block));
  }
  alive_.erase(dying);
  if (dying.lanes != 0 && alive_.lanes(block) == 0) leave_family(block);
  used_count_ -= count_bits(dying.lanes & free_lanes(block));
  relist(block);
}

void Entities::relist(Block block) noexcept {
  if (!is_reached(block)) return;
  const bool has_room = free_lanes(block) != 0;
  const bool empty = alive_.lanes(block) == 0;
  empty_blocks_.assign(block - first_block_, has_room && empty);
  if (family_index(block) == no_family) return;
  families_[family_index(block)].blocks_with_room.assign(block - first_block_, has_room && !empty);
}

// Each step is a loop of its own. Two vectorise, and in the other the cache misses overlap.
[[gnu::noinline]] void Entities::find_slots(std::span<const double> ids, bool settled,
                                            std::uintptr_t* __restrict slots) const {
  for (std::size_t at = 0; at < ids.size(); ++at) slots[at] = slot_in_settled(ids[at]);
  if (settled) return;
  // Any number gives some slot, whose own id then decides.
  std::array<std::uint32_t, lanes_per_block> generations;  // NOLINT(*-member-init)
  const std::span pages = pages_;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const std::uintptr_t index = slots[at] / slots_per_page;
    generations[at] = index < pages.size() && pages[index]
                          ? pages[index]->generations[slots[at] % slots_per_page]
                          : 0;
  }
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const double id = id_in_doubles(static_cast<std::int32_t>(slots[at] + 1), generations[at]);
    slots[at] = id == ids[at] ? slots[at] : no_slot;
  }
}

bool Entities::died_lately(EntityId id) const {
  const Slot slot = slot_of_id(id);
  const Block block = block_of(slot);
  return pages_with_deaths_.contains(page_of(block)) &&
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

LaneMask Entities::own_lanes(Block block) const {
  // A block before the first wraps around to a great offset.
  const Slot offset = slot_at(block - first_block_, 0);
  return offset < limits_.slots ? lowest_bits(all_lanes, limits_.slots - offset) : 0;
}

LaneMask Entities::free_lanes(Block block) const {
  return own_lanes(block) & ~alive_.lanes(block) &
         ~pages_[page_of(block)]->retired[place_of(block)];
}

void Entities::make_page(Block block) {
  const PageIndex index = page_of(block);
  if (keeps_births_) births_.make_room(block);
  if (index >= pages_.size()) pages_.resize(index + 1);
  if (!pages_[index]) pages_[index] = std::make_unique<SlotPage>();
  alive_.make_page(index);
  pages_with_deaths_.make_room(index);
}

void Entities::keep_births() {
  for (PageIndex page = 0; !keeps_births_ && page < pages_.size(); ++page) {
    if (pages_[page]) births_.make_room(block_at(page, 0));
  }
  keeps_births_ = true;
}

void Entities::make_room(FamilyIndex family, Block block) {
  make_page(block);
  empty_blocks_.make_room(block - first_block_);
  families_[family].blocks_with_room.make_room(block - first_block_);
}

std::size_t Entities::bytes() const {
  std::size_t bytes = alive_.bytes() + births_.bytes();
  for (const auto& page : pages_) bytes += page ? sizeof(SlotPage) : 0;
  return bytes;
}

void Entities::validate() const {
  alive_.validate();
  std::uint32_t used_count = 0;
  for (Block block = 0; page_of(block) < pages_.size(); ++block) {
    if (!pages_[page_of(block)]) {
      block += blocks_per_page - 1;
      continue;
    }
    const LaneMask living = alive_.lanes(block);
    LaneMask spent = 0;
    for (std::uint32_t lane = 0; lane < lanes_per_block; ++lane) {
      if (generations(block)[lane] > limits_.final_generation) spent |= bit(lane) & ~adopted(block);
    }
    check_invariant(spent == pages_[page_of(block)]->retired[place_of(block)],
                    "a slot is retired exactly when its generations are spent");
    check_invariant((spent & living) == 0, "no retired slot is alive");
    check_invariant((adopted(block) & ~living) == 0, "only the living count as adopted");
    used_count += count_bits(own_lanes(block) & (living | spent));
    if (!is_reached(block)) {
      check_invariant(living == adopted(block), "the world's own entities are in reached blocks");
      continue;
    }
    const bool has_room = free_lanes(block) != 0;
    check_invariant(empty_blocks_.contains(block - first_block_) == (living == 0 && has_room),
                    "the empty blocks are listed");
    check_invariant(
        living == 0 || !has_room || family_index(block) == no_family ||
            families_[family_index(block)].blocks_with_room.contains(block - first_block_),
        "a family lists its blocks with room");
  }
  check_invariant(used_count == used_count_, "the count of used slots is right");
  std::vector<std::uint32_t> blocks(families_.size());
  alive_.for_each_block([&](BlockLanes living) {
    if (family_index(living.block) != no_family) ++blocks[family_index(living.block)];
  });
  check_invariant(families_with_blocks_ == blocks.size() - std::ranges::count(blocks, 0U),
                  "the families with blocks are counted");
  for (FamilyIndex family = 0; family < families_.size(); ++family) {
    check_invariant(families_[family].blocks == blocks[family], "a family counts its blocks");
    families_[family].blocks_with_room.for_each([&](Block index) {
      const Block block = first_block_ + index;
      check_invariant(
          alive_.lanes(block) != 0 && family_index(block) == family && free_lanes(block) != 0,
          "a family lists only its own blocks with room");
    });
  }
}

}  // namespace precept
