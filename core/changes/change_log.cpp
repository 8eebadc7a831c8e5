#include "core/changes/change_log.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/store/digest.hpp"
#include "core/store/vectors.hpp"

namespace precept {
namespace {

[[gnu::noinline]] BlockMask marked_blocks(const LaneSet::Masks& marks) {
  return ~masks_equal_to(marks.data(), 0);
}

}  // namespace

ChangeLog::SetReader::SetReader(ChangeLog& log, BlockSet& set, Marks marks)
    : log_(log), set_(set), marks_(marks) {
  mark_members();
  // Marks from before now belong to the other readers alone.
  collect();
  auto& readers = log.set_readers_;
  readers.insert(readers.begin() + (log.readers_of(set).data() - readers.data()), this);
  update_marking();
}

ChangeLog::SetReader::~SetReader() {
  auto& readers = log_.set_readers_;
  const auto first = readers.begin() + (log_.readers_of(set_).data() - readers.data());
  readers.erase(std::find(first, readers.end(), this));
  update_marking();
}

void ChangeLog::SetReader::mark_members() {
  set_.occupied_pages().for_each([&](PageIndex page) {
    pending_.merge(page, set_.page(page)->lanes, set_.page(page)->blocks);
  });
  if (marks_ == Marks::all_apart) structural_.merge(pending_);
}

void ChangeLog::SetReader::update_marking() noexcept {
  bool watched = false;
  bool watches_values = false;
  bool marks_structure = false;
  for (const SetReader* reader : log_.readers_of(set_)) {
    watched |= reader->marks_ != Marks::structure;
    watches_values |= reader->marks_ == Marks::all || reader->marks_ == Marks::all_apart;
    marks_structure |= reader->reads_structure();
  }
  set_.set_marking(watched, watches_values, marks_structure);
}

void ChangeLog::SetReader::share_marks() {
  const std::span<SetReader*> audience = log_.readers_of(set_);
  set_.touched_pages().for_each([&](PageIndex index) {
    if (const Page* page = set_.page(index)) {
      const BlockMask touched = set_.watched() ? marked_blocks(page->touched) : 0;
      const BlockMask structural = set_.marks_structure() ? marked_blocks(page->structural) : 0;
      for (SetReader* reader : audience) {
        if (reader->marks_ != Marks::structure) {
          reader->pending_.merge(index, page->touched, touched);
        }
        if (reader->reads_structure()) {
          LaneSet& lanes =
              reader->marks_ == Marks::all_apart ? reader->structural_ : reader->pending_;
          lanes.merge(index, page->structural, structural);
        }
      }
    }
    set_.clear_marks(index);
  });
}

void ChangeLog::SetReader::clear() noexcept {
  pending_.clear();
  structural_.clear();
}

void ChangeLog::SetReader::forget_updates() {
  collect();
  // The pages for these are there, so nothing is lost to a failed allocation.
  pending_.clear();
  pending_.merge(structural_);
}

std::vector<BlockLanes> ChangeLog::SetReader::pending_members() {
  collect();
  std::vector<BlockLanes> members;
  pending_.for_each_block([&](BlockLanes marked) {
    marked.lanes &= set_.lanes(marked.block);
    if (marked.lanes != 0) members.push_back(marked);
  });
  return members;
}

void ChangeLog::SetReader::rewind_to_start() noexcept {
  rewind({});
  mark_members();
}

void ChangeLog::SetReader::rewind(std::span<const BlockLanes> members) noexcept {
  collect();
  clear();
  // A page with a member has been pending before, so there is room.
  for (const BlockLanes lanes : members) pending_.assign(lanes);
}

LaneMask ChangeLog::SetReader::peek(Block block) const {
  const Page* page = set_.page(page_of(block));
  if (page == nullptr) return 0;
  const auto& marks = marks_ == Marks::structure ? page->structural : page->touched;
  return pending_.lanes(block) | marks[place_of(block)];
}

std::uint64_t ChangeLog::SetReader::hash() const {
  Digest digest;
  set_.occupied_pages().for_each([&](PageIndex page) {
    const BlockMask marked =
        set_.touched_pages().contains(page) ? ~BlockMask{0} : pending_.blocks(page);
    for_each_bit(marked & set_.page(page)->blocks, [&](std::uint32_t place) {
      const Block block = block_at(page, place);
      const LaneMask lanes = set_.lanes(block) & peek(block);
      if (lanes != 0) digest.add(block).add(lanes);
    });
  });
  return digest.value();
}

std::span<ChangeLog::SetReader*> ChangeLog::readers_of(const BlockSet& set) {
  const auto first = std::ranges::partition_point(
      set_readers_, [&](const SetReader* reader) { return std::less<>{}(&reader->set_, &set); });
  return {first, std::find_if(first, set_readers_.end(),
                              [&](const SetReader* reader) { return &reader->set_ != &set; })};
}

void ChangeLog::make_room(BlockSet& set, const Bitset& pages) {
  for (SetReader* reader : readers_of(set)) {
    reader->collect();
    pages.for_each([&](PageIndex page) {
      reader->pending_.make_room(block_at(page, 0));
      if (reader->marks_ == Marks::all_apart) reader->structural_.make_room(block_at(page, 0));
    });
  }
}

ChangeLog::ResourceReader::ResourceReader(ChangeLog& log, Resource& resource)
    : log_(log), resource_(resource) {
  log.resource_readers_.push_back(this);
  resource.watched = true;
}

ChangeLog::ResourceReader::~ResourceReader() {
  std::erase(log_.resource_readers_, this);
  resource_.watched = std::ranges::any_of(log_.resource_readers_, [&](const ResourceReader* other) {
    return &other->resource_ == &resource_;
  });
}

bool ChangeLog::ResourceReader::take() noexcept {
  if (std::exchange(resource_.cell.touched, 0) != 0) {
    for (ResourceReader* reader : log_.resource_readers_) {
      if (&reader->resource_ == &resource_) reader->pending_ = true;
    }
  }
  return std::exchange(pending_, false);
}

}  // namespace precept
