#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/combine/buckets.hpp"
#include "core/state/state.hpp"
#include "core/threads/executor.hpp"

namespace precept {

class SpatialIndex;

/// What `VisitOrder` needs only while it puts parents first.
struct TreeScratch {
  /// A block's members, and the position of the first in the list. It is empty between sorts.
  BlockTable<std::pair<LaneMask, std::uint32_t>> blocks;
  /// These two are by member.
  std::vector<std::uint32_t> parents;
  std::vector<std::uint32_t> depths;
  std::vector<std::uint32_t> path;
  Buckets by_depth;
};

/// What all of a world's rules work with.
struct RunContext {
  State& state;
  Executor executor;
  /// Goes up whenever a component or resource may have become watched or unwatched, or a cache has
  /// changed its stance. What kernels track must then be found again, and which rules are fused.
  std::uint64_t watching_edition = 0;
  /// Goes up whenever the host may have written to the store: before each tick, and each `run`.
  std::uint64_t epoch = 1;
  /// Each belongs to one rule's `Pruner`, and serves any.
  std::vector<std::weak_ptr<SpatialIndex>> spatial_indexes = {};
  TreeScratch tree_scratch = {};
};

}  // namespace precept
