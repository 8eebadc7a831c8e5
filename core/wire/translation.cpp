#include "core/wire/translation.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/error.hpp"

namespace precept {
namespace {

/// A field's type is a byte with its storage or that of its elements, its meaning times 8, and
/// these.
constexpr unsigned boolean_bit = 0x40;
constexpr unsigned quantised_bit = 0x80;
constexpr std::uint32_t most_options = 256;
constexpr std::size_t longest_shown = 100;

FieldSpec read_property(ByteReader& in) {
  FieldSpec field{.name = std::string(in.name())};
  const unsigned type = in.fixed<std::uint8_t>();
  field.storage = static_cast<Storage>(type & 7U);
  field.meaning = static_cast<Meaning>((type >> 3U) & 7U);
  if (is_container(field.meaning)) field.element = std::exchange(field.storage, Storage::u32);
  field.boolean = (type & boolean_bit) != 0;
  if (field.meaning == Meaning::buffer) {
    field.buffer_length = in.count(max_buffer_length);
  } else {
    field.length = in.count(max_fields);
  }
  if ((type & quantised_bit) != 0)
    field.quantising = {in.fixed<double>(), in.fixed<double>(), in.fixed<double>()};
  for (std::uint32_t left = in.count(most_options); left > 0; --left)
    in.text(field.options.emplace_back());
  return field;
}

Definition read_definition(ByteReader& in, std::string_view name) {
  std::vector<FieldSpec> fields;
  for (std::uint32_t left = in.count(max_fields); left > 0; --left) {
    const std::size_t remaining = in.remaining();
    FieldSpec field = read_property(in);
    const std::uint32_t count = std::max(field.length, 1U);
    // Each element has a copy of the name and the options, and a place in several tables.
    in.spend(count * ((4 * sizeof field) + (2 * (remaining - in.remaining())) +
                      (field.options.size() * 2 * sizeof(std::u16string))));
    in.require(fields.size() + count <= max_fields, "a definition has too many fields");
    if (field.length != 0) field.name += "[]";
    fields.insert(fields.end(), count, field);
  }
  try {
    return {std::string(name), fields, 1};
  } catch (const Error&) {
    in.require(false, "a field is of no known type");
    throw;
  }
}

[[noreturn]] void refuse_field(const Definition& sent, const Property& property,
                               const std::string& problem) {
  throw_error(ErrorCode::schema_mismatch, "the batch has {}.{}{}",
              sent.name.substr(0, longest_shown), property.name.substr(0, longest_shown), problem);
}

}  // namespace

void describe_fields(ByteWriter& out, const Definition& definition) {
  out.varint(definition.properties.size());
  for (const Property& property : definition.properties) {
    const FieldLayout& field = definition.layout.fields[property.first];
    const FieldCoding& coding = definition.codings[property.first];
    out.name(property.name);
    out.fixed(static_cast<std::uint8_t>(
        static_cast<unsigned>(is_container(field.meaning) ? field.element : field.storage) |
        (static_cast<unsigned>(field.meaning) << 3U) | (property.boolean ? boolean_bit : 0) |
        (coding.step != 0 ? quantised_bit : 0)));
    out.varint(field.meaning == Meaning::buffer ? field.buffer_length : property.length);
    for (const double part : {coding.min, coding.max, coding.step}) {
      if (coding.step != 0) out.fixed(part);
    }
    out.varint(property.options.size());
    for (const std::u16string& option : property.options) out.text(option);
  }
}

[[gnu::cold]] Translation::Translation(ByteReader& in, std::string_view name, const Definition* own)
    : sent_(read_definition(in, name)),
      fields_(sent_.layout.fields.size(), no_field),
      options_(fields_.size()) {
  if (own != nullptr) match(*own);
}

[[gnu::cold]] void Translation::match(const Definition& own) {
  std::vector<const Property*> unsent;
  for (const Property& wanted : own.properties) {
    const auto property = std::ranges::find(sent_.properties, wanted.name, &Property::name);
    if (own.layout.fields[wanted.first].meaning == Meaning::object) continue;
    if (property == sent_.properties.end()) {
      unsent.push_back(&wanted);
      continue;
    }
    if (!are_of_one_type(sent_, *property, own, wanted))
      refuse_field(sent_, *property, ", which has another type in this world");
    std::vector<std::uint32_t> options;
    for (const std::u16string& option : property->options) {
      const auto found = std::ranges::find(wanted.options, option);
      options.push_back(found != wanted.options.end()
                            ? static_cast<std::uint32_t>(found - wanted.options.begin())
                            : no_field);
    }
    for (std::uint32_t element = 0; element < std::max(wanted.length, 1U); ++element) {
      fields_[property->first + element] = wanted.first + element;
      options_[property->first + element] = options;
    }
  }
  for (const Property* wanted : unsent) {
    for (const Property& property : sent_.properties) {
      if (fields_[property.first] != no_field || !are_of_one_type(sent_, property, own, *wanted))
        continue;
      refuse_field(sent_, property,
                   ", which may be a new name for " + own.name + "." + wanted->name);
    }
  }
}

void Translation::convert(std::uint32_t field, std::span<double> values) const {
  if (options_[field].empty()) return;
  for (double& value : values) {
    const std::uint32_t option = options_[field][static_cast<std::size_t>(value)];
    value = option;
    if (option != no_field) continue;
    const auto after = std::ranges::upper_bound(sent_.properties, field, {}, &Property::first);
    refuse_field(sent_, after[-1], " with an option that this world lacks");
  }
}

}  // namespace precept
