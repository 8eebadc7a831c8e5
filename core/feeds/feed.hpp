#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/changes/batch.hpp"
#include "core/changes/change_log.hpp"
#include "core/feeds/view_tracker.hpp"
#include "core/state/state.hpp"

namespace precept {

/// Turns change marks into batches. However long it goes unread, all that piles up is a limited
/// backlog of records.
class Feed {
 public:
  Feed(ViewContext& context, std::span<const ComponentId> components,
       std::span<const ResourceId> resources, std::span<const EventId> events,
       const FeedOptions& options);

  /// Moves the region, as of the next take.
  void move(const Bounds& bounds);

  /// Entity fields must be settled. If it throws, no cursor has moved. It throws
  /// `backlog_overflow`, once, if records have been dropped.
  const Batch& take(double tick);
  [[nodiscard]] const Batch& last_batch() const { return batch_; }
  /// Null for a feed that can introduce no entity.
  [[nodiscard]] const Tracker* tracker() const { return tracker_.get(); }
  /// The same, or null for a feed of all entities.
  [[nodiscard]] const ViewTracker* view() const { return view_; }
  [[nodiscard]] bool watches(const Definition& definition) const;
  /// Call before a definition changes its fields. The last batch loses its values of that, and the
  /// next has all of them as changed.
  void refresh(const Definition& definition);

 private:
  struct ResourceCursor {
    ResourceCursor(ChangeLog& log, Resource& watched) : resource(watched), reader(log, watched) {}

    Resource& resource;
    ChangeLog::ResourceReader reader;
    bool reported_present = false;
    /// During a take: the versions to report.
    std::vector<BufferVersion> buffers;
  };

  struct EventCursor {
    explicit EventCursor(EventLog& watched)
        : event(watched), kept(watched.records(), watched.first_unexpired()) {}

    [[nodiscard]] RecordSpan unreported() const { return event.records().since(kept.position); }

    const EventLog& event;
    RecordLog::Cursor kept;
  };

  void report_overflow();
  static void report(ResourceCursor& cursor, ResourceChanges& changes) noexcept;
  static void report(EventCursor& cursor, EventChanges& changes) noexcept;

  const Store& store_;
  const Handles& handles_;
  std::unique_ptr<Tracker> tracker_;
  ViewTracker* view_ = nullptr;
  std::vector<std::unique_ptr<ResourceCursor>> resources_;
  std::vector<std::unique_ptr<EventCursor>> events_;
  /// During a take: the slots that the resources name.
  std::vector<Slot> named_;
  Batch batch_;
};

}  // namespace precept
