#include "core/state/references.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/state/changed_ids.hpp"
#include "core/store/unaligned.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

/// Replaces each entity field of a present resource with what `replace(value)` gives.
template <class Replace>
void replace_entities(Resource& resource, const Replace& replace) {
  if (resource.cell.present == 0) return;
  for (const std::uint32_t number : resource.definition.entity_fields) {
    const FieldLayout& field = resource.definition.layout.fields[number];
    const double value = replace(read_field(resource.cell.row, field, 0));
    if (write_field(resource.cell.row, field, 0, value)) resource.cell.touched = 1;
  }
}

}  // namespace

void References::add_component(ComponentId id) {
  Component& component = store_.component(id);
  const Definition& definition = component.definition;
  if (definition.entity_fields.empty()) {
    if (definition.names_entities()) add_lists({DefinitionId::component, id});
    return;
  }
  auto referrer =
      std::make_unique<Referrer>(log_, component, static_cast<FieldNumber>(fields_.size()));
  for (Definitions* some : {&referring_, &written_by_rules_, &written_}) {
    some->components.make_room(id);
  }
  referrers_.resize(id + 1);
  index_.resize(referrer->end_field);
  fields_.resize(referrer->end_field);

  FieldNumber number = referrer->first_field;
  for (const std::uint32_t field : definition.entity_fields) {
    const FieldLayout& layout = definition.layout.fields[field];
    fields_[number++] = {&component.set, layout.offset,
                         layout.meaning == Meaning::cascading_entity};
  }
  add_lists({DefinitionId::component, id});
  referrers_[id] = std::move(referrer);
  referring_.components.insert(id);
}

void References::add_resource(ResourceId id) {
  if (!store_.resource(id).definition.names_entities()) return;
  for (Definitions* some : {&referring_, &written_by_rules_, &written_}) {
    some->resources.make_room(id);
  }
  add_lists({DefinitionId::resource, id});
  referring_.resources.insert(id);
}

void References::add_lists(DefinitionId id) {
  lists_->add(id);
  is_needed_ = true;
  store_.entities().note_deaths();
}

void References::add_rule(std::span<const Term> terms) noexcept {
  for (const Term& term : terms) {
    const bool writes = term.access == Access::write;
    for (const std::uint32_t id : term.definitions) {
      if (term.subject == Subject::spawns || (writes && term.subject == Subject::component)) {
        if (referring_.components.contains(id)) written_by_rules_.components.insert(id);
      } else if (writes && term.subject == Subject::resource) {
        if (referring_.resources.contains(id)) written_by_rules_.resources.insert(id);
      }
    }
  }
}

void References::rebuild_from(const References& former) {
  for (ComponentId id = 0; id < store_.component_count(); ++id) {
    add_component(id);
    if (former.written_by_rules_.components.contains(id)) note_component(id);
  }
  for (ResourceId id = 0; id < store_.resource_count(); ++id) {
    add_resource(id);
    if (former.written_by_rules_.resources.contains(id)) note_resource(id);
  }
  written_by_rules_.merge(written_);
  note_everything();
}

void References::swap(References& other) noexcept {
  std::swap(referrers_, other.referrers_);
  std::swap(fields_, other.fields_);
  std::swap(index_, other.index_);
  std::swap(lists_, other.lists_);
  std::swap(named_by_resources_, other.named_by_resources_);
  std::swap(referring_, other.referring_);
  std::swap(written_by_rules_, other.written_by_rules_);
  std::swap(written_, other.written_);
  std::swap(is_needed_, other.is_needed_);
}

