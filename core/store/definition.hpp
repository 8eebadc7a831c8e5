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

/// A definition of any kind.
struct DefinitionId {
  enum Kind : std::uint8_t { component, resource, event };

  Kind kind = component;
  std::uint32_t number = 0;
};

/// With a step, an `f32` or `f64` travels in batches as the nearest multiple of that in the range.
struct Quantising {
  double min = 0;
  double max = 0;
  double step = 0;
};

/// What batches need to know of a field, besides its layout.
struct FieldCoding : Quantising {
  /// For a boolean or an enumeration: its values are below this.
  std::uint32_t choices = 0;
};

/// What a save has of an object field: nothing, the value as plain data, or the bytes that the host
/// makes of it.
enum class Saving : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/store/savings.def"
#undef ENUMERATOR
};

/// One field of a definition, as the host describes it.
struct FieldSpec {
  std::string name;
  Storage storage = Storage::f32;
  /// 0 for an entity, and a handle for a string or an object.
  double initial = 0;
  Meaning meaning = Meaning::number;
  /// For a `u8` that holds only 0 and 1.
  bool boolean = false;
  /// For a `u8` that holds only positions in this list.
  std::vector<std::u16string> options = {};
  /// On the first element of an array: how many it has. They are named `name[0]` and so on.
  std::uint32_t length = 0;
  Quantising quantising = {};
  /// For an object field: what a save keeps of it.
  Saving saving = Saving::transient;
  /// For a list or a buffer. `boolean`, `options` and a buffer's `initial` are about its elements.
  Storage element = Storage::f32;
  std::uint32_t buffer_length = 0;
};

/// A field or a whole array, as its user named it.
struct Property {
  std::string name;
  /// The number of its field, or of its first element.
  std::uint32_t first = 0;
  /// 0 unless it is an array.
  std::uint32_t length = 0;
  bool boolean = false;
  std::vector<std::u16string> options;
  /// `transient` unless it is an object.
  Saving saving = Saving::transient;
};

constexpr bool is_entity(Meaning meaning) {
  return meaning == Meaning::entity || meaning == Meaning::cascading_entity;
}
constexpr bool is_list(Meaning meaning) {
  return meaning == Meaning::list || meaning == Meaning::entity_list;
}
constexpr bool is_container(Meaning meaning) {
  return is_list(meaning) || meaning == Meaning::buffer;
}
constexpr bool is_handle(Meaning meaning) {
  return meaning == Meaning::string || meaning == Meaning::object || is_list(meaning);
}

/// Keeps a row's size and offsets far inside 32 bits.
inline constexpr std::uint32_t max_fields = 65536;

/// What a component, resource or event is, apart from its values.
struct Definition {
  /// Lays the fields out in their order, with `lanes` values of each. Throws `invalid_argument` for
  /// a field whose storage does not suit its meaning or its quantising, or an array whose elements
  /// differ in type.
  Definition(std::string definition_name, std::span<const FieldSpec> fields, std::uint32_t lanes);

  /// Whether a field holds an entity, or a list of them.
  [[nodiscard]] bool names_entities() const {
    return !entity_fields.empty() || !entity_list_fields.empty();
  }

  std::string name;
  Layout layout;
  std::vector<Property> properties;
  /// The numbers of the fields that hold an entity, a list of them, a handle and a buffer, in
  /// order.
  std::vector<std::uint32_t> entity_fields;
  std::vector<std::uint32_t> entity_list_fields;
  std::vector<std::uint32_t> handle_fields;
  std::vector<std::uint32_t> buffer_fields;
  /// Whether a field is saved as bytes, from which a restore makes its objects anew.
  bool has_bytes = false;
  /// A digest of the name and of the fields' names and types: the same in every world.
  std::uint64_t fingerprint = 0;
  /// How each field travels in batches.
  std::vector<FieldCoding> codings;
  /// As `fingerprint`, with the fields' codings and options.
  std::uint32_t wire_fingerprint = 0;
};

/// Whether the values of one property can be those of the other, once options are matched by name.
[[nodiscard]] bool are_of_one_type(const Definition& one, const Property& in_one,
                                   const Definition& two, const Property& in_two);

/// Throws `invalid_argument` for a field of the definition called `name`.
[[noreturn]] void refuse_field(const std::string& name, const FieldSpec& field,
                               const char* problem);

}  // namespace precept
