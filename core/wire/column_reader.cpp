#include "core/wire/column_reader.hpp"

#include <algorithm>

#include "core/store/lists.hpp"
#include "core/store/values.hpp"
#include "core/wire/quantiser.hpp"

namespace precept {
namespace {

constexpr const char* impossible_value = "a field has a value that it cannot have";

}  // namespace

void ColumnReader::begin(ByteReader& in, const BatchHeader& header, const Stream& stream) noexcept {
  has_outliers_ = !header.is_version_1;
  in_ = &in;
  stream_ = &stream;
  units_.clear();
  strings_.clear();
  string_columns_.clear();
  list_columns_.clear();
  elements_.clear();
}

std::size_t ColumnReader::read(const Definition& definition, std::uint32_t field,
                               std::uint32_t count, EntityForm form, const StepBases& bases) {
  const std::size_t first = append(count);
  read_into(first, definition, field, count, form, bases);
  return first;
}

std::size_t ColumnReader::append(std::uint64_t count, double value) {
  const std::size_t first = patch_.values.size();
  in_->spend(count * sizeof(double));
  patch_.values.resize(first + static_cast<std::size_t>(count), value);
  return first;
}

void ColumnReader::read_into(std::size_t first, const Definition& definition, std::uint32_t field,
                             std::uint32_t count, EntityForm form, const StepBases& bases) {
  const std::span values = std::span(patch_.values).subspan(first, count);
  const FieldLayout& layout = definition.layout.fields[field];
  const FieldCoding& coding = definition.codings[field];
  numbers_.clear();
  if (layout.meaning == Meaning::string) {
    read_strings(values);
    string_columns_.push_back({first, count});
  } else if (is_list(layout.meaning)) {
    read_lists(layout, coding.choices, {first, count}, form);
  } else if (is_entity(layout.meaning) && form == EntityForm::slot) {
    read_slots(values);
  } else if (coding.step != 0) {
    read_steps(coding, values, bases);
    if (has_outliers_) read_outliers(layout.storage, values);
  } else if (layout.meaning != Meaning::object) {
    read_numbers(layout, coding.choices, values);
  }
}

void ColumnReader::read_strings(std::span<double> values) {
  // About what the world's table takes for a string, besides its code units.
  constexpr std::uint64_t string_bytes = 128;
  for (double& value : values) {
    value = in_->count(static_cast<std::uint32_t>(strings_.size()));
    if (value != 0) continue;
    const std::size_t first = units_.size();
    in_->text(units_);
    strings_.push_back({first, units_.size() - first});
    in_->spend(string_bytes + (strings_.back().count * sizeof(char16_t)));
    value = static_cast<double>(strings_.size());
  }
}

void ColumnReader::read_lists(const FieldLayout& field, std::uint32_t choices, Range values,
                              EntityForm form) {
  in_->packed(static_cast<std::uint32_t>(values.count), numbers_);
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < values.count; ++index) {
    in_->require(numbers_[index] <= max_list_length, impossible_value);
    patch_.values[values.first + index] = numbers_[index];
    total += numbers_[index];
  }
  // Here, and again in the world. No byte holds more than one group of packed slots.
  in_->spend(total * 2 * sizeof(double));
  in_->require(total <= std::uint64_t{in_->remaining()} * packed_group_size &&
                   total <= elements_.max_size() - elements_.size(),
               "its lists have more elements than it does");
  list_columns_.push_back({values, elements_.size(), field});
  elements_.resize(elements_.size() + static_cast<std::size_t>(total));
  numbers_.clear();
  const bool of_entities = field.meaning == Meaning::entity_list;
  if (of_entities && form == EntityForm::slot) return read_slots(last_elements());
  read_numbers(
      {.storage = field.element, .meaning = of_entities ? Meaning::entity : Meaning::number},
      choices, last_elements());
}

void ColumnReader::read_slots(std::span<double> values) {
  in_->packed(static_cast<std::uint32_t>(values.size()), numbers_);
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (numbers_[index] == 0) continue;
    const Slot slot = numbers_[index] - 1;
    const EntityId id = stream_->id_at(slot);
    in_->require(id != 0, "a field names an entity that has not been introduced");
    if (reconciler_.will_live(slot)) values[index] = static_cast<double>(id);
  }
}

void ColumnReader::read_steps(const FieldCoding& coding, std::span<double> values,
                              const StepBases& bases) {
  const Quantiser quantiser(coding);
  in_->packed(static_cast<std::uint32_t>(values.size()), numbers_);
  in_->spend(std::uint64_t{bases.slots.size()} * StreamEdits::edit_bytes);
  for (std::size_t index = 0; index < values.size(); ++index) {
    std::uint32_t steps = unzigzag(numbers_[index]);
    if (bases.table != nullptr) {
      std::uint32_t& base = StreamEdits::entry(*bases.table, bases.slots[index], *in_);
      if (bases.relative) steps += base;
      edits_.set(base, steps);
    }
    in_->require(quantiser.has_step(steps), impossible_value);
    values[index] = quantiser.value(steps);
  }
}

void ColumnReader::read_outliers(Storage storage, std::span<double> values) {
  numbers_.clear();
  in_->ascending(static_cast<std::uint32_t>(values.size()), numbers_);
  for (const std::uint32_t position : numbers_)
    values[position] = read_field(in_->raw(bytes_of(storage)).data(), {storage}, 0);
}

void ColumnReader::read_numbers(const FieldLayout& field, std::uint32_t choices,
                                std::span<double> values) {
  const std::byte* column = in_->raw(std::uint64_t{values.size()} * bytes_of(field.storage)).data();
  for (std::uint32_t index = 0; index < values.size(); ++index) {
    const double value = read_field(column, {field.storage}, index);
    in_->require(choices == 0 || value < choices, impossible_value);
    in_->require(!is_entity(field.meaning) || value == 0 || id_in_field(value) != 0,
                 impossible_value);
    values[index] = value;
  }
}

void ColumnReader::intern(Handles& handles) {
  for (const auto& [values, first_element, field] : list_columns_) {
    double* next = elements_.data() + first_element;
    for (double& value : std::span(patch_.values).subspan(values.first, values.count)) {
      double* const first = next;
      next += static_cast<std::size_t>(value);
      const double* end =
          field.meaning == Meaning::entity_list ? std::remove(first, next, 0.0) : next;
      value = intern_list(handles, first, Storage::f64, static_cast<std::uint32_t>(end - first),
                          field.element);
    }
  }
  numbers_.clear();
  for (const auto [first, count] : strings_) {
    numbers_.push_back(handles.intern(std::u16string_view(units_).substr(first, count)));
  }
  for (const auto [first, count] : string_columns_) {
    for (double& value : std::span(patch_.values).subspan(first, count)) {
      value = numbers_[static_cast<std::size_t>(value) - 1];
    }
  }
}

}  // namespace precept
