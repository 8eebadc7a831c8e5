#include "core/feeds/view_context.hpp"

#include <algorithm>

namespace precept {

RegionIndex::RegionIndex(ChangeLog& log, Component& component,
                         const std::vector<std::uint32_t>& fields)
    : component_(component),
      fields_(fields),
      fingerprint_(component.definition.fingerprint),
      reader_(log, component.set),
      index_(component, fields) {}

bool RegionIndex::is_over(const Component& component, std::span<const std::uint32_t> fields) const {
  return &component == &component_ && component.definition.fingerprint == fingerprint_ &&
         std::ranges::equal(fields, fields_);
}

SpatialIndex& RegionIndex::caught_up() {
  reader_.collect();
  if (reader_.pending().used_pages().empty()) return index_;
  members_.clear();
  const BlockSet& set = component_.set;
  if (std::exchange(last_update_finished_, false) && !index_.will_fit(set.size())) {
    reader_.pending().for_each_block(
        [&](BlockLanes marked) { members_.push_back({marked.block, set.lanes(marked.block)}); });
  } else {
    set.for_each_block([&](BlockLanes members) { members_.push_back(members); });
  }
  index_.update(members_, set.size(), 0, &reader_.pending());
  last_update_finished_ = true;
  reader_.clear();
  return index_;
}

std::shared_ptr<ReaderPool> ViewContext::readers_of(BlockSet& set) {
  std::erase_if(pools_, [](const auto& pool) { return pool.second.expired(); });
  for (const auto& [read, pool] : pools_) {
    if (read == &set) return pool.lock();
  }
  const auto pool = std::make_shared<ReaderPool>(state.changes, set);
  pools_.emplace_back(&set, pool);
  return pool;
}

std::shared_ptr<RegionIndex> ViewContext::index_of(ComponentId component,
                                                   std::span<const std::uint32_t> fields) {
  Component& placed = state.store.component(component);
  std::erase_if(indexes_, [](const auto& index) { return index.expired(); });
  for (const auto& index : indexes_) {
    if (index.lock()->is_over(placed, fields)) return index.lock();
  }
  const auto index = std::make_shared<RegionIndex>(state.changes, placed,
                                                   std::vector(fields.begin(), fields.end()));
  indexes_.push_back(index);
  return index;
}

}  // namespace precept
