#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "core/kernel/term.hpp"
#include "core/rules/schema.hpp"

namespace precept::detail {

class Query;

/// A function's parameter at run time. Each type has one, so they compare by address.
struct ParameterType {
  /// Adds its terms.
  void (*declare)(Query& query, Access access, std::uint32_t parent);
  std::uint32_t terms;
  /// It is an event's record or a removal, so outside an `All` it makes an `each` list.
  bool is_record;
  /// It is no list and gives no commands, so a condition may take it though the body does not.
  bool is_plain;
};

/// The terms that a rule's parameters stand for. The calls throw `invalid_argument`, with the words
/// that follow the rule's name in a message.
class Query {
 public:
  /// Their `definitions` are positions in `schemas`.
  std::vector<Term> terms;
  std::vector<const Schema*> schemas;

  /// Returns its number.
  std::uint32_t add_term(Term term, std::initializer_list<const Schema*> definitions = {});
  /// A term about a component or a unique.
  void add_data(const Schema& schema, Term term);
  /// The field is that of an earlier parameter with the same `parent`.
  std::uint32_t add_follow(const Schema& schema, std::uint32_t field, std::uint32_t parent);

  /// These return the parameter's first term.
  std::uint32_t add_parameter(const ParameterType& type, Access access, std::uint32_t parent);
  /// The body's next parameter.
  std::uint32_t add_argument(const ParameterType& type, Access access);
  /// A parameter of the rule's condition: the body's first of its type that is not yet `taken`, or
  /// else a new one.
  std::uint32_t share(const ParameterType& type, std::span<const std::uint32_t> taken);
  /// A parameter of a list's condition, which the list must have.
  [[nodiscard]] std::uint32_t share_in_list(const ParameterType& type, std::uint32_t list) const;

  /// The `each` or `all` term of the body's parameter number `argument`.
  [[nodiscard]] std::uint32_t list_of(std::uint32_t argument) const;
  /// The term that gives `schema` to that parameter, or with null its entity.
  [[nodiscard]] std::uint32_t term_of(std::uint32_t argument, const Schema* schema) const;

  /// The implicit `each` counts too.
  [[nodiscard]] std::size_t each_count() const;

 private:
  struct Declared {
    const ParameterType* type;
    std::uint32_t term;
    /// It is the function's own, and not in one of its lists.
    bool is_outermost;
  };

  [[nodiscard]] std::uint32_t first_term(std::uint32_t argument) const;
  [[nodiscard]] bool gives(const Term& term, const Schema* schema) const;

  std::vector<Declared> declared_;
  /// The first term of each of the body's parameters.
  std::vector<std::uint32_t> arguments_;
};

[[noreturn]] void refuse_rule(const std::string& problem);

}  // namespace precept::detail
