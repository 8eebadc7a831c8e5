// The calls on queries, subscriptions and feeds. js/engines/wasm/core/bindings.ts has the
// contracts.

#include <emscripten/emscripten.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/query/sorter.hpp"
#include "wasm/boundary.hpp"
#include "wasm/world_handle.hpp"

namespace precept {
namespace {

void read_filter(RequestReader& request, Filter& filter) {
  request.list(filter.required);
  request.list(filter.excluded);
  filter.any_of.resize(request.index());
  for (auto& alternatives : filter.any_of) request.list(alternatives);
}

const Filter& read_filter(WorldHandle& handle) {
  RequestReader request(handle.request);
  read_filter(request, handle.filter);
  return handle.filter;
}

Bounds read_bounds(RequestReader& request) {
  Bounds bounds{.radius = request.number()};
  bounds.axes.resize(request.index());
  for (Bounds::Axis& axis : bounds.axes)
    axis = {request.index(), request.number(), request.number()};
  return bounds;
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE double precept_count(WorldHandle* handle) {
  return handle->call([&] { return handle->world.count(read_filter(*handle)); });
}

EMSCRIPTEN_KEEPALIVE double precept_matches(WorldHandle* handle, double id) {
  return handle->call([&] { return handle->world.matches(read_filter(*handle), to_id(id)); });
}

EMSCRIPTEN_KEEPALIVE double precept_entities(WorldHandle* handle) {
  return handle->call([&] {
    handle->world.entities(read_filter(*handle), handle->matches);
    handle->begin_reply();
    handle->reply_with(handle->matches);
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_some_entities(WorldHandle* handle, std::uint32_t skipped,
                                                  std::uint32_t most) {
  return handle->call([&] {
    handle->world.entities(read_filter(*handle), skipped, most, handle->matches);
    handle->begin_reply();
    handle->reply_with(handle->matches);
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_entities_from(WorldHandle* handle, Slot first,
                                                  std::uint32_t most_blocks) {
  return handle->call([&] {
    const Block next = handle->world.entities_from(read_filter(*handle), block_of(first),
                                                   most_blocks, handle->matches);
    handle->begin_reply();
    handle->reply_with({static_cast<double>(slot_at(next, 0))});
    handle->reply_with(handle->matches);
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_columns(WorldHandle* handle, ComponentId component) {
  return handle->call([&] {
    handle->world.columns(read_filter(*handle), component, handle->matches);
    handle->begin_reply();
    handle->reply_with(handle->matches, handle->layout_of(component).fields.size());
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_sorted(WorldHandle* handle, std::int32_t component) {
  return handle->call([&] {
    RequestReader request(handle->request);
    read_filter(request, handle->filter);
    std::vector<SortKey> keys(request.index());
    for (SortKey& key : keys) key = {request.index(), request.index(), request.index() != 0};
    const auto read = component < 0 ? std::nullopt : std::optional<ComponentId>(component);
    handle->world.sorted(handle->filter, keys, read, handle->matches);
    handle->begin_reply();
    handle->reply_with(handle->matches, read ? handle->layout_of(*read).fields.size() : 0);
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_search(WorldHandle* handle, bool nearest_first) {
  return handle->call([&] {
    RequestReader request(handle->request);
    read_filter(request, handle->filter);
    const Region region{request.index(), read_bounds(request)};
    handle->world.search(handle->filter, region, nearest_first, handle->matches);
    handle->begin_reply();
    handle->reply_with(handle->matches);
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_referrers(WorldHandle* handle, double id,
                                              ComponentId component) {
  return handle->call([&] {
    RequestReader(handle->request).list(handle->numbers);
    handle->world.referrers(to_id(id), component, handle->numbers, handle->matches);
    handle->begin_reply();
    handle->reply_with(handle->matches);
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_subscribe(WorldHandle* handle) {
  return handle->call_capped([&] { return handle->world.subscribe(read_filter(*handle)); });
}

EMSCRIPTEN_KEEPALIVE double precept_take_matches(WorldHandle* handle, SubscriptionId subscription) {
  return handle->call([&] {
    // Nothing may fail once the subscription has moved on.
    handle->reply.reserve(5);
    const MatchChanges& changes = handle->world.take_matches(subscription);
    if (changes.exited.size() + changes.entered.size() == 0) return 0.0;
    handle->begin_reply();
    handle->reply_with(changes.exited);
    handle->reply_with(changes.entered);
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_unsubscribe(WorldHandle* handle, SubscriptionId subscription) {
  return handle->call([&] {
    handle->world.unsubscribe(subscription);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_watch(WorldHandle* handle, std::uint32_t parts, bool encodes,
                                          bool for_clients) {
  return handle->call_capped([&] {
    RequestReader request(handle->request);
    std::vector<ResourceId> resources;
    std::vector<EventId> events;
    request.list(handle->numbers);
    request.list(resources);
    request.list(events);
    FeedOptions options{.encodes = encodes, .for_clients = for_clients};
    if (const Handle client = request.index(); client != 0) {
      const ComponentId owner = request.index();
      const std::vector<Property>& properties =
          handle->world.store().component(owner).definition.properties;
      options.ownership = Ownership{owner, properties.at(request.index()).name, client, {}};
      request.list(options.ownership->private_components);
    }
    if (parts > 0) read_filter(request, (options.where = Where{})->filter);
    if (parts > 1) options.where->region = Region{request.index(), read_bounds(request)};
    if (parts > 2) read_filter(request, options.where->region->always.emplace());
    return handle->world.watch(handle->numbers, resources, events, options);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_move_region(WorldHandle* handle, FeedId feed) {
  return handle->call([&] {
    RequestReader request(handle->request);
    handle->world.move_region(feed, read_bounds(request));
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_take(WorldHandle* handle, FeedId feed,
                                         std::uint32_t reply_length) {
  return handle->call([&] {
    // Nothing may fail once the feed's cursor has moved.
    handle->reply.reserve(1 + reply_length);
    const Batch& batch = handle->world.take(feed);
    handle->begin_reply();
    handle->reply.push_back(batch.tick);
    handle->reply_with(batch.destroyed);
    for (const ResourceChanges& changes : batch.resources) {
      const bool changed = changes.change == ResourceChange::changed;
      handle->reply.push_back(changes.change == ResourceChange::removed ? 1 : 0);
      handle->reply.push_back(changed ? 1 : 0);
      if (changed)
        handle->reply.insert(handle->reply.end(), changes.values.begin(), changes.values.end());
    }
    for (const EventChanges& changes : batch.events) {
      handle->reply_with({static_cast<double>(changes.count), address_of(changes.values.data())});
    }
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_advance(WorldHandle* handle, FeedId feed) {
  return handle->call([&] {
    std::uint32_t records = 0;
    for (const EventChanges& changes : handle->world.take(feed).events) records += changes.count;
    return records;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_batch_lists(WorldHandle* handle, FeedId feed) {
  return handle->call([&] {
    const Batch& batch = handle->world.last_batch(feed);
    handle->begin_reply();
    handle->reply_with(batch.introduced);
    for (const ComponentChanges& changes : batch.components) {
      const std::size_t columns = handle->layout_of(changes.component).fields.size();
      handle->reply_with(changes.added, columns);
      handle->reply_with(changes.changed, columns);
      handle->reply_with(changes.removed);
      handle->reply_with(changes.renewed);
    }
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_close(WorldHandle* handle, FeedId feed) {
  return handle->call([&] {
    handle->world.close(feed);
    return 0;
  });
}

}  // extern "C"
}  // namespace precept
