#include "core/rollback/set_image.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace precept {

std::size_t SetImage::position(PageIndex index) const {
  // A dense set has every page.
  if (index < pages_.size() && pages_[index].index == index) return index;
  return static_cast<std::size_t>(std::ranges::lower_bound(pages_, index, {}, &Entry::index) -
                                  pages_.begin());
}

const SetImage::PageImage* SetImage::page(PageIndex index) const {
  const std::size_t at = position(index);
  return at < pages_.size() && pages_[at].index == index ? pages_[at].page.get() : nullptr;
}

std::shared_ptr<SetImage::PageImage>& SetImage::owner(PageIndex index) {
  const std::size_t at = position(index);
  if (at == pages_.size() || pages_[at].index != index) {
    pages_.insert(pages_.begin() + static_cast<std::ptrdiff_t>(at),
                  {index, std::make_shared<PageImage>()});
  }
  return pages_[at].page;
}

SetImage::PageImage& SetImage::edit(PageIndex index) {
  std::shared_ptr<PageImage>& found = owner(index);
  if (found.use_count() > 1) found = std::make_shared<PageImage>(*found);
  return *found;
}

SetImage::BlockView SetImage::block(Block block) const {
  const PageImage* found = page(page_of(block));
  return found != nullptr ? found->block(place_of(block)) : BlockView{};
}

std::byte* SetImage::replace(BlockLanes members, std::size_t row_bytes) {
  PageImage& own = edit(page_of(members.block));
  BlockView& view = own.make_block(place_of(members.block));
  const BlockMask block = bit(place_of(members.block));
  const std::uint32_t rank = count_bits(own.lone_blocks & (block - 1));
  if ((own.lone_blocks & block) == 0) own.lone_rows.emplace(own.lone_rows.begin() + rank);
  own.lone_blocks |= block;
  SharedBytes& row = own.lone_rows[rank];
  if (row_bytes == 0) {
    row.reset();
  } else if (row.use_count() != 1) {
    row = std::make_shared_for_overwrite<std::byte[]>(row_bytes);  // NOLINT(*-avoid-c-arrays)
  }
  view = {members.lanes, row.get()};
  return view.row;
}

// It is inlined throughout because this folder is built for size.
[[gnu::flatten]] void SetImage::replace_page(PageIndex index, const Page& members,
                                             std::size_t row_bytes) {
  auto copy = std::make_shared<PageImage>();
  copy->blocks.resize(std::bit_width(members.blocks));
  for (std::uint32_t place = 0; BlockView& view : copy->blocks) view.lanes = members.lanes[place++];
  if (row_bytes != 0 && members.blocks != 0) {
    const std::size_t size = count_bits(members.blocks) * row_bytes;
    copy->joint_rows = std::make_shared_for_overwrite<std::byte[]>(size);  // NOLINT(*-c-arrays)
    // Rows tend to lie side by side, and those are copied together.
    std::byte* end = copy->joint_rows.get();
    const std::byte* stretch = members.rows[lowest_bit(members.blocks)];
    std::size_t length = 0;
    for_each_bit(members.blocks, [&](std::uint32_t place) {
      if (members.rows[place] != stretch + length) {
        std::memcpy(end - length, stretch, length);
        stretch = members.rows[place];
        length = 0;
      }
      copy->blocks[place].row = end;
      end += row_bytes;
      length += row_bytes;
    });
    std::memcpy(end - length, stretch, length);
  }
  owner(index) = std::move(copy);
}

std::byte* SetImage::insert(BlockLanes added, std::size_t row_bytes) {
  BlockView& view = owner(page_of(added.block))->make_block(place_of(added.block));
  if (row_bytes != 0 && view.row == nullptr) {
    std::memset(replace({added.block, view.lanes}, row_bytes), 0, row_bytes);
  }
  view.lanes |= added.lanes;
  return view.row;
}

void SetImage::find_differences(const SetImage& other, LaneSet& blocks) const {
  const auto compare = [&](PageIndex index, const PageImage& one, const PageImage* two) {
    if (&one == two) return;
    const std::size_t end = std::max(one.blocks.size(), two != nullptr ? two->blocks.size() : 0);
    for (std::uint32_t place = 0; place < end; ++place) {
      const bool differs = one.block(place) != (two != nullptr ? two->block(place) : BlockView{});
      if (differs) blocks.insert({block_at(index, place), all_lanes});
    }
  };
  for (const Entry& entry : pages_) compare(entry.index, *entry.page, other.page(entry.index));
  for (const Entry& entry : other.pages_) {
    if (page(entry.index) == nullptr) compare(entry.index, *entry.page, nullptr);
  }
}

std::vector<BlockLanes> SetImage::members() const {
  std::vector<BlockLanes> blocks;
  for (const Entry& entry : pages_) {
    for (std::uint32_t place = 0; place < entry.page->blocks.size(); ++place) {
      const LaneMask lanes = entry.page->blocks[place].lanes;
      if (lanes != 0) blocks.push_back({block_at(entry.index, place), lanes});
    }
  }
  return blocks;
}

}  // namespace precept
