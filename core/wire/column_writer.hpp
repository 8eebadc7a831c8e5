#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/codec/byte_writer.hpp"
#include "core/store/definition.hpp"
#include "core/store/handles.hpp"
#include "core/store/record_log.hpp"

namespace precept {

/// How an entity field travels: as the slot of an entity that the replica has been introduced to,
/// or, in an event, as an id that may be anyone's.
enum class EntityForm : std::uint8_t { slot, id };

/// Memory for values that are all written before they are read. It never shrinks.
template <class T>
T* scratch_room(std::vector<T>& scratch, std::size_t count) {
  if (count > scratch.size()) scratch.resize(count);
  return scratch.data();
}

/// Writes the steps of `count` values of a quantised field.
void quantise(const Definition& definition, std::uint32_t field, const std::byte* values,
              std::uint32_t count, std::uint32_t* out);

/// Writes one batch's values, a field at a time. An object field takes no bytes.
class ColumnWriter : public ByteWriter {
 public:
  explicit ColumnWriter(const Handles& handles) : handles_(handles) {}

  /// Begins another batch.
  void restart() noexcept;
  /// `values` are in the field's storage type.
  void column(const Definition& definition, std::uint32_t field, const std::byte* values,
              std::uint32_t count, EntityForm form = EntityForm::slot);
  void column(const Definition& definition, std::uint32_t field, RecordSpan records,
              EntityForm form);

 private:
  void write_string(Handle handle);

  const Handles& handles_;
  /// The batch's strings so far, and by handle each one's position there, from 1.
  std::vector<Handle> strings_;
  std::vector<std::uint32_t> string_numbers_;
  std::vector<std::uint32_t> numbers_;
  std::vector<std::byte> stored_;
};

}  // namespace precept
