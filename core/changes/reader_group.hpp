#pragma once

#include <memory>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/query/join.hpp"

namespace precept {

/// Readers of several sets, for something that must look again wherever any of them has changed.
class ReaderGroup {
 public:
  /// It starts with the living, whose members are all pending.
  ReaderGroup(Store& store, ChangeLog& log) : store_(store), log_(log) {
    follow(store.entities().alive(), Marks::structure);
  }

  void follow(BlockSet& set, Marks marks) {
    readers_.push_back(std::make_unique<ChangeLog::SetReader>(log_, set, marks));
  }
  void follow(const Filter& filter) {
    for_each_component(filter,
                       [&](ComponentId id) { follow(store_.component(id).set, Marks::structure); });
  }

  /// What is pending for any of the readers, valid until the next call.
  LaneSet& collect() {
    pending_.clear();
    for (const auto& reader : readers_) {
      reader->collect();
      pending_.merge(reader->pending());
    }
    return pending_;
  }
  /// The collected slots in which an entity has been spawned or destroyed.
  [[nodiscard]] const LaneSet& turnover() const { return readers_.front()->pending(); }
  void clear() noexcept {
    for (const auto& reader : readers_) reader->clear();
  }

 private:
  Store& store_;
  ChangeLog& log_;
  std::vector<std::unique_ptr<ChangeLog::SetReader>> readers_;
  LaneSet pending_;
};

}  // namespace precept
