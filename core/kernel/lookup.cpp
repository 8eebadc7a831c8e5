#include "core/kernel/lookup.hpp"

#include <algorithm>

#include "core/store/values.hpp"

namespace precept {

static_assert(cache_line_bytes % lanes_per_block == 0, "a row's address has room for a lane");

LookupBinding::LookupBinding(const Store& world, const Filter& wanted, const Term& term)
    : store(&world), set(&world.entities().alive()) {
  const bool gives_component = term.subject == Subject::component && !only_filters(term.access);
  if (gives_component) set = &world.component(term.definitions.front()).set;
  const std::size_t implied = gives_component && !term.optional ? 1 : 0;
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

}  // namespace precept
