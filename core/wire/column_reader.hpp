#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/wire/column_writer.hpp"
#include "core/wire/entity_reconciler.hpp"

namespace precept {

/// What a quantised column of a component is measured from, and leaves for the next batch.
struct StepBases {
  SlotTable<std::uint32_t>* table = nullptr;
  /// One for each value.
  std::span<const Slot> slots;
  /// Whether the values are moves from those in the table.
  bool relative = false;
};

/// Reads what `ColumnWriter` wrote, checks each value, and appends it to a patch's values.
class ColumnReader {
 public:
  ColumnReader(Patch& patch, const EntityReconciler& reconciler, StreamEdits& edits)
      : patch_(patch), reconciler_(reconciler), edits_(edits) {}

  void begin(ByteReader& in, const BatchHeader& header, const Stream& stream) noexcept;
  /// Reads one field's column, and returns where its values start. An object's are 0, and a
  /// string's or a list's stand in until `intern`.
  std::size_t read(const Definition& definition, std::uint32_t field, std::uint32_t count,
                   EntityForm form, const StepBases& bases = {});
  /// The same into values that the patch has already, from `first` on.
  void read_into(std::size_t first, const Definition& definition, std::uint32_t field,
                 std::uint32_t count, EntityForm form, const StepBases& bases = {});
  /// Appends so many values, and returns where they start.
  std::size_t append(std::uint64_t count, double value = 0);
  /// The elements of the last column of lists, end to end.
  [[nodiscard]] std::span<double> last_elements() {
    return std::span(elements_).subspan(list_columns_.back().first_element);
  }
  /// For a batch that has been found sound: gives its strings and lists their handles.
  void intern(Handles& handles);

 private:
  struct Range {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  /// Until `intern`, its values are the lists' lengths.
  struct ListColumn {
    Range values;
    std::size_t first_element = 0;
    FieldLayout field;
  };

  void read_strings(std::span<double> values);
  void read_lists(const FieldLayout& field, std::uint32_t choices, Range values, EntityForm form);
  void read_slots(std::span<double> values);
  void read_steps(const FieldCoding& coding, std::span<double> values, const StepBases& bases);
  void read_outliers(Storage storage, std::span<double> values);
  void read_numbers(const FieldLayout& field, std::uint32_t choices, std::span<double> values);

  Patch& patch_;
  const EntityReconciler& reconciler_;
  StreamEdits& edits_;
  ByteReader* in_ = nullptr;
  const Stream* stream_ = nullptr;
  bool has_outliers_ = true;

  /// The batch's strings end to end, where each is, and the values that are positions among them.
  std::u16string units_;
  std::vector<Range> strings_;
  std::vector<Range> string_columns_;
  std::vector<ListColumn> list_columns_;
  std::vector<double> elements_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace precept
