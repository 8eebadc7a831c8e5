#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/changes/reader_pool.hpp"
#include "core/combine/spatial_index.hpp"
#include "core/state/state.hpp"

namespace precept {

/// A spatial index of every entity that has a component, which catches up from the change marks.
class RegionIndex {
 public:
  RegionIndex(ChangeLog& log, Component& component, const std::vector<std::uint32_t>& fields);

  [[nodiscard]] bool is_over(const Component& component,
                             std::span<const std::uint32_t> fields) const;
  /// The index, brought up to date. The component must have a member.
  [[nodiscard]] SpatialIndex& caught_up();

 private:
  const Component& component_;
  std::vector<std::uint32_t> fields_;
  /// The component's fingerprint, as of when `fields_` were numbered.
  std::uint64_t fingerprint_;
  ChangeLog::SetReader reader_;
  SpatialIndex index_;
  std::vector<BlockLanes> members_;
  /// If not, it threw, and the next one indexes every member again.
  bool last_update_finished_ = false;
};

/// What a world's views share, so that none has memory that grows with the world: spatial indexes,
/// readers of marks, and lists to work in. An index or a reader lasts while a view holds it.
class ViewContext {
 public:
  explicit ViewContext(State& world_state) : state(world_state) {}

  [[nodiscard]] std::shared_ptr<ReaderPool> readers_of(BlockSet& set);
  [[nodiscard]] std::shared_ptr<RegionIndex> index_of(ComponentId component,
                                                      std::span<const std::uint32_t> fields);

  /// Replaces `slots` with the same in rising order, each once. `admit(BlockLanes)` gives the lanes
  /// of a block that stay.
  template <class Admit>
  void sort(std::vector<Slot>& slots, const Admit& admit) {
    // Inserting is all that can fail.
    slots.reserve(slots.size() + spare_slots);
    if (!sorting_set_.used_pages().empty()) sorting_set_.clear();
    for (const Slot slot : slots) sorting_set_.insert(only(slot));
    slots.resize(slots.size() + spare_slots);
    Slot* end = slots.data();
    sorting_set_.drain(
        [&](BlockLanes lanes) { end = append_slots(end, {lanes.block, admit(lanes)}); });
    slots.resize(static_cast<std::size_t>(end - slots.data()));
  }

  /// What one take finds for one component. Each list rises.
  struct Lists {
    std::vector<Slot> present;
    std::vector<Slot> added;
    std::vector<Slot> changed;
    std::vector<Slot> removed;
    std::vector<Slot> renewed;
    /// Whether `present` has been found, as it may differ from what was reported.
    bool is_relisted = false;
    ReaderPool::Reader next_reader;
  };

  State& state;
  /// These are for the take under way.
  std::vector<Slot> inside;
  std::vector<Slot> entered;
  std::vector<Slot> left;
  std::vector<Slot> owned;
  std::vector<Slot> dead;
  Lists entities;
  std::vector<Lists> components;
  std::vector<double> squares;

 private:
  std::vector<std::pair<const BlockSet*, std::weak_ptr<ReaderPool>>> pools_;
  std::vector<std::weak_ptr<RegionIndex>> indexes_;
  LaneSet sorting_set_;
};

}  // namespace precept
