#pragma once

#include "core/rollback/snapshot.hpp"
#include "core/saves/tables.hpp"

namespace precept {

class Schedule;

/// A result of `decode_save` in this world's terms, to be installed before handles are next freed.
/// The state is unchanged. Throws `schema_mismatch` for data that the world has no place for,
/// `entity_limit`, and `damaged_bytes` for tables that contradict each other.
[[nodiscard]] Snapshot import_state(const Save& save, State& state, const Schedule& schedule);

}  // namespace precept
