#include "core/store/store.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/error.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

// A mix is rare if it has no block, `few_families` others have, and with the new entities the
// `recent_blocks` up to the shared block that is filling would have fewer than `common_count` of
// it.
constexpr std::uint32_t few_families = 64;
constexpr std::uint32_t recent_blocks = 64;
constexpr std::size_t common_count = 5;

}  // namespace

Resource::Resource(Definition described)
    : definition(std::move(described)),
      buffers(make_buffers(definition)),
      row(allocate_aligned(definition.layout.row_bytes)) {
  std::memset(row.get(), 0, definition.layout.row_bytes);
  write_defaults(row.get(), definition.layout, 0);
  cell.row = row.get();
  cell.resource = this;
}

void Resource::reset() noexcept {
  const std::uint32_t present = awaited ? 0 : 1;
  if (write_defaults(cell.row, definition.layout, 0) || cell.present != present) cell.touched = 1;
  cell.present = present;
  for (Buffer& each : buffers) {
    if (each.reset()) cell.touched = 1;
  }
}

bool Resource::at_defaults() const {
  if (awaited) return cell.present == 0;
  return cell.present != 0 && std::ranges::all_of(buffers, &Buffer::is_at_default) &&
         std::ranges::all_of(definition.layout.fields, [&](const FieldLayout& field) {
           return field.meaning == Meaning::object ||
                  std::bit_cast<std::uint64_t>(read_field(cell.row, field, 0)) ==
                      std::bit_cast<std::uint64_t>(as_stored(field.storage, field.initial));
         });
}

ComponentId Store::add_component(std::string name, std::span<const FieldSpec> fields) {
  components_.push_back(
      std::make_unique<Component>(Definition(std::move(name), fields, lanes_per_block)));
  return component_count() - 1;
}

ResourceId Store::add_resource(std::string name, std::span<const FieldSpec> fields) {
  resources_.push_back(std::make_unique<Resource>(Definition(std::move(name), fields, 1)));
  return resource_count() - 1;
}

void Store::refuse_component(ComponentId id) {
  throw_error(ErrorCode::invalid_argument, "there is no component {}", id);
}

void Store::check_resource(ResourceId id) const {
  if (id >= resources_.size()) {
    throw_error(ErrorCode::invalid_argument, "there is no resource {}", id);
  }
}

std::span<const BlockLanes> Store::spawn(std::span<const ComponentId> components,
                                         std::size_t count) {
  sorted_components_.assign(components.begin(), components.end());
  std::ranges::sort(sorted_components_);
  if (const auto twice = std::ranges::adjacent_find(sorted_components_);
      twice != sorted_components_.end()) {
    throw_error(ErrorCode::invalid_argument, "a spawn has \"{}\" twice",
                component(*twice).definition.name);
  }
  std::erase_if(sorted_components_, [&](ComponentId id) { return component(id).presentation; });
  const Entities::FamilyIndex family = family_for(sorted_components_, count);
  entities_.plan(family, count, places_);
  for (const BlockLanes& place : places_) block_components_.make_room(place.block);
  try {
    for (const ComponentId id : components) {
      for (const BlockLanes& place : places_) attach(id, place);
    }
  } catch (...) {
    for (const ComponentId id : components) {
      for (const BlockLanes& place : places_) erase(id, place);
    }
    trim();
    throw;
  }
  entities_.occupy(family, places_);
  return places_;
}

Entities::FamilyIndex Store::family_for(std::span<const ComponentId> mix, std::size_t count) {
  if (entities_.families_with_blocks() < few_families || entities_.has_blocks(mix)) {
    return entities_.family(mix);
  }
  const Entities::FamilyIndex shared = entities_.family({&Entities::any_mix, 1});
  const Block end = entities_.filling_block(shared) + 1;
  for (Block block = end - std::min(end, recent_blocks); block < end; ++block) {
    if (entities_.is_of(shared, block)) count += count_bits(lanes_of_mix(block, mix));
  }
  return count < common_count ? shared : entities_.family(mix);
}

LaneMask Store::lanes_of_mix(Block block, std::span<const ComponentId> mix) const {
  LaneMask lanes = entities_.alive().lanes(block);
  for (const ComponentId id : mix) {
    lanes &= component(id).set.lanes(block);
    if (lanes == 0) return 0;
  }
  for (const ComponentId id : block_components_[block]) {
    const LaneMask holders = lanes & component(id).set.lanes(block);
    if (holders == 0 || component(id).presentation) continue;
    if (!std::ranges::binary_search(mix, id)) lanes &= ~holders;
  }
  return lanes;
}

