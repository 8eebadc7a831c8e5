// The calls that encode and apply batches. js/engines/wasm/core/bindings.ts has the contracts.

#include <emscripten/emscripten.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/wire/patch.hpp"
#include "wasm/world_handle.hpp"

namespace precept {
namespace {

/// What a step of `precept_patch` does.
enum class StepType : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "wasm/step_types.def"
#undef ENUMERATOR
};

void read_elements(RequestReader& request, const FieldLayout& field, Patch::Step step,
                   Patch& patch) {
  step.action = Patch::Action::write_buffer;
  step.count = request.index();
  step.first_slot = patch.slots.size();
  step.first_value = patch.elements.size();
  for (std::uint32_t at = 0; step.count != field.buffer_length && at < step.count; ++at) {
    patch.slots.push_back(request.index());
  }
  patch.elements.resize(step.first_value + (std::size_t{step.count} * bytes_of(field.element)));
  for (std::uint32_t at = 0; at < step.count; ++at) {
    write_field(&patch.elements[step.first_value], {field.element}, at, request.number());
  }
  patch.steps.push_back(step);
}

void read_step(RequestReader& request, const Store& store, Patch& patch) {
  using enum Patch::Action;
  const auto type = static_cast<StepType>(request.index());
  const EntityId entity = to_id(request.number());
  Patch::Step step{.definition = request.index(),
                   .count = 1,
                   .first_slot = patch.slots.size(),
                   .first_value = patch.values.size()};
  patch.slots.push_back(slot_of_id(entity));
  if (type == StepType::set) step.action = entity != 0 ? add : add_resource;
  if (type == StepType::remove) step.action = entity != 0 ? remove : remove_resource;
  if (type == StepType::emit) step.action = emit;
  patch.steps.push_back(step);

  step.action = entity != 0 ? write : write_resource;
  for (std::uint32_t left = request.index(); left > 0; --left) {
    step.field = request.index();
    if (type == StepType::set && entity == 0) {
      const FieldLayout& field =
          store.resource(step.definition).definition.layout.fields[step.field];
      if (field.meaning == Meaning::buffer) {
        read_elements(request, field, step, patch);
        continue;
      }
    }
    step.first_value = patch.values.size();
    patch.values.push_back(request.number());
    if (type == StepType::set) patch.steps.push_back(step);
  }
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE double precept_encode(WorldHandle* handle, FeedId feed, bool state) {
  return handle->call([&] {
    const auto bytes = state ? handle->world.encode_state(feed) : handle->world.encode(feed);
    handle->begin_reply();
    handle->reply_with({address_of(bytes.data()), static_cast<double>(bytes.size())});
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_encode_records(WorldHandle* handle, FeedId feed, Handle client,
                                                   FeedId view) {
  return handle->call([&] {
    RequestReader request(handle->request);
    std::vector<Addressing> addressings(request.index());
    for (Addressing& addressing : addressings) addressing = {request.index(), request.index()};
    const auto bytes = handle->world.encode_records(feed, client, view, addressings);
    if (bytes.empty()) return 0.0;
    handle->begin_reply();
    handle->reply_with({address_of(bytes.data()), static_cast<double>(bytes.size())});
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_buffer_changes(WorldHandle* handle, FeedId feed,
                                                   std::uint32_t position, std::uint32_t field) {
  return handle->call([&] {
    const ResourceChanges& reported = handle->world.last_batch(feed).resources[position];
    const Definition& definition = handle->world.store().resource(reported.resource).definition;
    const Storage storage = definition.layout.fields[field].element;
    const std::size_t number = buffer_number(definition, field);
    BufferChanges changes;
    Journal::list_changes(reported.earlier_buffer(number), *reported.buffers[number], storage,
                          changes);
    const std::span<const std::byte> indices = std::as_bytes(std::span(changes.indices));
    ByteWriter& out = handle->scratch;
    out.clear();
    // Even with no changes, the area has an address.
    out.reserve(1 + indices.size() + changes.values.size());
    out.raw(indices);
    out.raw(changes.values);
    const std::size_t count = changes.values.size() / bytes_of(storage);
    handle->begin_reply();
    handle->reply_with({static_cast<double>(count),
                        changes.is_whole ? 0 : address_of(out.bytes().data()),
                        address_of(out.bytes().data() + indices.size())});
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_change_server(WorldHandle* handle) {
  return handle->call([&] {
    handle->world.change_server();
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_set_origin(WorldHandle* handle, std::uint32_t origin) {
  return handle->call([&] { return handle->world.set_origin(origin) ? 1 : 0; });
}

EMSCRIPTEN_KEEPALIVE double precept_seed(WorldHandle* handle) {
  return static_cast<double>(static_cast<std::int64_t>(handle->world.seed()));
}

EMSCRIPTEN_KEEPALIVE double precept_set_seed(WorldHandle* handle, double seed) {
  return handle->call([&] {
    handle->world.set_seed(static_cast<std::uint64_t>(static_cast<std::int64_t>(seed)));
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_apply(WorldHandle* handle, std::uint32_t size, double budget) {
  return handle->call_capped([&] {
    // Nothing may fail once the batch is in.
    handle->reply.reserve(4);
    const BatchHeader header =
        handle->world.apply(std::as_bytes(handle->request).first(size),
                            static_cast<std::uint64_t>(std::min(budget, 0x1p53)));
    handle->begin_reply();
    handle->reply_with({static_cast<double>(header.tick), static_cast<double>(header.number),
                        header.is_full() ? 1.0 : 0.0});
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_patch(WorldHandle* handle) {
  return handle->call_capped([&] {
    RequestReader request(handle->request);
    Patch patch;
    request.list(patch.destroyed);
    patch.adopted.resize(request.index());
    for (EntityId& id : patch.adopted) id = to_id(request.number());
    for (std::uint32_t left = request.index(); left > 0; --left)
      read_step(request, handle->world.store(), patch);
    handle->world.apply(patch);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_occupant(WorldHandle* handle, Slot slot) {
  const Entities& entities = handle->world.store().entities();
  if (!entities.alive().contains(slot)) return 0;
  const auto id = static_cast<double>(entities.id(slot));
  return (entities.adopted(block_of(slot)) & bit(lane_of(slot))) != 0 ? -id : id;
}

}  // extern "C"
}  // namespace precept
