#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/store/bitset.hpp"
#include "core/store/lanes.hpp"
#include "core/store/page.hpp"
#include "core/store/row_pool.hpp"

namespace precept {

/// A set of slots, with a row for each block that has a member. Pages are made on demand, and
/// neither they nor the rows ever move.
class BlockSet {
 public:
  /// With `row_bytes` of 0 there are no rows.
  explicit BlockSet(std::uint32_t row_bytes) : rows_(row_bytes) {}

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] std::uint32_t block_count() const { return block_count_; }
  /// The pages that have a member.
  [[nodiscard]] const Bitset& occupied_pages() const { return occupied_pages_; }
  /// No page has been made at or past this index.
  [[nodiscard]] PageIndex page_limit() const { return static_cast<PageIndex>(pages_.size()); }

  /// Null where none has been made.
  [[nodiscard]] const Page* page(PageIndex index) const {
    return index < pages_.size() ? pages_[index].get() : nullptr;
  }
  [[nodiscard]] Page* page(PageIndex index) {
    return index < pages_.size() ? pages_[index].get() : nullptr;
  }

  [[nodiscard]] LaneMask lanes(Block block) const {
    const Page* found = page(page_of(block));
    return found != nullptr ? found->lanes[place_of(block)] : 0;
  }
  [[nodiscard]] bool contains(Slot slot) const {
    return (lanes(block_of(slot)) & bit(lane_of(slot))) != 0;
  }
  /// `block` must have a member.
  [[nodiscard]] std::byte* row(Block block) const {
    return pages_[page_of(block)]->rows[place_of(block)];
  }

  /// After this, inserting into the page allocates nothing but rows.
  Page& make_page(PageIndex index);
  /// New members' fields hold no meaning until written. If it throws, the members are unchanged.
  void insert(BlockLanes added);
  /// Lanes that are not members are ignored.
  void erase(BlockLanes removed) noexcept;

  /// While the set is watched, `insert`, `erase` and `touch` mark `Page::touched`.
  [[nodiscard]] bool watched() const { return watched_; }
  void set_watched(bool watched) noexcept;
  /// Notes that members' values changed.
  void touch(BlockLanes changed) noexcept {
    if (watched_) pages_[page_of(changed.block)]->touched[place_of(changed.block)] |= changed.lanes;
  }

  /// Calls `visit(BlockLanes)` for each block that has a member, lowest first.
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    occupied_pages_.for_each([&](PageIndex index) {
      const Page& members = *pages_[index];
      for_each_bit(members.blocks, [&](std::uint32_t place) {
        visit(BlockLanes{block_at(index, place), members.lanes[place]});
      });
    });
  }

  void validate() const;

 private:
  std::vector<std::unique_ptr<Page>> pages_;
  Bitset occupied_pages_;
  RowPool rows_;
  std::uint32_t size_ = 0;
  std::uint32_t block_count_ = 0;
  bool watched_ = false;
};

}  // namespace precept
