#pragma once

#include <vector>

#include "core/changes/lane_set.hpp"
#include "core/rollback/snapshot.hpp"

namespace precept {

class Schedule;

/// By set: the blocks in which the state may differ from a snapshot. The lanes mean nothing.
using DirtyBlocks = std::vector<LaneSet>;

/// Makes the state and the schedule equal to `target`, or throws and leaves them as they were. It
/// looks only at the `dirty` blocks, and marks only the slots that differ, so that readers of
/// changes find the difference. Afterwards the readers can collect without allocating. Unless
/// `whole`, an entity that lives on both sides keeps its presentation components.
void install(State& state, Schedule& schedule, const Snapshot& target, DirtyBlocks& dirty,
             bool whole);

/// The same, with every block taken as dirty.
void install(State& state, Schedule& schedule, const Snapshot& target);

}  // namespace precept
