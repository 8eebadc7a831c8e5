#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/store/aligned_bytes.hpp"
#include "core/store/block_set.hpp"
#include "core/store/definition.hpp"
#include "core/store/entities.hpp"

namespace precept {

struct Component {
  explicit Component(Definition described)
      : definition(std::move(described)), set(definition.layout.row_bytes) {}

  Definition definition;
  BlockSet set;
};

struct Resource {
  /// Present, with its defaults.
  explicit Resource(Definition described);

  Definition definition;
  AlignedBytes row;
  Cell cell;
  bool watched = false;
};

/// The entities, components and resources of one world, and the changes to their structure, a
/// block at a time. It trusts the ids that it is given. A call that throws changes nothing, and
/// removing never allocates. Components and resources never move.
class Store {
 public:
  explicit Store(EntityLimits limits) : entities_(limits) {}

  ComponentId add_component(std::string name, std::span<const FieldSpec> fields);
  ResourceId add_resource(std::string name, std::span<const FieldSpec> fields);

  [[nodiscard]] std::uint32_t component_count() const {
    return static_cast<std::uint32_t>(components_.size());
  }
  [[nodiscard]] std::uint32_t resource_count() const {
    return static_cast<std::uint32_t>(resources_.size());
  }
  /// These throw `invalid_argument` for an id that was not given out.
  void check_component(ComponentId id) const;
  void check_resource(ResourceId id) const;

  [[nodiscard]] const Component& component(ComponentId id) const { return *components_[id]; }
  [[nodiscard]] Component& component(ComponentId id) { return *components_[id]; }
  [[nodiscard]] const Resource& resource(ResourceId id) const { return *resources_[id]; }
  [[nodiscard]] Resource& resource(ResourceId id) { return *resources_[id]; }
  [[nodiscard]] const Entities& entities() const { return entities_; }
  [[nodiscard]] Entities& entities() { return entities_; }

  /// Makes `count` entities with `components`, whose every field the caller must then write.
  /// Returns their places in order, valid until the next spawn.
  std::span<const BlockLanes> spawn(std::span<const ComponentId> components, std::size_t count);
  /// The lanes must be alive. The caller must write every field of those that lacked it.
  void attach(ComponentId id, BlockLanes added);
  /// Lanes that lack the component are ignored.
  void detach(ComponentId id, BlockLanes removed) noexcept;
  /// Lanes that are not alive are ignored.
  void destroy(BlockLanes dying) noexcept;

  void validate() const;

 private:
  void check_name_is_free(const std::string& name) const;

  Entities entities_;
  std::vector<std::unique_ptr<Component>> components_;
  std::vector<std::unique_ptr<Resource>> resources_;
  /// By block: the components that have a member in it, in no order.
  std::vector<std::vector<ComponentId>> residents_;

  std::vector<ComponentId> sorted_components_;
  std::vector<BlockLanes> places_;
};

}  // namespace precept
