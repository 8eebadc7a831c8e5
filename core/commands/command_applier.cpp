#include "core/commands/command_applier.hpp"

#include <algorithm>
#include <tuple>

#include "core/store/values.hpp"

namespace precept {
namespace {

bool takes_effect_before(const double* first, const double* second) {
  return std::tie(first[record_slot], first[record_segment], first[record_index]) <
         std::tie(second[record_slot], second[record_segment], second[record_index]);
}

bool same_segment(const double* first, const double* second) {
  return first[record_slot] == second[record_slot] &&
         first[record_segment] == second[record_segment];
}

/// A part of a record is its flag and then its fields.
bool is_present(const double* part) { return *part != 0; }

std::span<const double> fields_of(const double* part, const Layout& layout) {
  return {part + 1, layout.fields.size()};
}

/// Whether a term's commands can put a value in an entity field.
bool stores_entities(const State& state, const Term& term) {
  return std::ranges::any_of(term.definitions, [&](std::uint32_t id) {
    const auto has_entities = [](const auto& data) {
      return !data.definition.entity_fields.empty();
    };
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
    gather_records(term, buffers);
    add_from_records(terms[term].definitions.front());
  }
  apply_masks(MaskCommand::destroy, terms, buffers);

  spawned_.clear();
  notes_spawned_ =
      std::ranges::any_of(terms, [&](const Term& term) { return stores_entities(state_, term); });
  std::uint32_t spawn_terms = 0;
  for (std::uint32_t term = 0; term < terms.size(); ++term) {
    if (terms[term].subject != Subject::spawns) continue;
    gather_records(term, buffers);
    spawn_from_records(terms[term].definitions, spawn_terms++);
  }
  if (notes_spawned_ && spawn_terms > 0) state_.references.resolve(spawned_);

  for (std::uint32_t term = 0; term < terms.size(); ++term) {
    if (terms[term].subject != Subject::emits) continue;
    gather_records(term, buffers);
    emit_from_records(state_.event(terms[term].definitions.front()));
  }
}

void CommandApplier::apply_masks(MaskCommand command, std::span<const Term> terms,
                                 std::span<const CommandBuffer> buffers) {
  for (const CommandBuffer& buffer : buffers) {
    for (const CommandBuffer::MaskEntry& entry : buffer.masks()) {
      if (entry.command != command) continue;
      switch (command) {
        case MaskCommand::remove:
          store_.detach(terms[entry.term].definitions.front(), entry.target);
          break;
        case MaskCommand::add_tag:
          store_.attach(terms[entry.term].definitions.front(), entry.target);
          break;
        case MaskCommand::destroy:
          store_.destroy(entry.target);
          break;
      }
    }
  }
}

void CommandApplier::gather_records(std::uint32_t term, std::span<const CommandBuffer> buffers) {
  records_.clear();
  for (const CommandBuffer& buffer : buffers) {
    const CommandBuffer::Records& records = buffer.records(term);
    for (std::size_t start = 0; start < records.values.size(); start += records.width) {
      records_.push_back(&records.values[start]);
    }
  }
  const auto before = [](Record first, Record second) {
    return takes_effect_before(first, second);
  };
  if (!std::ranges::is_sorted(records_, before)) std::ranges::sort(records_, before);

  // A negative index has sorted to the front of its segment.
  Record cancellation = nullptr;
  std::size_t kept = 0;
  for (const Record record : records_) {
    if (record[record_index] < 0) cancellation = record;
    if (cancellation == nullptr || !same_segment(cancellation, record)) records_[kept++] = record;
  }
  records_.resize(kept);
}

void CommandApplier::add_from_records(ComponentId id) {
  Component& component = store_.component(id);
  const Layout& layout = component.definition.layout;
  const auto slot_of = [](Record record) { return static_cast<Slot>(record[record_slot]); };
  std::erase_if(records_, [](Record record) { return !is_present(record + record_header_size); });

  for (auto next = records_.begin(); next != records_.end();) {
    BlockLanes added{block_of(slot_of(*next)), 0};
    auto end = next;
    for (; end != records_.end() && block_of(slot_of(*end)) == added.block; ++end) {
      added.lanes |= bit(lane_of(slot_of(*end)));
    }
    store_.attach(id, added);
    std::byte* row = component.set.row(added.block);
    for (; next != end; ++next) {
      const Slot slot = slot_of(*next);
      if (write_fields(row, layout, lane_of(slot), fields_of(*next + record_header_size, layout))) {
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
  for (auto next = records_.begin(); next != records_.end();) {
    const auto end = std::find_if(next + 1, records_.end(), [&](Record record) {
      return std::ranges::any_of(part_starts_, [&](std::size_t part) {
        return is_present(record + part) != is_present(*next + part);
      });
    });
    const auto places = spawn_alike(archetype, {next, end});
    if (notes_spawned_) {
      for (const BlockLanes& place : places) {
        for_each_bit(place.lanes, [&](std::uint32_t lane) {
          spawned_.add(ordinal, static_cast<std::uint32_t>((*next++)[record_slot]),
                       store_.entities().id(slot_at(place.block, lane)));
        });
      }
    }
    next = end;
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
    auto next = records.begin();
    for (const BlockLanes& place : places) {
      std::byte* row = component.set.row(place.block);
      for_each_bit(place.lanes, [&](std::uint32_t lane) {
        write_fields(row, layout, lane, fields_of(*next++ + part_starts_[part], layout));
      });
    }
  }
  return places;
}

void CommandApplier::emit_from_records(EventLog& event) {
  for (const Record record : records_) {
    const double* part = record + record_header_size;
    if (!is_present(part)) continue;
    const std::span<double> kept = event.emit(fields_of(part, event.definition.layout));
    for (const std::uint32_t field : event.definition.entity_fields) {
      if (kept[field] < 0) kept[field] = spawned_.resolve(kept[field]);
    }
  }
}

}  // namespace precept
