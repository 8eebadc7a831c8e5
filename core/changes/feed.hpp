#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/changes/batch.hpp"
#include "core/changes/change_log.hpp"
#include "core/changes/lane_set.hpp"
#include "core/state/state.hpp"
#include "core/store/slot_table.hpp"

namespace precept {

/// Turns change marks into batches. It remembers what it has reported and compares that with the
/// present, so its memory is bounded by the world's size however long it goes unread,
/// apart from a limited backlog of records.
class Feed {
 public:
  Feed(State& state, std::span<const ComponentId> components, std::span<const ResourceId> resources,
       std::span<const EventId> events);

  /// If it throws, no cursor has moved.
  const Batch& take(double tick);
  [[nodiscard]] const Batch& last_batch() const { return batch_; }

 private:
  struct ComponentCursor {
    ComponentCursor(ChangeLog& log, Component& watched)
        : component(watched), reader(log, watched.set) {}

    const Component& component;
    ChangeLog::SetReader reader;
    /// The slots that had the component at the last take.
    LaneSet reported;
  };

  struct ResourceCursor {
    ResourceCursor(ChangeLog& log, Resource& watched) : resource(watched), reader(log, watched) {}

    const Resource& resource;
    ChangeLog::ResourceReader reader;
    bool reported_present = false;
  };

  struct EventCursor {
    explicit EventCursor(EventLog& watched)
        : event(watched), kept(watched.records(), RecordLog::Cursor::nowhere) {}

    [[nodiscard]] RecordSpan unreported() const;

    const EventLog& event;
    /// `nowhere` until the first take.
    RecordLog::Cursor kept;
  };

  struct BlockChanges {
    LaneMask added = 0;
    LaneMask changed = 0;
    LaneMask removed = 0;
  };

  [[nodiscard]] BlockChanges compare(const ComponentCursor& cursor, BlockLanes pending) const;

  // A take first does all that can throw, and only then moves the cursors.
  void find_dead();
  void make_room(ComponentCursor& cursor, ComponentChanges& changes);
  void report(ComponentCursor& cursor, ComponentChanges& changes) noexcept;
  void report_dead() noexcept;
  void remember_new(ComponentCursor& cursor) noexcept;
  static void report(ResourceCursor& cursor, ResourceChanges& changes) noexcept;
  static void report(EventCursor& cursor, EventChanges& changes) noexcept;

  const Entities& entities_;
  /// Null for a feed of resources alone.
  std::unique_ptr<ChangeLog::SetReader> alive_reader_;
  std::vector<std::unique_ptr<ComponentCursor>> components_;
  std::vector<std::unique_ptr<ResourceCursor>> resources_;
  std::vector<std::unique_ptr<EventCursor>> events_;

  /// The entities that have been reported, and not yet as destroyed, with their generations.
  LaneSet known_;
  SlotTable<std::uint32_t> known_generations_;
  /// During a take: the known entities that have died.
  LaneSet dead_;
  Batch batch_;
};

}  // namespace precept
