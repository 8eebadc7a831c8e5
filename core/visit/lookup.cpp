#include "core/visit/lookup.hpp"

#include <algorithm>
#include <utility>

#include "core/store/values.hpp"

namespace precept {
namespace {

static_assert(cache_line_bytes % lanes_per_block == 0, "a row's address has room for a lane");

bool are_of_one_command(const double* one, const double* other) {
  return one[record_segment] == other[record_segment] && one[record_index] == other[record_index];
}

/// A signed conversion is one instruction.
std::int32_t whole_number(double value) { return static_cast<std::int32_t>(value); }

}  // namespace

LookupBinding::LookupBinding(const Store& world, const QueryPlan& plan, std::uint32_t term)
    : store(&world), set(&world.entities().alive()) {
  const Term& own = plan.terms[term];
  const std::uint32_t lookup = own.subject == Subject::lookup ? term : own.parent;
  const Filter& wanted = std::ranges::find(plan.lookups, lookup, &TermGroup::term)->filter;
  const bool gives_component = own.subject == Subject::component && plan.gives_value(term);
  if (gives_component) set = &world.component(own.definitions.front()).set;
  const std::size_t implied = gives_component && !own.optional ? 1 : 0;
  if (wanted.required.size() + wanted.excluded.size() + wanted.any_of.size() > implied) {
    filter = &wanted;
  }
}

Word locate(const Frame* frame, std::uint32_t term, double id) {
  const auto& [store, set, filter] = *static_cast<const LookupBinding*>(frame->bindings[term]);
  const EntityId whole = id_in_field(id);
  const Slot slot = slot_of_id(whole);
  const Page* const page = set->page(slot / slots_per_page);
  const std::uint32_t place = place_of(block_of(slot));
  if (page == nullptr || (page->lanes[place] & bit(lane_of(slot))) == 0 ||
      store->entities().id(slot) != whole ||
      (filter != nullptr && !is_match(*store, *filter, slot))) {
    return 0;
  }
  // A tag has no row.
  return std::max<Word>(reinterpret_cast<Word>(page->rows[place]), lanes_per_block) + lane_of(slot);
}

std::span<const LookupWriter::Altered> LookupWriter::apply(CommandBuffer& commands) {
  altered_.clear();
  for (const TermGroup& lookup : plan_.lookups) {
    std::span<const double* const> rest = order_.gather(lookup.term, {&commands, 1});
    commands.drop_records(lookup.term);
    while (!rest.empty()) {
      std::size_t count = 1;
      while (count < rest.size() && are_of_one_command(rest[0], rest[count])) ++count;
      apply_command(lookup.filter, rest.first(count));
      rest = rest.subspan(count);
    }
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
    const Term& term = plan_.terms[whole_number(record[lookup_term])];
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
