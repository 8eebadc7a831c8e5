#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/commands/command_buffer.hpp"
#include "core/schedule/term.hpp"
#include "core/store/store.hpp"

namespace precept {

/// Carries out one rule's commands: removes, adds, destroys, then spawns. The outcome depends
/// neither on which buffer holds a command nor on its place there.
class CommandApplier {
 public:
  explicit CommandApplier(Store& store) : store_(store) {}

  /// If it throws, some of the commands have been applied and the store is valid.
  void apply(std::span<const Term> terms, std::span<const CommandBuffer> buffers);

 private:
  using Record = const double*;

  void apply_masks(MaskCommand command, std::span<const Term> terms,
                   std::span<const CommandBuffer> buffers);
  /// Fills `records_` with the term's records in their order, without the cancelled ones.
  void gather_records(std::uint32_t term, std::span<const CommandBuffer> buffers);
  void add_from_records(ComponentId id);
  void spawn_from_records(std::span<const ComponentId> archetype);
  /// The records all leave out the same parts.
  void spawn_alike(std::span<const ComponentId> archetype, std::span<const Record> records);

  Store& store_;
  std::vector<Record> records_;
  /// Where each part of the archetype starts in a record.
  std::vector<std::size_t> part_starts_;
  std::vector<ComponentId> present_parts_;
};

}  // namespace precept
