#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/rollback/snapshot.hpp"
#include "core/saves/tables.hpp"
#include "core/store/handles.hpp"

namespace precept {

/// Throws `schema_mismatch`, with the advice that ends every such message.
[[noreturn]] void refuse_mismatch(const std::string& problem);

/// A save's strings and objects, each given a handle when it is first needed.
class SavedStrings {
 public:
  /// New objects are appended to `objects`.
  SavedStrings(const Save& save, Handles& handles, std::vector<SavedObject>& objects)
      : texts_(save.strings),
        handles_(handles),
        objects_(objects),
        interned_(texts_.size()),
        made_(texts_.size()) {}

  [[nodiscard]] const std::u16string& text(double position) const {
    return texts_[static_cast<std::size_t>(position)];
  }
  [[nodiscard]] Handle handle(double position);
  [[nodiscard]] Handle object(double position, DefinitionId owner, std::uint32_t field);

 private:
  const std::vector<std::u16string>& texts_;
  Handles& handles_;
  std::vector<SavedObject>& objects_;
  /// By position, as a string and as an object.
  std::vector<Handle> interned_;
  std::vector<Handle> made_;
};

/// Reads a table's rows as values of a definition. Fields match by name, and so do the options of
/// a `one_of`. A field that the table lacks has its default.
class FieldMatch {
 public:
  /// Throws `schema_mismatch` for a field whose type has changed, or that may have been renamed.
  FieldMatch(const Table& table, State& state, DefinitionId id, SavedStrings& strings);

  /// A string, a list or an object comes as a new handle. Throws `schema_mismatch` for an option
  /// that is gone.
  [[nodiscard]] double value(std::uint32_t row, std::uint32_t field);
  /// A buffer's elements, from a table of one row. Null if the table lacks the buffer.
  [[nodiscard]] BufferVersion buffer(std::uint32_t field) const;

 private:
  struct Source {
    const SavedField* saved = nullptr;
    const Property* property = nullptr;
    /// Where the field's column starts in `saved->values`.
    FieldLayout column;
    /// For a list: how many elements come before those of each row.
    std::vector<std::size_t> starts = {};
  };

  [[nodiscard]] Handle read_list(const Source& source, std::uint32_t row) const;
  [[nodiscard]] double find_option(const Source& source, double saved_option) const;

  /// Throws if a saved field that the definition lacks has the type of one that the save lacks.
  void check_not_renamed(const SavedField& lost) const;

  DefinitionId id_;
  const Definition& definition_;
  SavedStrings& strings_;
  Handles& handles_;
  /// By field of the definition.
  std::vector<Source> sources_;
};

}  // namespace precept
