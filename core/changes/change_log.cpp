#include "core/changes/change_log.hpp"

#include <algorithm>
#include <utility>

namespace precept {

ChangeLog::SetReader::SetReader(ChangeLog& log, BlockSet& set) : log_(log), set_(set) {
  set.occupied_pages().for_each(
      [&](PageIndex page) { pending_.merge(page, set.page(page)->lanes); });
  // Marks from before now belong to the other readers alone.
  if (set.watched()) collect();
  log.set_readers_.push_back(this);
  set.set_watched(true);
}

ChangeLog::SetReader::~SetReader() {
  std::erase(log_.set_readers_, this);
  set_.set_watched(std::ranges::any_of(
      log_.set_readers_, [&](const SetReader* other) { return &other->set_ == &set_; }));
}

void ChangeLog::SetReader::collect() {
  log_.audience_.clear();
  for (SetReader* reader : log_.set_readers_) {
    if (&reader->set_ == &set_) log_.audience_.push_back(reader);
  }
  for (PageIndex index = 0; index < set_.page_limit(); ++index) {
    Page* page = set_.page(index);
    if (page == nullptr) continue;
    LaneMask touched = 0;
    for (const LaneMask lanes : page->touched) touched |= lanes;
    if (touched == 0) continue;
    for (SetReader* reader : log_.audience_) reader->pending_.merge(index, page->touched);
    page->touched = {};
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
