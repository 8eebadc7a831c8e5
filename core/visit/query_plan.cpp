#include "core/visit/query_plan.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/kernel/kernel.hpp"
#include "core/store/time.hpp"

namespace precept {
namespace {

bool is_list(Subject subject) { return subject == Subject::each || subject == Subject::all; }
bool is_record(Subject subject) { return subject == Subject::event || subject == Subject::removed; }
bool is_per_entity(Subject subject) {
  return subject == Subject::component || subject == Subject::entity;
}
bool is_data(Subject subject) {
  return subject == Subject::component || subject == Subject::resource;
}
bool names_event(Subject subject) { return subject == Subject::event || subject == Subject::emits; }
bool gives_commands(const Term& term) {
  if (term.subject == Subject::spawns || term.subject == Subject::emits) return true;
  return term.access == Access::write && (is_data(term.subject) || is_per_entity(term.subject));
}

}  // namespace

QueryPlan::QueryPlan(std::string owner, std::vector<Term> query, State& state)
    : name(std::move(owner)),
      terms(std::move(query)),
      list_of(terms.size(), no_list),
      record_offsets(terms.size()),
      state_(state) {
  for (std::uint32_t index = 0; index < terms.size(); ++index) {
    check_definitions(terms[index]);
    TermGroup* group = place(index);
    check_place(index, group);
    note_demands(index, group);
    note_effects(index);
    if (terms[index].subject == Subject::follow) follows.push_back({index, Subject::follow});
    if (terms[index].subject == Subject::lookup) lookups.push_back({index, Subject::lookup});
    if (list_of[index] == no_list) continue;
    TermGroup& list = lists[list_of[index]];
    list.has_follow |= terms[index].subject == Subject::follow;
    if (records_presence(index)) ++list.record_width;
    record_offsets[index] = list.record_width;
    if (gives_value(index)) list.record_width += field_count(index);
  }
  for (std::uint32_t list = 0; list < lists.size(); ++list) {
    check_list(lists[list]);
    if (lists[list].subject == Subject::each) each_lists.push_back(list);
  }
  if (std::cmp_greater(std::ranges::count(terms, Subject::spawns, &Term::subject),
                       max_spawn_terms)) {
    refuse("has more than 64 spawns terms");
  }
}

void QueryPlan::refuse(const char* problem) const {
  throw_error(ErrorCode::invalid_argument, "rule \"{}\" {}", name, problem);
}

void QueryPlan::check_definitions(const Term& term) const {
  const Subject subject = term.subject;
  const bool alternatives = term.access == Access::any;
  if (alternatives && (subject != Subject::component || term.optional)) {
    refuse("has alternatives that are not plain components");
  }
  const bool has_one = is_data(subject) || is_record(subject) || names_event(subject);
  if (subject != Subject::spawns && !alternatives && term.definitions.size() != (has_one ? 1 : 0)) {
    refuse("has a term with the wrong number of definitions");
  }
  for (const std::uint32_t id : term.definitions) {
    if (subject == Subject::resource) {
      state_.store.check_resource(id);
      if (id == time_resource && term.access == Access::write) refuse("cannot write Time");
    } else if (names_event(subject)) {
      state_.check_event(id);
    } else {
      state_.store.check_component(id);
      if (subject == Subject::spawns && std::ranges::count(term.definitions, id) > 1) {
        refuse("spawns a component twice");
      }
    }
  }
  if (term.since == Since::ever) return;
  const bool tells = subject == Subject::component ||
                     (subject == Subject::resource && term.since == Since::changed);
  if (!tells || term.optional || alternatives || term.access == Access::without) {
    refuse("has added or changed on a term that cannot take it");
  }
}

TermGroup* QueryPlan::place(std::uint32_t index) {
  const Term& term = terms[index];
  TermGroup* group = nullptr;
  for (std::vector<TermGroup>* groups : {&lists, &follows, &lookups}) {
    const auto found = std::ranges::find(*groups, term.parent, &TermGroup::term);
    if (found != groups->end()) group = &*found;
  }
  if (term.parent != no_term) {
    if (group == nullptr) refuse("has a term whose parent is no earlier list or follow");
    if (is_list(term.subject)) refuse("has a list that is not at the top of its query");
    list_of[index] = list_of[term.parent];
    return group;
  }
  if (is_list(term.subject)) {
    list_of[index] = static_cast<std::uint32_t>(lists.size());
    lists.push_back({index, term.subject});
  }
  if (!is_per_entity(term.subject)) return nullptr;
  if (group == nullptr) group = &lists.emplace_back();
  list_of[index] = static_cast<std::uint32_t>(group - lists.data());
  return group;
}

void QueryPlan::check_place(std::uint32_t index, const TermGroup* group) const {
  const Term& term = terms[index];
  if (is_in_all(index) && gives_commands(term)) refuse("gives commands in an all list");
  if (is_record(term.subject) && (group == nullptr || group->source != Source::entities)) {
    refuse("has records that are not the one source of a list");
  }
  if (is_in_follow(index) && (term.since != Since::ever ||
                              (!is_per_entity(term.subject) && term.subject != Subject::follow))) {
    refuse("has a term in a follow that is not about its entity as it is now");
  }
  if (is_in_lookup(index) ? term.since != Since::ever || !is_per_entity(term.subject)
                          : term.subject == Subject::lookup && group != nullptr) {
    refuse("has a lookup that is not at the top, or not about its entity as it is now");
  }
  if (term.subject != Subject::follow) return;
  if (term.via.term >= index) refuse("follows a field of no earlier term");
  check_entity_field(term.via);
  if (list_of[index] != no_list ? list_of[term.via.term] != list_of[index]
                                : is_in_all(term.via.term)) {
    refuse("follows a field of a list that the follow is not in");
  }
}

void QueryPlan::note_demands(std::uint32_t index, TermGroup* group) {
  const Term& term = terms[index];
  if (term.subject == Subject::resource && !term.optional) {
    needs_.push_back(
        {&state_.store.resource(term.definitions.front()).cell, term.access != Access::without});
  }
  if (group == nullptr) return;
  group->terms.push_back(index);
  if (is_record(term.subject)) {
    group->source = term.subject == Subject::event ? Source::event : Source::removals;
    group->source_term = index;
  }
  if (term.subject != Subject::component) return;
  std::ranges::copy(term.definitions, std::back_inserter(group->components));
  if (term.optional) return;
  Filter& filter = group->filter;
  if (term.access == Access::any) {
    filter.any_of.push_back(term.definitions);
  } else {
    (term.access == Access::without ? filter.excluded : filter.required)
        .push_back(term.definitions.front());
  }
}

void QueryPlan::note_effects(std::uint32_t index) {
  const Term& term = terms[index];
  const auto commands = [&](Subject subject) {
    return term.subject == subject && gives_commands(term);
  };
  destroys |= commands(Subject::entity);
  spawns |= commands(Subject::spawns);
  writes_component |= commands(Subject::component);
  writes_resource |= commands(Subject::resource);
  uses_random |= term.subject == Subject::random && !only_filters(term.access);
  sees_entities |= is_per_entity(term.subject) || term.subject == Subject::follow ||
                   term.subject == Subject::lookup || term.subject == Subject::removed;
  for (std::size_t part = 0; part < term.definitions.size(); ++part) {
    if (!definition(index, part).names_entities()) continue;
    stores_entities |= gives_commands(term) && term.subject != Subject::emits;
    sees_entities |= term.subject == Subject::resource;
  }
}

void QueryPlan::check_list(const TermGroup& list) const {
  const auto has_term = [&](const auto& holds) {
    return std::ranges::any_of(list.terms, [&](std::uint32_t term) { return holds(terms[term]); });
  };
  if (list.source == Source::entities) {
    if (has_term([](const Term& term) { return is_per_entity(term.subject); })) return;
    refuse("has a list with no term about an entity");
  }
  const auto is_foreign = [&](const Term& term) {
    const bool is_id = term.subject == Subject::entity && term.access != Access::write;
    return !is_record(term.subject) && !(is_id && list.source == Source::removals);
  };
  if (has_term(is_foreign)) refuse("has a list of records with other terms in it");
}

void QueryPlan::check_entity_field(FieldRef field) const {
  if (!gives_field(field)) refuse("names a field that its query does not give");
  if (terms[field.term].subject != Subject::entity &&
      !is_entity(definition(field.term).layout.fields[field.field].meaning)) {
    refuse("names a field that holds no entity");
  }
}

bool QueryPlan::writes(const Term& term) const {
  return std::ranges::any_of(terms, [&](const Term& other) {
    return other.access == Access::write && other.subject == term.subject &&
           is_data(other.subject) &&
           std::ranges::count(term.definitions, other.definitions.front()) != 0;
  });
}

bool QueryPlan::needs_every_member(const Constraint& constraint, std::uint32_t list) const {
  if (const auto* pair = std::get_if<Distinct>(&constraint)) {
    return pair->first == lists[list].term || pair->second == lists[list].term;
  }
  const auto* near = std::get_if<Near>(&constraint);
  return near && near->nearest != 0 && !near->second.empty() && list_with(near->second[0]) == list;
}

bool QueryPlan::gives_value(std::uint32_t term) const {
  const Subject subject = terms[term].subject;
  if (is_data(subject)) return !only_filters(terms[term].access);
  return subject == Subject::entity || subject == Subject::follow || is_record(subject);
}

bool QueryPlan::records_presence(std::uint32_t term) const {
  const Subject subject = terms[term].subject;
  return gives_value(term) && (terms[term].optional || is_in_follow(term) ||
                               subject == Subject::follow || subject == Subject::resource);
}

const Definition& QueryPlan::definition(std::uint32_t term, std::size_t index) const {
  const std::uint32_t id = terms[term].definitions[index];
  if (terms[term].subject == Subject::resource) return state_.store.resource(id).definition;
  if (names_event(terms[term].subject)) return state_.event(id).definition;
  return state_.store.component(id).definition;
}

std::uint32_t QueryPlan::field_count(std::uint32_t term) const {
  if (terms[term].definitions.empty()) return terms[term].subject == Subject::entity ? 1 : 0;
  return static_cast<std::uint32_t>(definition(term).layout.fields.size());
}

}  // namespace precept
