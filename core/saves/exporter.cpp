#include "core/saves/exporter.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/rollback/snapshot.hpp"
#include "core/schedule/schedule.hpp"
#include "core/store/lists.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

using Names = std::vector<const std::string*>;

/// The positions in `names`, in the order of what they point to.
std::vector<std::uint32_t> by_name(const Names& names) {
  std::vector<std::uint32_t> order;
  for (std::uint32_t index = 0; index < names.size(); ++index) {
    const auto place = std::ranges::partition_point(
        order, [&](std::uint32_t earlier) { return *names[earlier] <= *names[index]; });
    order.insert(place, index);
  }
  return order;
}

template <class NameOf>
std::vector<std::uint32_t> by_name(std::size_t count, const NameOf& name_of) {
  Names names(count);
  for (std::uint32_t index = 0; index < count; ++index) names[index] = name_of(index);
  return by_name(names);
}

class Exporter {
 public:
  Exporter(const State& state, const ObjectTexts& objects)
      : state_(state), store_(state.store), objects_(objects) {}

  Save run(Schedule& rules) && {
    const ScheduleImage schedule = rules.image();
    add_table(TableKind::world, {}).numbers = {static_cast<double>(schedule.seed % bit(32)),
                                               static_cast<double>(schedule.seed >> 32U),
                                               static_cast<double>(store_.entities().origin()),
                                               static_cast<double>(store_.entities().reach())};
    const auto components = by_name(store_.component_count(), [&](ComponentId id) {
      return &store_.component(id).definition.name;
    });
    add_allocator(components);
    for (const ComponentId id : components) add_component(store_.component(id));

    const auto resources = by_name(store_.resource_count(), [&](ResourceId id) {
      return &store_.resource(id).definition.name;
    });
    for (const bool locals : {false, true}) {
      for (const ResourceId id : resources) {
        if ((state_.scope(id) == ResourceScope::local) == locals) add_resource(id);
      }
    }
    for (const EventId id : by_name(
             state_.event_count(), [&](EventId id) { return &state_.event(id).definition.name; })) {
      const EventLog& log = state_.event(id);
      add_log(TableKind::event, log.definition, log.records().since(log.last_tick_start()),
              log.last_tick().count);
    }
    for (const ComponentId id : components) {
      const Component& component = store_.component(id);
      add_log(TableKind::removals, component.definition,
              component.removals.since(component.removals.first()), 0);
    }
    for (const std::uint32_t index : by_name(schedule.rules.size(), [&](std::uint32_t index) {
           return &schedule.rules[index].name;
         })) {
      add_rule(schedule.rules[index]);
    }
    return std::move(save_);
  }

 private:
  /// The result is valid until the next table is added.
  Table& add_table(TableKind kind, const std::string& name) {
    Table& table = save_.tables.emplace_back();
    table.kind = kind;
    table.name = name;
    return table;
  }

  // It runs for every id, and this folder is built for size.
  [[gnu::flatten]] void add_ids(BlockLanes slots, std::vector<double>& ids) const {
    for (LaneMask rest = slots.lanes; rest != 0; rest &= rest - 1) {
      ids.push_back(id_as_field(store_.entities().id(slot_at(slots.block, lowest_bit(rest)))));
    }
  }

  void add_allocator(std::span<const ComponentId> components) {
    const Entities& entities = store_.entities();
    Table living{TableKind::living};
    living.ids.reserve(entities.alive().size());
    Table free{TableKind::free};
    Table adopted{TableKind::adopted};
    Table shared{TableKind::family};
    std::vector<std::vector<double>> family_blocks(store_.component_count());
    for (const Block block : entities.used_blocks()) {
      const Entities::BlockState slots = entities.state_of(block);
      add_ids({block, slots.living}, living.ids);
      add_ids({block, slots.adopted}, adopted.ids);
      for_each_bit(~slots.living, [&](std::uint32_t lane) {
        if (slots.generations[lane] != 0) add_ids({block, bit(lane)}, free.ids);
      });
      if (slots.living == 0) continue;
      if (slots.family == Entities::no_family) adopted.numbers.push_back(block);
      for (const ComponentId id : entities.family_of(block)) {
        (id == Entities::any_mix ? shared.numbers : family_blocks[id]).push_back(block);
      }
    }
    for (Table* table : {&living, &free, &adopted}) save_.tables.push_back(std::move(*table));
    if (!shared.numbers.empty()) save_.tables.push_back(std::move(shared));
    for (const ComponentId id : components) {
      if (family_blocks[id].empty()) continue;
      add_table(TableKind::family, store_.component(id).definition.name).numbers =
          std::move(family_blocks[id]);
    }
  }

  /// The table has its ids. `fill(number, column)` writes one field of the definition for each.
  template <class Fill>
  void add_fields(Table& table, const Definition& definition, const Fill& fill) {
    for (const Property& property : definition.properties) {
      if (!is_saved(definition, property)) continue;
      SavedField& field = add_field(table, definition, property);
      const std::size_t size = std::size_t{table.rows()} * bytes_of(field.column_storage());
      for (std::uint32_t element = 0; element < field.columns(); ++element) {
        fill(property.first + element, field.values.data() + (element * size));
      }
      if (is_text(field.type)) number_strings(field.values);
      if (field.container == Container::list) expand_lists(field);
    }
  }

  SavedField& add_field(Table& table, const Definition& definition, const Property& property) {
    SavedField& field = table.fields.emplace_back();
    field.name = property.name;
    static_cast<SavedType&>(field) = type_of(definition, property);
    for (const std::u16string& option : property.options)
      field.options.push_back(add_string(option));
    const std::uint64_t size =
        std::uint64_t{table.rows()} * field.columns() * bytes_of(field.column_storage());
    field.values.resize(static_cast<std::size_t>(size));
    return field;
  }

