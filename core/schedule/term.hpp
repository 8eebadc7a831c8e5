#pragma once

#include <cstdint>
#include <vector>

namespace precept {

enum class Subject : std::uint8_t { component, resource, entity, random, spawns };
enum class Access : std::uint8_t { read, write, check, has, without };

/// One key of a rule's query. Terms are numbered in the query's order.
struct Term {
  Subject subject = Subject::component;
  Access access = Access::read;
  bool optional = false;
  /// The one component or resource; for `spawns`, the archetype's components in its order.
  std::vector<std::uint32_t> definitions;
};

}  // namespace precept
