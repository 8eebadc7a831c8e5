#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/store/bitset.hpp"
#include "core/store/block_set.hpp"
#include "core/store/definition.hpp"
#include "core/store/entity_id.hpp"

namespace precept {

/// Neither may exceed its default.
struct EntityLimits {
  std::uint32_t slots = max_entities;
  std::uint32_t final_generation = last_generation;
};

/// Which slots are alive, their generations, and where the next entities go.
///
/// A block with a living entity belongs to one family: the set of components that its first
/// entity was spawned with. A spawn takes the lowest free lane of the family's lowest block with
/// room, else of the lowest empty block, else of a new block, and at the limit of any block. Ids
/// are therefore a function of the state, and like entities fill blocks together.
class Entities {
 public:
  using FamilyIndex = std::uint32_t;

  /// All that the allocator knows of one block. As constructed, the block has never been used.
  struct BlockState {
    LaneMask living = 0;
    FamilyIndex family = 0;
    std::array<std::uint32_t, lanes_per_block> generations{};

    [[nodiscard]] bool is_used() const { return living != 0 || generations != BlockState{}.generations; }
  };

  explicit Entities(EntityLimits limits);

  [[nodiscard]] const BlockSet& alive() const { return alive_; }
  /// For watching and for reading changes; members come and go through `occupy` and `release`.
  [[nodiscard]] BlockSet& alive() { return alive_; }

  /// The slot of a living entity. Any number may be asked about.
  [[nodiscard]] std::optional<Slot> find(EntityId id) const;
  [[nodiscard]] EntityId id(Slot slot) const {
    return make_id(slot, generations(block_of(slot))[lane_of(slot)]);
  }

  /// No block from this one on has held an entity.
  [[nodiscard]] Block block_limit() const { return block_limit_; }
  /// From the block's first slot to the end of its page. A generation goes up on destruction.
  [[nodiscard]] const std::uint32_t* generations(Block block) const {
    return &pages_[page_of(block)]->generations[slot_at(place_of(block), 0)];
  }
  /// The family's components, for a block with a living entity.
  [[nodiscard]] std::span<const ComponentId> family_of(Block block) const;

  /// Finds or makes the family of `components`, which are in ascending order.
  [[nodiscard]] FamilyIndex family(std::span<const ComponentId> components);
  /// Chooses lanes for `count` entities, in the order that single spawns would take them, and
  /// allocates all that `occupy` needs. The state is unchanged. Throws `entity_limit`.
  void plan(FamilyIndex family, std::size_t count, std::vector<BlockLanes>& places);
  /// Carries out the latest plan.
  void occupy(FamilyIndex family, std::span<const BlockLanes> places) noexcept;
  /// The lanes must be alive.
  void release(BlockLanes dying) noexcept;

  [[nodiscard]] BlockState state_of(Block block) const;
  /// Those that have held an entity, lowest first.
  [[nodiscard]] std::vector<Block> used_blocks() const;
  /// Those of the lanes that have no living entity of the generation given, one for each of the 64.
  [[nodiscard]] LaneMask gone(BlockLanes lanes, const std::uint32_t* former_generations) const;
  /// The lanes that are alive both now and in `wanted`, under different ids.
  [[nodiscard]] LaneMask replaced_lanes(Block block, const BlockState& wanted) const {
    return gone({block, alive_.lanes(block) & wanted.living}, wanted.generations.data());
  }
  /// Throws `entity_limit` for what a block's state cannot have.
  void check_limits(Slot slot, std::uint32_t generation, bool living) const;
  /// Allocates all that `assign` needs. The state is unchanged.
  void make_room(const BlockState& wanted, Block block);
  /// It notes no deaths, and may bring an id back to life.
  void assign(Block block, const BlockState& wanted) noexcept;

  /// From now on `release` notes the lanes that die, until `forget_deaths`.
  void note_deaths() noexcept { notes_deaths_ = true; }
  /// Whether this is the last entity to have died in a noted lane. The lane may be in use again.
  [[nodiscard]] bool died_lately(EntityId id) const;
  /// Calls `visit(BlockLanes)` for the noted lanes.
  template <class Visit>
  void for_each_death(const Visit& visit) const {
    pages_with_deaths_.for_each([&](PageIndex index) {
      const SlotPage& page = *pages_[index];
      for_each_bit(page.blocks_with_deaths, [&](std::uint32_t place) {
        visit(BlockLanes{block_at(index, place), page.died[place]});
      });
    });
  }
  void forget_deaths() noexcept;

  [[nodiscard]] std::size_t bytes() const {
    return alive_.bytes() + (pages_.size() * sizeof(SlotPage));
  }
  void validate() const;

 private:
  struct SlotPage {
    alignas(16) std::array<std::uint32_t, slots_per_page> generations{};
    std::array<LaneMask, blocks_per_page> retired{};
    std::array<FamilyIndex, blocks_per_page> families{};
    std::array<LaneMask, blocks_per_page> died{};
    BlockMask blocks_with_deaths = 0;
  };

  struct Family {
    std::vector<ComponentId> components;
    Bitset blocks_with_room;
  };

  [[nodiscard]] LaneMask free_lanes(Block block) const;
  [[nodiscard]] FamilyIndex family_index(Block block) const {
    return pages_[page_of(block)]->families[place_of(block)];
  }
  void make_room(FamilyIndex family, Block block);
  /// Every page before the block's must have been made.
  void make_page_room(Block block);

  EntityLimits limits_;
  BlockSet alive_{0};
  std::vector<std::unique_ptr<SlotPage>> pages_;
  Block block_limit_ = 0;
  std::uint32_t retired_count_ = 0;
  /// Blocks below `block_limit_` with a free lane and no living entity.
  Bitset empty_blocks_;
  std::vector<Family> families_;
  /// Indices into `families_`, ordered by their components.
  std::vector<FamilyIndex> family_order_;
  bool notes_deaths_ = false;
  Bitset pages_with_deaths_;
};

}  // namespace precept
