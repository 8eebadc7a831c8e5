#include "core/visit/plain_cells.hpp"

#include <algorithm>

namespace precept {

bool PlainCells::suit(const QueryPlan& plan) {
  const Holder& own = plan.lists[plan.each_lists.front()];
  const auto is_own = [&](const Holder& follow) { return !plan.is_in_all(follow.term); };
  return std::ranges::none_of(plan.follows, is_own) &&
         std::ranges::none_of(own.terms, [&](std::uint32_t index) {
           const Term& term = plan.terms[index];
           return term.subject == Subject::entity ||
                  (term.subject == Subject::component && term.optional);
         });
}

PlainCells::PlainCells(Store& store, const QueryPlan& plan, CommandBuffer& commands)
    : commands_(commands) {
  for (const std::uint32_t index : plan.lists[plan.each_lists.front()].terms) {
    const Term& term = plan.terms[index];
    if (term.subject != Subject::component || !plan.gives_value(index)) continue;
    Column& column = columns_.emplace_back();
    column.set = &store.component(term.definitions.front()).set;
    column.term = index;
    column.written = term.access == Access::write;
    const std::vector<FieldLayout>& fields = plan.definition(index).layout.fields;
    for (std::size_t field = 0; field < std::min(fields.size(), column.fetched.size()); ++field) {
      column.fetched[field] = {fields[field].offset, bytes_of(fields[field].storage)};
    }
  }
}

void PlainCells::bind_on(Desk& desk, std::size_t visit) {
  for (Column& column : columns_) desk.bindings[column.term] = &column.cells[visit];
}

void PlainCells::aim(std::span<const Slot> slots) {
  for (Column& column : columns_) {
    const BlockSet& set = *column.set;
    const auto [first, second] = column.fetched;
    Cell* cell = column.cells.data();
    for (const Slot slot : slots) {
      std::byte* const row = set.row(block_of(slot));
      const std::uint32_t lane = lane_of(slot);
      *cell++ = {row, 1, 0, lane};
      if (row == nullptr) continue;
      // WebAssembly cannot prefetch, so this reads.
      for (const Fetched field : {first, second}) {
        [[maybe_unused]] const std::byte fetched =
            *static_cast<const volatile std::byte*>(row + field.offset + (lane * field.bytes));
      }
    }
  }
}

void PlainCells::commit(std::span<const Slot> slots) {
  for (const Column& column : columns_) {
    if (!column.written) continue;
    const Cell* cell = column.cells.data();
    for (const Slot slot : slots) {
      if (cell->present == 0) {
        commands_.add_mask({MaskCommand::remove, column.term, only(slot)});
      } else if (cell->touched != 0) {
        column.set->touch_shared(only(slot));
      }
      ++cell;
    }
  }
}

void PlainCells::mark_unfinished_writes(std::span<const Slot> slots) noexcept {
  for (const Column& column : columns_) {
    if (!column.written) continue;
    for (const Slot slot : slots) column.set->touch_shared(only(slot));
  }
}

}  // namespace precept
