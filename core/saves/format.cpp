#include "core/saves/format.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <string_view>

#include "core/codec/byte_reader.hpp"
#include "core/store/unaligned.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

/// No text starts with the first byte, and a conversion of line ends alters the last two.
constexpr std::string_view save_signature = "\x89PRECEPT\r\n";
constexpr std::uint32_t save_version = 1;
/// A reader skips a table of this kind or a higher one, and refuses any other that it does not
/// know.
constexpr std::uint32_t first_optional_kind = 128;
constexpr std::uint32_t any_count = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t max_name_bytes = 4096;

/// An id is split here, so that its low part differs little from its neighbour's.
constexpr std::uint32_t id_low_bits = 30;
constexpr std::uint32_t id_high_bits = 23;
constexpr std::size_t least_id_bytes = 2;

/// A field's type is its `FieldType`, and this many times its `Container`.
constexpr std::uint32_t container_step = 32;
constexpr const char* too_new = "it needs a later version of Precept";

void write_numbers(ByteWriter& out, std::span<const double> numbers) {
  out.varint(numbers.size());
  for (const double number : numbers) out.varint(static_cast<std::uint32_t>(number));
}

void write_ids(ByteWriter& out, std::span<const double> ids) {
  out.varint(ids.size());
  std::uint64_t previous = 0;
  for (const double number : ids) {
    const auto id = static_cast<std::uint64_t>(number);
    out.varint((id - previous) % bit(id_low_bits));
    out.varint(id >> id_low_bits);
    previous = id;
  }
}

/// Every item takes a byte or more, so the bytes run out before a false count costs anything.
void read_numbers(ByteReader& in, std::uint32_t most, std::vector<double>& numbers) {
  for (std::uint32_t left = in.count(any_count); left > 0; --left) {
    numbers.push_back(in.count(most));
  }
}

void read_ids(ByteReader& in, std::vector<double>& ids) {
  std::uint64_t low = 0;
  const std::uint32_t count = in.count(any_count);
  ids.reserve(std::min<std::size_t>(count, in.remaining() / least_id_bytes));
  for (std::uint32_t left = count; left > 0; --left) {
    low = (low + in.count(bit(id_low_bits) - 1)) % bit(id_low_bits);
    const std::uint64_t high = in.count(bit(id_high_bits) - 1);
    ids.push_back(static_cast<double>((high << id_low_bits) | low));
  }
}

/// Enough for most saves, so that the writer need not double: that takes three times the size.
std::size_t likely_bytes(const Save& save) {
  std::size_t bytes = 0;
  for (const Table& table : save.tables) {
    bytes += table.ids.size() * least_id_bytes;
    for (const SavedField& field : table.fields)
      bytes += field.values.size() + field.elements.size();
  }
  return bytes + (bytes / 8);
}

bool is_utf8(std::string_view text) {
  constexpr std::array<std::uint32_t, 5> least_by_length{0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<std::uint8_t>(text[at++]);
    const int length = std::countl_one(lead);
    if (length == 0) continue;
    if (length == 1 || length > 4) return false;
    std::uint32_t point = lead & (0x7fU >> length);
    for (int rest = length - 1; rest > 0; --rest, ++at) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      point = (point << 6U) | (text[at] & 0x3fU);
    }
    const bool is_surrogate = point >> 11U == 0x1b;
    if (point < least_by_length[length] || point > 0x10ffff || is_surrogate) return false;
  }
  return true;
}

std::string_view read_name(ByteReader& in) {
  const std::string_view name = in.name();
  in.require(name.size() <= max_name_bytes, "a name in it is too long");
  in.require(is_utf8(name), "a name in it is not UTF-8");
  return name;
}

/// Checks a container's type, and how many elements each of its rows has.
std::uint64_t count_elements(const ByteReader& in, const SavedField& field, std::uint32_t rows) {
  const bool is_buffer = field.container == Container::buffer;
  in.require(is_buffer ? field.type < FieldType::boolean && field.length != 0
                       : !is_text(field.type) && field.length == 0,
             too_new);
  std::uint64_t total = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const auto count = load<std::uint32_t>(field.values.data(), row);
    in.require(is_buffer ? count == field.length : count <= max_list_length,
               "a list or a buffer in it has an impossible length");
    total += count;
  }
  return total;
}

