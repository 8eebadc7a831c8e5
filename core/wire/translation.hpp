#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/codec/byte_reader.hpp"
#include "core/codec/byte_writer.hpp"
#include "core/store/definition.hpp"

namespace precept {

/// Writes all that `Translation` needs to know of a definition's fields.
void describe_fields(ByteWriter& out, const Definition& definition);

/// A sender's version of a definition, and where its values go in this world's. As in a load,
/// fields and options match by name.
class Translation {
 public:
  static constexpr std::uint32_t no_field = ~0U;

  /// Reads what `describe_fields` wrote. `own` is null for a definition that this world lacks.
  /// Throws `schema_mismatch` for a field whose type has changed, or that may have been renamed.
  Translation(ByteReader& in, std::string_view name, const Definition* own);

  [[nodiscard]] const Definition& sent() const { return sent_; }
  /// This world's field for one of the sender's, or `no_field`.
  [[nodiscard]] std::uint32_t own_field(std::uint32_t field) const { return fields_[field]; }
  /// Puts this world's options in place of the sender's. Throws `schema_mismatch` if it lacks one.
  void convert(std::uint32_t field, std::span<double> values) const;

 private:
  void match(const Definition& own);

  Definition sent_;
  /// By the sender's field: this world's field, and this world's number for each of its options.
  std::vector<std::uint32_t> fields_;
  std::vector<std::vector<std::uint32_t>> options_;
};

}  // namespace precept
