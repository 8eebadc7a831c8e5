#include "core/saves/field_match.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/store/lists.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

std::string type_name(const SavedType& saved) {
  constexpr std::array names{
#define ENUMERATOR(name, js_name) js_name,
#include "core/saves/field_types.def"
#undef ENUMERATOR
  };
  const std::string name = names[static_cast<std::size_t>(saved.type)];
  const std::string length = std::to_string(saved.length);
  if (saved.container == Container::list) return "list(" + name + ")";
  if (saved.container == Container::buffer) return "buffer(" + name + ", " + length + ")";
  return saved.length == 0 ? name : name + "[" + length + "]";
}

/// Enough of it to be recognised in a message.
std::string printable(std::u16string_view text) {
  constexpr std::size_t most_shown = 40;
  std::string shown;
  for (const char16_t unit : text.substr(0, most_shown)) {
    shown += unit >= u' ' && unit <= u'~' ? static_cast<char>(unit) : '?';
  }
  return shown;
}

}  // namespace

void refuse_mismatch(const std::string& problem) {
  throw_error(ErrorCode::schema_mismatch, "{}; load it with a `migrate` that converts it", problem);
}

Handle SavedStrings::handle(double position) {
  Handle& known = interned_[static_cast<std::size_t>(position)];
  if (known == 0) known = handles_.intern(text(position));
  return known;
}

Handle SavedStrings::object(double position, DefinitionId owner, std::uint32_t field) {
  Handle& known = made_[static_cast<std::size_t>(position)];
  if (known == 0 && !text(position).empty()) {
    known = handles_.add_object();
    objects_.push_back({owner, field, known, text(position)});
  }
  return known;
}

FieldMatch::FieldMatch(const Table& table, State& state, DefinitionId id, SavedStrings& strings)
    : id_(id),
      definition_(state.definition(id)),
      strings_(strings),
      handles_(state.handles),
      sources_(definition_.layout.fields.size()) {
  const std::vector<Property>& properties = definition_.properties;
  for (const SavedField& saved : table.fields) {
    const auto property = std::ranges::find(properties, saved.name, &Property::name);
    if (property == properties.end()) continue;
    if (saved.type >= FieldType::object && !is_saved(definition_, *property)) continue;
    const SavedType type = type_of(definition_, *property);
    if (type != saved) {
      refuse_mismatch("the save has " + definition_.name + "." + saved.name + " as " +
                      type_name(saved) + ", but it is now " + type_name(type));
    }
    const Storage storage = saved.column_storage();
    for (std::uint32_t element = 0; element < saved.columns(); ++element) {
      sources_[property->first + element] = {
          &saved, &*property, {storage, element * table.rows() * bytes_of(storage)}};
    }
    for (std::size_t row = 0, start = 0; saved.container == Container::list && row < table.rows();
         ++row) {
      sources_[property->first].starts.push_back(start);
      start += load<std::uint32_t>(saved.values.data(), row);
    }
  }
  for (const SavedField& saved : table.fields) {
    if (table.rows() != 0 && std::ranges::count(properties, saved.name, &Property::name) == 0) {
      check_not_renamed(saved);
    }
  }
}

void FieldMatch::check_not_renamed(const SavedField& lost) const {
  for (const Property& gained : definition_.properties) {
    if (sources_[gained.first].saved != nullptr || !is_saved(definition_, gained)) continue;
    if (type_of(definition_, gained) != lost) continue;
    refuse_mismatch("the save has " + definition_.name + "." + lost.name +
                    ", which may have been renamed to " + definition_.name + "." + gained.name);
  }
}

double FieldMatch::value(std::uint32_t row, std::uint32_t field) {
  const Source& source = sources_[field];
  if (source.saved == nullptr || source.saved->container == Container::buffer) {
    const FieldLayout& added = definition_.layout.fields[field];
    return as_stored(added.storage, added.initial);
  }
  if (source.saved->container == Container::list) return read_list(source, row);
  const double saved = read_field(source.saved->values.data(), source.column, row);
  if (source.saved->type == FieldType::string) return strings_.handle(saved);
  if (is_text(source.saved->type)) return strings_.object(saved, id_, field);
  return source.saved->type == FieldType::one_of ? find_option(source, saved) : saved;
}

Handle FieldMatch::read_list(const Source& source, std::uint32_t row) const {
  const SavedField& saved = *source.saved;
  const Storage storage = storage_of(saved.type);
  const Handle list =
      intern_list(handles_, saved.elements.data() + (source.starts[row] * bytes_of(storage)),
                  storage, load<std::uint32_t>(saved.values.data(), row), storage);
  if (saved.type != FieldType::one_of && saved.type != FieldType::entity) return list;
  return filter_list(handles_, list, storage, [&](double& element) {
    if (saved.type == FieldType::entity) return id_in_field(element) != 0;
    element = find_option(source, element);
    return true;
  });
}

BufferVersion FieldMatch::buffer(std::uint32_t field) const {
  const SavedField* saved = sources_[field].saved;
  return saved != nullptr ? std::make_shared<Journal>(saved->elements)->version() : nullptr;
}

double FieldMatch::find_option(const Source& source, double saved_option) const {
  const auto position = static_cast<std::size_t>(saved_option);
  const std::u16string& text = strings_.text(source.saved->options[position]);
  const std::vector<std::u16string>& options = source.property->options;
  if (position < options.size() && options[position] == text) return saved_option;
  const auto found = std::ranges::find(options, text);
  if (found == options.end()) {
    refuse_mismatch("the save has \"" + printable(text) + "\" in " + definition_.name + "." +
                    source.property->name + ", which is no longer one of its options");
  }
  return static_cast<double>(found - options.begin());
}

}  // namespace precept