void References::resolve(const PendingIds& spawned) {
  lists_->resolve(spawned);
  written_.merge(written_by_rules_);
  written_.components.for_each([&](ComponentId id) {
    ++steps_;
    Referrer& referrer = *referrers_[id];
    const BlockSet& set = referrer.component.set;
    referrer.reader.collect();
    referrer.reader.pending().for_each_block([&](BlockLanes marked) {
      const LaneMask holders = marked.lanes & set.lanes(marked.block);
      if (holders == 0) return;
      for (FieldNumber number = referrer.first_field; number < referrer.end_field; ++number) {
        std::byte* column = set.row(marked.block) + fields_[number].offset;
        for_each_bit(holders, [&](std::uint32_t lane) {
          const auto value = load<double>(column, lane);
          if (value < 0) put(column, lane, spawned.resolve(value));
        });
      }
    });
    resolve_removals(referrer, spawned);
  });
  written_.resources.for_each([&](ResourceId id) {
    ++steps_;
    replace_entities(store_.resource(id),
                     [&](double value) { return value < 0 ? spawned.resolve(value) : value; });
  });
}

void References::resolve_removals(Referrer& referrer, const PendingIds& spawned) noexcept {
  RecordLog& removals = referrer.component.removals;
  RecordNumber& next = referrer.resolved_removals;
  for (next = std::max(next, removals.first()); next < removals.end(); ++next) {
    double* values = removals.record(next) + 1;
    for (const std::uint32_t field : referrer.component.definition.entity_fields) {
      if (values[field] < 0) values[field] = spawned.resolve(values[field]);
    }
  }
}

void References::settle() {
  if (!is_needed_) return;
  written_.merge(written_by_rules_);
  settle_around({});
  // Rules may run next, and `destroy` must not miss what they write.
  written_.merge(written_by_rules_);
}

void References::destroy(Slot slot) {
  if (is_needed_) {
    settle_around({&slot, 1});
  } else {
    store_.destroy(only(slot));
  }
}

void References::settle_around(std::span<const Slot> victims) {
  interrupted_ = true;
  dangling_.clear();
  doomed_.clear();
  doomed_queue_.clear();
  doomed_blocks_.clear();

  written_.components.for_each([&](ComponentId id) {
    ++steps_;
    Referrer& referrer = *referrers_[id];
    referrer.reader.collect();
    const LaneSet& marks = referrer.reader.pending();
    marks.used_pages().for_each([&](PageIndex page) {
      for (FieldNumber number = referrer.first_field; number < referrer.end_field; ++number) {
        update_index(number, page, marks);
      }
    });
  });
  find_orphans();
  for (const Slot victim : victims) doom(victim);
  spread_doom();
  make_room_for_resources();
  lists_->prepare(doomed_);
  doomed_.for_each_block([&](BlockLanes doomed) { doomed_blocks_.push_back(doomed); });
  store_.destroy_all(doomed_blocks_);

  clear_dangling();
  lists_->finish();
  forget_deaths();
  settle_resources();
  written_.components.for_each([&](ComponentId id) {
    referrers_[id]->reader.clear();
    resolve_removals(*referrers_[id], {});
  });
  written_.components.clear();
  written_.resources.clear();
  interrupted_ = false;
}

// It is inlined throughout because this folder is built for size.
[[gnu::flatten]] void References::update_index(FieldNumber number, PageIndex page,
                                               const LaneSet& marks) {
  const Page* members = fields_[number].set->page(page);
  if (members == nullptr) return;
  const std::uint32_t offset = fields_[number].offset;
  const LaneSet::Masks& marked = *marks.page(page);
  const double* known = index_.ids(number, page);
  if (known != nullptr) {
    for_each_bit(marks.blocks(page), [&](std::uint32_t place) {
      for_each_bit(marked[place] & ~members->lanes[place], [&](std::uint32_t lane) {
        index_.unlink(number, slot_at(block_at(page, place), lane));
      });
    });
  }

  PagePositions room;  // NOLINT(*-member-init): only what is written is read.
  const auto changed = find_changed_ids(*members, offset, marked, marks.blocks(page), known, room);
  if (changed.empty()) return;
  steps_ += changed.size();
  if (known == nullptr) {
    index_.make_room_for_holders(number, page);
    known = index_.ids(number, page);
  }
  const Entities& entities = store_.entities();
  for (const std::uint32_t position : changed) {
    const auto value = load<double>(members->rows[block_of(position)] + offset, lane_of(position));
    if (value == known[position]) continue;
    const Slot holder = (page * slots_per_page) + position;
    if (const auto target = entities.find(id_in_field(value))) {
      index_.link(number, holder, *target, value);
    } else {
      drop_holder(number, holder, value);
    }
  }
}

