#include "core/commands/lookup_writer.hpp"

#include <utility>

#include "core/store/values.hpp"

namespace precept {
namespace {

bool are_of_one_command(const double* one, const double* other) {
  return one[record_segment] == other[record_segment] && one[record_index] == other[record_index];
}

/// A term's or a field's number in a record. A signed conversion is one instruction.
std::int32_t whole_number(double value) { return static_cast<std::int32_t>(value); }

}  // namespace

std::span<const LookupWriter::Altered> LookupWriter::apply(std::uint32_t term, const Filter& filter,
                                                           CommandBuffer& commands) {
  altered_.clear();
  std::span<const double* const> rest = order_.gather(term, {&commands, 1});
  commands.drop_records(term);
  while (!rest.empty()) {
    std::size_t count = 1;
    while (count < rest.size() && are_of_one_command(rest[0], rest[count])) ++count;
    apply_command(filter, rest.first(count));
    rest = rest.subspan(count);
  }
  return altered_;
}

void LookupWriter::apply_command(const Filter& filter, std::span<const double* const> records) {
  const std::optional<Slot> found = store_.entities().find(id_in_field(records[0][lookup_id]));
  if (!found || !is_match(store_, filter, *found)) return;
  const Slot slot = *found;
  bool restructured = false;
  bool destroyed = false;
  for (const double* const record : records) {
    const Term& term = terms_[whole_number(record[lookup_term])];
    if (term.subject == Subject::entity) {
      destroyed = true;
      continue;
    }
    const ComponentId id = term.definitions.front();
    BlockSet& set = store_.component(id).set;
    const Layout& layout = store_.component(id).definition.layout;
    const std::int32_t field = whole_number(record[lookup_field]);
    if (field == lookup_removes) {
      restructured = true;
      store_.detach(id, only(slot));
      continue;
    }
    if (!set.contains(slot)) {
      restructured = true;
      store_.attach(id, only(slot));
      write_defaults(set.row(block_of(slot)), layout, lane_of(slot));
    }
    if (field >= 0 && std::cmp_less(field, layout.fields.size()) &&
        write_field(set.row(block_of(slot)), layout.fields[field], lane_of(slot),
                    record[lookup_value])) {
      set.touch(only(slot));
    }
  }
  if (destroyed) store_.destroy(only(slot));
  if (destroyed || restructured) altered_.push_back({slot, destroyed});
}

}  // namespace precept
