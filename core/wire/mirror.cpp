#include "core/wire/mirror.hpp"

#include <bit>
#include <cstring>

#include "core/store/entity_id.hpp"

namespace precept {
namespace {

/// Calls `copy(in_row, bytes)` for each whole block among the slots and for each other slot. The
/// sizes are constants, and going by slots spares a thin list a mispredicted loop for each block.
template <class Copy>
void for_each_piece(const BlockSet& set, std::span<const Slot> slots, const FieldLayout& field,
                    const Copy& copy) {
  with_width(field.storage, [&, offset = field.offset]<class T>(T) {
    constexpr std::uint32_t last_lane = lanes_per_block - 1;
    for (std::size_t index = 0; index < slots.size(); ++index) {
      const Slot slot = slots[index];
      std::byte* value = set.row(block_of(slot)) + offset + (lane_of(slot) * sizeof(T));
      if (lane_of(slot) == 0 && index + last_lane < slots.size() &&
          slots[index + last_lane] == slot + last_lane) {
        copy(value, lanes_per_block * sizeof(T));
        index += last_lane;
      } else {
        copy(value, sizeof(T));
      }
    }
  });
}

}  // namespace

void list_slots(const Packed& list, std::vector<Slot>& slots) {
  const double* ids = list.ids().data();
  slots.resize(list.size());
  Slot* out = slots.data();
  for (std::size_t index = 0, count = slots.size(); index < count; ++index) {
    // From 2^52 on, a double's last bits are those of the whole number. This form vectorises.
    const double lifted = ids[index] + (ids[index] < 0x1p52 ? 0x1p52 : 0);
    out[index] = (static_cast<Slot>(std::bit_cast<std::uint64_t>(lifted)) - 1) % max_entities;
  }
}

void Mirror::gather(std::span<const Slot> slots, std::uint32_t field, std::byte* out) const {
  for_each_piece(set_, slots, definition.layout.fields[field],
                 [&](const std::byte* in_row, std::size_t bytes) {
                   std::memcpy(out, in_row, bytes);
                   out += bytes;
                 });
}

void Mirror::scatter(std::span<const Slot> slots, const Packed& list) noexcept {
  if (slots.empty()) return;
  for (std::uint32_t field = 0; field < definition.layout.fields.size(); ++field) {
    const std::byte* next = list.column(field);
    for_each_piece(set_, slots, definition.layout.fields[field],
                   [&](std::byte* in_row, std::size_t bytes) {
                     std::memcpy(in_row, next, bytes);
                     next += bytes;
                   });
  }
}

void Mirror::update(const ComponentChanges& changes, std::vector<Slot>& scratch) {
  list_slots(changes.removed, scratch);
  for (const Slot slot : scratch) set_.erase(only(slot));
  list_slots(changes.added, scratch);
  for (const Slot slot : scratch) set_.insert(only(slot));
  scatter(scratch, changes.added);
  list_slots(changes.changed, scratch);
  scatter(scratch, changes.changed);
}

}  // namespace precept
