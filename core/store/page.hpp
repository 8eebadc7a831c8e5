#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/store/geometry.hpp"

namespace precept {

/// One component's share of 64 consecutive blocks. Kernels address its members by offset.
/// Invariant: a block is in `blocks` exactly when its `lanes` are not empty, and only then has it
/// a row. Rows are aligned to 16 bytes or more, and lanes outside `lanes` hold no meaning.
struct Page {
  /// For a slot of this page.
  [[nodiscard]] bool has(Slot slot) const {
    return ((lanes[slot % slots_per_page / lanes_per_block] >> (slot % lanes_per_block)) & 1U) != 0;
  }

  std::array<LaneMask, blocks_per_page> lanes{};
  /// Lanes added, removed or changed since readers of changes last collected them. Kept only
  /// while the component is watched.
  std::array<LaneMask, blocks_per_page> touched{};
  std::array<std::byte*, blocks_per_page> rows{};
  BlockMask blocks = 0;
  /// Goes up whenever `lanes` change.
  std::uint64_t edition = 0;
  /// As `touched`, for adds and removals alone. Kept only while some reader asks for them.
  std::array<LaneMask, blocks_per_page> structural{};
};

/// A set's pages by index, with null where none has been made. It lasts until the next is made.
using PageTable = std::span<const std::unique_ptr<Page>>;

/// The page of any slot, or else an empty one.
inline const Page& page_with(PageTable pages, Slot slot) {
  static constinit Page empty;
  const PageIndex index = slot / slots_per_page;
  if (index >= pages.size() || !pages[index]) [[unlikely]]
    return empty;
  return *pages[index];
}

struct Resource;

/// A resource's value. Kernels address its members by offset, and set both flags themselves.
struct Cell {
  std::byte* row = nullptr;
  std::uint32_t present = 1;
  /// Not zero once added, removed or changed, until readers of changes collect it.
  std::uint32_t touched = 0;
  /// The resource that holds this cell.
  Resource* resource = nullptr;
};

}  // namespace precept
