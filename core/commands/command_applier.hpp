#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/commands/command_buffer.hpp"
#include "core/commands/record_order.hpp"
#include "core/kernel/term.hpp"
#include "core/state/state.hpp"

namespace precept {

/// Carries out one rule's commands: removes, adds, destroys and spawns; then pending ids are
/// resolved, and records emitted. The outcome depends neither on which buffer holds a command nor
/// on its place there.
///
/// A stage ends in these steps:
///  1. `BlockSet::note_touched` for the pages that its kernels may have marked;
///  2. for each rule in list order, `apply`, and then `SetReader::forget_updates` for the cursors
///     that leave out its own writes;
///  3. `References::settle`, once. Its cascades and nulling count as no rule's own write.
class CommandApplier {
 public:
  explicit CommandApplier(State& state) : state_(state), store_(state.store) {}

  /// If it throws, some of the commands have been applied and the store is valid.
  void apply(std::span<const Term> terms, std::span<const CommandBuffer> buffers);

 private:
  using Record = RecordOrder::Record;

  void apply_masks(MaskCommand command, std::span<const Term> terms,
                   std::span<const CommandBuffer> buffers);
  void add_from_records(ComponentId id);
  /// `ordinal` counts the rule's `spawns` terms.
  void spawn_from_records(std::span<const ComponentId> archetype, std::uint32_t ordinal);
  /// Spawns an entity for each record. They all leave out the same components.
  std::span<const BlockLanes> spawn_alike(std::span<const ComponentId> archetype,
                                          std::span<const Record> records);

  State& state_;
  Store& store_;
  RecordOrder order_;
  /// The records of the term that is being applied.
  std::span<const Record> records_;
  /// Where each part of the archetype starts in a record.
  std::vector<std::size_t> part_starts_;
  std::vector<ComponentId> present_parts_;
  /// Filled only for a rule that could store a pending id.
  PendingIds spawned_;
  bool notes_spawned_ = false;
};

}  // namespace precept
