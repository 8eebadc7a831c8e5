#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/rules/fields.hpp"
#include "core/store/definition.hpp"

namespace precept::detail {

/// What a field's number is to C++, where `Meaning` does not say.
enum class Flavour : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/rules/flavours.def"
#undef ENUMERATOR
};

/// A described struct at run time. Each type has one, so they compare by address.
struct Schema {
  DataKind kind = DataKind::component;
  std::string name;
  /// An array has one for each element, such as `slots[3]`.
  std::vector<FieldSpec> fields = {};
  /// One for each field.
  std::vector<Flavour> flavours = {};
};

/// Removes the first of `names`, and gives it to the fields from `first` on.
void name_fields(Schema& schema, std::size_t first, bool is_array, std::string_view& names);

template <class Number>
constexpr Storage storage_of() {
  constexpr bool is_signed = std::is_signed_v<Number>;
  if constexpr (std::is_same_v<Number, float>) {
    return Storage::f32;
  } else if constexpr (std::is_same_v<Number, double>) {
    return Storage::f64;
  } else {
    static_assert(sizeof(Number) <= 4, "an integer field has at most 32 bits");
    if (sizeof(Number) == 1) return is_signed ? Storage::i8 : Storage::u8;
    if (sizeof(Number) == 2) return is_signed ? Storage::i16 : Storage::u16;
    return is_signed ? Storage::i32 : Storage::u32;
  }
}

template <class Field>
void add_field(Schema& schema, const Field& initial) {
  constexpr Meaning meaning = std::is_same_v<Field, Entity>      ? Meaning::entity
                              : std::is_same_v<Field, Cascading> ? Meaning::cascading_entity
                              : std::is_same_v<Field, String>    ? Meaning::string
                                                                 : Meaning::number;
  schema.fields.push_back({"", storage_of<Stored<Field>>(), static_cast<double>(encode(initial)),
                           meaning, std::is_same_v<Field, bool>});
  schema.flavours.push_back(std::is_same_v<Field, bool> ? Flavour::boolean
                            : std::is_enum_v<Field>     ? Flavour::enumeration
                                                        : Flavour::plain);
}

template <class T, DataKind kind, auto... members>
Schema make_schema(Description<kind, members...> described) {
  Schema schema{kind, described.name};
  std::string_view names = described.member_names;
  [[maybe_unused]] const auto add_member = [&]<class Member>(const Member& member) {
    const std::size_t first = schema.fields.size();
    for_each_element([&](const auto& field) { add_field(schema, field); }, member);
    name_fields(schema, first, is_array<Member>, names);
  };
  [[maybe_unused]] const T defaults{};
  (add_member(defaults.*members), ...);
  return schema;
}

template <Data T>
const Schema& schema_of() {
  static const Schema schema = make_schema<T>(description<T>);
  return schema;
}

/// The position of a member among its struct's fields.
template <Data T, class Field>
std::uint32_t field_number(Field T::* member) {
  static_assert(!is_array<Field>, "this takes one field, not an array");
  const T value{};
  std::uint32_t number = 0;
  std::uint32_t found = 0;
  for_each_field(
      [&](const auto& field) {
        if (static_cast<const void*>(&field) == &(value.*member)) found = number;
        ++number;
      },
      value);
  return found;
}

}  // namespace precept::detail
