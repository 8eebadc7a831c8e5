#include "core/wire/schema.hpp"

#include <algorithm>
#include <string>

#include "core/error.hpp"
#include "core/store/digest.hpp"

namespace precept {
namespace {

constexpr std::array all_kinds{Schema::components, Schema::resources, Schema::events};
constexpr std::array kind_names{"component", "resource", "event"};

const Definition& definition_of(const State& state, Schema::Kind kind, std::uint32_t id) {
  if (kind == Schema::components) return state.store.component(id).definition;
  if (kind == Schema::resources) return state.store.resource(id).definition;
  return state.event(id).definition;
}

[[noreturn]] void refuse_definition(Schema::Kind kind, std::string_view name, const char* problem) {
  constexpr std::size_t longest_shown = 100;
  throw Error(ErrorCode::schema_mismatch, std::string("the batch has the ") + kind_names[kind] +
                                              " \"" + std::string(name.substr(0, longest_shown)) +
                                              "\", " + problem);
}

std::uint32_t find_definition(const State& state, Schema::Kind kind, std::string_view name) {
  const std::array counts{state.store.component_count(), state.store.resource_count(),
                          state.event_count()};
  for (std::uint32_t id = 0; id < counts[kind]; ++id) {
    if (kind == Schema::resources && state.scope(id) == ResourceScope::local) continue;
    if (definition_of(state, kind, id).name == name) return id;
  }
  refuse_definition(kind, name, "which this world does not know; list it in `components`");
}

}  // namespace

Schema Schema::read(ByteReader& in, const State& state) {
  Schema schema;
  for (const Kind kind : all_kinds) {
    std::vector<std::uint32_t>& ids = schema.ids[kind];
    for (std::uint64_t left = in.varint(); left > 0; --left) {
      const std::string_view name = in.name();
      const std::uint32_t id = find_definition(state, kind, name);
      if (in.fixed<std::uint32_t>() != definition_of(state, kind, id).wire_fingerprint) {
        refuse_definition(kind, name, "whose fields differ from those that it has in this world");
      }
      in.require(std::ranges::count(ids, id) == 0, "it has a definition twice");
      ids.push_back(id);
    }
  }
  return schema;
}

void Schema::write(ByteWriter& out, const State& state) const {
  for (const Kind kind : all_kinds) {
    out.varint(ids[kind].size());
    for (const std::uint32_t id : ids[kind]) {
      const Definition& definition = definition_of(state, kind, id);
      out.name(definition.name);
      out.fixed(definition.wire_fingerprint);
    }
  }
}

std::uint32_t Schema::hash(const State& state) const {
  Digest digest;
  for (const Kind kind : all_kinds) {
    digest.add(ids[kind].size());
    for (const std::uint32_t id : ids[kind]) {
      digest.add(definition_of(state, kind, id).wire_fingerprint);
    }
  }
  return static_cast<std::uint32_t>(digest.value());
}

bool Schema::overlaps(const Schema& other) const {
  return ids == other.ids || std::ranges::any_of(all_kinds, [&](Kind kind) {
           return std::ranges::find_first_of(ids[kind], other.ids[kind]) != ids[kind].end();
         });
}

}  // namespace precept
