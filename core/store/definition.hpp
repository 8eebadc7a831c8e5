#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/store/layout.hpp"

namespace precept {

/// Components, resources and events are numbered apart, each from 0 in the order they were added.
using ComponentId = std::uint32_t;
using ResourceId = std::uint32_t;
using EventId = std::uint32_t;

/// What batches need to know of a field, besides its type.
struct FieldCoding {
  /// With a step, an `f32` or `f64` travels as the nearest multiple of that within the range.
  double min = 0;
  double max = 0;
  double step = 0;
  /// For a boolean or an enumeration: its values are below this.
  std::uint32_t choices = 0;
};

/// How many steps from 0 a quantised field's range may reach.
inline constexpr double max_steps = 0x1p30;

struct FieldSpec {
  std::string name;
  Storage storage = Storage::f32;
  /// 0 for an entity, and a handle for a string or an object.
  double initial = 0;
  Meaning meaning = Meaning::number;
  FieldCoding coding = {};
  /// The names of its choices, in any form that tells one list from another.
  std::string choice_names = {};
};

constexpr bool is_entity(Meaning meaning) {
  return meaning == Meaning::entity || meaning == Meaning::cascading_entity;
}
constexpr bool is_handle(Meaning meaning) {
  return meaning == Meaning::string || meaning == Meaning::object;
}

/// Keeps a row's size and offsets far inside 32 bits.
inline constexpr std::uint32_t max_fields = 65536;

/// What a component, resource or event is, apart from its values.
struct Definition {
  /// Lays the fields out in their order, with `lanes` values of each. Throws `invalid_argument` for
  /// a field whose storage does not suit its meaning or its coding.
  Definition(std::string definition_name, std::span<const FieldSpec> fields, std::uint32_t lanes);

  std::string name;
  Layout layout;
  /// The numbers of the fields that hold entities, and of those that hold handles, in order.
  std::vector<std::uint32_t> entity_fields;
  std::vector<std::uint32_t> handle_fields;
  /// A digest of the name and of the fields' names and types: the same in every world.
  std::uint64_t fingerprint = 0;
  /// By field.
  std::vector<FieldCoding> codings;
  /// The same with the fields' codings and choices.
  std::uint32_t wire_fingerprint = 0;
};

}  // namespace precept
