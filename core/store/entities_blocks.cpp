// The id allocator a block at a time, for saves and checkpoints.

#include <algorithm>
#include <string>

#include "core/error.hpp"
#include "core/store/entities.hpp"

namespace precept {

Entities::BlockState Entities::state_of(Block block) const {
  BlockState state;
  if (block >= block_limit_) return state;
  state.living = alive_.lanes(block);
  if (state.living != 0) state.family = family_index(block);
  std::copy_n(generations(block), lanes_per_block, state.generations.begin());
  return state;
}

std::vector<Block> Entities::used_blocks() const {
  std::vector<Block> blocks;
  for (Block block = 0; block < block_limit_; ++block) {
    if (state_of(block).is_used()) blocks.push_back(block);
  }
  return blocks;
}

LaneMask Entities::gone(BlockLanes lanes, const std::uint32_t* former_generations) const {
  LaneMask gone = lanes.lanes & ~alive_.lanes(lanes.block);
  for_each_bit(lanes.lanes & ~gone, [&](std::uint32_t lane) {
    if (generations(lanes.block)[lane] != former_generations[lane]) gone |= bit(lane);
  });
  return gone;
}

void Entities::check_limits(Slot slot, std::uint32_t generation, bool living) const {
  if (slot >= limits_.slots || generation > limits_.final_generation + (living ? 0 : 1)) {
    throw Error(ErrorCode::entity_limit, "entity " + std::to_string(make_id(slot, generation)) +
                                             " is beyond this world's limits");
  }
}

void Entities::make_room(const BlockState& wanted, Block block) {
  while (page_of(block) >= pages_.size()) {
    make_page_room(block_at(static_cast<PageIndex>(pages_.size()), 0));
  }
  make_page_room(block);
  if (wanted.living != 0) families_[wanted.family].blocks_with_room.make_room(block);
}

void Entities::assign(Block block, const BlockState& wanted) noexcept {
  for (; block_limit_ <= block; ++block_limit_) empty_blocks_.insert(block_limit_);
  if (alive_.lanes(block) != 0) families_[family_index(block)].blocks_with_room.erase(block);
  alive_.erase({block, ~wanted.living | replaced_lanes(block, wanted)});
  alive_.insert({block, wanted.living});
  // For checkpoints, since a free slot's generation may be all that changes.
  alive_.touch({block, all_lanes});

  SlotPage& page = *pages_[page_of(block)];
  LaneMask retired = 0;
  for (std::uint32_t lane = 0; lane < lanes_per_block; ++lane) {
    page.generations[slot_at(place_of(block), lane)] = wanted.generations[lane];
    if (wanted.generations[lane] > limits_.final_generation) retired |= bit(lane);
  }
  retired_count_ += count_bits(retired) - count_bits(page.retired[place_of(block)]);
  page.retired[place_of(block)] = retired;
  page.families[place_of(block)] = wanted.family;

  empty_blocks_.erase(block);
  if (free_lanes(block) != 0) {
    (wanted.living != 0 ? families_[wanted.family].blocks_with_room : empty_blocks_).insert(block);
  }
  while (block_limit_ != 0 && !state_of(block_limit_ - 1).is_used()) {
    empty_blocks_.erase(--block_limit_);
  }
}

}  // namespace precept
