#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/query/join.hpp"

namespace precept {

/// Readers of several sets and resources, for something that must look again wherever any of them
/// has changed. All members start out pending.
class ReaderGroup {
 public:
  ReaderGroup(Store& store, ChangeLog& log) : store_(store), log_(log) {}

  /// A set that it follows already keeps the marks that it has.
  void follow(BlockSet& set, Marks marks) {
    if (std::ranges::any_of(readers_, [&](const auto& reader) { return &reader->set() == &set; }))
      return;
    readers_.push_back(std::make_unique<ChangeLog::SetReader>(log_, set, marks));
  }
  /// Follows the sets whose adds and removals can make an entity start or stop matching.
  void follow(const Filter& filter) {
    if (filter.required.empty()) follow(store_.entities().alive(), Marks::structure);
    for_each_component(filter,
                       [&](ComponentId id) { follow(store_.component(id).set, Marks::structure); });
  }
  void follow(Resource& resource) {
    resources_.push_back(std::make_unique<ChangeLog::ResourceReader>(log_, resource));
  }

  /// Whether any of the resources has changed since the last call.
  [[nodiscard]] bool take_resources() noexcept {
    bool changed = false;
    for (const auto& resource : resources_) changed |= resource->take();
    return changed;
  }
  /// Makes `pending` what is pending for any of the sets.
  void collect() {
    pending_.clear();
    for (const auto& reader : readers_) {
      reader->collect();
      pending_.merge(reader->pending());
    }
  }
  [[nodiscard]] const LaneSet& pending() const { return pending_; }
  /// The same for the first set alone.
  [[nodiscard]] const LaneSet& first_pending() const { return readers_.front()->pending(); }
  void clear() noexcept {
    for (const auto& reader : readers_) reader->clear();
  }

 private:
  Store& store_;
  ChangeLog& log_;
  std::vector<std::unique_ptr<ChangeLog::SetReader>> readers_;
  std::vector<std::unique_ptr<ChangeLog::ResourceReader>> resources_;
  LaneSet pending_;
};

}  // namespace precept
