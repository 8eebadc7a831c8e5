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
#include "core/store/slot_table.hpp"

namespace precept {

/// How many slots a world has, and how often each is reused. Neither may exceed its default.
struct EntityLimits {
  std::uint32_t slots = max_entities;
  std::uint32_t final_generation = last_generation;
};

/// Which slots are alive, their generations, and where the next entities go.
///
/// A block with a living entity belongs to one family: the set of components that its first
/// entity was spawned with. A spawn takes the lowest free lane of the family's lowest block with
/// room, else of the lowest empty block, else of a new block, and at the limit of any block. Ids
/// are therefore a function of the state, and like entities fill blocks together. Rare mixes of
/// components make up one family between them, whose blocks are **shared**: see `Store::spawn`.
///
/// A replica also **adopts** another world's entities, in whatever slots they have there. A block
/// whose first entity was adopted has no family.
///
/// After a **rewind**, which is a load, a restore or the adoption of an id that has been used, one
/// id may have named two entities. They differ in the **era**, which each load begins, or in their
/// **births**, which date an entity by the rewinds before it. Neither is part of the state.
class Entities {
 public:
  using FamilyIndex = std::uint32_t;

  static constexpr FamilyIndex no_family = ~FamilyIndex{0};
  /// The one "component" of the family of shared blocks.
  static constexpr ComponentId any_mix = no_family - 1;
  /// Set in a birth that another world has given.
  static constexpr std::uint32_t foreign_birth = 1U << 31U;

  /// All that the allocator knows of one block. As constructed, the block has never been used.
  struct BlockState {
    LaneMask living = 0;
    LaneMask adopted = 0;
    FamilyIndex family = no_family;
    std::array<std::uint32_t, lanes_per_block> generations{};
    std::array<std::uint32_t, lanes_per_block> births{};
  };

  Entities(EntityLimits limits, std::uint32_t origin);

  [[nodiscard]] std::uint32_t origin() const { return slot_at(first_block_, 0) / slots_per_origin; }
  /// Returns false, and changes nothing, if it has ever held an entity.
  [[nodiscard]] bool set_origin(std::uint32_t origin);

  [[nodiscard]] const BlockSet& alive() const { return alive_; }
  /// For watching and for reading changes; members come and go through `occupy` and `release`.
  [[nodiscard]] BlockSet& alive() { return alive_; }

  /// The slot of a living entity. Any number may be asked about.
  [[nodiscard]] std::optional<Slot> find(EntityId id) const {
    const Slot slot = slot_of_id(id);
    // Not through `contains`, which is a call where this is built for size.
    const Page* page = alive_.page(page_of(block_of(slot)));
    const LaneMask living = page != nullptr ? page->lanes[place_of(block_of(slot))] : 0;
    if ((living & bit(lane_of(slot))) == 0 || this->id(slot) != id) return std::nullopt;
    return slot;
  }
  /// Writes a slot for each of up to 64 numbers: the one whose present id it is, living or not, or
  /// else one that is in no page. `settled` promises that each is such an id or 0.
  void find_slots(std::span<const double> ids, bool settled, std::uintptr_t* slots) const;
  [[nodiscard]] EntityId id(Slot slot) const {
    return make_id(slot, generations(block_of(slot))[lane_of(slot)]);
  }

