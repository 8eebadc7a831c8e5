#include "core/store/definition.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/store/digest.hpp"

namespace precept {

Definition::Definition(std::string definition_name, std::span<const FieldSpec> fields,
                       std::uint32_t lanes)
    : name(std::move(definition_name)) {
  if (fields.size() > max_fields) {
    throw Error(ErrorCode::invalid_argument,
                "\"" + name + "\" has more than " + std::to_string(max_fields) + " fields");
  }
  Digest digest;
  digest.add(name);
  for (const FieldSpec& field : fields) {
    if ((is_entity(field.meaning) && field.storage != Storage::f64) ||
        (is_handle(field.meaning) && field.storage != Storage::u32)) {
      throw Error(ErrorCode::invalid_argument, "field \"" + field.name + "\" of \"" + name +
                                                   "\" must be stored as " +
                                                   (is_entity(field.meaning) ? "f64" : "u32"));
    }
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
}

}  // namespace precept
