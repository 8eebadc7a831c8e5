#pragma once

#include <cstdint>
#include <vector>

#include "core/query/packed.hpp"
#include "core/store/definition.hpp"

namespace precept {

/// An entity is in at most one of the three lists.
struct ComponentChanges {
  ComponentId component = 0;
  Packed added;
  /// Includes entities that lost the component and gained it again.
  Packed changed;
  /// Ids only. Includes destroyed entities.
  Packed removed;
};

enum class ResourceChange : std::uint8_t { none, changed, removed };

struct ResourceChanges {
  ResourceId resource = 0;
  ResourceChange change = ResourceChange::none;
  /// One for each field; meaningful only if it `changed`, which includes being added.
  std::vector<double> values;
};

/// What happened between two takes of a feed. Components and resources are in the order given to
/// `World::watch`.
struct Batch {
  double tick = 0;
  std::vector<ComponentChanges> components;
  std::vector<ResourceChanges> resources;
  /// Ids only: the newly dead among the entities that this feed has ever reported.
  Packed destroyed;
};

}  // namespace precept
