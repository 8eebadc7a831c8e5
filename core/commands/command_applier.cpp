#include "core/commands/command_applier.hpp"

#include <algorithm>

#include "core/commands/emit_records.hpp"
#include "core/store/rounding.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

/// A record's key, which for an add is the entity's slot.
Slot slot_of_record(const double* record) { return nearest_word(record[record_key]); }

/// A part of a record is its flag and then its fields.
bool is_present(const double* part) { return *part != 0; }

std::span<const double> fields_of(const double* part, const Layout& layout) {
  return {part + 1, layout.fields.size()};
}

/// How many records, from the first on, leave out the same parts.
std::size_t count_alike(std::span<const double* const> records,
                        std::span<const std::size_t> part_starts) {
  const double* first = records.front();
  // Windows that grow keep the work in proportion to the answer, and each scan simple.
  for (std::size_t from = 1, to = 0; from < records.size(); from = to) {
    const std::size_t window_end = to = std::min(4 * from, records.size());
    for (const std::size_t part : part_starts) {
      const double flag = first[part];
      std::size_t next = from;
      while (next < to && records[next][part] == flag) ++next;
      to = next;
    }
    if (to < window_end) return to;
  }
  return records.size();
}

/// Whether a term's commands can put a value in an entity field.
bool stores_entities(const State& state, const Term& term) {
  return std::ranges::any_of(term.definitions, [&](std::uint32_t id) {
    const auto has_entities = [](const auto& data) { return data.definition.names_entities(); };
    switch (term.subject) {
      case Subject::component:
        return term.access == Access::write && has_entities(state.store.component(id));
      case Subject::resource:
        return term.access == Access::write && has_entities(state.store.resource(id));
      case Subject::spawns:
        return has_entities(state.store.component(id));
      case Subject::emits:
        return has_entities(state.event(id));
      default:
        return false;
    }
  });
}

}  // namespace

void CommandApplier::apply(std::span<const Term> terms, std::span<const CommandBuffer> buffers) {
  apply_masks(MaskCommand::remove, terms, buffers);
  apply_masks(MaskCommand::add_tag, terms, buffers);
  for (std::uint32_t term = 0; term < terms.size(); ++term) {
    if (terms[term].subject != Subject::component || terms[term].access != Access::write) continue;
    records_ = order_.gather(term, buffers);
    add_from_records(terms[term].definitions.front());
  }
  apply_masks(MaskCommand::destroy, terms, buffers);

  spawned_.clear();
  notes_spawned_ =
      std::ranges::any_of(terms, [&](const Term& term) { return stores_entities(state_, term); });
  std::uint32_t spawn_terms = 0;
  for (std::uint32_t term = 0; term < terms.size(); ++term) {
    if (terms[term].subject != Subject::spawns) continue;
    records_ = order_.gather(term, buffers);
    spawn_from_records(terms[term].definitions, spawn_terms++);
  }
  if (notes_spawned_ && spawn_terms > 0) state_.references.resolve(spawned_);

  for (std::uint32_t term = 0; term < terms.size(); ++term) {
    if (terms[term].subject != Subject::emits) continue;
    emit_records(state_, state_.event(terms[term].definitions.front()), term, buffers, order_,
                 spawned_);
  }
}

void CommandApplier::apply_masks(MaskCommand command, std::span<const Term> terms,
                                 std::span<const CommandBuffer> buffers) {
  for (const CommandBuffer& buffer : buffers) {
    for (const MaskEntry& entry : buffer.masks()) {
      if (entry.command != command) continue;
      switch (command) {
        case MaskCommand::remove:
          store_.detach(terms[entry.term].definitions.front(), entry.target);
          break;
        case MaskCommand::add_tag:
          store_.attach(terms[entry.term].definitions.front(), entry.target);
          break;
        default:
          store_.destroy(entry.target);
      }
    }
  }
}

void CommandApplier::add_from_records(ComponentId id) {
  Component& component = store_.component(id);
  const Layout& layout = component.definition.layout;
  for (std::span<const Record> rest = records_; !rest.empty();) {
    BlockLanes added{block_of(slot_of_record(rest.front())), 0};
    std::size_t count = 0;
    for (; count < rest.size(); ++count) {
      const Slot slot = slot_of_record(rest[count]);
      if (block_of(slot) != added.block) break;
      if (is_present(rest[count] + record_header_size)) added.lanes |= bit(lane_of(slot));
    }
    const std::span<const Record> records = rest.first(count);
    rest = rest.subspan(count);

    // Adding marks a lane, so if each record is for a new one, no value need be compared.
    const bool all_new = count_bits(added.lanes & ~component.set.lanes(added.block)) == count;
    store_.attach(id, added);
    if (all_new) {
      scatter_fields(component.set.row(added.block), layout, added.lanes, records.data(),
                     record_header_size + 1);
      continue;
    }
    for (const Record record : records) {
      const Slot slot = slot_of_record(record);
      const double* part = record + record_header_size;
      if (is_present(part) && write_fields(component.set.row(added.block), layout, lane_of(slot),
                                           fields_of(part, layout))) {
        component.set.touch(only(slot));
      }
    }
  }
}

void CommandApplier::spawn_from_records(std::span<const ComponentId> archetype,
                                        std::uint32_t ordinal) {
  part_starts_.clear();
  std::size_t start = record_header_size;
  for (const ComponentId id : archetype) {
    part_starts_.push_back(start);
    start += 1 + store_.component(id).definition.layout.fields.size();
  }
  for (std::span<const Record> rest = records_; !rest.empty();) {
    const std::span<const Record> alike = rest.first(count_alike(rest, part_starts_));
    rest = rest.subspan(alike.size());
    const auto places = spawn_alike(archetype, alike);
    if (!notes_spawned_) continue;
    auto next = alike.begin();
    for (const BlockLanes& place : places) {
      for_each_bit(place.lanes, [&](std::uint32_t lane) {
        spawned_.add(ordinal, slot_of_record(*next++),
                     store_.entities().id(slot_at(place.block, lane)));
      });
    }
  }
}

std::span<const BlockLanes> CommandApplier::spawn_alike(std::span<const ComponentId> archetype,
                                                        std::span<const Record> records) {
  const auto has_part = [&](std::size_t part) {
    return is_present(records.front() + part_starts_[part]);
  };
  present_parts_.clear();
  for (std::size_t part = 0; part < archetype.size(); ++part) {
    if (has_part(part)) present_parts_.push_back(archetype[part]);
  }
  const auto places = store_.spawn(present_parts_, records.size());

  for (std::size_t part = 0; part < archetype.size(); ++part) {
    if (!has_part(part)) continue;
    const Component& component = store_.component(archetype[part]);
    const Layout& layout = component.definition.layout;
    const Record* next = records.data();
    for (const BlockLanes& place : places) {
      scatter_fields(component.set.row(place.block), layout, place.lanes, next,
                     part_starts_[part] + 1);
      next += count_bits(place.lanes);
    }
  }
  return places;
}

}  // namespace precept
