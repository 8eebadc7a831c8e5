#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/saves/tables.hpp"
#include "core/store/handles.hpp"

namespace precept {

/// Throws `schema_mismatch`, with the advice that ends every such message.
[[noreturn]] void refuse_mismatch(const std::string& problem);

/// A save's strings, each interned when it is first needed.
class SavedStrings {
 public:
  SavedStrings(const Save& save, Handles& handles)
      : texts_(save.strings), handles_(handles), interned_(texts_.size()) {}

  [[nodiscard]] const std::u16string& text(double position) const {
    return texts_[static_cast<std::size_t>(position)];
  }
  [[nodiscard]] Handle handle(double position);

 private:
  const std::vector<std::u16string>& texts_;
  Handles& handles_;
  std::vector<Handle> interned_;
};

/// Reads a table's rows as values of a definition. Fields match by name, and so do the options of
/// a `one_of`. A field that the table lacks has its default.
class FieldMatch {
 public:
  /// Throws `schema_mismatch` for a field whose type has changed.
  FieldMatch(const Table& table, const Definition& definition, SavedStrings& strings);

  /// A string comes as a new handle. Throws `schema_mismatch` for an option that is gone.
  [[nodiscard]] double value(std::uint32_t row, std::uint32_t field);

 private:
  struct Source {
    const SavedField* saved = nullptr;
    const Property* property = nullptr;
    /// Where the field's column starts in `saved->values`.
    FieldLayout column;
  };

  [[nodiscard]] double find_option(const Source& source, double saved_option) const;

  const Definition& definition_;
  SavedStrings& strings_;
  /// By field of the definition.
  std::vector<Source> sources_;
};

}  // namespace precept
