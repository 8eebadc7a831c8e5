#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/store/lanes.hpp"

namespace precept {

/// What one of a rule's cursors has yet to show it.
struct CursorImage {
  enum class Kind : std::uint8_t { added, changed, removed, event, changed_resource };

  Kind kind = Kind::added;
  std::uint32_t definition = 0;
  /// For `added` and `changed`: members of the component, by rising block.
  std::vector<BlockLanes> pending;
  /// For the rest: how many of the latest records are unread, or 1 if the resource is pending.
  std::uint32_t unread = 0;
};

/// What a rule or set carries from one run to the next.
struct RuleImage {
  std::string name;
  bool enabled = true;
  /// Whether the list leads to it.
  bool listed = true;
  std::uint32_t runs_this_tick = 0;
  std::vector<CursorImage> cursors;
};

/// A schedule's part of the state. Rules and cursors that it lacks are as if newly added.
struct ScheduleImage {
  std::uint64_t seed = 0;
  std::vector<RuleImage> rules;
};

}  // namespace precept
