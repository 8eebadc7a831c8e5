// The world's saves and checkpoints.

#include <new>

#include "core/codec/memory_budget.hpp"
#include "core/rollback/history.hpp"
#include "core/saves/exporter.hpp"
#include "core/saves/format.hpp"
#include "core/saves/importer.hpp"
#include "core/saves/load_cost.hpp"
#include "core/schedule/schedule.hpp"
#include "core/world.hpp"

namespace precept {

void World::save(ByteWriter& out, const ObjectTexts& objects) {
  check_idle();
  state_.references.settle();
  const Save tables = export_state(state_, *schedule_, objects);
  encode_save(tables, out);
  const std::uint64_t cost = load_cost(tables, state_);
  if (cost <= budget_for(out.bytes().size())) return;
  encode_save(tables, out, static_cast<std::size_t>(size_to_cover(cost) - out.bytes().size()));
}

std::vector<HeldObject> World::objects(Saving least) {
  check_idle();
  state_.references.settle();
  return held_objects(state_, least);
}

void World::load(std::span<const std::byte> bytes) {
  load(read_save(bytes, budget_for(bytes.size())));
}

Snapshot World::read_save(std::span<const std::byte> bytes, std::uint64_t budget_bytes) {
  check_idle();
  const Save tables = decode_save(bytes);
  if (load_cost(tables, state_) > budget_bytes) {
    throw_error(ErrorCode::too_large, "the save needs more than its limit of {}{}", budget_bytes,
                budget_advice);
  }
  return import_state(tables, state_);
}

void World::load(const Snapshot& read) {
  check_idle();
  install(state_, *schedule_, read);
  try {
    // An edit may have left fields that name the dead.
    state_.references.settle();
  } catch (const std::bad_alloc&) {
    // The save is in, so this call must not fail. `settle` makes up for it.
    return;
  }
}

CheckpointId World::checkpoint() {
  check_idle();
  state_.references.settle();
  return history().checkpoint();
}

void World::restore(CheckpointId checkpoint, bool whole) {
  check_idle();
  history().restore(checkpoint, whole);
}

void World::pause_feeds(bool paused) {
  check_idle();
  for (EventId id = 0; id < state_.event_count(); ++id) {
    RecordLog& records = state_.event(id).records();
    if (paused) {
      records.set_savepoint();
    } else {
      records.restore_savepoint();
    }
  }
}

void World::release(CheckpointId checkpoint) {
  check_idle();
  history().release(checkpoint);
}

std::uint64_t World::checkpoint_scans() const { return history_ ? history_->scans() : 0; }

History& World::history() {
  if (!history_) history_ = std::make_unique<History>(state_, *schedule_);
  return *history_;
}

}  // namespace precept
