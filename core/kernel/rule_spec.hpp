#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/kernel/kernel.hpp"
#include "core/kernel/rule_failure.hpp"
#include "core/kernel/term.hpp"

namespace precept {

/// A list's `when`. Its kernel is prepared with all of the rule's terms, of which only those in the
/// list are bound: as pages for a list of entities, and as members for a list of records or one
/// that holds a `follow`. It runs in `Phase::condition`.
struct ListCondition {
  /// The `each` or `all` term.
  std::uint32_t list = no_term;
  std::unique_ptr<Kernel> kernel;
};

/// A number field of the first `each`, by which its members are visited.
struct SortedBy {
  FieldRef field;
  bool descending = false;
};

struct RuleSpec {
  std::string name;
  std::vector<Term> terms;
  std::unique_ptr<Kernel> kernel;
  std::vector<ListCondition> conditions = {};
  std::vector<Constraint> constraints = {};
  /// `Kernel::combine` chooses the combinations, so there are no `constraints`.
  bool custom_combine = false;
  /// The entity field whose targets are visited before their holders.
  std::optional<FieldRef> parents_first = {};
  std::optional<SortedBy> sorted_by = {};
  /// False keeps the rule's visits on one thread.
  bool parallel = true;
  /// If not 0, about this many entities make one task, however little work they seem.
  std::uint32_t grain = 0;
  /// True never caches the rule's conditions and false always caches the pure ones. Unset, they are
  /// cached while that seems to pay.
  std::optional<bool> impure = {};
};

struct SetSpec {
  std::string name;
  /// Rules and sets, in order. One may come more than once.
  std::vector<RuleId> members;
  /// The set's `when`, if it has one: terms that read resources, and a kernel that is run on
  /// one tuple in `Phase::condition` as the set starts.
  std::vector<Term> terms = {};
  std::unique_ptr<Kernel> gate = {};
};

/// How a rule or set joins a world.
enum class Registration : std::uint8_t {
  /// At the end of the list that a tick runs.
  listed,
  /// It runs only through `run`, or as a member of a set.
  on_demand,
  /// For the next `set_rules`. It may have the name of a rule or set that it is to replace.
  proposed,
};

}  // namespace precept
