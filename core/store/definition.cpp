#include "core/store/definition.hpp"

#include <bit>
#include <utility>

#include "core/error.hpp"
#include "core/store/digest.hpp"

namespace precept {
namespace {

[[gnu::cold]] std::vector<Property> gather_properties(const std::string& name,
                                                      std::span<const FieldSpec> fields) {
  std::vector<Property> properties;
  for (std::uint32_t first = 0; first < fields.size();) {
    const FieldSpec& field = fields[first];
    const std::size_t name_end = field.length != 0 ? field.name.rfind('[') : std::string::npos;
    properties.push_back({field.name.substr(0, name_end), first, field.length, field.boolean,
                          field.options, field.saving});
    for (std::uint32_t element = 1; element < field.length; ++element) {
      ++first;
      if (first == fields.size() || fields[first].storage != field.storage ||
          fields[first].meaning != field.meaning) {
        refuse_field(name, field, "must be followed by the other elements of its array");
      }
    }
    ++first;
  }
  return properties;
}

FieldCoding coding_of(const std::string& name, const FieldSpec& field) {
  constexpr double max_steps = 0x1p30;
  const auto [min, max, step] = field.quantising;
  const bool is_float = field.meaning == Meaning::number &&
                        (field.storage == Storage::f32 || field.storage == Storage::f64);
  if (step != 0 && !(is_float && step >= 1e-30 && step <= 1e30 && min < max &&
                     min / step >= -max_steps && max / step <= max_steps)) {
    refuse_field(name, field, "can be quantised only as a float, within 2^30 steps of 0");
  }
  return {field.quantising, field.boolean ? 2 : static_cast<std::uint32_t>(field.options.size())};
}

void check_container(const std::string& name, const FieldSpec& field, std::uint32_t lanes) {
  const bool is_buffer = field.meaning == Meaning::buffer;
  if (field.storage != Storage::u32 || field.length != 0 ||
      (field.meaning == Meaning::entity_list && field.element != Storage::f64) ||
      (is_buffer && (lanes != 1 || field.boolean || !field.options.empty())) ||
      is_buffer != (field.buffer_length != 0) || field.buffer_length > max_buffer_length) {
    refuse_field(name, field, "is no possible list or buffer");
  }
}

}  // namespace

void refuse_field(const std::string& name, const FieldSpec& field, const char* problem) {
  throw_error(ErrorCode::invalid_argument, "field \"{}\" of \"{}\" {}", field.name, name, problem);
}

[[gnu::cold]] Definition::Definition(std::string definition_name, std::span<const FieldSpec> fields,
                                     std::uint32_t lanes)
    : name(std::move(definition_name)) {
  if (fields.size() > max_fields) {
    throw_error(ErrorCode::invalid_argument, "\"{}\" has more than {} fields", name, max_fields);
  }
  properties = gather_properties(name, fields);
  Digest digest;
  Digest wire_digest;
  digest.add(name);
  for (const FieldSpec& field : fields) {
    if (is_entity(field.meaning) && field.storage != Storage::f64) {
      refuse_field(name, field, "must be stored as f64");
    }
    if (is_handle(field.meaning) && field.storage != Storage::u32) {
      refuse_field(name, field, "must be stored as u32");
    }
    if (is_container(field.meaning)) check_container(name, field, lanes);
    const Storage chosen = is_list(field.meaning) ? field.element : field.storage;
    if ((field.boolean || !field.options.empty()) && chosen != Storage::u8) {
      refuse_field(name, field, "must be stored as u8");
    }
    const FieldCoding& coding = codings.emplace_back(coding_of(name, field));
    for (const double part : {coding.min, coding.max, coding.step}) {
      wire_digest.add(std::bit_cast<std::uint64_t>(part + 0.0));
    }
    wire_digest.add(coding.choices);
    for (const auto& option : field.options) wire_digest.add(std::as_bytes(std::span(option)));

    const auto number = static_cast<std::uint32_t>(layout.fields.size());
    if (is_entity(field.meaning)) entity_fields.push_back(number);
    if (field.meaning == Meaning::entity_list) entity_list_fields.push_back(number);
    if (field.meaning == Meaning::buffer) buffer_fields.push_back(number);
    has_bytes |= field.saving == Saving::bytes;
    if (is_handle(field.meaning)) handle_fields.push_back(number);
    const std::uint32_t size = bytes_of(field.storage);
    const std::uint32_t offset = (layout.row_bytes + size - 1) / size * size;
    layout.fields.push_back(
        {field.storage, offset, field.initial, field.meaning, field.element, field.buffer_length});
    layout.row_bytes = offset + (size * lanes);
    digest.add(field.name)
        .add(static_cast<std::uint64_t>(field.storage) |
             (static_cast<std::uint64_t>(field.meaning) << 8U) |
             (static_cast<std::uint64_t>(field.element) << 16U) |
             (std::uint64_t{field.buffer_length} << 24U));
  }
  fingerprint = digest.value();
  wire_fingerprint = static_cast<std::uint32_t>(wire_digest.add(fingerprint).value());
}

bool are_of_one_type(const Definition& one, const Property& in_one, const Definition& two,
                     const Property& in_two) {
  const FieldLayout& first = one.layout.fields[in_one.first];
  const FieldLayout& second = two.layout.fields[in_two.first];
  const bool both_entities = is_entity(first.meaning) && is_entity(second.meaning);
  return first.storage == second.storage && (first.meaning == second.meaning || both_entities) &&
         first.element == second.element && first.buffer_length == second.buffer_length &&
         in_one.length == in_two.length && in_one.boolean == in_two.boolean &&
         in_one.options.empty() == in_two.options.empty();
}

}  // namespace precept
