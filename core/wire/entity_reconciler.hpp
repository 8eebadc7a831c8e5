#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/changes/lane_set.hpp"
#include "core/wire/patch.hpp"
#include "core/wire/stream.hpp"

namespace precept {

/// Works out which entities a batch destroys and adopts, and so which are there for the rest of it.
class EntityReconciler {
 public:
  EntityReconciler(const Entities& entities, Patch& patch) : entities_(entities), patch_(patch) {}

  /// `streams` are all that the replica follows so far.
  void begin(const Stream& stream, const BatchHeader& header,
             std::span<const std::unique_ptr<Stream>> streams);
  /// The batch destroys or introduces the stream's entity in the slot. All destructions come first.
  /// `introduce` throws `id_collision`.
  void destroy(Slot slot);
  void introduce(Slot slot);
  /// For a full state: destroys what else the replica had from that sender.
  void drop_the_rest();

  /// Whether the stream's entity in this slot will be alive. The replica may have destroyed it.
  [[nodiscard]] bool will_live(Slot slot) const {
    return introduced_.contains(slot) || (stream_->knows(entities_, slot) && is_adopted(slot));
  }
  /// After `drop_the_rest`: the survivors that may have components from before the full state.
  [[nodiscard]] const LaneSet& survivors() const { return survivors_; }

  [[nodiscard]] std::span<const Stream* const> replaced() const { return replaced_; }

  /// Whether a full state of `stream` takes the place of `other`.
  [[nodiscard]] static bool replaces(const Stream& stream, const Stream& other) {
    return stream.header.origin == other.header.origin && stream.schema.overlaps(other.schema);
  }

 private:
  [[nodiscard]] bool is_adopted(Slot slot) const {
    return (entities_.adopted(block_of(slot)) & bit(lane_of(slot))) != 0;
  }
  [[nodiscard]] bool any_knows(std::span<const Stream* const> streams, Slot slot) const;
  /// Whether another of the sender's feeds is ahead of this one, and has brought the slot's
  /// occupant.
  [[nodiscard]] bool is_overtaken(Slot slot) const;
  void evict(Slot slot);

  const Entities& entities_;
  Patch& patch_;
  const Stream* stream_ = nullptr;
  const BatchHeader* header_ = nullptr;
  std::vector<const Stream*> replaced_;
  std::vector<const Stream*> others_;
  LaneSet destroyed_;
  LaneSet introduced_;
  LaneSet survivors_;
};

}  // namespace precept
