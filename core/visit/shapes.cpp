#include "core/visit/shapes.hpp"

namespace precept {
namespace {

/// For a term that is read from the store.
Holding live_holding(const QueryPlan& plan, std::uint32_t term, Visit visit) {
  const Term& described = plan.terms[term];
  if (described.subject == Subject::resource) return Holding::cell;
  if (visit == Visit::once) return plan.gives_value(term) ? Holding::cell : Holding::unbound;
  const bool has_page = described.subject == Subject::component && described.access != Access::any;
  return has_page ? Holding::page : Holding::unbound;
}

/// For a term that is read from a snapshot of its list.
Holding listed_holding(const QueryPlan& plan, std::uint32_t term) {
  const Subject subject = plan.terms[term].subject;
  const bool has_no_data =
      subject == Subject::random || subject == Subject::spawns || subject == Subject::emits;
  return has_no_data ? Holding::unbound : Holding::list;
}

template <class HoldingOf>
std::vector<TermShape> make_shapes(const QueryPlan& plan, const HoldingOf& holding_of) {
  std::vector<TermShape> shapes(plan.terms.size());
  for (std::uint32_t index = 0; index < shapes.size(); ++index) {
    const Term& term = plan.terms[index];
    TermShape& shape = shapes[index];
    shape.subject = term.subject;
    shape.optional = term.optional;
    shape.access = term.access;
    shape.parent = term.parent;
    shape.holding = holding_of(index);
    for (std::size_t part = 0; part < term.definitions.size(); ++part) {
      shape.layouts.push_back(&plan.definition(index, part).layout);
    }
    if (shape.holding != Holding::list) continue;
    shape.records_presence = plan.records_presence(index);
    shape.record_offset = plan.record_offsets[index];
    shape.record_width = plan.lists[plan.list_of[index]].record_width;
  }
  return shapes;
}

}  // namespace

std::vector<TermShape> rule_shapes(const QueryPlan& plan, Visit visit) {
  return make_shapes(plan, [&](std::uint32_t term) {
    const std::uint32_t list = plan.list_of[term];
    const bool listed =
        plan.is_in_all(term) || (list != no_list && plan.lists[list].source != Source::entities);
    return listed ? listed_holding(plan, term) : live_holding(plan, term, visit);
  });
}

std::vector<TermShape> condition_shapes(const QueryPlan& plan, std::uint32_t list, Visit visit) {
  return make_shapes(plan, [&](std::uint32_t term) {
    if (plan.list_of[term] != list) return Holding::unbound;
    return visit == Visit::once ? listed_holding(plan, term) : live_holding(plan, term, visit);
  });
}

std::vector<TermShape> combine_shapes(const QueryPlan& plan) {
  return make_shapes(plan, [&](std::uint32_t term) {
    if (plan.list_of[term] != no_list) return listed_holding(plan, term);
    return plan.terms[term].subject == Subject::resource ? Holding::cell : Holding::unbound;
  });
}

}  // namespace precept