  std::uint32_t add_string(std::u16string_view text) {
    save_.strings.emplace_back(text);
    return static_cast<std::uint32_t>(save_.strings.size() - 1);
  }

  /// Replaces handles with positions in the save's strings.
  void number_strings(std::vector<std::byte>& column) {
    const FieldLayout layout{Storage::u32};
    for (std::uint32_t index = 0; index < column.size() / sizeof(Handle); ++index) {
      const auto handle = static_cast<Handle>(read_field(column.data(), layout, index));
      if (handle >= string_numbers_.size()) string_numbers_.resize(handle + 1);
      if (string_numbers_[handle] == 0) {
        const bool is_object = handle < objects_.size() && !objects_[handle].empty();
        string_numbers_[handle] =
            add_string(is_object ? objects_[handle] : state_.handles.text(handle)) + 1;
      }
      write_field(column.data(), layout, index, string_numbers_[handle] - 1);
    }
  }

  /// Replaces handles with counts of elements.
  void expand_lists(SavedField& field) const {
    for (std::size_t row = 0; row < field.values.size() / sizeof(Handle); ++row) {
      const ListElements list(state_.handles, load<Handle>(field.values.data(), row),
                              storage_of(field.type));
      put(field.values.data(), row, list.size());
      list.append_to(field.elements);
    }
  }

  void add_component(const Component& component) {
    const BlockSet& set = component.set;
    if (set.size() == 0 || component.presentation) return;
    Table& table = add_table(TableKind::component, component.definition.name);
    table.ids.reserve(set.size());
    set.for_each_block([&](BlockLanes members) { add_ids(members, table.ids); });
    add_fields(table, component.definition, [&](std::uint32_t number, std::byte* column) {
      const FieldLayout& field = component.definition.layout.fields[number];
      set.for_each_block([&](BlockLanes members) {
        pack_field(set.row(members.block), field, members.lanes, column);
        column += std::size_t{count_bits(members.lanes)} * bytes_of(field.storage);
      });
    });
  }

  /// A record ends with the definition's fields, and a longer one starts with an id.
  void add_records(TableKind kind, const Definition& definition, RecordSpan records,
                   std::uint32_t number) {
    Table& table = add_table(kind, definition.name);
    if (number != 0) table.numbers.push_back(number);
    const std::size_t skipped = records.width - definition.layout.fields.size();
    for (std::uint32_t row = 0; row < records.count; ++row) {
      table.ids.push_back(skipped != 0 ? records[row].front() : 0);
    }
    add_fields(table, definition, [&](std::uint32_t field, std::byte* column) {
      const FieldLayout layout{definition.layout.fields[field].storage};
      for (std::uint32_t row = 0; row < records.count; ++row) {
        write_field(column, layout, row, as_stored(layout.storage, records[row][skipped + field]));
      }
    });
  }

  void add_log(TableKind kind, const Definition& definition, RecordSpan records,
               std::uint32_t number) {
    if (records.count != 0) add_records(kind, definition, records, number);
  }

  void add_resource(ResourceId id) {
    const Resource& resource = store_.resource(id);
    const bool is_local = state_.scope(id) == ResourceScope::local;
    const Definition& definition = resource.definition;
    const auto holds_object = [&](const Property& property) {
      return property.saving != Saving::transient && resource.cell.present != 0 &&
             read_field(resource.cell.row, definition.layout.fields[property.first], 0) != 0;
    };
    const bool at_defaults =
        resource.at_defaults() && std::ranges::none_of(definition.properties, holds_object);
    if (is_local && at_defaults) return;
    add_records(is_local ? TableKind::local : TableKind::resource, definition,
                copy_of(resource).span(), at_defaults ? 1 : 0);
    auto buffer = resource.buffers.begin();
    for (SavedField& field : save_.tables.back().fields) {
      if (field.container != Container::buffer || resource.cell.present == 0) continue;
      put(field.values.data(), 0, field.length);
      field.elements.assign(buffer->elements().begin(), buffer->elements().end());
      unify_nans((buffer++)->storage(), field.elements.data(), field.length);
    }
  }

  void add_rule(const RuleImage& rule) {
    add_table(TableKind::rule, rule.name).numbers = {rule.enabled ? 0.0 : 1.0,
                                                     rule.listed ? 0.0 : 1.0,
                                                     static_cast<double>(rule.runs_this_tick)};
    for (const CursorImage& cursor : rule.cursors) add_cursor(cursor);
    for (const std::string& name : rule.caught_up) add_table(TableKind::changed_cursor, name);
  }

  void add_cursor(const CursorImage& cursor) {
    constexpr std::array kinds{TableKind::added_cursor, TableKind::changed_cursor,
                               TableKind::removal_cursor, TableKind::event_cursor};
    Table& table = add_table(kinds[static_cast<std::size_t>(cursor.source.kind)],
                             cursor.source.definition(state_).name);
    for (const BlockLanes pending : cursor.pending) add_ids(pending, table.ids);
    if (cursor.source.on_resource) {
      table.ids.resize(cursor.unread);
    } else if (table.kind >= TableKind::removal_cursor) {
      table.numbers.push_back(cursor.unread);
      if (cursor.overflowed) table.numbers.push_back(1);
    }
  }

  const State& state_;
  const Store& store_;
  const ObjectTexts& objects_;
  Save save_;
  /// By handle: one more than the position of its text in the save's strings, or 0.
  std::vector<std::uint32_t> string_numbers_;
};

}  // namespace

Save export_state(const State& state, Schedule& schedule, const ObjectTexts& objects) {
  return Exporter(state, objects).run(schedule);
}

}  // namespace precept
