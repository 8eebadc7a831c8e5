#include "core/rules/query.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

namespace precept::detail {
namespace {

bool is_list_term(const Term& term) {
  return term.subject == Subject::each || term.subject == Subject::all;
}

bool is_in_implicit_each(const Term& term) {
  return term.parent == no_term &&
         (term.subject == Subject::component || term.subject == Subject::entity);
}

}  // namespace

void refuse_rule(const std::string& problem) { throw Error(ErrorCode::invalid_argument, problem); }

std::uint32_t Query::add_term(Term term, std::initializer_list<const Schema*> definitions) {
  for (const Schema* schema : definitions) {
    const auto number =
        static_cast<std::uint32_t>(std::ranges::find(schemas, schema) - schemas.begin());
    if (number == schemas.size()) schemas.push_back(schema);
    if (std::ranges::count(term.definitions, number) != 0) {
      refuse_rule("lists " + schema->name + " twice in one parameter");
    }
    term.definitions.push_back(number);
  }
  terms.push_back(std::move(term));
  return static_cast<std::uint32_t>(terms.size() - 1);
}

void Query::add_data(const Schema& schema, Term term) {
  if (schema.kind == DataKind::resource) {
    if (term.parent != no_term) {
      refuse_rule("has the unique " + schema.name + " in a list; make it a parameter of its own");
    }
    term.subject = Subject::resource;
  }
  const bool is_given = term.access == Access::read || term.access == Access::write;
  if (is_given && std::ranges::any_of(terms, [&](const Term& earlier) {
        return earlier.parent == term.parent && gives(earlier, &schema);
      })) {
    refuse_rule("takes " + schema.name + " twice; to pair entities, put each in an Each");
  }
  add_term(std::move(term), {&schema});
}

std::uint32_t Query::add_follow(const Schema& schema, std::uint32_t field, std::uint32_t parent) {
  for (std::uint32_t term = 0; term < terms.size(); ++term) {
    // An event's record, or a removal, is a parameter beside the others but has a list of its own.
    const Subject subject = terms[term].subject;
    const bool is_record = subject == Subject::event || subject == Subject::removed;
    const bool is_beside =
        is_record ? parent == no_term && terms[terms[term].parent].subject == Subject::each
                  : terms[term].parent == parent;
    if (is_beside && gives(terms[term], &schema)) {
      return add_term({.subject = Subject::follow, .parent = parent, .via = {term, field}});
    }
  }
  refuse_rule("follows " + schema.name + "::" + schema.fields[field].name + ", but takes no " +
              schema.name + " before that");
}

std::uint32_t Query::add_parameter(const ParameterType& type, Access access, std::uint32_t parent) {
  const bool is_outermost = parent == no_term;
  if (is_outermost && type.is_record) parent = add_term({.subject = Subject::each});
  const auto term = static_cast<std::uint32_t>(terms.size());
  declared_.push_back({&type, term, is_outermost});
  type.declare(*this, access, parent);
  return term;
}

std::uint32_t Query::add_argument(const ParameterType& type, Access access) {
  arguments_.push_back(static_cast<std::uint32_t>(terms.size()));
  return add_parameter(type, access, no_term);
}

std::uint32_t Query::share(const ParameterType& type, std::span<const std::uint32_t> taken) {
  for (const Declared& declared : declared_) {
    if (declared.type == &type && declared.is_outermost &&
        std::ranges::count(taken, declared.term) == 0) {
      return declared.term;
    }
  }
  if (!type.is_plain)
    refuse_rule("has a condition that takes a list, record or command which its body does not");

  const std::size_t lists = each_count();
  const std::uint32_t term = add_parameter(type, Access::check, no_term);
  if (lists != 0 && each_count() != lists) {
    refuse_rule(
        "has a condition about an entity, but its body takes only lists; take the list in the "
        "condition too, or use where()");
  }
  return term;
}

std::uint32_t Query::share_in_list(const ParameterType& type, std::uint32_t list) const {
  for (const Declared& declared : declared_) {
    if (declared.type == &type && terms[declared.term].parent == list &&
        (type.is_plain || type.is_record)) {
      return declared.term;
    }
  }
  refuse_rule("has a where() that takes something other than its list's own values");
}

std::uint32_t Query::list_of(std::uint32_t argument) const {
  const std::uint32_t term = first_term(argument);
  if (is_list_term(terms[term])) return term;
  refuse_rule("needs a list as its parameter " + std::to_string(argument));
}

std::uint32_t Query::term_of(std::uint32_t argument, const Schema* schema) const {
  const std::uint32_t first = first_term(argument);
  if (gives(terms[first], schema)) return first;
  for (std::uint32_t term = first; is_list_term(terms[first]) && term < terms.size(); ++term) {
    if (terms[term].parent == first && gives(terms[term], schema)) return term;
  }
  refuse_rule("has no " + (schema != nullptr ? schema->name : "Entity") + " in its parameter " +
              std::to_string(argument));
}

std::size_t Query::each_count() const {
  return std::ranges::count(terms, Subject::each, &Term::subject) +
         (std::ranges::any_of(terms, is_in_implicit_each) ? 1 : 0);
}

std::uint32_t Query::first_term(std::uint32_t argument) const {
  if (argument < arguments_.size()) return arguments_[argument];
  refuse_rule("has no parameter " + std::to_string(argument) + "; they count from 0");
}

bool Query::gives(const Term& term, const Schema* schema) const {
  if (schema == nullptr) return term.subject == Subject::entity;
  if (term.subject == Subject::spawns || term.subject == Subject::emits) return false;
  const bool has_value =
      term.access == Access::read || term.access == Access::write || term.access == Access::check;
  return has_value && !term.definitions.empty() && schemas[term.definitions.front()] == schema;
}

}  // namespace precept::detail
