#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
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
  [[nodiscard]] std::uint32_t row_bytes() const { return rows_.row_bytes(); }
  [[nodiscard]] std::uint32_t block_count() const { return block_count_; }
  /// Goes up whenever the members change.
  [[nodiscard]] std::uint64_t edition() const { return edition_; }
  /// The pages that have a member.
  [[nodiscard]] const Bitset& occupied_pages() const { return occupied_pages_; }
  /// No page has been made at or past this index.
  [[nodiscard]] PageIndex page_limit() const { return static_cast<PageIndex>(pages_.size()); }

  /// For a loop over many slots, which then keeps it in registers.
  [[nodiscard]] PageTable pages() const { return pages_; }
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
  /// After this, members can go into `count` more blocks with no memory but pages.
  void reserve_blocks(std::uint32_t count) { rows_.reserve(block_count_ + count); }
  /// Frees what it can of the rows that no block has.
  void trim() noexcept { rows_.trim(); }
  /// New members' fields hold no meaning until written. If it throws, the members are unchanged.
  void insert(BlockLanes added);
  /// Lanes that are not members are ignored.
  void erase(BlockLanes removed) noexcept;

  /// Trades its rows for others, from another pool: one for each block with a member, lowest first.
  void swap_rows(RowPool& pool, std::span<std::byte*> rows) noexcept;

  /// While the set is watched, `insert`, `erase` and `touch` mark `Page::touched`. A host that
  /// writes rows itself keeps the flag's address.
  [[nodiscard]] const bool& watched() const { return watched_; }
  /// Whether a reader wants updates to any field. If not, its readers follow only entity fields,
  /// and a rule that updates none of those need mark nothing.
  [[nodiscard]] bool watches_values() const { return watches_values_; }
  [[nodiscard]] bool marks_structure() const { return marks_structure_; }
  /// With `marks_structure`, `insert` and `erase` mark `Page::structural`.
  void set_marking(bool watched, bool watches_values, bool marks_structure) noexcept;
  /// Notes that these lanes have been inserted or erased.
  void mark_structure(BlockLanes changed) noexcept;
  /// Notes that members' values changed.
  void touch(BlockLanes changed) noexcept {
    if (!watched_) return;
    pages_[page_of(changed.block)]->touched[place_of(changed.block)] |= changed.lanes;
    touched_pages_.insert(page_of(changed.block));
  }
  /// The same while other threads work on other lanes. It leaves the page for `note_touched`.
  void touch_shared(BlockLanes changed) noexcept {
    if (!watched_) return;
    LaneMask& touched = pages_[page_of(changed.block)]->touched[place_of(changed.block)];
    __atomic_fetch_or(&touched, changed.lanes, __ATOMIC_RELAXED);
  }

  /// The pages that may have marks. Readers of changes look at no other.
  [[nodiscard]] const Bitset& touched_pages() const { return touched_pages_; }
  /// Kernels mark `Page::touched` themselves, so once their frames are over, finished or not, the
  /// pages that they ran on must be noted from one thread. Pages that the set lacks are ignored.
  void note_touched(PageIndex index) noexcept {
    if (watched_ && index < pages_.size()) touched_pages_.insert(index);
  }
  void note_touched(const Bitset& pages) noexcept {
    if (watched_) touched_pages_.merge(pages);
  }
  /// Clears the marks of one of `touched_pages()`, and takes it off that list.
  void clear_marks(PageIndex index) noexcept;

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

  [[nodiscard]] std::size_t bytes() const;
  void validate() const;

 private:
  std::vector<std::unique_ptr<Page>> pages_;
  Bitset occupied_pages_;
  Bitset touched_pages_;
  RowPool rows_;
  std::uint64_t edition_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t block_count_ = 0;
  bool watched_ = false;
  bool watches_values_ = false;
  bool marks_structure_ = false;
};

}  // namespace precept