void Store::trim() noexcept {
  for (const auto& component : components_) component->set.trim();
}

void Store::make_room(Block block, std::uint32_t components) {
  entities_.make_page(block);
  block_components_.make_room(block);
  block_components_[block].reserve(block_components_[block].size() + components);
}

void Store::attach(ComponentId id, BlockLanes added) {
  if (added.lanes == 0) return;
  BlockSet& set = component(id).set;
  std::vector<ComponentId>& in_block = block_components_[added.block];
  const bool arrives = set.lanes(added.block) == 0;
  if (arrives && in_block.size() == in_block.capacity()) {
    constexpr std::size_t usual_count = 4;
    in_block.reserve(std::max(usual_count, 2 * in_block.size()));
  }
  set.insert(added);
  if (arrives) in_block.push_back(id);
}

void Store::detach(ComponentId id, BlockLanes removed) {
  Component& from = component(id);
  if (from.removals.has_cursors()) {
    from.removals.make_room(count_bits(removed.lanes));
    log_removals(from, removed);
  }
  erase(id, removed);
}

void Store::renew(ComponentId id, BlockLanes members) {
  Component& of = component(id);
  if (of.removals.has_cursors()) {
    of.removals.make_room(count_bits(members.lanes));
    log_removals(of, members);
  }
  of.set.mark_structure(members);
}

void Store::log_removals(Component& from, BlockLanes removed) const noexcept {
  const Layout& layout = from.definition.layout;
  for_each_bit(removed.lanes & from.set.lanes(removed.block), [&](std::uint32_t lane) {
    double* record = from.removals.append();
    *record = static_cast<double>(entities_.id(slot_at(removed.block, lane)));
    read_fields(from.set.row(removed.block), layout, lane, {record + 1, layout.fields.size()});
  });
}

void Store::erase(ComponentId id, BlockLanes removed) noexcept {
  BlockSet& set = component(id).set;
  if ((set.lanes(removed.block) & removed.lanes) == 0) return;
  set.erase(removed);
  if (set.lanes(removed.block) == 0) std::erase(block_components_[removed.block], id);
}

void Store::destroy(BlockLanes dying) {
  dying.lanes &= entities_.alive().lanes(dying.block);
  if (dying.lanes == 0) return;
  make_room_for_removals(dying.block, count_bits(dying.lanes));
  std::vector<ComponentId>& in_block = block_components_[dying.block];
  for (const ComponentId id : in_block) {
    Component& from = component(id);
    if (from.removals.has_cursors()) log_removals(from, dying);
    from.set.erase(dying);
  }
  std::erase_if(in_block,
                [&](ComponentId id) { return component(id).set.lanes(dying.block) == 0; });
  entities_.release(dying);
}

void Store::destroy_all(std::span<const BlockLanes> dying) {
  std::uint32_t count = 0;
  for (const BlockLanes& lanes : dying) count += count_bits(lanes.lanes);
  for (const BlockLanes& lanes : dying) make_room_for_removals(lanes.block, count);
  for (const BlockLanes& lanes : dying) destroy(lanes);
}

void Store::make_room_for_removals(Block block, std::uint32_t count) {
  for (const ComponentId id : block_components_[block]) {
    Component& from = component(id);
    if (from.removals.has_cursors()) from.removals.make_room(std::min(count, from.set.size()));
  }
}

void Store::validate() const {
  entities_.validate();
  std::size_t blocks = 0;
  for (ComponentId id = 0; id < component_count(); ++id) {
    const BlockSet& set = component(id).set;
    set.validate();
    set.for_each_block([&](BlockLanes members) {
      check_invariant((members.lanes & ~entities_.alive().lanes(members.block)) == 0,
                      "only the living have components");
      check_invariant(std::ranges::count(block_components_[members.block], id) == 1,
                      "a block lists each of its components once");
    });
    blocks += set.block_count();
  }
  block_components_.for_each_index([&](Block block) { blocks -= block_components_[block].size(); });
  check_invariant(blocks == 0, "a block lists only its own components");
}

}  // namespace precept