void read_saved_field(ByteReader& in, std::uint32_t rows, std::size_t strings, SavedField& field) {
  field.name = read_name(in);
  const std::uint32_t type = in.count(any_count);
  in.require(type % container_step <= static_cast<std::uint32_t>(FieldType::bytes) &&
                 type / container_step <= static_cast<std::uint32_t>(Container::buffer),
             too_new);
  field.type = static_cast<FieldType>(type % container_step);
  field.container = static_cast<Container>(type / container_step);
  field.length = in.count(field.container == Container::buffer ? max_buffer_length : max_fields);
  read_numbers(in, any_count, field.options);
  for (const double option : field.options) {
    in.require(option < static_cast<double>(strings), "an option in it is out of range");
  }
  const Storage storage = storage_of(field.type);
  std::uint64_t count = std::uint64_t{rows} * field.columns();
  std::span<const std::byte> values = in.raw(count * bytes_of(field.column_storage()));
  field.values.assign(values.begin(), values.end());
  if (field.container != Container::none) {
    count = count_elements(in, field, rows);
    values = in.raw(count * bytes_of(storage));
    field.elements.assign(values.begin(), values.end());
  }

  if (field.type < FieldType::boolean || field.type == FieldType::entity) return;
  std::size_t limit = is_text(field.type) ? strings : field.options.size();
  if (field.type == FieldType::boolean) limit = 2;
  for (std::uint32_t index = 0; index < count; ++index) {
    in.require(read_field(values.data(), {storage}, index) < static_cast<double>(limit),
               "a value in it is out of range");
  }
}

}  // namespace

void encode_save(const Save& save, ByteWriter& out, std::size_t padding) {
  out.clear();
  out.reserve(likely_bytes(save));
  out.raw(std::as_bytes(std::span(save_signature)));
  out.varint(save_version);
  out.varint(save.strings.size() + (padding != 0 ? 1 : 0));
  for (const std::u16string& text : save.strings) out.text(text);
  if (padding != 0) out.padding(padding);
  out.varint(save.tables.size());
  for (const Table& table : save.tables) {
    out.varint(static_cast<std::uint32_t>(table.kind));
    out.name(table.name);
    write_numbers(out, table.numbers);
    write_ids(out, table.ids);
    out.varint(table.fields.size());
    for (const SavedField& field : table.fields) {
      out.name(field.name);
      out.varint(static_cast<std::uint32_t>(field.type) +
                 (container_step * static_cast<std::uint32_t>(field.container)));
      out.varint(field.length);
      write_numbers(out, field.options);
      out.raw(field.values);
      out.raw(field.elements);
    }
  }
  out.seal();
}

Save decode_save(std::span<const std::byte> bytes) {
  ByteReader in(bytes, "the save", std::numeric_limits<std::uint64_t>::max());
  in.require(
      std::ranges::equal(in.raw(save_signature.size()), std::as_bytes(std::span(save_signature))),
      "it does not begin as a save does");
  in.unseal();
  in.require(in.varint() == save_version, too_new);

  Save save;
  for (std::uint32_t left = in.count(any_count); left > 0; --left) {
    in.text(save.strings.emplace_back());
  }
  auto reached = TableKind::world;
  for (std::uint32_t left = in.count(any_count); left > 0; --left) {
    const std::uint32_t kind = in.count(any_count);
    Table& table = save.tables.emplace_back();
    table.name = read_name(in);
    read_numbers(in, any_count, table.numbers);
    read_ids(in, table.ids);
    for (std::uint32_t fields = in.count(max_fields); fields > 0; --fields) {
      read_saved_field(in, table.rows(), save.strings.size(), table.fields.emplace_back());
    }
    if (kind >= first_optional_kind) {
      save.tables.pop_back();
      continue;
    }
    in.require(kind <= static_cast<std::uint32_t>(TableKind::event_cursor), too_new);
    table.kind = static_cast<TableKind>(kind);
    in.require(table.kind > TableKind::rule ? reached == TableKind::rule : table.kind >= reached,
               "its tables are out of order");
    reached = std::min(table.kind, TableKind::rule);
  }
  in.finish();
  return save;
}

}  // namespace precept
