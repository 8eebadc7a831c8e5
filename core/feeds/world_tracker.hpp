#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/feeds/identities.hpp"
#include "core/feeds/tracker.hpp"
#include "core/state/state.hpp"

namespace precept {

/// Follows every entity, in masks. A take costs by the blocks that have changed, and its memory is
/// bounded by the world's size however long it goes unread.
class WorldTracker final : public Tracker {
 public:
  WorldTracker(State& state, std::span<const ComponentId> components);

  void take(Batch& batch, std::span<const Slot> named) override;
  void refresh(std::size_t index) override {
    components_[index]->reader.add(components_[index]->reported);
  }
  void for_each_known(const std::function<void(EntityId, std::uint32_t)>& visit) const override;

 private:
  /// Some lanes of rising blocks, with room for more.
  struct BlockList {
    void clear() noexcept { size = lane_count = 0; }
    void make_room(BlockMask more);
    /// Leaves out an empty one, with no branch.
    void add(BlockLanes added) noexcept {
      room[size] = added;
      size += added.lanes != 0 ? 1 : 0;
      lane_count += count_bits(added.lanes);
    }
    [[nodiscard]] std::span<const BlockLanes> blocks() const { return {room.data(), size}; }

    std::vector<BlockLanes> room;
    std::uint32_t size = 0;
    std::uint32_t lane_count = 0;
  };

  struct ComponentCursor {
    ComponentCursor(ChangeLog& log, Component& watched)
        : component(watched), reader(log, watched.set, Marks::all_apart) {}

    const Component& component;
    ChangeLog::SetReader reader;
    /// The slots that had the component at the last take.
    LaneSet reported;
    /// During a take: what it is to report.
    BlockList added;
    BlockList changed;
    BlockList removed;
    BlockList renewed;
  };

  // A take first does all that can throw, and only then moves the cursors.
  void find_dead(Batch& batch);
  void introduce(BlockLanes entities);
  void make_room_for_new(Batch& batch);
  void compare(ComponentCursor& cursor, PageIndex page) const;
  void make_room(ComponentCursor& cursor, ComponentChanges& changes);
  void report(ComponentCursor& cursor, ComponentChanges& changes) noexcept;
  void report_introduced_and_destroyed(Batch& batch) noexcept;

  const Entities& entities_;
  const Handles& handles_;
  ChangeLog::SetReader alive_reader_;
  std::vector<std::unique_ptr<ComponentCursor>> components_;

  /// The entities that have been introduced, and not yet reported as destroyed.
  LaneSet known_;
  Identities identities_{entities_};
  std::uint32_t rewinds_ = 0;
  /// During a take: the known entities that have died, and the entities to introduce.
  LaneSet dead_;
  LaneSet new_;
};

}  // namespace precept