void References::drop_holder(FieldNumber number, Slot holder, double value) {
  index_.unlink(number, holder);
  if (value == 0) return;
  if (id_in_field(value) != 0) {
    lose_target(number, holder);
  } else {
    dangling_.push_back({number, holder});
  }
}

void References::find_orphans() {
  const Entities& entities = store_.entities();
  entities.for_each_death([&](BlockLanes dead) {
    for_each_bit(dead.lanes, [&](std::uint32_t lane) {
      const Slot target = slot_at(dead.block, lane);
      index_.for_each_field(target, [&](FieldNumber number) {
        ++steps_;
        index_.for_each_holder(number, target, [&](Slot holder) {
          // A holder may name the slot's new occupant.
          if (!entities.find(id_in_field(index_.id(number, holder)))) lose_target(number, holder);
        });
      });
    });
  });
}

void References::lose_target(FieldNumber number, Slot holder) {
  dangling_.push_back({number, holder});
  if (fields_[number].cascades && fields_[number].set->contains(holder)) doom(holder);
}

void References::doom(Slot slot) {
  if (doomed_.contains(slot)) return;
  doomed_.insert(only(slot));
  doomed_queue_.push_back(slot);
}

void References::spread_doom() {
  while (!doomed_queue_.empty()) {
    const Slot target = doomed_queue_.back();
    doomed_queue_.pop_back();
    index_.for_each_field(target, [&](FieldNumber number) {
      ++steps_;
      index_.for_each_holder(number, target, [&](Slot holder) { lose_target(number, holder); });
    });
  }
}

void References::make_room_for_resources() {
  written_.resources.for_each([&](ResourceId id) {
    const Resource& resource = store_.resource(id);
    for (const std::uint32_t field : resource.definition.entity_fields) {
      const double value =
          read_field(resource.cell.row, resource.definition.layout.fields[field], 0);
      if (const auto target = store_.entities().find(id_in_field(value))) {
        named_by_resources_.make_room(block_of(*target));
      }
    }
  });
}

void References::clear_dangling() noexcept {
  for (const auto [number, holder] : dangling_) {
    index_.unlink(number, holder);
    BlockSet& set = *fields_[number].set;
    if (!set.contains(holder)) continue;
    put(set.row(block_of(holder)) + fields_[number].offset, lane_of(holder), 0.0);
    set.touch(only(holder));
  }
}

void References::forget_deaths() noexcept {
  store_.entities().for_each_death([&](BlockLanes dead) {
    for_each_bit(dead.lanes, [&](std::uint32_t lane) { index_.prune(slot_at(dead.block, lane)); });
    const LaneMask named = named_by_resources_.lanes(dead.block);
    if ((named & dead.lanes) == 0) return;
    named_by_resources_.assign({dead.block, named & ~dead.lanes});
    written_.resources.merge(referring_.resources);
  });
  store_.entities().forget_deaths();
}

void References::settle_resources() noexcept {
  written_.resources.for_each([&](ResourceId id) {
    ++steps_;
    replace_entities(store_.resource(id), [&](double value) {
      const auto target = store_.entities().find(id_in_field(value));
      if (!target) return 0.0;
      const auto [block, lane] = only(*target);
      named_by_resources_.assign({block, named_by_resources_.lanes(block) | lane});
      return value;
    });
  });
}

