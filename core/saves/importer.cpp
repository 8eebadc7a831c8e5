#include "core/saves/importer.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/saves/field_match.hpp"
#include "core/saves/find_definition.hpp"
#include "core/store/time.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

using BlockState = Entities::BlockState;

/// Each of a save's rules is looked for among the world's, so this bounds the time that a few bytes
/// can cost.
constexpr std::size_t max_rules = 65536;
/// Spawning skips no block, so only an edited save has any. Each costs memory but no bytes.
constexpr std::uint32_t max_skipped_blocks = (1U << 20U) / lanes_per_block;

void require_consistent(bool holds, const char* problem) {
  if (!holds) {
    throw_error(ErrorCode::damaged_bytes, "the save cannot be read: {}", problem);
  }
}

[[noreturn]] void refuse_unknown(const char* kind, const Table& table, const char* missing) {
  throw_error(ErrorCode::schema_mismatch,
              "the save has the {} \"{}\", which this world does not know; add {} to createWorld's "
              "`components`, or drop it with `migrate`",
              kind, table.name, missing);
}

class Importer {
 public:
  Importer(const Save& save, State& state)
      : save_(save), state_(state), store_(state.store), strings_(save, state.handles, objects_) {}

  Snapshot run() && {
    snapshot_.sets.resize(set_count(state_));
    snapshot_.removals.resize(store_.component_count());
    snapshot_.events.resize(state_.event_count());
    for (ResourceId id = 0; id < store_.resource_count(); ++id) {
      // What a table without fields gives is the defaults.
      Table defaults;
      defaults.ids.resize(store_.resource(id).awaited ? 0 : 1);
      snapshot_.resources.push_back(read_records(defaults, {DefinitionId::resource, id}));
    }
    for (const Table& table : save_.tables) read_table(table);
    finish_blocks();
    check_time();
    snapshot_.objects = std::move(objects_);
    return std::move(snapshot_);
  }

 private:
  void read_table(const Table& table) {
    switch (table.kind) {
      case TableKind::world:
        return read_world(table);
      case TableKind::living:
      case TableKind::free:
        for (const double id : table.ids)
          read_slot(id_in_field(id), table.kind == TableKind::living);
        return;
      case TableKind::adopted:
        return read_adopted(table);
      case TableKind::family:
        return add_to_families(table,
                               table.name.empty() ? Entities::any_mix : known_component(table));
      case TableKind::component:
        return read_component(table);
      case TableKind::resource:
      case TableKind::local:
        return read_resource(table);
      case TableKind::event:
        return read_event(table);
      case TableKind::removals:
        return read_removals(table);
      case TableKind::rule:
        require_consistent(snapshot_.schedule.rules.size() < max_rules, "it has over 65,536 rules");
        snapshot_.schedule.rules.push_back(
            {table.name, table.number(0) == 0, table.number(1) == 0, table.number(2), {}});
        return;
      default:
        return read_cursor(table);
    }
  }

  [[nodiscard]] ComponentId known_component(const Table& table) const {
    const auto id = find_component(state_, table);
    if (!id) refuse_unknown("component", table, "it");
    return *id;
  }

  /// Null for a block that has never held an entity.
  [[nodiscard]] BlockState* block_state(Block block) const {
    return reinterpret_cast<BlockState*>(snapshot_.sets[living_set].block(block).row);
  }

  [[nodiscard]] std::optional<Slot> find_living(double value) const {
    const EntityId id = id_in_field(value);
    const Slot slot = slot_of_id(id);
    const BlockState* block = block_state(block_of(slot));
    if (block == nullptr || (block->living & only(slot).lanes) == 0) return std::nullopt;
    if (make_id(slot, block->generations[lane_of(slot)]) != id) return std::nullopt;
    return slot;
  }

  void read_world(const Table& table) {
    snapshot_.schedule.seed = table.number(0) | (std::uint64_t{table.number(1)} << 32U);
    snapshot_.reach = table.number(3);
    if (table.number(2) == store_.entities().origin()) return;
    throw_error(ErrorCode::schema_mismatch,
                "the save is of a world with the `origin` {}, and only such a world can load it",
                table.number(2));
  }

