#pragma once

#include <cstdint>
#include <variant>
#include <vector>

namespace precept {

enum class Subject : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/kernel/subjects.def"
#undef ENUMERATOR
};

/// `any` matches where at least one of the definitions is present.
enum class Access : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/kernel/accesses.def"
#undef ENUMERATOR
};

constexpr bool only_filters(Access access) {
  return access == Access::has || access == Access::without || access == Access::any;
}

/// Narrows a term to what has happened to it since the rule last ran.
enum class Since : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/kernel/sinces.def"
#undef ENUMERATOR
};

inline constexpr std::uint32_t no_term = ~0U;

/// A field of a term's definition. An `entity` term has one field, the id.
struct FieldRef {
  std::uint32_t term = no_term;
  std::uint32_t field = 0;

  bool operator==(const FieldRef&) const = default;
};

/// One key of a rule's query. Terms are numbered depth first, in the query's order. Those about an
/// entity that no other term holds form one implicit `each`, which stands where the first is.
struct Term {
  Subject subject = Subject::component;
  Access access = Access::read;
  bool optional = false;
  /// The one component, resource or event; for `spawns` the archetype's components in its order,
  /// and for `any` the alternatives.
  std::vector<std::uint32_t> definitions;
  /// The `each`, `all`, `follow` or `lookup` that holds it.
  std::uint32_t parent = no_term;
  Since since = Since::ever;
  /// For `follow`: the entity field of an earlier term.
  FieldRef via{};
};

/// Pairs whose distance is at most the radius, with `dx * dx + dy * dy + dz * dz` in doubles.
struct Near {
  /// Two or three coordinates of each side. The second side is in a list.
  std::vector<FieldRef> first;
  std::vector<FieldRef> second;
  std::variant<double, FieldRef> radius;
  /// If not 0, only this many of the closest are kept for each member of the first side.
  std::uint32_t nearest = 0;
};

/// Pairs whose fields are equal.
struct Same {
  FieldRef first;
  FieldRef second;
};

/// Each unordered pair of the members of two list terms once.
struct Distinct {
  std::uint32_t first = no_term;
  std::uint32_t second = no_term;
};

using Constraint = std::variant<Near, Same, Distinct>;

}  // namespace precept
