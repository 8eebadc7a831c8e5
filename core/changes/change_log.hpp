#pragma once

#include <cstdint>
#include <vector>

#include "core/changes/lane_set.hpp"
#include "core/store/store.hpp"

namespace precept {

/// Shares each set's and resource's one group of change marks among any number of readers, and
/// keeps it watched for as long as it has one. It must outlive them.
class ChangeLog {
 public:
  /// One reader's cursor on a set.
  class SetReader {
   public:
    /// Every present member starts out pending.
    SetReader(ChangeLog& log, BlockSet& set);
    SetReader(const SetReader&) = delete;
    SetReader& operator=(const SetReader&) = delete;
    ~SetReader();

    /// Brings `pending` up to date, for the set's other readers too. It loses nothing if it throws.
    void collect();
    /// The slots that were added, removed or changed between the last `clear` and `collect`.
    [[nodiscard]] const LaneSet& pending() const { return pending_; }
    void clear() noexcept { pending_.clear(); }

   private:
    ChangeLog& log_;
    BlockSet& set_;
    LaneSet pending_;
  };

  /// The same for a resource, which starts out pending.
  class ResourceReader {
   public:
    ResourceReader(ChangeLog& log, Resource& resource);
    ResourceReader(const ResourceReader&) = delete;
    ResourceReader& operator=(const ResourceReader&) = delete;
    ~ResourceReader();

    /// Whether it was added, removed or changed since the last call.
    [[nodiscard]] bool take() noexcept;

   private:
    ChangeLog& log_;
    Resource& resource_;
    bool pending_ = true;
  };

 private:
  std::vector<SetReader*> set_readers_;
  std::vector<ResourceReader*> resource_readers_;
  /// During `collect`: the readers of that set.
  std::vector<SetReader*> audience_;
};

}  // namespace precept
