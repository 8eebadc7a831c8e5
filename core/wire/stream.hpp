#pragma once

#include <cstdint>
#include <vector>

#include "core/store/slot_table.hpp"
#include "core/wire/header.hpp"
#include "core/wire/schema.hpp"

namespace precept {

/// What a replica has been told by one feed, as far as later batches build on it. It is apart from
/// the state, so nothing that the replica does to its entities can put the two ends out of step.
struct Stream {
  /// The id that the feed has introduced in this slot, or 0.
  [[nodiscard]] EntityId id_at(Slot slot) const {
    if (!known.has_room(block_of(slot)) || known[slot] == 0) return 0;
    return make_id(slot, known[slot] - 1);
  }

  /// The birth that the replica gives the entity that the feed has introduced in this slot.
  [[nodiscard]] std::uint32_t birth_at(Slot slot) const {
    constexpr std::uint32_t scatter = 0x9e3779b1;
    if (!births.has_room(block_of(slot)) || first_birth == 0) return first_birth;
    return (first_birth + (births[slot] * scatter)) | Entities::foreign_birth;
  }

  /// Whether the entity that lives in this slot is the one that the feed has introduced there. One
  /// that came by a load or by commands has only its id to go by.
  [[nodiscard]] bool knows(const Entities& entities, Slot slot) const {
    if (!entities.find(id_at(slot))) return false;
    const std::uint32_t born = entities.birth(slot);
    const std::uint32_t told = birth_at(slot);
    return born == told || (born & told & Entities::foreign_birth) == 0;
  }

  /// The header of the last batch.
  BatchHeader header;
  Schema schema;
  /// The schema's hash in this world, as of when its definitions were matched.
  std::uint32_t own_hash = 0;
  /// By slot: one more than the generation of the entity that the feed has introduced, or 0.
  SlotTable<std::uint32_t> known;
  /// By slot: the entity's birth in the sending world, which is 0 where this has no room.
  SlotTable<std::uint32_t> births;
  /// What a birth of 0 in the sender's present era becomes. It is 0 if births do not travel.
  std::uint32_t first_birth = 0;
  /// By the schema's component and then by field: the steps of a quantised one's last values.
  std::vector<std::vector<SlotTable<std::uint32_t>>> steps;
};

/// Changes a stream's tables while a batch is read, and undoes that unless the batch is applied.
class StreamEdits {
 public:
  /// The most that remembering one edit takes.
  static constexpr std::uint64_t edit_bytes = 16;

  /// A slot's entry. Any page that this needs is charged to the reader's budget.
  [[nodiscard]] static std::uint32_t& entry(SlotTable<std::uint32_t>& table, Slot slot,
                                            ByteReader& in) {
    if (!table.has_room(block_of(slot))) {
      in.spend(slots_per_page * sizeof(std::uint32_t));
      table.make_room(block_of(slot));
    }
    return table[slot];
  }

  /// Edits to a new stream need no undoing.
  void begin(bool undoable) noexcept {
    undoable_ = undoable;
    edits_.clear();
  }
  void set(std::uint32_t& entry, std::uint32_t value) {
    if (undoable_) edits_.push_back({&entry, entry});
    entry = value;
  }
  void undo() noexcept {
    for (; !edits_.empty(); edits_.pop_back()) *edits_.back().entry = edits_.back().before;
  }

 private:
  struct Edit {
    std::uint32_t* entry = nullptr;
    std::uint32_t before = 0;
  };

  bool undoable_ = false;
  std::vector<Edit> edits_;
};

}  // namespace precept
