#include "core/state/entity_lists.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/store/lists.hpp"
#include "core/store/unaligned.hpp"

namespace precept {
namespace {

/// Links are made anew once they have doubled, and grown by this many and by one for each holder.
constexpr std::size_t least_link_growth = 4096;

}  // namespace

Handle resolve_list(Handles& handles, Handle list, const PendingIds& spawned) {
  return filter_list(handles, list, Storage::f64, [&](double& id) {
    if (id < 0) id = spawned.resolve(id);
    return id_in_field(id) != 0;
  });
}

std::byte* EntityLists::Field::row(Slot holder) const {
  if (resource != nullptr) return resource->cell.present != 0 ? resource->cell.row : nullptr;
  return component->set.contains(holder) ? component->set.row(block_of(holder)) : nullptr;
}

Handle EntityLists::Field::list(Slot holder) const {
  const std::byte* found = row(holder);
  return found != nullptr ? load<Handle>(found + offset, lane_of(holder)) : 0;
}

void EntityLists::Field::store(Slot holder, Handle list) const noexcept {
  if (list == this->list(holder)) return;
  put(row(holder) + offset, lane_of(holder), list);
  if (resource != nullptr) {
    resource->cell.touched = 1;
  } else {
    component->set.touch(only(holder));
  }
}

template <class Visit>
void EntityLists::for_each_marked(Field& field, const Visit& visit) {
  if (field.resource != nullptr) return visit(0);
  field.reader->collect();
  field.reader->pending().for_each_block([&](BlockLanes marked) {
    for_each_bit(marked.lanes, [&](std::uint32_t lane) { visit(slot_at(marked.block, lane)); });
  });
}

template <class Visit>
void EntityLists::for_each_link(Slot target, const Visit& visit) const {
  if (!chains_.has_room(block_of(target))) return;
  for (std::uint32_t at = chains_[target]; at != 0; at = links_[at - 1].next) visit(links_[at - 1]);
}

void EntityLists::add(DefinitionId id) {
  Component* component =
      id.kind == DefinitionId::component ? &store_.component(id.number) : nullptr;
  Resource* resource = component == nullptr ? &store_.resource(id.number) : nullptr;
  const Definition& definition =
      component != nullptr ? component->definition : resource->definition;
  std::vector<Field> added;
  for (const std::uint32_t number : definition.entity_list_fields) {
    added.push_back({component, resource, number, definition.layout.fields[number].offset});
    if (component == nullptr) continue;
    added.back().reader = std::make_unique<ChangeLog::SetReader>(log_, component->set);
  }
  fields_.reserve(fields_.size() + added.size());
  for (Field& field : added) fields_.push_back(std::move(field));
}

bool EntityLists::is_linked(const Field& field, Slot holder) const {
  const std::uint64_t linked = field.linked.has_room(block_of(holder)) ? field.linked[holder] : 0;
  return linked == handles_.serial(field.list(holder));
}

void EntityLists::resolve(const PendingIds& spawned) {
  for (Field& field : fields_) {
    for_each_marked(field, [&](Slot holder) {
      if (!is_linked(field, holder))
        field.store(holder, resolve_list(handles_, field.list(holder), spawned));
    });
    if (field.component == nullptr) continue;
    RecordLog& removals = field.component->removals;
    RecordNumber& next = field.resolved_removals;
    for (next = std::max(next, removals.first()); next < removals.end(); ++next) {
      double& list = removals.record(next)[1 + field.number];
      list = resolve_list(handles_, static_cast<Handle>(list), spawned);
    }
  }
}

void EntityLists::link(std::uint32_t number, Slot holder) {
  Field& field = fields_[number];
  const Handle list = field.list(holder);
  field.linked.make_room(block_of(holder));
  field.linked[holder] = 0;
  bool are_alive = true;
  for_each_listed_id(handles_, list, [&](double id) {
    const auto target = store_.entities().find(id_in_field(id));
    are_alive &= target.has_value();
    if (!target) return;
    chains_.make_room(block_of(*target));
    links_.push_back({chains_[*target], *target, number, holder});
    chains_[*target] = static_cast<std::uint32_t>(links_.size());
  });
  if (are_alive) {
    field.linked[holder] = handles_.serial(list);
  } else {
    add_candidate(number, holder);
  }
}

void EntityLists::prepare(const LaneSet& doomed) {
  if (fields_.empty()) return;
  candidates_.clear();
  replacements_.clear();
  is_stale_ |= links_.size() > most_links_;
  if (is_stale_) {
    for (const Link& old : links_) chains_[old.target] = 0;
    links_.clear();
  }
  std::size_t holders = 0;
  for (std::uint32_t number = 0; number < fields_.size(); ++number) {
    Field& field = fields_[number];
    for_each_marked(field, [&](Slot holder) {
      // If all are stale, a component's members are linked below.
      const bool is_due = is_stale_ ? field.resource != nullptr || field.row(holder) == nullptr
                                    : !is_linked(field, holder);
      if (is_due) link(number, holder);
    });
    if (!is_stale_ || field.component == nullptr) continue;
    holders += field.component->set.size();
    field.component->set.for_each_block([&](BlockLanes members) {
      for_each_bit(members.lanes,
                   [&](std::uint32_t lane) { link(number, slot_at(members.block, lane)); });
    });
  }
  if (is_stale_) most_links_ = (2 * links_.size()) + holders + least_link_growth;

  const auto add_holders = [&](BlockLanes lost) {
    for_each_bit(lost.lanes, [&](std::uint32_t lane) {
      for_each_link(slot_at(lost.block, lane),
                    [&](const Link& each) { add_candidate(each.field, each.holder); });
    });
  };
  store_.entities().for_each_death(add_holders);
  doomed.for_each_block(add_holders);
  std::ranges::sort(candidates_);
  candidates_.erase(std::unique(candidates_.begin(), candidates_.end()), candidates_.end());

  const std::function<bool(double&)> survives = [&](double id) {
    const auto target = store_.entities().find(id_in_field(id));
    return target && !doomed.contains(*target);
  };
  for (const std::uint64_t candidate : candidates_) {
    const auto number = static_cast<std::uint32_t>(candidate >> 32U);
    const auto holder = static_cast<Slot>(candidate);
    const Field& field = fields_[number];
    const bool is_doomed = field.component != nullptr && doomed.contains(holder);
    const Handle list = is_doomed ? 0 : field.list(holder);
    replacements_.push_back({number, holder, filter_list(handles_, list, Storage::f64, survives)});
  }
}

void EntityLists::finish() noexcept {
  if (fields_.empty()) return;
  for (const auto [number, holder, list] : replacements_) {
    fields_[number].store(holder, list);
    fields_[number].linked[holder] = handles_.serial(list);
  }
  const Entities& entities = store_.entities();
  entities.for_each_death([&](BlockLanes dead) {
    if (!chains_.has_room(dead.block)) return;
    // A list may name the slot's new occupant.
    for_each_bit(dead.lanes & ~entities.alive().lanes(dead.block),
                 [&](std::uint32_t lane) { chains_[slot_at(dead.block, lane)] = 0; });
  });
  for (Field& field : fields_) {
    if (field.component == nullptr) continue;
    field.reader->clear();
    field.resolved_removals = field.component->removals.end();
  }
  is_stale_ = false;
}

void EntityLists::find_holders(EntityId target, ComponentId component, std::uint32_t field,
                               std::vector<Slot>& holders) const {
  const auto found = std::ranges::find_if(fields_, [&](const Field& each) {
    return each.component == &store_.component(component) && each.number == field;
  });
  std::vector<Slot> linked;
  for_each_link(slot_of_id(target), [&](const Link& each) {
    if (&fields_[each.field] == &*found) linked.push_back(each.holder);
  });
  std::ranges::sort(linked);
  linked.erase(std::unique(linked.begin(), linked.end()), linked.end());
  for (const Slot holder : linked) {
    bool names = false;
    for_each_listed_id(handles_, found->list(holder),
                       [&](double id) { names |= id == static_cast<double>(target); });
    if (names) holders.push_back(holder);
  }
}

std::size_t EntityLists::bytes() const {
  std::size_t bytes = chains_.bytes() + (links_.capacity() * sizeof(Link));
  for (const Field& field : fields_) bytes += field.linked.bytes();
  return bytes;
}

void EntityLists::validate() const {
  const Entities& entities = store_.entities();
  for (std::uint32_t number = 0; !is_stale_ && number < fields_.size(); ++number) {
    const Field& field = fields_[number];
    field.linked.for_each_index([&](Slot holder) {
      if ((field.resource != nullptr && holder != 0) || !is_linked(field, holder)) return;
      for_each_listed_id(handles_, field.list(holder), [&](double value) {
        const EntityId id = id_in_field(value);
        bool has_link = false;
        for_each_link(slot_of_id(id), [&](const Link& each) {
          has_link |= each.field == number && each.holder == holder;
        });
        check_invariant(has_link && (entities.find(id) || entities.died_lately(id)),
                        "a linked list names the living, which link to it");
      });
    });
  }
}

}  // namespace precept
