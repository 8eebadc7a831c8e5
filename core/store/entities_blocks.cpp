// The id allocator a block at a time, for saves and checkpoints.

#include <algorithm>

#include "core/error.hpp"
#include "core/store/entities.hpp"

namespace precept {

Entities::BlockState Entities::state_of(Block block) const {
  BlockState state;
  state.living = alive_.lanes(block);
  state.adopted = adopted(block);
  if (state.living != 0) state.family = family_index(block);
  std::copy_n(generations(block), lanes_per_block, state.generations.begin());
  if (keeps_births_) std::copy_n(births(block), lanes_per_block, state.births.begin());
  return state;
}

std::vector<Block> Entities::used_blocks() const {
  std::vector<Block> blocks;
  for (PageIndex page = 0; page < pages_.size(); ++page) {
    for (std::uint32_t place = 0; pages_[page] && place < blocks_per_page; ++place) {
      const BlockState state = state_of(block_at(page, place));
      if (state.living != 0 || state.generations != BlockState{}.generations) {
        blocks.push_back(block_at(page, place));
      }
    }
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

LaneMask Entities::reborn(BlockLanes lanes, const std::uint32_t* former_births) const {
  if (!keeps_births_) return 0;
  const std::uint32_t* present = births(lanes.block);
  LaneMask reborn = 0;
  for_each_bit(lanes.lanes, [&](std::uint32_t lane) {
    if (present[lane] != (former_births != nullptr ? former_births[lane] : 0)) reborn |= bit(lane);
  });
  return reborn;
}

std::uint32_t Entities::reach_needed(Block block, const BlockState& wanted) const {
  const LaneMask own = wanted.living & ~wanted.adopted;
  for_each_bit(wanted.living, [&](std::uint32_t lane) {
    const std::uint32_t generation = wanted.generations[lane];
    const bool fits = (own & bit(lane)) == 0 ? generation <= last_generation
                                             : generation <= limits_.final_generation &&
                                                   (own_lanes(block) & bit(lane)) != 0;
    if (fits) return;
    throw_error(ErrorCode::entity_limit, "entity {} is not one that this world could have spawned",
                make_id(slot_at(block, lane), generation));
  });
  return own != 0 ? block - first_block_ + 1 : 0;
}

void Entities::make_room(const BlockState& wanted, Block block) {
  make_page(block);
  if (wanted.family != no_family) make_room(wanted.family, block);
}

void Entities::make_room_to_reach(std::uint32_t blocks) {
  if (blocks > (limits_.slots + lanes_per_block - 1) / lanes_per_block) {
    throw_error(ErrorCode::entity_limit, "the state has more slots than this world may");
  }
  for (Block block = block_limit_; block < first_block_ + blocks; ++block) make_page(block);
  empty_blocks_.make_room(blocks);
}

void Entities::unlist(Block block) noexcept {
  if (!is_reached(block)) return;
  empty_blocks_.assign(block - first_block_, false);
  if (alive_.lanes(block) == 0 || family_index(block) == no_family) return;
  families_[family_index(block)].blocks_with_room.assign(block - first_block_, false);
}

void Entities::assign(Block block, const BlockState& wanted, LaneMask replaced) noexcept {
  unlist(block);
  if (alive_.lanes(block) != 0) leave_family(block);
  used_count_ += count_bits(free_lanes(block));
  alive_.erase({block, ~wanted.living | replaced});
  alive_.insert({block, wanted.living});
  // For checkpoints, since a free slot's generation may be all that changes.
  alive_.touch({block, all_lanes});

  SlotPage& page = *pages_[page_of(block)];
  const std::uint32_t place = place_of(block);
  LaneMask spent = 0;
  for (std::uint32_t lane = 0; lane < lanes_per_block; ++lane) {
    page.generations[slot_at(place, lane)] = wanted.generations[lane];
    if (wanted.generations[lane] > limits_.final_generation) spent |= bit(lane);
  }
  page.retired[place] = spent & ~wanted.adopted;
  page.adopted[place] = wanted.adopted;
  join_family(block, wanted.living != 0 ? wanted.family : no_family);
  if (keeps_births_) std::ranges::copy(wanted.births, &births_[slot_at(block, 0)]);
  used_count_ -= count_bits(free_lanes(block));
  relist(block);
}

void Entities::set_reach(std::uint32_t blocks) noexcept {
  for (; reach() > blocks; --block_limit_) unlist(block_limit_ - 1);
  while (reach() < blocks) {
    const Block block = block_limit_++;
    if (alive_.lanes(block) == 0) pages_[page_of(block)]->families[place_of(block)] = no_family;
    relist(block);
  }
}

}  // namespace precept