  /// Whether spawning has reached this block, which has then held an entity.
  [[nodiscard]] bool is_reached(Block block) const {
    return block >= first_block_ && block < block_limit_;
  }
  /// Calls `visit(Block)` for each that is reached or has a living entity, lowest first.
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    alive_.for_each_block([&](BlockLanes living) {
      if (living.block < first_block_) visit(living.block);
    });
    for (Block block = first_block_; block < block_limit_; ++block) visit(block);
    alive_.for_each_block([&](BlockLanes living) {
      if (living.block >= block_limit_) visit(living.block);
    });
  }
  /// The generations from the block's first slot to the end of its page. A generation goes up on
  /// destruction. They never move.
  [[nodiscard]] const std::uint32_t* generations(Block block) const {
    return &pages_[page_of(block)]->generations[slot_at(place_of(block), 0)];
  }
  /// As `generations`. Null until there is a birth other than 0 to keep.
  [[nodiscard]] const std::uint32_t* births(Block block) const {
    return keeps_births_ ? &births_[slot_at(block, 0)] : nullptr;
  }
  [[nodiscard]] std::uint32_t birth(Slot slot) const { return keeps_births_ ? births_[slot] : 0; }
  [[nodiscard]] std::uint32_t era() const { return era_; }
  [[nodiscard]] std::uint32_t rewinds() const { return rewinds_; }
  /// Allocates what births other than 0 need.
  void keep_births();
  /// Counts a load as a rewind that begins a new era.
  void begin_era() noexcept { era_ = ++rewinds_; }
  /// Counts any other rewind, which leads into `era`. Call `keep_births` first.
  void rewind_to(std::uint32_t era) noexcept {
    era_ = era;
    next_birth_ = ++rewinds_ % foreign_birth;
  }

  /// The family's components, for a block with a living entity.
  [[nodiscard]] std::span<const ComponentId> family_of(Block block) const;

  /// Finds or makes the family of `components`, which are in ascending order.
  [[nodiscard]] FamilyIndex family(std::span<const ComponentId> components);
  /// How many families have a block, and whether that of `components` is one of them.
  [[nodiscard]] std::uint32_t families_with_blocks() const { return families_with_blocks_; }
  [[nodiscard]] bool has_blocks(std::span<const ComponentId> components) const;
  /// Whether the block has a living entity and is this family's.
  [[nodiscard]] bool is_of(FamilyIndex family, Block block) const {
    return alive_.lanes(block) != 0 && family_index(block) == family;
  }
  /// The family's lowest block with room, or else the last that spawning has reached.
  [[nodiscard]] Block filling_block(FamilyIndex family) const;
  /// Whether enough families have been made to pay for `sweep_families`.
  [[nodiscard]] bool family_sweep_is_due() const { return family_count_ >= next_family_sweep_; }
  /// Spares a family, which may be `no_family`, from the next sweep.
  void mark_family(FamilyIndex family) noexcept {
    if (family != no_family) families_[family].marked = true;
  }
  /// Ends the families that are unmarked and have no living entity. Their indices are used again.
  /// The next sweep waits for one more family for each checkpoint that was scanned for families.
  void sweep_families(std::uint32_t checkpoints = 0) noexcept;
  /// Chooses lanes for `count` entities, in the order that single spawns would take them, and
  /// allocates all that `occupy` needs. The state is unchanged. Throws `entity_limit`.
  void plan(FamilyIndex family, std::size_t count, std::vector<BlockLanes>& places);
  /// Carries out the latest plan.
  void occupy(FamilyIndex family, std::span<const BlockLanes> places) noexcept;
  /// How many slots this world may spawn in.
  [[nodiscard]] std::uint32_t capacity() const { return limits_.slots; }
  /// How many more entities can be spawned.
  [[nodiscard]] std::uint32_t room() const { return limits_.slots - used_count_; }

  /// Allocates all that `adopt` needs in this block.
  void make_page(Block block);
  /// Brings another world's entity to life. Nothing may be living in its slot. A `birth` is foreign
  /// and needs `keep_births`; without one the entity is born now.
  void adopt(EntityId id, std::uint32_t birth = 0) noexcept;
  /// The lanes whose living entities were adopted, in a block that has held an entity.
  [[nodiscard]] LaneMask adopted(Block block) const {
    return pages_[page_of(block)]->adopted[place_of(block)];
  }

  /// Frees the slots of living entities, and raises their generations.
  void release(BlockLanes dying) noexcept;

