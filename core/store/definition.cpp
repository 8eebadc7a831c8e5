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
    const std::uint32_t size = bytes_of(field.storage);
    const std::uint32_t offset = (layout.row_bytes + size - 1) / size * size;
    layout.fields.push_back({field.storage, offset, field.initial});
    layout.row_bytes = offset + (size * lanes);
    digest.add(field.name).add(static_cast<std::uint64_t>(field.storage));
  }
  fingerprint = digest.value();
}

}  // namespace precept
