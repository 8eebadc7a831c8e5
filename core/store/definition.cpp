#include "core/store/definition.hpp"

#include <bit>
#include <utility>

#include "core/error.hpp"
#include "core/store/digest.hpp"

namespace precept {
namespace {

bool can_be_quantised(const FieldSpec& field) {
  const auto [min, max, step, choices] = field.coding;
  return field.meaning == Meaning::number &&
         (field.storage == Storage::f32 || field.storage == Storage::f64) && step >= 1e-30 &&
         step <= 1e30 && min < max && min / step >= -max_steps && max / step <= max_steps;
}

}  // namespace

Definition::Definition(std::string definition_name, std::span<const FieldSpec> fields,
                       std::uint32_t lanes)
    : name(std::move(definition_name)) {
  if (fields.size() > max_fields) {
    throw Error(ErrorCode::invalid_argument,
                "\"" + name + "\" has more than " + std::to_string(max_fields) + " fields");
  }
  Digest digest;
  Digest coding_digest;
  digest.add(name);
  for (const FieldSpec& field : fields) {
    if ((is_entity(field.meaning) && field.storage != Storage::f64) ||
        (is_handle(field.meaning) && field.storage != Storage::u32)) {
      throw Error(ErrorCode::invalid_argument, "field \"" + field.name + "\" of \"" + name +
                                                   "\" must be stored as " +
                                                   (is_entity(field.meaning) ? "f64" : "u32"));
    }
    if (field.coding.step != 0 && !can_be_quantised(field)) {
      throw Error(ErrorCode::invalid_argument,
                  "field \"" + field.name + "\" of \"" + name +
                      "\" cannot be quantised: it takes a float, and a range within 2^30 steps of 0");
    }
    codings.push_back(field.coding);
    for (const double part : {field.coding.min, field.coding.max, field.coding.step}) {
      coding_digest.add(std::bit_cast<std::uint64_t>(part));
    }
    coding_digest.add(field.coding.choices).add(field.choice_names);

    const auto number = static_cast<std::uint32_t>(layout.fields.size());
    if (is_entity(field.meaning)) entity_fields.push_back(number);
    if (is_handle(field.meaning)) handle_fields.push_back(number);
    const std::uint32_t size = bytes_of(field.storage);
    const std::uint32_t offset = (layout.row_bytes + size - 1) / size * size;
    layout.fields.push_back({field.storage, offset, field.initial, field.meaning});
    layout.row_bytes = offset + (size * lanes);
    digest.add(field.name)
        .add(static_cast<std::uint64_t>(field.storage) |
             (static_cast<std::uint64_t>(field.meaning) << 8U));
  }
  fingerprint = digest.value();
  wire_fingerprint = static_cast<std::uint32_t>(coding_digest.add(fingerprint).value());
}

}  // namespace precept