  /// A copy of the allocator's state in a block, which must have a page.
  [[nodiscard]] BlockState state_of(Block block) const;
  /// The blocks that have held an entity, lowest first.
  [[nodiscard]] std::vector<Block> used_blocks() const;
  /// Those of the lanes that have no living entity of the generation given, one for each of the 64.
  [[nodiscard]] LaneMask gone(BlockLanes lanes, const std::uint32_t* former_generations) const;
  /// The same for the birth given. Null stands for all 0.
  [[nodiscard]] LaneMask reborn(BlockLanes lanes, const std::uint32_t* former_births) const;
  /// How many blocks spawning has reached. With the blocks' states, this is the whole allocator.
  [[nodiscard]] std::uint32_t reach() const { return block_limit_ - first_block_; }
  /// The least `reach` at which the block can have this state. Throws `entity_limit` if there is
  /// none.
  [[nodiscard]] std::uint32_t reach_needed(Block block, const BlockState& wanted) const;
  /// These allocate all that `assign` and `set_reach` need. The state is unchanged.
  void make_room(const BlockState& wanted, Block block);
  void make_room_to_reach(std::uint32_t blocks);
  /// Gives a block the state that a save or a checkpoint has. It notes no deaths, and may bring an
  /// id back to life. The `replaced` lanes, which have another entity afterwards, are marked.
  /// `set_reach` must follow the last.
  void assign(Block block, const BlockState& wanted, LaneMask replaced) noexcept;
  void set_reach(std::uint32_t blocks) noexcept;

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

  /// What a page of slots costs, however few of them are used.
  [[nodiscard]] static constexpr std::size_t page_bytes() { return sizeof(SlotPage); }
  [[nodiscard]] std::size_t bytes() const;
  void validate() const;

 private:
  static constexpr std::uint32_t families_between_sweeps = 256;

  struct SlotPage {
    alignas(16) std::array<std::uint32_t, slots_per_page> generations{};
    std::array<LaneMask, blocks_per_page> retired{};
    std::array<LaneMask, blocks_per_page> adopted{};
    std::array<FamilyIndex, blocks_per_page> families{};
    std::array<LaneMask, blocks_per_page> died{};
    BlockMask blocks_with_deaths = 0;
  };

  struct Family {
    std::vector<ComponentId> components;
    /// The family's blocks that have a free lane, counted from `first_block_`.
    Bitset blocks_with_room;
    /// How many of the family's blocks have a living entity.
    std::uint32_t blocks = 0;
    bool marked = false;
  };

  /// Where in `family_order_` the family is, or would go.
  [[nodiscard]] std::uint32_t rank_of(std::span<const ComponentId> components) const;
  /// The family of exactly these components, or null.
  [[nodiscard]] const FamilyIndex* find_family(std::span<const ComponentId> components) const;
  /// Call as a block gains its first living entity, and as it loses its last.
  void join_family(Block block, FamilyIndex family) noexcept;
  void leave_family(Block block) noexcept;

  /// The lanes in which this world may spawn.
  [[nodiscard]] LaneMask own_lanes(Block block) const;
  [[nodiscard]] LaneMask free_lanes(Block block) const;
  [[nodiscard]] FamilyIndex family_index(Block block) const {
    return pages_[page_of(block)]->families[place_of(block)];
  }
  void make_room(FamilyIndex family, Block block);
  /// Lists the block as empty, as having room, or not at all.
  void relist(Block block) noexcept;
  void unlist(Block block) noexcept;

  EntityLimits limits_;
  BlockSet alive_{0};
  std::vector<std::unique_ptr<SlotPage>> pages_;
  Block first_block_ = 0;
  Block block_limit_ = 0;
  /// The world's own slots that are living or retired.
  std::uint32_t used_count_ = 0;
  /// Reached blocks with a free lane and no living entity, counted from `first_block_`.
  Bitset empty_blocks_;
  std::vector<Family> families_;
  /// Indices into `families_`: `family_count_` of them ordered by their components, then free ones.
  std::vector<FamilyIndex> family_order_;
  std::uint32_t family_count_ = 0;
  std::uint32_t next_family_sweep_ = families_between_sweeps;
  std::uint32_t families_with_blocks_ = 0;
  /// While `keeps_births_`, it has room for every page.
  SlotTable<std::uint32_t> births_;
  bool keeps_births_ = false;
  std::uint32_t next_birth_ = 0;
  std::uint32_t era_ = 0;
  std::uint32_t rewinds_ = 0;
  bool notes_deaths_ = false;
  Bitset pages_with_deaths_;
};

}  // namespace precept
