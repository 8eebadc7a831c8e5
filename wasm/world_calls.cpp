// The calls that JavaScript makes often, as plain exports. js/core/bindings.ts has their contracts.

#include <emscripten/emscripten.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "wasm/boundary.hpp"
#include "wasm/world_handle.hpp"

namespace precept {
namespace {

/// In place of an entity: the definition is a resource.
constexpr double no_entity = 0;

/// 2 GiB of doubles: the largest object that 32-bit pointers can span.
constexpr double longest_request = 0x1p28 - 1;

EntityId to_id(double id) { return static_cast<EntityId>(id); }

class RequestReader {
 public:
  explicit RequestReader(const WorldHandle& handle) : next_(handle.request.data()) {}

  double number() { return *next_++; }
  std::uint32_t index() { return static_cast<std::uint32_t>(number()); }

  /// A length, then that many indices.
  void list(std::vector<std::uint32_t>& out) {
    out.resize(index());
    for (std::uint32_t& item : out) item = index();
  }

 private:
  const double* next_;
};

const Layout& layout_of(const WorldHandle& handle, ComponentId component) {
  return handle.world.store().component(component).definition.layout;
}

const Filter& read_filter(WorldHandle& handle) {
  RequestReader request(handle);
  request.list(handle.filter.required);
  request.list(handle.filter.excluded);
  return handle.filter;
}

void begin_reply(WorldHandle& handle) { handle.reply.assign(1, 0); }

double send_reply(WorldHandle& handle) {
  handle.reply.front() = static_cast<double>(handle.reply.size() - 1);
  return address_of(handle.reply.data());
}

void reply_with(WorldHandle& handle, const Packed& list, std::size_t columns = 0) {
  const bool empty = list.size() == 0;
  handle.reply.push_back(list.size());
  handle.reply.push_back(empty ? 0 : address_of(list.ids().data()));
  for (std::uint32_t field = 0; field < columns; ++field) {
    handle.reply.push_back(empty ? 0 : address_of(list.column(field)));
  }
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE double precept_resize_request(WorldHandle* handle, double length) {
  return guarded([&] {
    if (length > longest_request) throw std::bad_alloc();
    const auto count = static_cast<std::size_t>(length);
    handle->request_bytes = count == 0 ? nullptr : allocate_aligned(count * sizeof(double));
    handle->request = {reinterpret_cast<double*>(handle->request_bytes.get()), count};
    return address_of(handle->request.data());
  });
}

EMSCRIPTEN_KEEPALIVE double precept_tick(WorldHandle* handle, double dt) {
  return guarded([&] {
    handle->world.tick(dt);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_run(WorldHandle* handle, RuleId rule) {
  return guarded([&] {
    handle->world.run(rule);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_spawn(WorldHandle* handle) {
  return guarded([&] {
    RequestReader request(*handle);
    handle->components.resize(request.index());
    handle->values.clear();
    for (ComponentId& component : handle->components) {
      component = request.index();
      for (std::size_t left = layout_of(*handle, component).fields.size(); left > 0; --left) {
        handle->values.push_back(request.number());
      }
    }
    return handle->world.spawn(handle->components, handle->values);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_check_room(WorldHandle* handle, double count) {
  return guarded([&] {
    const std::uint32_t room = max_entities - handle->world.count({});
    if (count <= room) return 0;
    throw Error(ErrorCode::entity_limit, "a world holds at most " + std::to_string(max_entities) +
                                             " entities, and this one has room for " +
                                             std::to_string(room) + " more");
  });
}

EMSCRIPTEN_KEEPALIVE double precept_spawn_many(WorldHandle* handle, std::uint32_t count,
                                               std::uint32_t ids_offset) {
  return guarded([&] {
    RequestReader request(*handle);
    std::vector<SpawnPart> parts(request.index());
    std::vector<std::vector<FieldSource>> sources;
    sources.reserve(parts.size());
    for (SpawnPart& part : parts) {
      part.component = request.index();
      std::vector<FieldSource>& fields = sources.emplace_back();
      for (const FieldLayout& field : layout_of(*handle, part.component).fields) {
        const std::uint32_t offset = request.index();
        fields.push_back({.constant = request.number(),
                          .column = offset == 0 ? nullptr : &handle->request[offset],
                          .storage = field.storage});
      }
      part.fields = fields;
    }
    handle->world.spawn_many(parts, handle->request.subspan(ids_offset, count));
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_destroy(WorldHandle* handle, double id) {
  return guarded([&] { return handle->world.destroy(to_id(id)); });
}

EMSCRIPTEN_KEEPALIVE double precept_alive(WorldHandle* handle, double id) {
  return guarded([&] { return handle->world.alive(to_id(id)); });
}

EMSCRIPTEN_KEEPALIVE double precept_has(WorldHandle* handle, double id, std::uint32_t definition) {
  return guarded([&] {
    const World& world = handle->world;
    return id == no_entity ? world.has_resource(definition) : world.has(to_id(id), definition);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_get(WorldHandle* handle, double id, std::uint32_t definition,
                                        std::uint32_t fields) {
  return guarded([&] {
    const World& world = handle->world;
    handle->reply.resize(1 + fields);
    const std::span<double> values = std::span(handle->reply).subspan(1);
    const bool present = id == no_entity ? world.get_resource(definition, values)
                                         : world.get(to_id(id), definition, values);
    return present ? send_reply(*handle) : 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_set(WorldHandle* handle, double id, std::uint32_t definition,
                                        std::uint32_t fields) {
  return guarded([&] {
    RequestReader request(*handle);
    handle->updates.resize(fields);
    for (FieldValue& update : handle->updates) {
      update = {.field = request.index(), .value = request.number()};
    }
    if (id == no_entity) {
      handle->world.set_resource(definition, handle->updates);
    } else {
      handle->world.set(to_id(id), definition, handle->updates);
    }
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_remove(WorldHandle* handle, double id,
                                           std::uint32_t definition) {
  return guarded([&] {
    World& world = handle->world;
    return id == no_entity ? world.remove_resource(definition)
                           : world.remove(to_id(id), definition);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_count(WorldHandle* handle) {
  return guarded([&] { return handle->world.count(read_filter(*handle)); });
}

EMSCRIPTEN_KEEPALIVE double precept_matches(WorldHandle* handle, double id) {
  return guarded([&] {
    const Filter& filter = read_filter(*handle);
    const auto has = [&](ComponentId component) { return handle->world.has(to_id(id), component); };
    return handle->world.alive(to_id(id)) && std::ranges::all_of(filter.required, has) &&
           std::ranges::none_of(filter.excluded, has);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_entities(WorldHandle* handle) {
  return guarded([&] {
    handle->world.entities(read_filter(*handle), handle->matches);
    begin_reply(*handle);
    reply_with(*handle, handle->matches);
    return send_reply(*handle);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_columns(WorldHandle* handle, ComponentId component) {
  return guarded([&] {
    handle->world.columns(read_filter(*handle), component, handle->matches);
    begin_reply(*handle);
    reply_with(*handle, handle->matches, layout_of(*handle, component).fields.size());
    return send_reply(*handle);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_watch(WorldHandle* handle) {
  return guarded([&] {
    RequestReader request(*handle);
    std::vector<ResourceId> resources;
    request.list(handle->components);
    request.list(resources);
    return handle->world.watch(handle->components, resources);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_take(WorldHandle* handle, FeedId feed,
                                         std::uint32_t reply_length) {
  return guarded([&] {
    // Nothing may fail once the feed's cursor has moved.
    handle->reply.reserve(1 + reply_length);
    const Batch& batch = handle->world.take(feed);
    begin_reply(*handle);
    handle->reply.push_back(batch.tick);
    reply_with(*handle, batch.destroyed);
    for (const ComponentChanges& changes : batch.components) {
      const std::size_t columns = layout_of(*handle, changes.component).fields.size();
      reply_with(*handle, changes.added, columns);
      reply_with(*handle, changes.changed, columns);
      reply_with(*handle, changes.removed);
    }
    for (const ResourceChanges& changes : batch.resources) {
      const bool changed = changes.change == ResourceChange::changed;
      handle->reply.push_back(changes.change == ResourceChange::removed ? 1 : 0);
      handle->reply.push_back(changed ? 1 : 0);
      if (changed)
        handle->reply.insert(handle->reply.end(), changes.values.begin(), changes.values.end());
    }
    return send_reply(*handle);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_close(WorldHandle* handle, FeedId feed) {
  return guarded([&] {
    handle->world.close(feed);
    return 0;
  });
}

}  // extern "C"
}  // namespace precept
