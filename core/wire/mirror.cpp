#include "core/wire/mirror.hpp"

#include <cstring>

#include "core/store/entity_id.hpp"

namespace precept {
namespace {

/// Calls `copy(in_row, bytes)` for each piece of one field in these places, in slot order. The
/// sizes are constants, so each copy is a few instructions.
template <class Copy>
void for_each_piece(const BlockSet& set, std::span<const BlockLanes> places,
                    const FieldLayout& field, const Copy& copy) {
  with_width(field.storage, [&]<class T>(T) {
    for (const BlockLanes& place : places) {
      std::byte* values = set.row(place.block) + field.offset;
      if (place.lanes == all_lanes) {
        copy(values, lanes_per_block * sizeof(T));
        continue;
      }
      for_each_bit(place.lanes,
                   [&](std::uint32_t lane) { copy(values + (lane * sizeof(T)), sizeof(T)); });
    }
  });
}

}  // namespace

void find_places(const Packed& list, std::vector<BlockLanes>& places) {
  const std::span<const double> ids = list.ids();
  const auto slot_of = [&](std::size_t index) {
    return slot_of_id(static_cast<EntityId>(static_cast<std::int64_t>(ids[index])));
  };
  places.clear();
  for (std::size_t index = 0; index < ids.size(); ++index) {
    const Slot slot = slot_of(index);
    const std::size_t last = index + lanes_per_block - 1;
    if (lane_of(slot) == 0 && last < ids.size() && block_of(slot_of(last)) == block_of(slot)) {
      places.push_back({block_of(slot), all_lanes});
      index = last;
    } else if (!places.empty() && places.back().block == block_of(slot)) {
      places.back().lanes |= bit(lane_of(slot));
    } else {
      places.push_back(only(slot));
    }
  }
}

void Mirror::gather(std::span<const BlockLanes> places, std::uint32_t field, std::byte* out) const {
  for_each_piece(set_, places, definition.layout.fields[field],
                 [&](const std::byte* in_row, std::size_t bytes) {
                   std::memcpy(out, in_row, bytes);
                   out += bytes;
                 });
}

void Mirror::scatter(std::span<const BlockLanes> places, const Packed& list) noexcept {
  if (places.empty()) return;
  for (std::uint32_t field = 0; field < definition.layout.fields.size(); ++field) {
    const std::byte* next = list.column(field);
    for_each_piece(set_, places, definition.layout.fields[field],
                   [&](std::byte* in_row, std::size_t bytes) {
                     std::memcpy(in_row, next, bytes);
                     next += bytes;
                   });
  }
}

void Mirror::update(const ComponentChanges& changes, std::vector<BlockLanes>& scratch) {
  find_places(changes.removed, scratch);
  for (const BlockLanes& place : scratch) set_.erase(place);
  find_places(changes.added, scratch);
  for (const BlockLanes& place : scratch) set_.insert(place);
  scatter(scratch, changes.added);
  find_places(changes.changed, scratch);
  scatter(scratch, changes.changed);
}

}  // namespace precept
