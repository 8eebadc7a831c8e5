#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/rollback/snapshot.hpp"

namespace precept {

/// Turns values of one version of a definition into values of another. Fields match by name and
/// type, and the options of a field by name. A field that matches none gets its default.
class Conversion {
 public:
  /// Both must outlive it. If `strict`, a value whose option has gone throws `duplicate_name`, and
  /// otherwise it becomes the default.
  Conversion(const Definition& from, const Definition& to, Handles& handles, bool strict);

  /// Converts some lanes of a component's row.
  void convert_row(const std::byte* from, LaneMask lanes, std::byte* to) const;
  /// A record keeps whatever comes before its fields: with `ids` of 1, an id.
  [[nodiscard]] Records convert_records(RecordSpan records, std::uint32_t ids) const;
  /// Which of the old version's buffers becomes this one of the new.
  [[nodiscard]] std::optional<std::size_t> buffer_source(std::size_t number) const;

 private:
  struct Source {
    /// Null for a new field.
    const Property* from = nullptr;
    const Property* to = nullptr;
    std::uint32_t field = 0;
  };

  /// The value of a field of the new version, given that of its source.
  [[nodiscard]] double convert(std::uint32_t field, double value) const;
  /// Renumbers an option for the new version. Returns whether that has it.
  bool convert_option(const Source& source, double& option) const;

  const Definition& from_;
  const Definition& to_;
  Handles& handles_;
  bool strict_;
  /// By field of the new version.
  std::vector<Source> sources_;
};

}  // namespace precept
