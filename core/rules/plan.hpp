#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/kernel/kernel.hpp"
#include "core/rules/functions.hpp"
#include "core/rules/query.hpp"

namespace precept::detail {

/// A function, if there is one, with the first term of each of its parameters.
struct BoundFunction {
  std::shared_ptr<const Function> function;
  std::vector<std::uint32_t> terms;
};

struct BoundListCondition {
  std::uint32_t list = no_term;
  BoundFunction test;
};

/// A rule or a workload with its types erased, apart from any world. `RuleSpec` explains the
/// options.
struct Plan {
  std::string name;
  /// The first mistake in it, as the words that follow its name in a message. It is thrown when the
  /// plan is used, as a rule is often made before `main`, where nothing can catch.
  std::string problem = {};
  Query query = {};
  BoundFunction condition = {};

  /// A workload has no body.
  BoundFunction body = {};
  std::vector<BoundListCondition> list_conditions = {};
  std::vector<Constraint> constraints = {};
  std::optional<FieldRef> parents_first = {};
  bool parallel = true;
  std::uint32_t grain = 0;
  /// Nothing shows whether a function reads a global, so that is assumed unless its author says
  /// otherwise.
  bool impure = true;

  std::vector<std::shared_ptr<const Plan>> members = {};

  [[nodiscard]] bool is_workload() const { return body.function == nullptr; }
  /// Throws `invalid_argument` if there is a `problem`.
  void check() const;
};

/// The kernel of a rule or of a workload's condition, or of the condition of its `list`.
std::unique_ptr<Kernel> make_kernel(std::shared_ptr<const Plan> plan, std::uint32_t list = no_term);

}  // namespace precept::detail