  void read_slot(EntityId id, bool living) {
    const Slot slot = slot_of_id(id);
    const std::uint32_t generation = generation_of_id(id);
    require_consistent(id != 0 && make_id(slot, generation) == id,
                       "it has an id that cannot be one");
    const BlockLanes lane{block_of(slot), living ? only(slot).lanes : 0};
    const bool is_new = block_state(lane.block) == nullptr;
    block_count_ += is_new ? 1 : 0;
    std::byte* row = snapshot_.sets[living_set].insert(lane, sizeof(BlockState));
    BlockState& block = is_new ? *new (row) BlockState : *block_state(lane.block);
    require_consistent(
        (block.living & only(slot).lanes) == 0 && block.generations[lane_of(slot)] == 0,
        "it has two entities in one slot");
    block.living |= lane.lanes;
    block.generations[lane_of(slot)] = generation;
  }

  void read_adopted(const Table& table) {
    for (const double id : table.ids) {
      const auto slot = find_living(id);
      if (slot) block_state(block_of(*slot))->adopted |= only(*slot).lanes;
    }
    add_to_families(table, Entities::no_family);
  }

  /// A save may be from before a component was marked as presentation.
  [[nodiscard]] bool is_presentation(ComponentId id) const {
    return id < store_.component_count() && store_.component(id).presentation;
  }

  void add_to_families(const Table& table, ComponentId id) {
    if (is_presentation(id)) return;
    for (const double block : table.numbers) {
      family_members_.push_back((static_cast<std::uint64_t>(block) << 32U) | id);
    }
  }

  void finish_blocks() {
    Entities& entities = store_.entities();
    const std::vector<BlockLanes> blocks = snapshot_.sets[living_set].members();
    for (const auto [block, living] : blocks) {
      snapshot_.reach =
          std::max(snapshot_.reach, entities.reach_needed(block, *block_state(block)));
    }
    if (snapshot_.reach > block_count_ + max_skipped_blocks) {
      throw_error(ErrorCode::entity_limit,
                  "the save skips more than 1,048,576 slots; give its entities lower ids");
    }
    std::ranges::sort(family_members_);
    const Block first_own = block_of(entities.origin() * slots_per_origin);
    std::vector<ComponentId> family;
    for (const auto [block, living] : blocks) {
      family.clear();
      for (auto member = std::ranges::lower_bound(family_members_, std::uint64_t{block} << 32U);
           member != family_members_.end() && *member >> 32U == block; ++member) {
        const auto id = static_cast<ComponentId>(*member);
        if (family.empty() || family.back() != id) family.push_back(id);
      }
      const bool is_own = block - first_own < snapshot_.reach &&
                          (family.empty() || family.back() != Entities::no_family);
      if (!family.empty() && family.back() == Entities::any_mix) family = {Entities::any_mix};
      if (is_own) block_state(block)->family = entities.family(family);
    }
  }

  /// The value, or 0 for an entity field that holds no id. No id is pending between ticks.
  [[nodiscard]] static double checked(Meaning meaning, double value) {
    return !is_entity(meaning) || id_in_field(value) != 0 ? value : 0;
  }

  void read_component(const Table& table) {
    const ComponentId id = known_component(table);
    const Layout& layout = store_.component(id).definition.layout;
    FieldMatch match(table, state_, {DefinitionId::component, id}, strings_);
    SetImage& image = snapshot_.sets[set_of(id)];
    for (std::uint32_t index = 0; index < table.rows(); ++index) {
      const auto slot = find_living(table.ids[index]);
      require_consistent(slot.has_value(), "it has a component of an entity that is not alive");
      require_consistent((image.block(block_of(*slot)).lanes & only(*slot).lanes) == 0,
                         "it has one component of an entity twice");
      std::byte* row = image.insert(only(*slot), layout.row_bytes);
      for (std::uint32_t number = 0; number < layout.fields.size(); ++number) {
        const FieldLayout& field = layout.fields[number];
        write_field(row, field, lane_of(*slot), checked(field.meaning, match.value(index, number)));
      }
    }
  }

