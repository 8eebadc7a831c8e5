#include "core/wire/roster.hpp"

#include <algorithm>
#include <string>

#include "core/error.hpp"

namespace precept {
namespace {

bool any_knows(std::span<const Stream* const> streams, EntityId id) {
  return std::ranges::any_of(
      streams, [&](const Stream* stream) { return stream->id_at(slot_of_id(id)) == id; });
}

}  // namespace

void Roster::begin(const Stream& stream, std::span<const std::unique_ptr<Stream>> streams) {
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

bool Roster::is_adopted(EntityId id) const {
  const auto slot = entities_.find(id);
  return slot && (entities_.adopted(block_of(*slot)) & bit(lane_of(*slot))) != 0;
}

void Roster::destroy(EntityId id) {
  if (!is_adopted(id)) return;
  destroyed_.insert(only(slot_of_id(id)));
  patch_.destroyed.push_back(slot_of_id(id));
}

void Roster::introduce(EntityId id) {
  const Slot slot = slot_of_id(id);
  const bool taken = entities_.alive().contains(slot) && !destroyed_.contains(slot);
  const EntityId occupant = taken ? entities_.id(slot) : 0;
  if (taken && !is_adopted(occupant)) {
    throw Error(ErrorCode::id_collision, "the batch's entity " + std::to_string(id) +
                                             " collides with this world's own entity " +
                                             std::to_string(occupant) +
                                             "; give a replica that spawns an `origin` of its own");
  }
  // Another of the sender's feeds is ahead of this one, and has reported the slot's next entity.
  if (occupant > id && any_knows(others_, occupant)) return;
  introduced_.insert(only(slot));
  if (occupant == id) return;
  destroy(occupant);
  patch_.adopted.push_back(id);
}

void Roster::drop_the_rest() {
  entities_.alive().for_each_block([&](BlockLanes living) {
    const Block block = living.block;
    for_each_bit(entities_.adopted(block) & ~destroyed_.lanes(block), [&](std::uint32_t lane) {
      const Slot slot = slot_at(block, lane);
      const EntityId id = entities_.id(slot);
      // After a load or a restore, the replica may have entities that no stream knows.
      const bool from_sender = introduced_.contains(slot) || any_knows(replaced_, id) ||
                               slot / slots_per_origin == stream_->header.origin;
      if (!from_sender) return;
      if (introduced_.contains(slot) || any_knows(others_, id)) {
        survivors_.insert(only(slot));
      } else {
        destroy(id);
      }
    });
  });
}

}  // namespace precept
