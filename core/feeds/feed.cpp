#include "core/feeds/feed.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/feeds/named.hpp"
#include "core/feeds/world_tracker.hpp"
#include "core/store/values.hpp"

namespace precept {

[[gnu::cold]] Feed::Feed(ViewContext& context, std::span<const ComponentId> components,
                         std::span<const ResourceId> resources, std::span<const EventId> events,
                         const FeedOptions& options)
    : store_(context.state.store), handles_(context.state.handles) {
  State& state = context.state;
  Store& store = state.store;
  ChangeLog& log = state.changes;
  const auto names_entities = [&](ResourceId id) {
    return store.resource(id).definition.names_entities();
  };
  if (options.where) {
    auto view = std::make_unique<ViewTracker>(context, components, *options.where,
                                              options.for_clients, options.ownership);
    view_ = view.get();
    tracker_ = std::move(view);
  } else if (!components.empty() || std::ranges::any_of(resources, names_entities)) {
    tracker_ = std::make_unique<WorldTracker>(state, components);
  }
  for (const ComponentId id : components) batch_.components.emplace_back().component = id;
  batch_.era = store.entities().era();
  for (const ResourceId id : resources) {
    Resource& resource = store.resource(id);
    resources_.push_back(std::make_unique<ResourceCursor>(log, resource));
    batch_.resources.push_back(
        {id, ResourceChange::none, std::vector<double>(resource.definition.layout.fields.size())});
  }
  for (const EventId id : events) {
    events_.push_back(std::make_unique<EventCursor>(state.event(id)));
    batch_.events.emplace_back().event = id;
  }
}

void Feed::move(const Bounds& bounds) {
  if (view_ == nullptr) throw_error(ErrorCode::invalid_argument, "the feed has no region to move");
  view_->move(bounds);
}

const Batch& Feed::take(double tick) {
  report_overflow();
  for (std::size_t index = 0; index < resources_.size(); ++index) {
    batch_.resources[index].values.resize(
        resources_[index]->resource.definition.layout.fields.size());
  }
  for (std::size_t index = 0; index < events_.size(); ++index) {
    std::vector<double>& values = batch_.events[index].values;
    const std::size_t needed = events_[index]->unreported().all_values().size();
    if (needed > values.capacity()) values.reserve(needed + (needed / 4));
  }
  named_.clear();
  for (const auto& cursor : resources_) {
    Resource& resource = cursor->resource;
    cursor->buffers.clear();
    if (resource.cell.present == 0) continue;
    for_each_named(resource.definition, resource.cell.row, 0, handles_,
                   [&](Slot slot) { named_.push_back(slot); });
    if (!cursor->reader.pending()) continue;
    for (Buffer& buffer : resource.buffers) cursor->buffers.push_back(buffer.version());
  }
  if (tracker_) tracker_->take(batch_, named_);
  for (std::size_t index = 0; index < resources_.size(); ++index) {
    report(*resources_[index], batch_.resources[index]);
  }
  for (std::size_t index = 0; index < events_.size(); ++index) {
    report(*events_[index], batch_.events[index]);
  }
  batch_.era = store_.entities().era();
  batch_.rewinds = store_.entities().rewinds();
  batch_.tick = tick;
  ++batch_.number;
  return batch_;
}

void Feed::report_overflow() {
  const EventLog* overflowed = nullptr;
  for (const auto& cursor : events_) {
    RecordLog::Cursor& kept = cursor->kept;
    const RecordNumber start = cursor->event.records().backlog_start();
    if (std::exchange(kept.overflowed, false) || kept.position < start) overflowed = &cursor->event;
    kept.position = std::max(kept.position, start);
  }
  if (overflowed == nullptr) return;
  throw_error(ErrorCode::backlog_overflow,
              "the feed had not been taken for so long that its oldest records of {} were dropped; "
              "take it again for the rest",
              overflowed->definition.name);
}

bool Feed::watches(const Definition& definition) const {
  bool found = false;
  for (const ComponentChanges& changes : batch_.components)
    found |= &store_.component(changes.component).definition == &definition;
  for (const auto& cursor : resources_) found |= &cursor->resource.definition == &definition;
  for (const auto& cursor : events_) found |= &cursor->event.definition == &definition;
  return found;
}

void Feed::refresh(const Definition& definition) {
  for (std::size_t index = 0; index < batch_.components.size(); ++index) {
    if (&store_.component(batch_.components[index].component).definition != &definition) continue;
    tracker_->refresh(index);
    batch_.components[index].added.reset(0);
    batch_.components[index].changed.reset(0);
  }
  for (std::size_t index = 0; index < resources_.size(); ++index) {
    if (&resources_[index]->resource.definition != &definition) continue;
    resources_[index]->reader.rewind(true);
    batch_.resources[index].change = ResourceChange::none;
    batch_.resources[index].buffers.clear();
  }
  for (std::size_t index = 0; index < events_.size(); ++index) {
    if (&events_[index]->event.definition == &definition) batch_.events[index].count = 0;
  }
}

void Feed::report(ResourceCursor& cursor, ResourceChanges& changes) noexcept {
  changes.change = ResourceChange::none;
  changes.earlier_buffers.clear();
  if (!cursor.reader.take()) return;
  changes.earlier_buffers.swap(changes.buffers);
  changes.buffers.swap(cursor.buffers);
  const bool present = cursor.resource.cell.present != 0;
  if (present) {
    changes.change = ResourceChange::changed;
    read_fields(cursor.resource.cell.row, cursor.resource.definition.layout, 0, changes.values);
  } else if (cursor.reported_present) {
    changes.change = ResourceChange::removed;
  }
  cursor.reported_present = present;
}

void Feed::report(EventCursor& cursor, EventChanges& changes) noexcept {
  const RecordSpan records = cursor.unreported();
  changes.count = records.count;
  changes.values.assign(records.all_values().begin(), records.all_values().end());
  cursor.kept.position = cursor.event.records().end();
}

}  // namespace precept
