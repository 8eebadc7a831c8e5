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

  /// Of the last batch.
  BatchHeader header;
  Schema schema;
  /// One more than the generation, or 0.
  SlotTable<std::uint32_t> known;
  /// By the schema's component and then by field: the steps of a quantised one's last values.
  std::vector<std::vector<SlotTable<std::uint32_t>>> steps;
};

/// Changes a stream's tables while a batch is read, and undoes that unless the batch is applied.
class StreamEdits {
 public:
  /// The most that remembering one edit takes.
  static constexpr std::uint64_t edit_bytes = 16;

  /// Makes room in the table first, at the reader's expense.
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
