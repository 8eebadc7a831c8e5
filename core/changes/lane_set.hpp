#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/store/bitset.hpp"
#include "core/store/lanes.hpp"

namespace precept {

/// A set of slots as masks, in pages made on demand. It takes a bit for each slot, however often
/// that is inserted.
class LaneSet {
 public:
  using Masks = std::array<LaneMask, blocks_per_page>;

  [[nodiscard]] LaneMask lanes(Block block) const {
    const Masks* masks = page(page_of(block));
    return masks != nullptr ? (*masks)[place_of(block)] : 0;
  }
  [[nodiscard]] bool contains(Slot slot) const {
    return (lanes(block_of(slot)) & bit(lane_of(slot))) != 0;
  }
  /// Null where none has been made.
  [[nodiscard]] const Masks* page(PageIndex index) const {
    return index < pages_.size() && pages_[index] ? &pages_[index]->lanes : nullptr;
  }
  /// Includes every block of the page that has a member.
  [[nodiscard]] BlockMask blocks(PageIndex index) const {
    return index < pages_.size() && pages_[index] ? pages_[index]->used_blocks : 0;
  }
  /// Includes every page with a member.
  [[nodiscard]] const Bitset& used_pages() const { return used_pages_; }

  void make_room(Block block) {
    if (page(page_of(block)) == nullptr) make_page(page_of(block));
  }

  /// Replaces the members in one block, for which there must be room.
  void assign(BlockLanes members) noexcept {
    MaskPage& masks = *pages_[page_of(members.block)];
    masks.lanes[place_of(members.block)] = members.lanes;
    masks.used_blocks |= bit(place_of(members.block));
    used_pages_.insert(page_of(members.block));
  }

  void insert(BlockLanes added) {
    make_room(added.block);
    assign({added.block, lanes(added.block) | added.lanes});
  }

  /// `lanes` must be empty outside `blocks`.
  [[gnu::noinline]] void merge(PageIndex index, const Masks& lanes, BlockMask blocks) {
    if (blocks == 0) return;
    make_room(block_at(index, 0));
    MaskPage& masks = *pages_[index];
    for (std::uint32_t place = 0; place < blocks_per_page; ++place) {
      masks.lanes[place] |= lanes[place];
    }
    masks.used_blocks |= blocks;
    used_pages_.insert(index);
  }

  void merge(const LaneSet& other) {
    other.used_pages_.for_each([&](PageIndex index) {
      merge(index, other.pages_[index]->lanes, other.pages_[index]->used_blocks);
    });
  }

  /// Keeps the memory.
  void clear() noexcept {
    used_pages_.for_each([&](PageIndex index) { *pages_[index] = {}; });
    used_pages_.clear();
  }

  /// As `for_each_block` and then `clear`, at a cost that goes by the blocks in use.
  template <class Visit>
  void drain(const Visit& visit) {
    used_pages_.for_each([&](PageIndex index) {
      MaskPage& masks = *pages_[index];
      for_each_bit(std::exchange(masks.used_blocks, 0), [&](std::uint32_t place) {
        visit(BlockLanes{block_at(index, place), std::exchange(masks.lanes[place], 0)});
      });
    });
    used_pages_.clear();
  }

  /// Calls `visit(BlockLanes)` for each block that has a member, lowest first.
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    used_pages_.for_each([&](PageIndex index) {
      const MaskPage& masks = *pages_[index];
      for_each_bit(masks.used_blocks, [&](std::uint32_t place) {
        if (masks.lanes[place] != 0) visit(BlockLanes{block_at(index, place), masks.lanes[place]});
      });
    });
  }

 private:
  struct MaskPage {
    Masks lanes{};
    /// Includes every block with a member.
    BlockMask used_blocks = 0;
  };

  [[gnu::noinline]] MaskPage& make_page(PageIndex index) {
    if (index >= pages_.size()) {
      used_pages_.make_room(index);
      pages_.resize(index + 1);
    }
    if (!pages_[index]) pages_[index] = std::make_unique<MaskPage>();
    return *pages_[index];
  }

  std::vector<std::unique_ptr<MaskPage>> pages_;
  Bitset used_pages_;
};

}  // namespace precept
