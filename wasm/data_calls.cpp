// The calls on entities, resources, records and handles. js/engines/wasm/core/bindings.ts has the
// contracts.

#include <emscripten/emscripten.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <vector>

#include "wasm/boundary.hpp"
#include "wasm/world_handle.hpp"

namespace precept {
namespace {

/// In place of an entity: the definition is a resource.
constexpr double no_entity = 0;

/// 2 GiB of doubles: the largest object that 32-bit pointers can span.
constexpr double longest_request = 0x1p28 - 1;

/// Up to this, `maxMemory` does not refuse a request: a full world can still be queried.
constexpr double longest_free_request = 1024;

// JavaScript writes these into the request as they lie in memory.
static_assert(sizeof(FieldValue) == 2 * sizeof(double) && offsetof(FieldValue, field) == 0);

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE double precept_resize_request(WorldHandle* handle, double length) {
  const auto resize = [&] {
    if (length > longest_request) throw std::bad_alloc();
    const auto count = static_cast<std::size_t>(length);
    handle->request_bytes = count == 0 ? nullptr : allocate_aligned(count * sizeof(double));
    handle->request = {reinterpret_cast<double*>(handle->request_bytes.get()), count};
    return address_of(handle->request.data());
  };
  return length > longest_free_request ? handle->call_capped(resize) : handle->call(resize);
}

EMSCRIPTEN_KEEPALIVE double precept_spawn(WorldHandle* handle, std::uint32_t components,
                                          std::uint32_t length) {
  return handle->call_capped([&] {
    RequestReader request(handle->request);
    if (handle->numbers.size() != components) handle->numbers.resize(components);
    for (ComponentId& component : handle->numbers) component = request.index();
    const std::span<const double> values = handle->request.first(length).subspan(components);
    return id_as_field(handle->world.spawn(handle->numbers, values));
  });
}

EMSCRIPTEN_KEEPALIVE double precept_check_room(WorldHandle* handle, double count) {
  return handle->call([&] {
    const std::uint32_t room = handle->world.store().entities().room();
    if (count <= room) return 0;
    throw_error(ErrorCode::entity_limit,
                "a world holds at most {} entities, and this one has room for {} more",
                handle->world.store().entities().capacity(), room);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_spawn_many(WorldHandle* handle, std::uint32_t count,
                                               std::uint32_t ids_offset) {
  return handle->call_capped([&] {
    RequestReader request(handle->request);
    std::vector<SpawnPart> parts(request.index());
    std::vector<std::vector<FieldSource>> sources;
    sources.reserve(parts.size());
    for (SpawnPart& part : parts) {
      part.component = request.index();
      std::vector<FieldSource>& fields = sources.emplace_back();
      for (const FieldLayout& field : handle->layout_of(part.component).fields) {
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

EMSCRIPTEN_KEEPALIVE double precept_memory_bytes() {
  constexpr double page_bytes = 65536;
  return static_cast<double>(__builtin_wasm_memory_size(0)) * page_bytes;
}

EMSCRIPTEN_KEEPALIVE double precept_destroy(WorldHandle* handle, double id) {
  return handle->call([&] { return handle->world.destroy(to_id(id)); });
}

EMSCRIPTEN_KEEPALIVE double precept_alive(WorldHandle* handle, double id) {
  return handle->world.alive(to_id(id)) ? 1 : 0;
}

EMSCRIPTEN_KEEPALIVE double precept_has_resource(WorldHandle* handle, ResourceId resource) {
  return handle->call([&] { return handle->world.has_resource(resource); });
}

EMSCRIPTEN_KEEPALIVE double precept_get_resource(WorldHandle* handle, ResourceId resource,
                                                 std::uint32_t fields) {
  return handle->call([&] {
    handle->reply.resize(1 + fields);
    const bool present = handle->world.get_resource(resource, std::span(handle->reply).subspan(1));
    return present ? handle->send_reply() : 0;
  });
}

EMSCRIPTEN_KEEPALIVE void precept_touch(WorldHandle* handle, Slot slot, ComponentId component) {
  handle->world.touch(slot, component);
}

EMSCRIPTEN_KEEPALIVE void precept_touch_resource(WorldHandle* handle, ResourceId resource) {
  handle->world.touch_resource(resource);
}

EMSCRIPTEN_KEEPALIVE double precept_layout(WorldHandle* handle, ComponentId component) {
  return handle->call([&] {
    const Layout& layout = handle->layout_of(component);
    handle->begin_reply();
    handle->reply_with({address_of(&handle->world.store().component(component).set.watched()),
                        static_cast<double>(layout.row_bytes)});
    for (const FieldLayout& field : layout.fields) handle->reply.push_back(field.offset);
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_page(WorldHandle* handle, ComponentId component,
                                         PageIndex index) {
  return handle->call([&] {
    const Store& store = handle->world.store();
    const Page* page = store.component(component).set.page(index);
    if (page == nullptr || page->blocks == 0) return 0.0;
    handle->begin_reply();
    handle->reply_with({address_of(page->lanes.data()), address_of(&page->rows),
                        address_of(store.entities().generations(block_at(index, 0)))});
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_set(WorldHandle* handle, double id, std::uint32_t definition,
                                        std::uint32_t fields) {
  const std::span updates(reinterpret_cast<const FieldValue*>(handle->request.data()), fields);
  if (id != no_entity && !handle->world.alive(to_id(id))) return 0;
  return handle->call_capped([&] {
    if (id == no_entity) {
      handle->world.set_resource(definition, updates);
    } else {
      handle->world.set(to_id(id), definition, updates);
    }
    return 1;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_get_many(WorldHandle* handle, ComponentId component,
                                             std::uint32_t count) {
  return handle->call([&] {
    handle->world.get_many(handle->request.first(count), component, handle->matches);
    handle->begin_reply();
    handle->reply_with(handle->matches, handle->layout_of(component).fields.size());
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_set_many(WorldHandle* handle, ComponentId component,
                                             std::uint32_t count) {
  return handle->call_capped([&] {
    RequestReader request(handle->request.subspan(count));
    std::vector<const std::byte*> columns(handle->layout_of(component).fields.size());
    for (const std::byte*& column : columns) {
      const std::uint32_t offset = request.index();
      if (offset != 0) column = std::as_bytes(handle->request.subspan(offset)).data();
    }
    handle->world.set_many(handle->request.first(count), component, columns);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_remove(WorldHandle* handle, double id,
                                           std::uint32_t definition) {
  return handle->call([&] {
    World& world = handle->world;
    return id == no_entity ? world.remove_resource(definition)
                           : world.remove(to_id(id), definition);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_emit(WorldHandle* handle, EventId event, std::uint32_t fields) {
  return handle->call_capped([&] {
    handle->world.emit(event, handle->request.first(fields));
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_events(WorldHandle* handle, EventId event, bool inputs) {
  return handle->call([&] {
    const World& world = handle->world;
    const RecordSpan records = inputs ? world.state().event(event).inputs() : world.events(event);
    handle->begin_reply();
    handle->reply_with({static_cast<double>(records.count), address_of(records.values)});
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_intern(WorldHandle* handle, std::uint32_t length) {
  return handle->call_capped([&] {
    const auto* units = reinterpret_cast<const char16_t*>(handle->request_bytes.get());
    return handle->world.intern({units, length});
  });
}

EMSCRIPTEN_KEEPALIVE std::uint32_t precept_text_length(WorldHandle* handle, Handle text) {
  return handle->world.text(text).size();
}

EMSCRIPTEN_KEEPALIVE double precept_text(WorldHandle* handle, Handle text) {
  return address_of(handle->world.text(text).data());
}

EMSCRIPTEN_KEEPALIVE double precept_add_object(WorldHandle* handle) {
  return handle->call_capped([&] { return handle->world.add_object(); });
}

EMSCRIPTEN_KEEPALIVE double precept_pin(WorldHandle* handle, Handle held, bool pinned) {
  return handle->call([&] {
    pinned ? handle->world.pin(held) : handle->world.unpin(held);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_free_handles(WorldHandle* handle) {
  return handle->call([&] {
    handle->freed = handle->world.free_handles();
    return handle->freed.size();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_freed_handle(WorldHandle* handle, std::uint32_t position) {
  return handle->freed[position];
}

EMSCRIPTEN_KEEPALIVE double precept_hash(WorldHandle* handle) {
  return handle->call([&] {
    handle->world.settle();
    const std::uint64_t bits = [&] {
      // It does without the digests that it would keep, if they do not fit.
      const AccountScope capped(handle->account, Cap::enforced);
      return handle->world.hash();
    }();
    handle->begin_reply();
    handle->reply_with({static_cast<double>(bits >> 32U), static_cast<double>(bits & ~0U)});
    return handle->send_reply();
  });
}

}  // extern "C"
}  // namespace precept
