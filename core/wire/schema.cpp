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
  throw_error(ErrorCode::schema_mismatch, "the batch has the {} \"{}\", {}", kind_names[kind],
              name.substr(0, longest_shown), problem);
}

std::uint32_t find_definition(const State& state, Schema::Kind kind, std::string_view name) {
  const std::array counts{state.store.component_count(), state.store.resource_count(),
                          state.event_count()};
  for (std::uint32_t id = 0; id < counts[kind]; ++id) {
    if (kind == Schema::resources && state.scope(id) == ResourceScope::local) continue;
    if (definition_of(state, kind, id).name == name) return id;
  }
  return Schema::unknown;
}

}  // namespace

Schema Schema::read(ByteReader& in, const State& state, bool described) {
  Schema schema;
  for (const Kind kind : all_kinds) {
    std::vector<std::uint32_t>& ids = schema.ids[kind];
    for (std::uint64_t left = in.varint(); left > 0; --left) {
      const std::string_view name = in.name();
      const std::uint32_t id = find_definition(state, kind, name);
      const Definition* own = id != unknown ? &definition_of(state, kind, id) : nullptr;
      in.require(own == nullptr || std::ranges::count(ids, id) == 0, "it has a definition twice");
      if (described) {
        in.spend(4 * sizeof(Translation));
        schema.translations[kind].emplace_back(in, name, own);
      } else if (own == nullptr) {
        refuse_definition(kind, name, "which this world does not know; list it in `components`");
      } else if (in.fixed<std::uint32_t>() != own->wire_fingerprint) {
        refuse_definition(kind, name, "whose fields differ from those that it has in this world");
      }
      ids.push_back(id);
    }
  }
  return schema;
}

void Schema::write(ByteWriter& out, const State& state, bool described) const {
  for (const Kind kind : all_kinds) {
    out.varint(ids[kind].size());
    for (const std::uint32_t id : ids[kind]) {
      const Definition& definition = definition_of(state, kind, id);
      out.name(definition.name);
      described ? describe_fields(out, definition) : out.fixed(definition.wire_fingerprint);
    }
  }
}

const Definition& Schema::sent(const State& state, Kind kind, std::uint32_t position) const {
  const Translation* found = translation(kind, position);
  return found != nullptr ? found->sent() : definition_of(state, kind, ids[kind][position]);
}

const std::string* Schema::find_newly_known(const State& state) const {
  for (const Kind kind : all_kinds) {
    for (std::uint32_t position = 0; position < ids[kind].size(); ++position) {
      if (ids[kind][position] != unknown) continue;
      const std::string& name = translations[kind][position].sent().name;
      if (find_definition(state, kind, name) != unknown) return &name;
    }
  }
  return nullptr;
}

std::uint32_t Schema::hash(const State& state) const {
  Digest digest;
  for (const Kind kind : all_kinds) {
    digest.add(ids[kind].size());
    for (const std::uint32_t id : ids[kind]) {
      if (id != unknown) digest.add(definition_of(state, kind, id).wire_fingerprint);
    }
  }
  return static_cast<std::uint32_t>(digest.value());
}

bool Schema::overlaps(const Schema& other) const {
  return ids == other.ids || std::ranges::any_of(all_kinds, [&](Kind kind) {
           return std::ranges::any_of(ids[kind], [&](std::uint32_t id) {
             return id != unknown && std::ranges::count(other.ids[kind], id) != 0;
           });
         });
}

}  // namespace precept
