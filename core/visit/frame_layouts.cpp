#include "core/visit/frame_layouts.hpp"

#include <algorithm>
#include <utility>

namespace precept {
namespace {

void hold_in_store(TermShape& shape) {
  if (shape.subject == Subject::resource) shape.holding = Holding::cell;
  if (shape.subject == Subject::component && shape.access != Access::any) {
    shape.holding = Holding::page;
  }
}

void hold_lookups(FrameLayout& layout, const QueryPlan& plan) {
  for (const TermGroup& lookup : plan.lookups) {
    layout.terms[lookup.term].holding = Holding::lookup;
    for (const std::uint32_t term : lookup.terms) layout.terms[term].holding = Holding::lookup;
  }
}

void hold_in_snapshot(FrameLayout& layout, const QueryPlan& plan, std::uint32_t list,
                      Holding holding, std::uint32_t column = no_column) {
  for (std::uint32_t term = 0; term < layout.terms.size(); ++term) {
    TermShape& shape = layout.terms[term];
    const bool has_no_data = shape.subject == Subject::random || shape.subject == Subject::spawns ||
                             shape.subject == Subject::emits;
    if (plan.list_of[term] != list || has_no_data) continue;
    shape.holding = holding;
    shape.column = column;
    shape.records_presence = plan.records_presence(term);
    shape.record_offset = plan.record_offsets[term];
    shape.record_width = plan.lists[list].record_width;
  }
}

/// Gives a column to each term about the group's entity that the kernel needs. Returns that of
/// one which the entity is sure to have.
std::uint32_t hold_in_columns(FrameLayout& layout, const TermGroup& group,
                              std::span<const TermUse> uses, std::uint32_t slot_column) {
  std::uint32_t required = no_column;
  for (const std::uint32_t term : group.terms) {
    TermShape& shape = layout.terms[term];
    if (shape.subject != Subject::component && shape.subject != Subject::entity) continue;
    shape.holding = uses[term].binds ? Holding::column : Holding::unbound;
    if (!uses[term].binds) continue;
    shape.slot_column = slot_column;
    shape.column = layout.columns++;
    if (!shape.optional && required == no_column) required = shape.column;
  }
  return required;
}

void add_numbers(FrameLayout& layout, const QueryPlan& plan, const RunMode& mode) {
  bool has_records = false;
  for (std::uint32_t term = 0; term < layout.terms.size(); ++term) {
    const TermShape& shape = layout.terms[term];
    has_records |= shape.subject == Subject::spawns || shape.subject == Subject::emits ||
                   (shape.optional && mode.uses[term].restructures);
  }
  const bool streams_by_slot = plan.has_own_entity();
  if (mode.keyed_by_slot) {
    layout.key_column = 0;
  } else if (has_records || (plan.uses_random && !streams_by_slot)) {
    layout.key_column = layout.columns++;
  }
  layout.stream_column = streams_by_slot ? 0 : layout.key_column;
}

}  // namespace

std::vector<TermShape> unheld_shapes(const QueryPlan& plan) {
  std::vector<TermShape> shapes;
  shapes.reserve(plan.terms.size());
  for (std::uint32_t index = 0; index < plan.terms.size(); ++index) {
    const Term& term = plan.terms[index];
    shapes.push_back({term.subject, term.optional, {}, term.access, Holding::unbound, term.parent});
    for (std::size_t part = 0; part < term.definitions.size(); ++part) {
      shapes.back().layouts.push_back(&plan.definition(index, part).layout);
    }
  }
  return shapes;
}

bool is_narrowed(const QueryPlan& plan, const TermGroup& list,
                 std::span<const Constraint> constraints) {
  const auto holds = [&, index = &list - plan.lists.data()](FieldRef field) {
    return std::cmp_equal(plan.list_with(field), index);
  };
  return list.subject == Subject::all &&
         std::ranges::any_of(constraints, [&](const Constraint& constraint) {
           if (const auto* near = std::get_if<Near>(&constraint)) {
             return std::ranges::any_of(near->second, holds);
           }
           if (const auto* same = std::get_if<Same>(&constraint)) {
             return holds(same->first) || holds(same->second);
           }
           const auto [first, second] = std::get<Distinct>(constraint);
           return first == list.term || second == list.term;
         });
}

FrameLayout rule_layout(const QueryPlan& plan, const RunMode& mode, FrameKind kind,
                        std::span<const Constraint> constraints) {
  FrameLayout layout{unheld_shapes(plan), kind, mode.visit};
  std::ranges::for_each(layout.terms, hold_in_store);
  hold_lookups(layout, plan);
  if (kind == FrameKind::tuples) {
    layout.columns = static_cast<std::uint32_t>(plan.each_lists.size());
    for (std::uint32_t each = 0; each < plan.each_lists.size(); ++each) {
      const std::uint32_t list = plan.each_lists[each];
      if (plan.lists[list].source == Source::entities) {
        hold_in_columns(layout, plan.lists[list], mode.uses, each);
      } else {
        hold_in_snapshot(layout, plan, list, Holding::member, each);
      }
    }
    add_numbers(layout, plan, mode);
  }
  for (const TermGroup& follow : plan.follows) {
    if (plan.is_in_all(follow.term)) continue;
    TermShape& shape = layout.terms[follow.term];
    shape.holding = Holding::column;
    shape.slot_column = layout.columns++;
    shape.column = hold_in_columns(layout, follow, mode.uses, shape.slot_column);
    if (shape.column == no_column) shape.column = layout.columns++;
  }
  for (std::uint32_t list = 0; list < plan.lists.size(); ++list) {
    if (is_narrowed(plan, plan.lists[list], constraints)) {
      hold_in_snapshot(layout, plan, list, Holding::narrowed_list, layout.columns);
      layout.columns += 2;
    } else if (plan.lists[list].subject == Subject::all) {
      hold_in_snapshot(layout, plan, list, Holding::list);
    }
  }
  return layout;
}

FrameLayout condition_layout(const QueryPlan& plan, std::uint32_t list, FrameKind kind) {
  FrameLayout layout{unheld_shapes(plan), kind, Visit::independent, true};
  if (kind == FrameKind::tuples) {
    hold_in_snapshot(layout, plan, list, Holding::member, layout.columns++);
  } else {
    for (const std::uint32_t term : plan.lists[list].terms) hold_in_store(layout.terms[term]);
  }
  return layout;
}

FrameLayout pushdown_layout(const QueryPlan& plan, const RunMode& mode) {
  FrameLayout layout{unheld_shapes(plan), FrameKind::page, Visit::independent, true};
  for (std::uint32_t term = 0; term < plan.terms.size(); ++term) {
    const bool is_resource = plan.terms[term].subject == Subject::resource;
    bool is_steady = !plan.is_in_all(term) && !plan.is_in_follow(term) && !plan.is_in_lookup(term);
    for (std::uint32_t other = 0; is_steady && other < plan.terms.size(); ++other) {
      const TermUse use = mode.uses[other];
      is_steady = (other == term && !is_resource) || !(use.updates || use.restructures) ||
                  !plan.name_alike(term, other);
    }
    if (is_steady) hold_in_store(layout.terms[term]);
  }
  return layout;
}

FrameLayout overview_layout(const QueryPlan& plan) {
  FrameLayout layout{unheld_shapes(plan), FrameKind::tuples, Visit::ordered, true};
  for (TermShape& shape : layout.terms) {
    if (shape.subject == Subject::resource) shape.holding = Holding::cell;
  }
  hold_lookups(layout, plan);
  for (std::uint32_t list = 0; list < plan.lists.size(); ++list) {
    hold_in_snapshot(layout, plan, list, Holding::list);
  }
  return layout;
}

}  // namespace precept
