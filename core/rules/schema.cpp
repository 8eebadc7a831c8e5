#include "core/rules/schema.hpp"

namespace precept::detail {

void name_fields(Schema& schema, std::size_t first, bool is_array, std::string_view& names) {
  names.remove_prefix(names.find_first_not_of(", "));
  const std::string name(names.substr(0, names.find_first_of(", ")));
  names.remove_prefix(name.size());
  for (std::size_t field = first; field < schema.fields.size(); ++field) {
    schema.fields[field].name = is_array ? name + "[" + std::to_string(field - first) + "]" : name;
  }
  if (is_array)
    schema.fields[first].length = static_cast<std::uint32_t>(schema.fields.size() - first);
}

}  // namespace precept::detail
