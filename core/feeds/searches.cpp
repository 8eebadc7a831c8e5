#include "core/feeds/searches.hpp"

#include <algorithm>

#include "core/feeds/view.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

/// An index is freed after so many ticks with no search.
constexpr std::uint32_t most_unsearched_ticks = 256;

}  // namespace

template <class Visit>
void Searches::read_keys(ComponentId id, std::uint32_t field, const Visit& visit) {
  const Component& component = context_.state.store.component(id);
  const FieldLayout& layout = component.definition.layout.fields[field];
  for (std::size_t at = 0; at < slots_.size(); ++at) {
    const Slot slot = slots_[at];
    visit(keys_[at], read_field(component.set.row(block_of(slot)), layout, lane_of(slot)));
  }
}

std::span<const Slot> Searches::find(const Filter& filter, const Region& region,
                                     bool nearest_first) {
  View view(context_, {filter, region});
  keep(view.index());
  view.find(slots_);
  if (!nearest_first) return slots_;
  keys_.assign(slots_.size(), 0);
  for (const Bounds::Axis& axis : region.bounds.axes) {
    read_keys(region.component, axis.field,
              [&](double& squared, double at) { squared += (at - axis.min) * (at - axis.min); });
  }
  sorter_.sort(slots_, keys_, false);
  return slots_;
}

std::span<const Slot> Searches::sorted(const Filter& filter, std::span<const SortKey> keys) {
  View(context_, {filter}).find(slots_);
  keys_.resize(slots_.size());
  for (const SortKey& key : keys) {
    read_keys(key.component, key.field, [](double& out, double value) { out = value; });
    sorter_.sort(slots_, keys_, key.descending);
  }
  return slots_;
}

void Searches::keep(const std::shared_ptr<RegionIndex>& index) {
  const auto known = std::ranges::find(kept_, index, &KeptIndex::index);
  if (known == kept_.end()) return kept_.push_back({index});
  known->idle_ticks = 0;
}

bool Searches::end_tick() noexcept {
  for (KeptIndex& kept : kept_) ++kept.idle_ticks;
  return std::erase_if(kept_, [](const KeptIndex& kept) {
           return kept.idle_ticks > most_unsearched_ticks;
         }) != 0;
}

}  // namespace precept
