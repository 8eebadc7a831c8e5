#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/combine/lists.hpp"
#include "core/kernel/term.hpp"
#include "core/query/join.hpp"
#include "core/state/state.hpp"

namespace precept {

/// What a list's members are.
enum class Source : std::uint8_t { entities, event, removals };

/// A list, a `follow` or a `lookup`.
struct TermGroup {
  /// `no_term` for the implicit `each`.
  std::uint32_t term = no_term;
  Subject subject = Subject::each;
  Source source = Source::entities;
  /// For a list of records, its `event` or `removed` term.
  std::uint32_t source_term = no_term;
  /// The terms that it holds directly, the components that those name, and what they demand.
  std::vector<std::uint32_t> terms = {};
  std::vector<ComponentId> components = {};
  Filter filter = {};
  /// For a list: whether there is a `follow` in it, and the doubles in a snapshot of one member.
  bool has_follow = false;
  std::uint32_t record_width = 0;
};

/// A checked query, sorted into lists and resolved against one world's definitions.
class QueryPlan {
 public:
  /// Throws `invalid_argument`, naming `owner`.
  QueryPlan(std::string owner, std::vector<Term> query, State& state);

  /// Whether every resource that it needs is present, and every one that it excludes absent.
  [[nodiscard]] bool resources_allow() const {
    for (const auto& [cell, present] : needs_) {
      if ((cell->present != 0) != present) return false;
    }
    return true;
  }

  /// Whether any term writes the component or resource that `term` names.
  [[nodiscard]] bool writes(const Term& term) const;
  [[nodiscard]] bool name_alike(std::uint32_t one, std::uint32_t other) const {
    return terms[one].subject == terms[other].subject &&
           terms[one].definitions == terms[other].definitions;
  }
  /// Whether the term has fields to read, or at least a presence.
  [[nodiscard]] bool gives_value(std::uint32_t term) const;
  /// For a term in a list: see `TermShape::records_presence`.
  [[nodiscard]] bool records_presence(std::uint32_t term) const;
  [[nodiscard]] bool gives_field(FieldRef field) const {
    return field.term < terms.size() && gives_value(field.term) && !is_in_lookup(field.term) &&
           field.field < field_count(field.term);
  }
  /// One of a term's definitions.
  [[nodiscard]] const Definition& definition(std::uint32_t term, std::size_t index = 0) const;
  /// An entity term's id counts as a field.
  [[nodiscard]] std::uint32_t field_count(std::uint32_t term) const;
  [[nodiscard]] bool is_in_all(std::uint32_t term) const {
    return list_of[term] != no_list && lists[list_of[term]].subject == Subject::all;
  }
  [[nodiscard]] bool is_in(Subject holder, std::uint32_t term) const {
    return terms[term].parent != no_term && terms[terms[term].parent].subject == holder;
  }
  [[nodiscard]] bool is_in_follow(std::uint32_t term) const { return is_in(Subject::follow, term); }
  [[nodiscard]] bool is_in_lookup(std::uint32_t term) const { return is_in(Subject::lookup, term); }
  /// The list whose members have a value of the field, or `no_list` if they share it.
  [[nodiscard]] std::uint32_t list_with(FieldRef field) const {
    const bool is_own = field.term < terms.size() && terms[field.term].subject != Subject::resource;
    return is_own ? list_of[field.term] : no_list;
  }
  /// Whether, by this constraint, a member of the list that is in no combination can bear on which
  /// others are.
  [[nodiscard]] bool needs_every_member(const Constraint& constraint, std::uint32_t list) const;
  /// Whether it has exactly one `each`, and that is of entities.
  [[nodiscard]] bool has_own_entity() const {
    return each_lists.size() == 1 && lists[each_lists.front()].source == Source::entities;
  }

  [[noreturn]] void refuse(const char* problem) const;
  /// Refuses a reference to anything but an entity field that the query gives.
  void check_entity_field(FieldRef field) const;

  std::string name;
  std::vector<Term> terms;
  /// All three in the query's order.
  std::vector<TermGroup> lists;
  std::vector<TermGroup> follows;
  std::vector<TermGroup> lookups;
  /// Positions in `lists`.
  std::vector<std::uint32_t> each_lists;
  /// By term: the list that it is or is in, at any depth, or `no_list`; and where its fields
  /// start in a snapshot of a member.
  std::vector<std::uint32_t> list_of;
  std::vector<std::uint32_t> record_offsets;

  bool destroys = false;
  bool spawns = false;
  bool uses_random = false;
  bool writes_component = false;
  bool writes_resource = false;
  /// Whether its commands can put a value in an entity field of a component or resource.
  bool stores_entities = false;
  /// Whether a destruction can show in it.
  bool sees_entities = false;

 private:
  void check_definitions(const Term& term) const;
  /// Finds the term's list, and returns what holds it, if anything.
  TermGroup* place(std::uint32_t index);
  void check_place(std::uint32_t index, const TermGroup* group) const;
  void note_demands(std::uint32_t index, TermGroup* group);
  void note_effects(std::uint32_t index);
  void check_list(const TermGroup& list) const;

  State& state_;
  /// The resources that must be present, or else absent.
  std::vector<std::pair<const Cell*, bool>> needs_;
};

}  // namespace precept
