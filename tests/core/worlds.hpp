#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/world.hpp"

// Short forms of the world's calls, for definitions with one field or none.

namespace precept::test {

using Ids = std::vector<EntityId>;
using Components = std::vector<ComponentId>;
using Numbers = std::vector<double>;

/// How many seeds a random test tries: `usual`, or what PRECEPT_SEEDS says.
inline std::uint32_t seed_count(std::uint32_t usual) {
  const char* wanted = std::getenv("PRECEPT_SEEDS");
  return wanted != nullptr ? static_cast<std::uint32_t>(std::stoul(wanted)) : usual;
}

inline ComponentId add_number(World& world, std::string name, Storage storage = Storage::f64,
                              double initial = 0) {
  return world.add_component(std::move(name), std::array{FieldSpec{"value", storage, initial}});
}

inline ComponentId add_tag(World& world, std::string name) {
  return world.add_component(std::move(name), {});
}

/// A field that holds an entity, a string or an object.
inline FieldSpec field_of(Meaning meaning, std::string name = "value") {
  return {std::move(name), is_handle(meaning) ? Storage::u32 : Storage::f64, 0, meaning};
}

inline ComponentId add_holder(World& world, std::string name, Meaning meaning) {
  return world.add_component(std::move(name), std::array{field_of(meaning)});
}

inline ResourceId add_setting(World& world, std::string name, double initial = 0) {
  return world.add_resource(std::move(name), std::array{FieldSpec{"value", Storage::f64, initial}});
}

inline std::size_t field_count(const World& world, ComponentId id) {
  return world.store().component(id).definition.layout.fields.size();
}

/// Every field gets `value`.
inline EntityId spawn(World& world, const Components& components, double value = 0) {
  std::vector<double> values;
  for (const ComponentId id : components)
    values.resize(values.size() + field_count(world, id), value);
  return world.spawn(components, values);
}

inline Ids spawn_many(World& world, std::size_t count, const Components& components,
                      double value = 0) {
  std::vector<std::vector<FieldSource>> sources;
  std::vector<SpawnPart> parts;
  parts.reserve(components.size());
  for (const ComponentId id : components) {
    parts.push_back({id, sources.emplace_back(field_count(world, id), FieldSource{value})});
  }
  std::vector<double> ids(count);
  world.spawn_many(parts, ids);
  return {ids.begin(), ids.end()};
}

inline std::optional<double> get(const World& world, EntityId id, ComponentId component) {
  double value = 0;
  return world.get(id, component, {&value, 1}) ? std::optional(value) : std::nullopt;
}

inline void set(World& world, EntityId id, ComponentId component, double value) {
  world.set(id, component, std::array{FieldValue{0, value}});
}

inline std::optional<double> get_setting(const World& world, ResourceId resource) {
  double value = 0;
  return world.get_resource(resource, {&value, 1}) ? std::optional(value) : std::nullopt;
}

inline void set_setting(World& world, ResourceId resource, double value) {
  world.set_resource(resource, std::array{FieldValue{0, value}});
}

inline Ids ids_of(const Packed& list) { return {list.ids().begin(), list.ids().end()}; }

/// The first column.
inline std::vector<double> values_of(const Packed& list, Storage storage = Storage::f64) {
  std::vector<double> values(list.size());
  for (std::uint32_t index = 0; index < list.size(); ++index) {
    values[index] = read_field(list.column(0), {storage}, index);
  }
  return values;
}

inline std::vector<double> values_of(RecordSpan records) {
  return {records.all_values().begin(), records.all_values().end()};
}

inline Ids referrers(World& world, EntityId target, ComponentId component,
                     const std::vector<std::uint32_t>& fields = {0}) {
  Packed list;
  world.referrers(target, component, fields, list);
  return ids_of(list);
}

inline std::u16string numeral(std::size_t number) {
  const std::string digits = std::to_string(number);
  return {digits.begin(), digits.end()};
}

inline Ids matches(const World& world, const Filter& filter) {
  Packed list;
  world.entities(filter, list);
  return ids_of(list);
}

/// What `call` throws, if anything.
template <class Thrown = Error, class Call>
std::optional<Thrown> thrown_by(const Call& call) {
  try {
    call();
  } catch (const Thrown& thrown) {
    return thrown;
  }
  return std::nullopt;
}

template <class Call>
bool refuses(ErrorCode code, const Call& call) {
  const auto error = thrown_by(call);
  return error && error->code() == code;
}

}  // namespace precept::test