void References::find_holders(EntityId target, ComponentId component,
                              std::span<const std::uint32_t> fields, std::vector<Slot>& holders) {
  const Component& wanted = store_.component(component);
  const std::vector<std::uint32_t>& entity_fields = wanted.definition.entity_fields;
  // So that former holders leave the lists, and are not passed over in every call.
  note_component(component);
  if (is_needed_) settle_around({});

  const auto slot = store_.entities().find(target);
  holders.clear();
  for (const std::uint32_t field : fields) {
    if (std::ranges::binary_search(wanted.definition.entity_list_fields, field)) {
      if (slot) lists_->find_holders(target, component, field, holders);
      continue;
    }
    const auto found = std::ranges::lower_bound(entity_fields, field);
    if (found == entity_fields.end() || *found != field) {
      throw_error(ErrorCode::invalid_argument, "field {} of \"{}\" is no entity", field,
                  wanted.definition.name);
    }
    if (!slot) continue;
    const auto position = static_cast<FieldNumber>(found - entity_fields.begin());
    index_.for_each_holder(referrers_[component]->first_field + position, *slot, [&](Slot holder) {
      if (wanted.set.contains(holder)) holders.push_back(holder);
    });
  }
  std::ranges::sort(holders);
  holders.erase(std::unique(holders.begin(), holders.end()), holders.end());
}

bool References::insert_holders(const LaneSet& targets, ComponentId component, std::uint32_t field,
                                std::int64_t budget, LaneSet* holders) const {
  const Referrer& referrer = *referrers_[component];
  const std::vector<std::uint32_t>& fields = referrer.component.definition.entity_fields;
  const FieldNumber number =
      referrer.first_field + (std::ranges::find(fields, field) - fields.begin());
  targets.for_each_block([&](BlockLanes some) {
    budget -= count_bits(some.lanes);
    for (LaneMask rest = some.lanes; rest != 0 && budget >= 0; rest &= rest - 1) {
      Slot holder = index_.first_holder(number, slot_at(some.block, lowest_bit(rest)));
      if (holder != no_slot && holders == nullptr) budget = -1;
      for (; holder != no_slot && --budget >= 0; holder = index_.next_holder(number, holder)) {
        holders->insert(only(holder));
      }
    }
  });
  return budget >= 0;
}

std::size_t References::bytes() const { return index_.bytes() + lists_->bytes(); }

void References::validate() const {
  const Entities& entities = store_.entities();
  const auto check_target = [&](double value) {
    const EntityId id = id_in_field(value);
    check_invariant(value == 0 || entities.find(id) || entities.died_lately(id),
                    "a settled entity field names the living");
  };
  index_.validate();
  lists_->validate();
  referring_.components.for_each([&](ComponentId id) {
    const Referrer& referrer = *referrers_[id];
    const BlockSet& set = referrer.component.set;
    entities.for_each_block([&](Block block) {
      const LaneMask marked = referrer.reader.peek(block);
      const LaneMask holders = set.lanes(block);
      const LaneMask settled = ~marked | (written_.components.contains(id) ? 0 : holders);
      for (FieldNumber number = referrer.first_field; number < referrer.end_field; ++number) {
        for_each_bit(settled, [&](std::uint32_t lane) {
          const double value = (holders & bit(lane)) != 0
                                   ? load<double>(set.row(block) + fields_[number].offset, lane)
                                   : 0;
          check_target(value);
          check_invariant(index_.id(number, slot_at(block, lane)) == value,
                          "a holder is listed under its target, unless it is marked and noted");
        });
      }
    });
  });
  referring_.resources.for_each([&](ResourceId id) {
    const Resource& resource = store_.resource(id);
    if (written_.resources.contains(id) || resource.cell.present == 0) return;
    for (const std::uint32_t field : resource.definition.entity_fields) {
      const double value =
          read_field(resource.cell.row, resource.definition.layout.fields[field], 0);
      check_target(value);
      check_invariant(value == 0 || named_by_resources_.contains(slot_of_id(id_in_field(value))),
                      "a resource's target is known, unless the resource is noted");
    }
  });
}

}  // namespace precept
