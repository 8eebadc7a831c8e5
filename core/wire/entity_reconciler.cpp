#include "core/wire/entity_reconciler.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace precept {

void EntityReconciler::begin(const Stream& stream, const BatchHeader& header,
                             std::span<const std::unique_ptr<Stream>> streams) {
  header_ = &header;
  stream_ = &stream;
  replaced_.clear();
  others_.clear();
  for (const auto& other : streams) {
    if (other.get() == &stream) continue;
    (replaces(stream, *other) ? replaced_ : others_).push_back(other.get());
  }
  destroyed_.clear();
  introduced_.clear();
  survivors_.clear();
}

bool EntityReconciler::any_knows(std::span<const Stream* const> streams, Slot slot) const {
  return std::ranges::any_of(streams,
                             [&](const Stream* stream) { return stream->knows(entities_, slot); });
}

bool EntityReconciler::is_overtaken(Slot slot) const {
  return std::ranges::any_of(others_, [&](const Stream* other) {
    const BatchHeader& theirs = other->header;
    if (theirs.sender != header_->sender || !other->knows(entities_, slot)) return false;
    return theirs.rewinds != header_->rewinds ? theirs.rewinds > header_->rewinds
                                              : entities_.id(slot) > stream_->id_at(slot);
  });
}

void EntityReconciler::evict(Slot slot) {
  destroyed_.insert(only(slot));
  patch_.destroyed.push_back(slot);
}

void EntityReconciler::destroy(Slot slot) {
  if (stream_->knows(entities_, slot) && is_adopted(slot)) evict(slot);
}

void EntityReconciler::introduce(Slot slot) {
  const EntityId id = stream_->id_at(slot);
  const bool taken = entities_.alive().contains(slot) && !destroyed_.contains(slot);
  if (taken && !is_adopted(slot)) {
    throw_error(ErrorCode::id_collision,
                "the batch's entity {} collides with this world's own entity {}; give a replica "
                "that spawns an `origin` of its own",
                id, entities_.id(slot));
  }
  const bool is_there = taken && stream_->knows(entities_, slot);
  if (taken && !is_there && is_overtaken(slot)) return;
  introduced_.insert(only(slot));
  if (is_there) return;
  if (taken) evict(slot);
  patch_.adopted.push_back(id);
  if (!header_->is_version_1) patch_.births.push_back(stream_->birth_at(slot));
}

void EntityReconciler::drop_the_rest() {
  entities_.alive().for_each_block([&](BlockLanes living) {
    const Block block = living.block;
    for_each_bit(entities_.adopted(block) & ~destroyed_.lanes(block), [&](std::uint32_t lane) {
      const Slot slot = slot_at(block, lane);
      // After a load or a restore, the replica may have entities that no stream knows.
      const bool from_sender = introduced_.contains(slot) || any_knows(replaced_, slot) ||
                               slot / slots_per_origin == stream_->header.origin;
      if (!from_sender) return;
      if (introduced_.contains(slot) || any_knows(others_, slot)) {
        survivors_.insert(only(slot));
      } else {
        evict(slot);
      }
    });
  });
}

}  // namespace precept
