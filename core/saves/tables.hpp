#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/store/definition.hpp"

// A save is a list of tables. docs/save-format.md says what each kind holds. The numbers of the
// enumerations are in players' files, and never change.

namespace precept {

/// Tables come in this order, but for the last four, which follow their own rule.
enum class TableKind : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/saves/table_kinds.def"
#undef ENUMERATOR
};

enum class FieldType : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/saves/field_types.def"
#undef ENUMERATOR
};

/// A list or a buffer, whose `FieldType` is that of its elements.
enum class Container : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/saves/containers.def"
#undef ENUMERATOR
};

[[nodiscard]] Storage storage_of(FieldType type);
/// Whether a value is a position in the save's strings. An object's is the host's text for it.
constexpr bool is_text(FieldType type) {
  return type == FieldType::string || type >= FieldType::object;
}
[[nodiscard]] bool is_saved(const Definition& definition, const Property& property);

/// All that a save says of a field's type.
struct SavedType {
  bool operator==(const SavedType&) const = default;

  /// The storage of the field's column, which for a container counts each row's elements.
  [[nodiscard]] Storage column_storage() const {
    return container != Container::none ? Storage::u32 : storage_of(type);
  }
  [[nodiscard]] std::uint32_t columns() const {
    return container != Container::none || length == 0 ? 1 : length;
  }

  FieldType type = FieldType::f32;
  /// 0 unless it is an array or a buffer.
  std::uint32_t length = 0;
  Container container = Container::none;
};

[[nodiscard]] SavedType type_of(const Definition& definition, const Property& property);

struct SavedField : SavedType {
  std::string name;
  /// For `one_of`: positions in the save's strings.
  std::vector<double> options;
  /// Every row's value, as `column_storage` says. An array has such a column for each element.
  std::vector<std::byte> values;
  /// For a container: the elements of one row after another.
  std::vector<std::byte> elements;
};

struct Table {
  TableKind kind = TableKind::world;
  std::string name;
  /// What these mean depends on the kind. Each fits 32 bits, and one that is absent counts as 0.
  std::vector<double> numbers;
  /// One for each row, and 0 for a row that is about no entity.
  std::vector<double> ids;
  std::vector<SavedField> fields;

  [[nodiscard]] std::uint32_t rows() const { return static_cast<std::uint32_t>(ids.size()); }
  [[nodiscard]] std::uint32_t number(std::size_t index) const {
    return index < numbers.size() ? static_cast<std::uint32_t>(numbers[index]) : 0;
  }
};

struct Save {
  /// What string fields and options refer to.
  std::vector<std::u16string> strings;
  std::vector<Table> tables;
};

}  // namespace precept
