#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/rules/plan.hpp"

namespace precept {
inline namespace typed {

/// A value that a rule's body takes, for `near`. `arg` makes one.
struct ArgValue {
  std::uint32_t position = 0;
  const detail::Schema* schema = nullptr;
};

/// One field of such a value, or an entity's id.
struct ArgField {
  ArgValue value;
  std::uint32_t field = 0;
};

/// The `T` that is, or is in, the body's parameter number `position`, from 0.
template <detail::Data T>
ArgValue arg(std::uint32_t position) {
  return {position, &detail::schema_of<T>()};
}

/// A field of it: `arg(0, &Tower::range)`.
template <detail::Data T, class Field>
ArgField arg(std::uint32_t position, Field T::* member) {
  return {arg<T>(position), detail::field_number(member)};
}

/// The id of the `Entity` or `Self` there.
template <std::same_as<Entity>>
ArgField arg(std::uint32_t position) {
  return {{position, nullptr}};
}

struct NearOptions {
  /// If not 0, only this many of the closest are kept for each member of the first side.
  std::uint32_t nearest = 0;
  /// Two or three fields' names. By default x and y, and z if both sides have it as a number.
  std::vector<std::string_view> axes = {};
};

/// A rule or a workload, for any number of worlds. It never changes, and its copies are the same
/// one. A mistake that the compiler cannot see is thrown by the world that is given it.
class Runnable {
 public:
  [[nodiscard]] const std::string& name() const { return plan_->name; }
  [[nodiscard]] const std::shared_ptr<const detail::Plan>& plan() const { return plan_; }

 protected:
  using Function = std::shared_ptr<const detail::Function>;

  explicit Runnable(std::string name);

  /// A copy whose plan `change` has altered. What that refuses becomes the plan's problem.
  template <class Derived, class Change>
  static Derived changed(Derived runnable, const Change& change);

 private:
  std::shared_ptr<const detail::Plan> plan_;
};

/// What `rule` makes. Each call gives a new rule with one more option.
class [[nodiscard]] TypedRule : public Runnable {
 public:
  /// Use `rule`.
  TypedRule(std::string name, const Function& body);

  /// The body runs only where `condition` holds. Its parameters stand for the body's of the same
  /// type, in order; it may also read other components and uniques, which the rule then needs. With
  /// `impure(false)`, its results are cached until what it takes changes.
  template <class Condition>
  TypedRule when(Condition condition) const {
    return with_condition(detail::make_function<detail::Role::condition>(std::move(condition)));
  }
  /// Leaves out of the list that is parameter number `position` the members that fail `condition`
  /// as the rule starts. It takes some of a member's values.
  template <class Condition>
  TypedRule where(std::uint32_t position, Condition condition) const {
    return with_list_condition(
        position, detail::make_function<detail::Role::condition>(std::move(condition)));
  }

  /// Keeps the combinations whose distance is at most `radius`. With an `All` as the second side it
  /// narrows that list for each visit, as `same` and `distinct` do.
  TypedRule near(ArgValue first, ArgValue second, std::variant<double, ArgField> radius,
                 const NearOptions& options = {}) const;
  /// Keeps those whose fields are equal.
  TypedRule same(ArgField first, ArgField second) const;
  /// Keeps each unordered pair of the members of two list parameters once.
  TypedRule distinct(std::uint32_t first, std::uint32_t second) const;
  /// Visits the targets of an entity field before their holders.
  TypedRule parents_first(ArgField field) const;

  /// Keeps the visits on one thread.
  TypedRule serial() const;
  /// Has a thread take about this many entities at a time, however little work they seem.
  TypedRule grain(std::uint32_t entities) const;
  /// With `false`, its conditions read nothing but their parameters, and are cached.
  TypedRule impure(bool is_impure = true) const;

 private:
  TypedRule with_condition(const Function& condition) const;
  TypedRule with_list_condition(std::uint32_t position, const Function& condition) const;
};

/// Rules and workloads that run in order, and that can be switched as one.
class [[nodiscard]] Workload : public Runnable {
 public:
  Workload(std::string name, const std::vector<Runnable>& members);

  /// The workload runs only if `condition`, which takes uniques, holds as it starts.
  template <class Condition>
  Workload when(Condition condition) const {
    return with_condition(detail::make_function<detail::Role::condition>(std::move(condition)));
  }

 private:
  Workload with_condition(const Function& condition) const;
};

/// Defines a rule, whose query is the parameters of `body`. Several threads may call it at once.
template <class Body>
TypedRule rule(std::string name, Body body) {
  return {std::move(name), detail::make_function<detail::Role::body>(std::move(body))};
}

/// The same for a named function, `rule<fall>("fall")`, which can then be inlined and vectorised.
template <auto body>
TypedRule rule(std::string name) {
  return rule(std::move(name), detail::calling<body>());
}

inline Workload workload(std::string name, const std::vector<Runnable>& members) {
  return {std::move(name), members};
}

}  // namespace typed

/// Define this in a core that `precept_add_core` builds. JavaScript can list these rules and
/// workloads by name, and their members too.
std::vector<Runnable> exported_rules();

}  // namespace precept
