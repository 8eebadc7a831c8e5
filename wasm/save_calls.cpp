// Saves and checkpoints. js/engines/wasm/core/bindings.ts has the contracts.

#include <emscripten/emscripten.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "core/codec/byte_reader.hpp"
#include "core/error.hpp"
#include "core/rollback/snapshot.hpp"
#include "core/saves/format.hpp"
#include "wasm/world_handle.hpp"

namespace precept {
namespace {

/// `LIMITS.jsonValues` of js/define/limits.ts.
constexpr std::uint64_t max_json_values = 10'000'000;

/// A save's tables are at most about this many times its size.
constexpr double table_bytes_per_byte = 8;

/// As `WorldHandle::call_capped`, while `bytes` of the account do not count.
template <class Call>
double call_capped_without(WorldHandle& handle, double bytes, const Call& work) noexcept {
  const auto discount = static_cast<std::int64_t>(bytes);
  handle.account.add(-discount);
  const double result = handle.call_capped(work);
  handle.account.add(discount);
  return result;
}

double reply_with_scratch(WorldHandle& handle) {
  const std::span<const std::byte> bytes = handle.scratch.bytes();
  handle.begin_reply();
  handle.reply_with({address_of(bytes.data()), static_cast<double>(bytes.size())});
  return handle.send_reply();
}

void put_number(ByteWriter& out, double number) { out.fixed(number); }

/// A list of `count` numbers of this storage.
void put_list(ByteWriter& out, const void* values, std::size_t count, Storage storage) {
  put_number(out, count);
  for (std::uint32_t index = 0; index < count; ++index) {
    put_number(out, read_field(static_cast<const std::byte*>(values), {storage}, index));
  }
}

template <class List>
void put_list(ByteWriter& out, const List& list, Storage storage) {
  put_list(out, list.data(), list.size() * sizeof(list[0]) / bytes_of(storage), storage);
}

template <class List>
void take_list(RequestReader& in, List& list, Storage storage) {
  const std::uint32_t count = in.index();
  list.resize(std::size_t{count} * bytes_of(storage) / sizeof(list[0]));
  for (std::uint32_t index = 0; index < count; ++index) {
    write_field(reinterpret_cast<std::byte*>(list.data()), {storage}, index, in.number());
  }
}

/// JavaScript makes an object of each row, and running out of its heap would end the process.
void check_fits_json(const Save& save) {
  std::uint64_t values = 0;
  for (const Table& table : save.tables) {
    values += table.rows();
    for (const SavedField& field : table.fields) {
      values += std::uint64_t{table.rows()} * field.columns();
      values += field.elements.size() / bytes_of(storage_of(field.type));
    }
  }
  if (values <= max_json_values) return;
  throw_error(ErrorCode::too_large, "a save's JSON form can have at most 10,000,000 values");
}

void flatten(const Save& save, ByteWriter& out) {
  check_fits_json(save);
  out.clear();
  put_number(out, save.strings.size());
  for (const std::u16string& text : save.strings) put_list(out, text, Storage::u16);
  put_number(out, save.tables.size());
  for (const Table& table : save.tables) {
    put_number(out, static_cast<double>(table.kind));
    put_list(out, table.name, Storage::u8);
    put_list(out, table.numbers, Storage::f64);
    put_list(out, table.ids, Storage::f64);
    put_number(out, table.fields.size());
    for (const SavedField& field : table.fields) {
      put_list(out, field.name, Storage::u8);
      put_number(out, static_cast<double>(field.type));
      put_number(out, static_cast<double>(field.container));
      put_number(out, field.length);
      put_list(out, field.options, Storage::f64);
      put_list(out, field.values, field.column_storage());
      put_list(out, field.elements, storage_of(field.type));
    }
  }
}

Save unflatten(std::span<const std::byte> bytes) {
  RequestReader in({reinterpret_cast<const double*>(bytes.data()), bytes.size() / sizeof(double)});
  Save save;
  for (std::uint32_t left = in.index(); left > 0; --left) {
    take_list(in, save.strings.emplace_back(), Storage::u16);
  }
  for (std::uint32_t left = in.index(); left > 0; --left) {
    Table& table = save.tables.emplace_back();
    table.kind = static_cast<TableKind>(in.index());
    take_list(in, table.name, Storage::u8);
    take_list(in, table.numbers, Storage::f64);
    take_list(in, table.ids, Storage::f64);
    for (std::uint32_t fields = in.index(); fields > 0; --fields) {
      SavedField& field = table.fields.emplace_back();
      take_list(in, field.name, Storage::u8);
      field.type = static_cast<FieldType>(in.index());
      field.container = static_cast<Container>(in.index());
      field.length = in.index();
      take_list(in, field.options, Storage::f64);
      take_list(in, field.values, field.column_storage());
      take_list(in, field.elements, storage_of(field.type));
    }
  }
  return save;
}

void put_object(ByteWriter& out, DefinitionId owner, std::uint32_t field, Handle handle) {
  for (const std::uint32_t word : {std::uint32_t{owner.kind}, owner.number, field, handle}) {
    out.fixed(word);
  }
}

ObjectTexts read_object_texts(std::span<const std::byte> bytes) {
  ByteReader in(bytes, "the objects", bytes.size());
  ObjectTexts texts;
  while (in.remaining() != 0) {
    const auto handle = in.fixed<Handle>();
    if (handle >= texts.size()) texts.resize(handle + 1);
    std::u16string& text = texts[handle];
    text.resize(in.fixed<std::uint32_t>());
    const std::span<const std::byte> units = in.raw(text.size() * sizeof(char16_t));
    std::memcpy(text.data(), units.data(), units.size());
  }
  return texts;
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE double precept_resize_scratch(WorldHandle* handle, std::uint32_t size) {
  return handle->call([&] {
    handle->scratch = {};
    handle->read_save.reset();
    return size != 0 ? address_of(handle->scratch.extend(size)) : 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_objects(WorldHandle* handle, Saving least) {
  return handle->call([&] {
    ByteWriter& out = handle->scratch;
    for (const HeldObject& held : handle->world.objects(least)) {
      put_object(out, held.owner, held.field, held.handle);
      out.fixed(held.row);
    }
    return reply_with_scratch(*handle);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_save(WorldHandle* handle) {
  return handle->call([&] {
    handle->world.save(handle->scratch, read_object_texts(handle->scratch.bytes()));
    return reply_with_scratch(*handle);
  });
}

// `maxMemory` holds for the loaded world, and apart from that for its copy on the way there.
EMSCRIPTEN_KEEPALIVE double precept_read_save(WorldHandle* handle, double budget) {
  return handle->call([&] {
    const std::span<const std::byte> bytes = handle->scratch.bytes();
    const double before = handle->account.bytes() - bytes.size();
    const double result =
        call_capped_without(*handle, before + ((1 + table_bytes_per_byte) * bytes.size()), [&] {
          handle->read_save = std::make_unique<Snapshot>(
              handle->world.read_save(bytes, static_cast<std::uint64_t>(std::min(budget, 0x1p53))));
          // A world never frees a page, so it must not start on more than it could hold.
          AccountScope::current()->check_room(handle->read_save->set(living_set).page_count() *
                                              Entities::page_bytes());
          return 0;
        });
    if (result < 0) return result;
    ByteWriter& out = handle->scratch;
    out.clear();
    for (const SavedObject& object : handle->read_save->objects) {
      put_object(out, object.owner, object.field, object.handle);
      out.fixed(static_cast<std::uint32_t>(object.text.size()));
      out.raw(std::as_bytes(std::span(object.text)));
    }
    handle->read_save_bytes = handle->account.bytes() - before;
    return reply_with_scratch(*handle);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_load(WorldHandle* handle) {
  return handle->call([&] {
    return call_capped_without(*handle, handle->read_save_bytes, [&] {
      handle->world.load(*handle->read_save);
      return 0;
    });
  });
}

EMSCRIPTEN_KEEPALIVE double precept_flatten_save(WorldHandle* handle, bool only_locals) {
  return handle->call([&] {
    Save save = decode_save(handle->scratch.bytes());
    for (Table& table : save.tables) {
      if (only_locals && table.kind != TableKind::local) table = {};
    }
    flatten(save, handle->scratch);
    return reply_with_scratch(*handle);
  });
}

EMSCRIPTEN_KEEPALIVE double precept_unflatten_save(WorldHandle* handle) {
  return handle->call([&] {
    encode_save(unflatten(handle->scratch.bytes()), handle->scratch);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_checkpoint(WorldHandle* handle) {
  return handle->call_capped([&] { return handle->world.checkpoint(); });
}

EMSCRIPTEN_KEEPALIVE double precept_restore(WorldHandle* handle, CheckpointId checkpoint,
                                            bool whole) {
  // It needs little more than the world has had, and is the way out of a tick that ran out.
  return handle->call([&] {
    handle->world.restore(checkpoint, whole);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_pause_feeds(WorldHandle* handle, bool paused) {
  return handle->call([&] {
    handle->world.pause_feeds(paused);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_release(WorldHandle* handle, CheckpointId checkpoint) {
  return handle->call([&] {
    handle->world.release(checkpoint);
    return 0;
  });
}

}  // extern "C"

}  // namespace precept
