// Set-up, through embind. js/engines/wasm/core/bindings.ts has the contracts.

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "wasm/boundary.hpp"
#include "wasm/compiled_kernel.hpp"
#include "wasm/cpp_kernel.hpp"
#include "wasm/js_kernel.hpp"
#include "wasm/workers.hpp"
#include "wasm/world_handle.hpp"

namespace precept {
namespace {

using emscripten::val;

// Each of these runs once for a world, a definition or a rule.
#pragma clang attribute push([[clang::minsize]], apply_to = function)

std::uint32_t index_in(const val& spec, const char* key, std::uint32_t absent = 0) {
  const val value = spec[key];
  return value.isUndefined() ? absent : value.as<std::uint32_t>();
}

bool flag_in(const val& spec, const char* key) { return spec[key].isTrue(); }

std::vector<val> items_in(const val& spec, const char* key) {
  return emscripten::vecFromJSArray<val>(spec[key]);
}

std::vector<FieldSpec> to_fields(const val& fields) {
  std::vector<FieldSpec> specs;
  for (const val& field : emscripten::vecFromJSArray<val>(fields)) {
    specs.push_back({.name = field["name"].as<std::string>(),
                     .storage = static_cast<Storage>(index_in(field, "storage")),
                     .initial = field["initial"].as<double>(),
                     .meaning = static_cast<Meaning>(index_in(field, "meaning")),
                     .boolean = flag_in(field, "boolean"),
                     .length = index_in(field, "length"),
                     .saving = static_cast<Saving>(index_in(field, "saving")),
                     .element = static_cast<Storage>(index_in(field, "element")),
                     .buffer_length = index_in(field, "bufferLength")});
    if (const val range = field["quantising"]; !range.isUndefined()) {
      specs.back().quantising = {range["min"].as<double>(), range["max"].as<double>(),
                                 range["step"].as<double>()};
    }
    for (const val& option : items_in(field, "options")) {
      std::u16string& text = specs.back().options.emplace_back();
      for (const std::uint32_t unit : emscripten::vecFromJSArray<std::uint32_t>(option)) {
        text.push_back(static_cast<char16_t>(unit));
      }
    }
  }
  return specs;
}

FieldRef to_field_ref(const val& spec) {
  if (spec.isUndefined()) return {};
  return {.term = index_in(spec, "term"), .field = index_in(spec, "field")};
}

std::vector<FieldRef> field_refs_in(const val& spec, const char* key) {
  std::vector<FieldRef> fields;
  for (const val& field : items_in(spec, key)) fields.push_back(to_field_ref(field));
  return fields;
}

std::vector<Term> terms_in(const val& owner) {
  std::vector<Term> terms;
  for (const val& spec : items_in(owner, "terms")) {
    terms.push_back({.subject = static_cast<Subject>(index_in(spec, "subject")),
                     .access = static_cast<Access>(index_in(spec, "access")),
                     .optional = flag_in(spec, "optional"),
                     .definitions = emscripten::vecFromJSArray<std::uint32_t>(spec["definitions"]),
                     .parent = index_in(spec, "parent", no_term),
                     .since = static_cast<Since>(index_in(spec, "since")),
                     .via = to_field_ref(spec["via"])});
  }
  return terms;
}

Constraint to_constraint(const val& spec) {
  const auto kind = spec["kind"].as<std::string>();
  if (kind == "same") return Same{to_field_ref(spec["first"]), to_field_ref(spec["second"])};
  if (kind == "distinct") return Distinct{index_in(spec, "first"), index_in(spec, "second")};
  Near near{.first = field_refs_in(spec, "first"),
            .second = field_refs_in(spec, "second"),
            .radius = 0.0,
            .nearest = index_in(spec, "nearest")};
  const val radius = spec["radius"];
  if (radius.isNumber()) {
    near.radius = radius.as<double>();
  } else {
    near.radius = to_field_ref(radius);
  }
  return near;
}

std::unique_ptr<Kernel> to_kernel(const val& spec, Arenas& arenas) {
  if (spec.isUndefined()) return nullptr;
  if (!spec["cpp"].isUndefined()) {
    return make_cpp_kernel(index_in(spec, "cpp"), index_in(spec, "list", no_term));
  }
  if (spec["program"].isUndefined()) return make_js_kernel(spec["visitor"]);
  return make_compiled_kernel(
      emscripten::vecFromJSArray<double>(spec["program"]), flag_in(spec, "fast"),
      static_cast<KernelStatus>(index_in(spec, "faultBase")), arenas, spec["host"]);
}

RuleSpec to_rule(const val& name, const val& spec, Arenas& arenas) {
  RuleSpec rule{.name = name.as<std::string>(),
                .terms = terms_in(spec),
                .kernel = to_kernel(spec["kernel"], arenas),
                .custom_combine = flag_in(spec, "customCombine"),
                .parallel = flag_in(spec, "parallel"),
                .grain = index_in(spec, "grain")};
  for (const val& condition : items_in(spec, "conditions")) {
    rule.conditions.push_back(
        {index_in(condition, "list"), to_kernel(condition["kernel"], arenas)});
  }
  for (const val& constraint : items_in(spec, "constraints")) {
    rule.constraints.push_back(to_constraint(constraint));
  }
  if (!spec["parentsFirst"].isUndefined()) rule.parents_first = to_field_ref(spec["parentsFirst"]);
  if (const val by = spec["sortedBy"]; !by.isUndefined()) {
    rule.sorted_by = {to_field_ref(by), flag_in(by, "descending")};
  }
  if (!spec["impure"].isUndefined()) rule.impure = flag_in(spec, "impure");
  return rule;
}

Registration to_registration(bool proposed) {
  return proposed ? Registration::proposed : Registration::on_demand;
}

std::unique_ptr<WorldHandle> create_world(double seed, std::uint32_t origin, std::uint32_t threads,
                                          double max_bytes, std::uint32_t sender) {
  std::unique_ptr<WorldHandle> handle;
  guarded([&] {
    handle = std::make_unique<WorldHandle>(
        WorldOptions{.seed = static_cast<std::uint64_t>(static_cast<std::int64_t>(seed)),
                     .threads = threads,
                     .pool = threads > 1 ? &shared_pool() : nullptr,
                     .origin = origin,
                     .sender = sender,
                     .frees_handles = false},
        max_bytes);
    return 0;
  });
  return handle;
}

double address(const WorldHandle& handle) { return address_of(&handle); }

// Names come as `val`, since embind would allocate a `std::string` outside `call_capped`.
double add_component(WorldHandle& handle, const val& name, const val& fields, bool presentation) {
  return handle.call_capped([&] {
    return handle.world.add_component(name.as<std::string>(), to_fields(fields), presentation);
  });
}

double add_resource(WorldHandle& handle, const val& name, const val& fields, std::uint32_t scope) {
  return handle.call_capped([&] {
    return handle.world.add_resource(name.as<std::string>(), to_fields(fields),
                                     static_cast<ResourceScope>(scope));
  });
}

double add_event(WorldHandle& handle, const val& name, const val& fields, std::uint32_t scope) {
  return handle.call_capped([&] {
    return handle.world.add_event(name.as<std::string>(), to_fields(fields),
                                  static_cast<EventScope>(scope));
  });
}

double redefine(WorldHandle& handle, std::uint32_t kind, std::uint32_t number, const val& fields,
                bool awaited) {
  return handle.call_capped([&] {
    handle.world.redefine({static_cast<DefinitionId::Kind>(kind), number}, to_fields(fields),
                          awaited);
    return 0;
  });
}

double end_redefining(WorldHandle& handle, bool keep) {
  return handle.call([&] {
    handle.world.end_redefining(keep);
    return 0;
  });
}

double add_rule(WorldHandle& handle, const val& name, const val& spec, bool proposed) {
  return handle.call_capped([&] {
    return handle.world.add_rule(to_rule(name, spec, handle.arenas), to_registration(proposed));
  });
}

double add_set(WorldHandle& handle, const val& name, const val& spec, bool proposed) {
  return handle.call_capped([&] {
    return handle.world.add_set({.name = name.as<std::string>(),
                                 .members = emscripten::vecFromJSArray<RuleId>(spec["members"]),
                                 .terms = terms_in(spec),
                                 .gate = to_kernel(spec["gate"], handle.arenas)},
                                to_registration(proposed));
  });
}

#pragma clang attribute pop

}  // namespace

EMSCRIPTEN_BINDINGS(world) {
  emscripten::class_<WorldHandle>("WorldHandle")
      .function("address", &address)
      .function("addComponent", &add_component)
      .function("addResource", &add_resource)
      .function("addEvent", &add_event)
      .function("redefine", &redefine)
      .function("endRedefining", &end_redefining)
      .function("addRule", &add_rule)
      .function("addSet", &add_set);
  emscripten::function("createWorld", &create_world);
}

}  // namespace precept
