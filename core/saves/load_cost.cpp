#include "core/saves/load_cost.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "core/saves/find_definition.hpp"

namespace precept {
namespace {

// Each counts the world's memory and the snapshot's.
constexpr std::uint64_t slot_page_bytes = 24 * 1024;
constexpr std::uint64_t slot_block_bytes = 640;
constexpr std::uint64_t component_page_bytes = 3 * 1024;
constexpr std::uint64_t cursor_page_bytes = 1024;

/// How many blocks and pages some ids lie in, or more if they are not in slot order.
struct Footprint {
  Footprint() = default;
  explicit Footprint(std::span<const double> ids) {
    Block last = ~Block{0};
    for (const double id : ids) {
      const Block block = block_of(slot_of_id(static_cast<EntityId>(id)));
      blocks += block != last ? 1 : 0;
      pages += page_of(block) != page_of(last) ? 1 : 0;
      last_page = std::max(last_page, page_of(block));
      last = block;
    }
  }

  std::uint64_t blocks = 0;
  std::uint64_t pages = 0;
  PageIndex last_page = 0;
};

std::uint64_t records_cost(const Table& table, const Definition& definition) {
  return std::uint64_t{table.rows()} * (1 + definition.layout.fields.size()) * 2 * sizeof(double);
}

}  // namespace

std::uint64_t load_cost(const Save& save, const State& state) {
  const Store& store = state.store;
  std::vector<Footprint> members(store.component_count());
  std::uint64_t bytes = 0;
  for (const Table& table : save.tables) {
    const TableKind kind = table.kind;
    if (kind == TableKind::living || kind == TableKind::free) {
      const Footprint slots(table.ids);
      bytes += (slots.pages * slot_page_bytes) + (slots.blocks * slot_block_bytes);
    } else if (kind == TableKind::event) {
      const auto id = find_event(state, table);
      if (id) bytes += records_cost(table, state.event(*id).definition);
    } else if (kind == TableKind::component || kind == TableKind::removals ||
               kind == TableKind::added_cursor || kind == TableKind::changed_cursor) {
      const auto id = find_component(state, table);
      if (!id) continue;
      const Definition& definition = store.component(*id).definition;
      Footprint& footprint = members[*id];
      if (kind == TableKind::component) {
        footprint = Footprint(table.ids);
        bytes += (footprint.pages * component_page_bytes) +
                 (footprint.blocks * 2 * definition.layout.row_bytes);
      } else if (kind == TableKind::removals) {
        bytes += records_cost(table, definition);
      } else {
        bytes +=
            (footprint.pages * cursor_page_bytes) + (footprint.last_page * sizeof(std::uint32_t));
      }
    }
  }
  return bytes;
}

}  // namespace precept
