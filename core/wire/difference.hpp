#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/wire/column_writer.hpp"
#include "core/wire/mirror.hpp"

namespace precept {

/// Which fields of a batch's changed entities a replica would see differently. Each step is one
/// loop over flat arrays, with no branch on the data.
class Difference {
 public:
  /// The mirror must not have taken in this batch yet.
  void find(const Mirror& mirror, const Packed& changed);
  [[nodiscard]] bool empty() const { return fields_.empty(); }
  /// Writes what `find` has found. Call it once, with the same definition and list.
  void write(ColumnWriter& out, const Definition& definition, const Packed& changed);

 private:
  /// With the mirror's values in `values_`: sets `flags`, and for a quantised field `steps`.
  void compare(const Definition& definition, std::uint32_t field, const Packed& changed,
               std::uint8_t* flags, std::uint32_t* steps);
  /// Where the flagged entities stand among those that differ in any field.
  std::span<const std::uint32_t> list_positions(const std::uint8_t* flags);

  /// The fields that differ anywhere, and in how many entities.
  std::vector<std::uint32_t> fields_;
  std::vector<std::uint32_t> counts_;
  /// For one of those fields after another: 1 or 0 for each entity.
  std::vector<std::uint8_t> flags_;
  /// For each of them that is quantised: each entity's move, as it is written.
  std::vector<std::uint32_t> steps_;
  /// 1 for an entity that differs in any field.
  std::vector<std::uint8_t> any_;

  /// Whether any quantised value is an outlier.
  bool has_outliers_ = false;

  std::vector<std::uint32_t> places_;
  std::vector<std::byte> values_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace precept
