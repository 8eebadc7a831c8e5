#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/store/lanes.hpp"

namespace precept {

/// A set of slots as masks, in pages made on demand. It takes a bit for each slot, however often
/// that is inserted.
class LaneSet {
 public:
  [[nodiscard]] LaneMask lanes(Block block) const {
    const PageIndex page = page_of(block);
    return page < pages_.size() && pages_[page] ? pages_[page]->lanes[place_of(block)] : 0;
  }

  void make_room(Block block) { make_page(page_of(block)); }

  /// Replaces the members in one block, for which there must be room.
  void assign(BlockLanes members) noexcept {
    MaskPage& page = *pages_[page_of(members.block)];
    page.lanes[place_of(members.block)] = members.lanes;
    page.used = true;
  }

  void merge(PageIndex index, const std::array<LaneMask, blocks_per_page>& lanes) {
    MaskPage& page = make_page(index);
    for (std::uint32_t place = 0; place < blocks_per_page; ++place) {
      page.lanes[place] |= lanes[place];
    }
    page.used = true;
  }

  /// Keeps the memory.
  void clear() noexcept {
    for (const auto& page : pages_) {
      if (page && page->used) *page = {};
    }
  }

  /// Calls `visit(BlockLanes)` for each block that has a member, lowest first.
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    for (PageIndex index = 0; index < pages_.size(); ++index) {
      const MaskPage* page = pages_[index].get();
      if (page == nullptr || !page->used) continue;
      for (std::uint32_t place = 0; place < blocks_per_page; ++place) {
        if (page->lanes[place] != 0) visit(BlockLanes{block_at(index, place), page->lanes[place]});
      }
    }
  }

 private:
  struct MaskPage {
    std::array<LaneMask, blocks_per_page> lanes{};
    /// False only if it has no member.
    bool used = false;
  };

  MaskPage& make_page(PageIndex index) {
    if (index >= pages_.size()) pages_.resize(index + 1);
    if (!pages_[index]) pages_[index] = std::make_unique<MaskPage>();
    return *pages_[index];
  }

  std::vector<std::unique_ptr<MaskPage>> pages_;
};

}  // namespace precept
