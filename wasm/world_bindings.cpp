// Set-up and other rare calls, through embind. js/core/bindings.ts has their contracts.

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wasm/boundary.hpp"
#include "wasm/compiled_kernel.hpp"
#include "wasm/js_kernel.hpp"
#include "wasm/workers.hpp"
#include "wasm/world_handle.hpp"

namespace precept {
namespace {

using emscripten::val;

template <class Enum>
struct Named {
  std::string_view name;
  Enum value;
};

constexpr auto subjects = std::to_array<Named<Subject>>({
    {"component", Subject::component},
    {"resource", Subject::resource},
    {"entity", Subject::entity},
    {"random", Subject::random},
    {"spawns", Subject::spawns},
});

constexpr auto accesses = std::to_array<Named<Access>>({
    {"read", Access::read},
    {"write", Access::write},
    {"check", Access::check},
    {"has", Access::has},
    {"not", Access::without},
});

template <class Table>
auto named(const Table& table, const val& name) {
  const auto wanted = name.as<std::string>();
  for (const auto& entry : table) {
    if (entry.name == wanted) return entry.value;
  }
  throw Error(ErrorCode::invalid_argument, "the core does not know the term \"" + wanted + "\"");
}

const char* name_of(ConflictCause cause) {
  switch (cause) {
    case ConflictCause::component:
      return "component";
    case ConflictCause::resource:
      return "resource";
    case ConflictCause::destroys:
      return "destroys";
    case ConflictCause::ids:
      return "ids";
    case ConflictCause::spawns:
      return "spawns";
  }
  return "";
}

const char* name_of(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::none:
      return "none";
    case Obstacle::main_thread_only:
      return "mainThreadOnly";
    case Obstacle::runs_once:
      return "runsOnce";
    case Obstacle::writes_resource:
      return "writesResource";
    case Obstacle::scalar_kernel:
      return "scalarKernel";
    case Obstacle::one_thread:
      return "oneThread";
  }
  return "";
}

std::vector<FieldSpec> to_fields(const val& fields) {
  std::vector<FieldSpec> specs;
  for (const val& field : emscripten::vecFromJSArray<val>(fields)) {
    specs.push_back({.name = field["name"].as<std::string>(),
                     .storage = static_cast<Storage>(field["storage"].as<std::uint8_t>()),
                     .initial = field["initial"].as<double>()});
  }
  return specs;
}

std::vector<Term> to_terms(const val& specs) {
  std::vector<Term> terms;
  for (const val& spec : emscripten::vecFromJSArray<val>(specs)) {
    terms.push_back(
        {.subject = named(subjects, spec["subject"]),
         .access = named(accesses, spec["access"]),
         .optional = spec["optional"].as<bool>(),
         .definitions = emscripten::vecFromJSArray<std::uint32_t>(spec["definitions"])});
  }
  return terms;
}

std::unique_ptr<Kernel> to_kernel(const val& spec) {
  if (spec["program"].isUndefined()) return make_js_kernel(spec["visitor"]);
  return make_compiled_kernel(emscripten::vecFromJSArray<double>(spec["program"]),
                              spec["fast"].as<bool>());
}

std::unique_ptr<WorldHandle> create_world(double seed, std::uint32_t threads) {
  std::unique_ptr<WorldHandle> handle;
  guarded([&] {
    handle = std::make_unique<WorldHandle>(
        WorldOptions{.seed = static_cast<std::uint64_t>(static_cast<std::int64_t>(seed)),
                     .threads = threads,
                     .pool = threads > 1 ? &shared_pool() : nullptr});
    return 0;
  });
  return handle;
}

double address(const WorldHandle& handle) { return address_of(&handle); }

double add_component(WorldHandle& handle, const std::string& name, const val& fields) {
  return guarded([&] { return handle.world.add_component(name, to_fields(fields)); });
}

double add_resource(WorldHandle& handle, const std::string& name, const val& fields) {
  return guarded([&] { return handle.world.add_resource(name, to_fields(fields)); });
}

double add_rule(WorldHandle& handle, const std::string& name, const val& terms, const val& kernel,
                bool listed) {
  return guarded([&] {
    return handle.world.add_rule(name, to_terms(terms), to_kernel(kernel),
                                 listed ? Listing::listed : Listing::on_demand);
  });
}

val hash(const WorldHandle& handle) {
  val halves = val::undefined();
  guarded([&] {
    const std::uint64_t bits = handle.world.hash();
    halves = val::object();
    halves.set("high", static_cast<std::uint32_t>(bits >> 32U));
    halves.set("low", static_cast<std::uint32_t>(bits));
    return 0;
  });
  return halves;
}

val to_js(const RuleReport& report) {
  val conflicts = val::array();
  for (const Conflict& conflict : report.conflicts) {
    val entry = val::object();
    entry.set("rule", conflict.rule);
    entry.set("cause", val::u8string(name_of(conflict.cause)));
    entry.set("definition", conflict.definition);
    conflicts.call<void>("push", entry);
  }
  val result = val::object();
  result.set("rule", report.rule);
  result.set("stage", report.stage);
  result.set("conflicts", conflicts);
  result.set("notVectorised", val::u8string(name_of(report.not_vectorised)));
  result.set("notParallel", val::u8string(name_of(report.not_parallel)));
  return result;
}

val explain(const WorldHandle& handle) {
  val reports = val::undefined();
  guarded([&] {
    const std::vector<RuleReport> rules = handle.world.explain();
    reports = val::array();
    for (const RuleReport& rule : rules) reports.call<void>("push", to_js(rule));
    return 0;
  });
  return reports;
}

}  // namespace

EMSCRIPTEN_BINDINGS(world) {
  emscripten::class_<WorldHandle>("WorldHandle")
      .function("address", &address)
      .function("addComponent", &add_component)
      .function("addResource", &add_resource)
      .function("addRule", &add_rule)
      .function("hash", &hash)
      .function("explain", &explain);
  emscripten::function("createWorld", &create_world);
}

}  // namespace precept
