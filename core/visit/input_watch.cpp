#include "core/visit/input_watch.hpp"

#include <algorithm>

namespace precept {

InputWatch::InputWatch(State& state, const QueryPlan& plan, const Filter& filter,
                       std::span<const std::uint32_t> inputs) {
  Store& store = state.store;
  std::vector<const BlockSet*> watched;
  const auto watch = [&](BlockSet& set, Marks marks) {
    if (std::ranges::count(watched, &set) != 0) return;
    watched.push_back(&set);
    sets_.push_back(std::make_unique<ChangeLog::SetReader>(state.changes, set, marks));
  };
  for (const std::uint32_t input : inputs) {
    const Term& term = plan.terms[input];
    if (term.subject == Subject::component) {
      watch(store.component(term.definitions.front()).set, Marks::all);
    } else if (term.subject == Subject::resource) {
      resources_.push_back(std::make_unique<ChangeLog::ResourceReader>(
          state.changes, store.resource(term.definitions.front())));
    }
  }
  for_each_component(filter,
                     [&](ComponentId id) { watch(store.component(id).set, Marks::structure); });
  if (filter.required.empty()) watch(store.entities().alive(), Marks::structure);
}

bool InputWatch::collect() {
  for (const auto& set : sets_) set->collect();
  bool changed = false;
  for (const auto& resource : resources_) changed |= resource->take();
  return changed;
}

void InputWatch::find_pages(Bitset& pages) const {
  for (const auto& set : sets_) {
    set->pending().used_pages().for_each([&](PageIndex page) {
      pages.make_room(page);
      pages.insert(page);
    });
  }
}

BlockMask InputWatch::find_lanes(PageIndex page, PageLanes& stale) const {
  BlockMask blocks = 0;
  for (const auto& set : sets_) {
    const BlockMask marked = set->pending().blocks(page);
    const LaneSet::Masks* lanes = set->pending().page(page);
    for_each_bit(marked, [&](std::uint32_t place) {
      stale[place] = ((blocks & bit(place)) != 0 ? stale[place] : 0) | (*lanes)[place];
    });
    blocks |= marked;
  }
  return blocks;
}

void InputWatch::clear() noexcept {
  for (const auto& set : sets_) set->clear();
}

}  // namespace precept
