#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/query/join.hpp"
#include "core/visit/query_plan.hpp"

namespace precept {

/// Tells where a cached condition is stale: in the lanes whose inputs have changed, and those that
/// may have joined or left its list.
class InputWatch {
 public:
  /// `inputs` are the terms that the condition reads.
  InputWatch(State& state, const QueryPlan& plan, const Filter& filter,
             std::span<const std::uint32_t> inputs);

  /// Brings the lanes up to date. Returns whether a resource has changed, which makes all stale.
  [[nodiscard]] bool collect();
  /// Inserts the pages that have stale lanes.
  void find_pages(Bitset& pages) const;
  /// `stale` is meaningful only for the blocks returned.
  BlockMask find_lanes(PageIndex page, PageLanes& stale) const;
  void clear() noexcept;

 private:
  std::vector<std::unique_ptr<ChangeLog::SetReader>> sets_;
  std::vector<std::unique_ptr<ChangeLog::ResourceReader>> resources_;
};

}  // namespace precept
