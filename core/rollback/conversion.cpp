#include "core/rollback/conversion.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/store/lists.hpp"
#include "core/store/values.hpp"

namespace precept {

Conversion::Conversion(const Definition& from, const Definition& to, Handles& handles, bool strict)
    : from_(from), to_(to), handles_(handles), strict_(strict), sources_(to.layout.fields.size()) {
  for (const Property& property : to.properties) {
    const auto found = std::ranges::find(from.properties, property.name, &Property::name);
    if (found == from.properties.end() || !are_of_one_type(from, *found, to, property)) continue;
    for (std::uint32_t element = 0; element < std::max(property.length, 1U); ++element) {
      sources_[property.first + element] = {&*found, &property, found->first + element};
    }
  }
}

bool Conversion::convert_option(const Source& source, double& option) const {
  const std::vector<std::u16string>& options = source.to->options;
  const auto found =
      std::ranges::find(options, source.from->options.at(static_cast<std::size_t>(option)));
  option = static_cast<double>(found - options.begin());
  if (found != options.end() || !strict_) return found != options.end();
  throw_error(ErrorCode::duplicate_name,
              "the new {}.{} lacks an option that the world or one of its checkpoints still holds; "
              "load a save into a new world with a `migrate` that converts it",
              to_.name, source.to->name);
}

double Conversion::convert(std::uint32_t field, double value) const {
  const Source& source = sources_[field];
  const FieldLayout& layout = to_.layout.fields[field];
  // A buffer has a new address.
  bool is_kept = source.from != nullptr && layout.meaning != Meaning::buffer;
  if (is_kept && !source.to->options.empty()) {
    const auto keep = [&](double& option) { return is_kept &= convert_option(source, option); };
    if (is_list(layout.meaning)) {
      value = filter_list(handles_, static_cast<Handle>(value), layout.element, keep);
    } else {
      keep(value);
    }
  }
  return is_kept ? value : as_stored(layout.storage, layout.initial);
}

std::optional<std::size_t> Conversion::buffer_source(std::size_t number) const {
  const Source& source = sources_[to_.buffer_fields[number]];
  if (source.from == nullptr) return std::nullopt;
  return buffer_number(from_, source.field);
}

void Conversion::convert_row(const std::byte* from, LaneMask lanes, std::byte* to) const {
  for (std::uint32_t field = 0; field < sources_.size(); ++field) {
    const Source& source = sources_[field];
    for_each_bit(lanes, [&](std::uint32_t lane) {
      const double value =
          source.from != nullptr ? read_field(from, from_.layout.fields[source.field], lane) : 0;
      write_field(to, to_.layout.fields[field], lane, convert(field, value));
    });
  }
}

Records Conversion::convert_records(RecordSpan records, std::uint32_t ids) const {
  Records converted;
  converted.count = records.count;
  converted.width = ids + static_cast<std::uint32_t>(sources_.size());
  for (std::uint32_t index = 0; index < records.count; ++index) {
    if (ids != 0) converted.values.push_back(records[index].front());
    for (std::uint32_t field = 0; field < sources_.size(); ++field) {
      const Source& source = sources_[field];
      converted.values.push_back(
          convert(field, source.from != nullptr ? records[index][ids + source.field] : 0));
    }
  }
  return converted;
}

}  // namespace precept
