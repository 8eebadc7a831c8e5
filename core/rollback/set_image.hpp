#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/changes/lane_set.hpp"
#include "core/store/lanes.hpp"
#include "core/store/page.hpp"

namespace precept {

/// A set's members and rows at one moment. Copies share every page and row that neither has
/// replaced, so a copy costs a pointer for each page.
class SetImage {
 public:
  /// A block's members, and its row if it has one. The row is valid while the image holds it.
  struct BlockView {
    LaneMask lanes = 0;
    std::byte* row = nullptr;

    bool operator==(const BlockView&) const = default;
  };

  [[nodiscard]] std::size_t page_count() const { return pages_.size(); }
  [[nodiscard]] BlockView block(Block block) const;
  /// Gives the block these members, and a new row for the caller to write unless `row_bytes` is 0.
  std::byte* replace(BlockLanes members, std::size_t row_bytes);
  /// Copies a whole page, with one allocation for all its rows.
  void replace_page(PageIndex index, const Page& members, std::size_t row_bytes);
  /// Adds members to an image that has never been copied. A new row is filled with zeros.
  std::byte* insert(BlockLanes added, std::size_t row_bytes);

  /// Adds to `blocks` all the lanes of each block that the two do not share.
  void find_differences(const SetImage& other, LaneSet& blocks) const;
  /// The blocks that have members, lowest first.
  [[nodiscard]] std::vector<BlockLanes> members() const;

 private:
  /// The bytes and their count of owners are one allocation.
  using SharedBytes = std::shared_ptr<std::byte[]>;  // NOLINT(*-avoid-c-arrays)

  struct PageImage {
    [[nodiscard]] BlockView block(std::uint32_t place) const {
      return place < blocks.size() ? blocks[place] : BlockView{};
    }
    BlockView& make_block(std::uint32_t place) {
      if (place >= blocks.size()) blocks.resize(place + 1);
      return blocks[place];
    }

    /// By place, up to the last that has been used, so that a small world's copies are small.
    std::vector<BlockView> blocks;
    /// The rows that `replace_page` has copied, some of which may have been replaced since.
    SharedBytes joint_rows;
    /// The blocks that have been replaced alone, and their rows, lowest first.
    BlockMask lone_blocks = 0;
    std::vector<SharedBytes> lone_rows;
  };

  struct Entry {
    PageIndex index = 0;
    std::shared_ptr<PageImage> page;
  };

  /// Where the page is or would go.
  [[nodiscard]] std::size_t position(PageIndex index) const;
  [[nodiscard]] const PageImage* page(PageIndex index) const;
  /// The pointer to a page, which is added if it is missing.
  std::shared_ptr<PageImage>& owner(PageIndex index);
  /// The page, copied first if another image shares it.
  PageImage& edit(PageIndex index);

  /// By rising index.
  std::vector<Entry> pages_;
};

}  // namespace precept
