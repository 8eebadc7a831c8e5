#include "core/wire/column_writer.hpp"

#include "core/store/entity_id.hpp"
#include "core/store/unaligned.hpp"
#include "core/store/values.hpp"
#include "core/wire/quantiser.hpp"

namespace precept {

void quantise(const Definition& definition, std::uint32_t field, const std::byte* values,
              std::uint32_t count, std::uint32_t* out) {
  const Quantiser quantiser(definition.codings[field]);
  const auto convert = [&]<class T>(T) {
    for (std::size_t index = 0; index < count; ++index) {
      out[index] = quantiser.steps(load<T>(values, index));
    }
  };
  definition.layout.fields[field].storage == Storage::f32 ? convert(float{}) : convert(double{});
}

void ColumnWriter::restart() noexcept {
  clear();
  for (const Handle handle : strings_) string_numbers_[handle] = 0;
  strings_.clear();
}

void ColumnWriter::column(const Definition& definition, std::uint32_t field,
                          const std::byte* values, std::uint32_t count, EntityForm form) {
  const FieldLayout& layout = definition.layout.fields[field];
  if (layout.meaning == Meaning::object) return;
  if (layout.meaning == Meaning::string) {
    for (std::size_t index = 0; index < count; ++index) write_string(load<Handle>(values, index));
  } else if (is_entity(layout.meaning) && form == EntityForm::slot) {
    const std::span slots(scratch_room(numbers_, count), count);
    for (std::size_t index = 0; index < count; ++index) {
      const EntityId id = id_in_field(load<double>(values, index));
      slots[index] = id == 0 ? 0 : slot_of_id(id) + 1;
    }
    packed(slots);
  } else if (definition.codings[field].step != 0) {
    const std::span steps(scratch_room(numbers_, count), count);
    quantise(definition, field, values, count, steps.data());
    for (std::uint32_t& step : steps) step = zigzag(step);
    packed(steps);
  } else {
    raw({values, std::size_t{count} * bytes_of(layout.storage)});
  }
}

void ColumnWriter::column(const Definition& definition, std::uint32_t field, RecordSpan records,
                          EntityForm form) {
  const FieldLayout& layout = definition.layout.fields[field];
  std::byte* values = scratch_room(stored_, std::size_t{records.count} * bytes_of(layout.storage));
  for (std::uint32_t index = 0; index < records.count; ++index) {
    double value = records[index][field];
    // A rule can put any number in a record.
    if (is_entity(layout.meaning)) value = static_cast<double>(id_in_field(value));
    write_field(values, {layout.storage}, index, value);
  }
  column(definition, field, values, records.count, form);
}

void ColumnWriter::write_string(Handle handle) {
  std::uint32_t& number = scratch_room(string_numbers_, std::size_t{handle} + 1)[handle];
  varint(number);
  if (number != 0) return;
  text(handles_.text(handle));
  strings_.push_back(handle);
  number = static_cast<std::uint32_t>(strings_.size());
}

}  // namespace precept