  /// A component's records start with their rows' ids.
  Records read_records(const Table& table, DefinitionId id) {
    const Definition& definition = state_.definition(id);
    const std::uint32_t ids = id.kind == DefinitionId::component ? 1 : 0;
    FieldMatch match(table, state_, id, strings_);
    Records records;
    records.count = table.rows();
    records.width = ids + static_cast<std::uint32_t>(definition.layout.fields.size());
    const std::uint64_t size = std::uint64_t{records.count} * records.width;
    records.values.reserve(std::min<std::uint64_t>(size, records.values.max_size()));
    for (std::uint32_t row = 0; row < records.count; ++row) {
      if (ids != 0) records.values.push_back(table.ids[row]);
      for (std::uint32_t field = 0; field + ids < records.width; ++field) {
        records.values.push_back(
            checked(definition.layout.fields[field].meaning, match.value(row, field)));
      }
      for (const std::uint32_t field : definition.buffer_fields)
        records.buffers.push_back(match.buffer(field));
    }
    return records;
  }

  void read_resource(const Table& table) {
    require_consistent(table.rows() <= 1, "it has a resource with several values");
    const auto id = find_resource(state_, table);
    if (!id) {
      if (table.kind == TableKind::local) refuse_unknown("local", table, "its rule");
      if (table.number(0) == 0) refuse_unknown("resource", table, "it");
      return;
    }
    snapshot_.resources[*id] = read_records(table, {DefinitionId::resource, *id});
  }

  void check_time() const {
    const Records& time = snapshot_.resources[time_resource];
    const double tick = time.count != 0 ? time.values[time_tick] : -1;
    require_consistent(tick == 0 || id_in_field(tick) != 0,
                       "its Time has no whole number of ticks");
  }

  void read_event(const Table& table) {
    const auto id = find_event(state_, table);
    if (!id) refuse_unknown("event", table, "it");
    require_consistent(table.number(0) <= table.rows(), "it counts records that it does not have");
    snapshot_.events[*id] = {read_records(table, {DefinitionId::event, *id}), table.number(0)};
  }

  void read_removals(const Table& table) {
    const ComponentId id = known_component(table);
    require_consistent(std::ranges::count(table.ids, 0) == 0, "it has a removal from no entity");
    snapshot_.removals[id] = read_records(table, {DefinitionId::component, id});
  }

  /// A cursor on a definition that this world lacks is left out.
  void read_cursor(const Table& table) {
    CursorImage cursor{.source = {CursorKind::removed},
                       .unread = table.number(0),
                       .overflowed = table.number(1) != 0};
    std::optional<std::uint32_t> id = find_component(state_, table);
    if (id && is_presentation(*id)) return;
    if (table.kind == TableKind::event_cursor) {
      cursor.source.kind = CursorKind::event;
      id = find_event(state_, table);
    } else if (table.kind == TableKind::changed_cursor && !id) {
      cursor = {.source = {CursorKind::changed, true}, .unread = std::min(table.rows(), 1U)};
      id = find_resource(state_, table);
      if (!id && cursor.unread == 0)
        snapshot_.schedule.rules.back().caught_up.push_back(table.name);
    } else if (table.kind != TableKind::removal_cursor && id) {
      cursor = {{table.kind == TableKind::added_cursor ? CursorKind::added : CursorKind::changed},
                members_among(table.ids, *id)};
    }
    if (!id) return;
    cursor.source.id = *id;
    if (cursor.source.kind == CursorKind::removed) {
      cursor.unread = std::min(cursor.unread, snapshot_.removals[*id].count);
    }
    snapshot_.schedule.rules.back().cursors.push_back(std::move(cursor));
  }

  [[nodiscard]] std::vector<BlockLanes> members_among(std::span<const double> ids,
                                                      ComponentId component) const {
    SetImage members;
    for (const double id : ids) {
      const auto slot = find_living(id);
      if (!slot) continue;
      const LaneMask held = snapshot_.sets[set_of(component)].block(block_of(*slot)).lanes;
      members.insert({block_of(*slot), held & only(*slot).lanes}, 0);
    }
    return members.members();
  }

  const Save& save_;
  State& state_;
  Store& store_;
  std::vector<SavedObject> objects_;
  SavedStrings strings_;
  Snapshot snapshot_;
  /// How many of the save's blocks have held an entity.
  std::uint32_t block_count_ = 0;
  /// A block in the high half, and a component of its family or `no_family` in the low.
  std::vector<std::uint64_t> family_members_;
};

}  // namespace

Snapshot import_state(const Save& save, State& state) { return Importer(save, state).run(); }

}  // namespace precept
