#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/rollback/install.hpp"
#include "core/rollback/snapshot.hpp"
#include "core/state/held_handles.hpp"

namespace precept {

/// A world's checkpoints. While it exists every set is watched, and it has an image of each as of
/// the last checkpoint or restore. Checkpoints share the blocks that did not change between them.
/// Invariant: a set differs from its image only in the blocks that are pending for its reader.
class History {
 public:
  History(State& state, Schedule& schedule) : state_(state), schedule_(schedule) {}

  [[nodiscard]] std::uint32_t checkpoint();
  /// These two throw `invalid_argument` for a checkpoint that is not live. For `whole`, see
  /// `install`.
  void restore(std::uint32_t id, bool whole);
  void release(std::uint32_t id);

  /// Call after each tick. Says whether it has been without checkpoints for so long that it should
  /// go: the next checkpoint then copies everything, which is not worth doing often.
  [[nodiscard]] bool has_lapsed() noexcept;
  /// Spares the checkpoints' handles from the next sweep. A checkpoint never changes, so what it
  /// holds is remembered. Unless `exactly`, the handles of one released among many may be spared
  /// too, until enough releases and sweeps have paid for scanning the rest again.
  void mark_handles(bool exactly);
  /// For tests of cost: how often a checkpoint has been scanned for handles.
  [[nodiscard]] std::uint64_t scans() const { return scans_; }
  /// Spares the checkpoints' families from the next sweep. Returns how many checkpoints that took.
  [[nodiscard]] std::uint32_t mark_families() const;
  /// Appends every copy that it has of a definition's values, for the caller to replace.
  void list_copies(DefinitionId id, std::vector<SetImage*>& sets, std::vector<Records*>& records);

 private:
  /// Opens a reader on each set that is new, and collects the marks of all.
  void catch_up();
  void copy_block(std::uint32_t set, Block block);
  /// Brings the image of a set up to date in one page.
  void copy_marked(std::uint32_t set, PageIndex page);
  [[nodiscard]] std::unique_ptr<Snapshot>& live(std::uint32_t id);
  void forget_scans() noexcept;
  /// Visits the snapshot's handles, apart from those in rows that it shares with `scanned`.
  void scan(const Snapshot& snapshot, const Snapshot& scanned, LaneSet& unshared,
            const HandleVisitor& visit) const;

  State& state_;
  Schedule& schedule_;
  /// `readers_`, `images_` and `dirty_` are numbered as a snapshot's sets are.
  std::vector<std::unique_ptr<ChangeLog::SetReader>> readers_;
  std::vector<SetImage> images_;
  DirtyBlocks dirty_;
  std::vector<std::unique_ptr<Snapshot>> checkpoints_;
  /// The ids whose checkpoints are null.
  Bitset released_;
  std::uint32_t live_count_ = 0;
  std::uint32_t idle_ticks_ = 0;

  /// Includes every handle of the live checkpoints that are not in `unscanned_`.
  Bitset held_handles_;
  Bitset unscanned_;
  /// How many scans have been paid for. It is 0 until a checkpoint that has been scanned is
  /// released.
  std::uint32_t scan_credit_ = 0;
  std::uint64_t scans_ = 0;
};

}  // namespace precept
