#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/store/aligned_bytes.hpp"
#include "core/store/block_set.hpp"
#include "core/store/buffer.hpp"
#include "core/store/definition.hpp"
#include "core/store/entities.hpp"
#include "core/store/record_log.hpp"
#include "core/store/slot_table.hpp"

namespace precept {

/// One component's definition, and its values in a world.
struct Component {
  explicit Component(Definition described)
      : definition(std::move(described)),
        set(definition.layout.row_bytes),
        removals(static_cast<std::uint32_t>(1 + definition.layout.fields.size())) {}

  Definition definition;
  BlockSet set;
  /// While it has cursors, each removal appends the entity's id and the last value's fields.
  RecordLog removals;
  /// Goes up with each run of a rule that may update it.
  std::uint64_t updating_runs = 0;
  /// It is no part of the state: families, hashes and saves leave it out, and a restore spares it.
  /// Whoever adds rules must see that none carries it into the state.
  bool presentation = false;
};

/// One resource's definition, and its value in a world.
struct Resource {
  /// It starts out present, with its defaults.
  explicit Resource(Definition described);

  /// Makes it present with its defaults, or absent if it is `awaited`. It is marked only if that is
  /// a change.
  void reset() noexcept;
  /// Whether it is as `reset` would leave it, apart from its objects.
  [[nodiscard]] bool at_defaults() const;

  /// The buffer that this field holds.
  [[nodiscard]] Buffer& buffer(std::uint32_t field) {
    return buffers[buffer_number(definition, field)];
  }
  [[nodiscard]] const Buffer& buffer(std::uint32_t field) const {
    return buffers[buffer_number(definition, field)];
  }

  Definition definition;
  /// One for each of its `buffer_fields`. They mean nothing while it is absent.
  std::vector<Buffer> buffers;
  AlignedBytes row;
  Cell cell;
  bool watched = false;
  /// It keeps a saved local for a rule that is yet to come, so its defaults are unknown.
  bool awaited = false;
};

/// The entities, components and resources of one world, and the changes to their structure, a
/// block at a time. It trusts the ids and names that it is given. A call that throws changes
/// nothing, and removing allocates only for removal logs. Components and resources never move.
class Store {
 public:
  explicit Store(EntityLimits limits, std::uint32_t origin = 0) : entities_(limits, origin) {}

  ComponentId add_component(std::string name, std::span<const FieldSpec> fields);
  ResourceId add_resource(std::string name, std::span<const FieldSpec> fields);
  /// These undo the latest of those calls, before anything has used what it added.
  void drop_last_component() noexcept { components_.pop_back(); }
  void drop_last_resource() noexcept { resources_.pop_back(); }

  [[nodiscard]] std::uint32_t component_count() const {
    return static_cast<std::uint32_t>(components_.size());
  }
  [[nodiscard]] std::uint32_t resource_count() const {
    return static_cast<std::uint32_t>(resources_.size());
  }
  /// These throw `invalid_argument` for an id that was not given out.
  void check_component(ComponentId id) const {
    if (id >= components_.size()) refuse_component(id);
  }
  void check_resource(ResourceId id) const;

  [[nodiscard]] const Component& component(ComponentId id) const { return *components_[id]; }
  [[nodiscard]] Component& component(ComponentId id) { return *components_[id]; }
  [[nodiscard]] const Resource& resource(ResourceId id) const { return *resources_[id]; }
  [[nodiscard]] Resource& resource(ResourceId id) { return *resources_[id]; }
  [[nodiscard]] const Entities& entities() const { return entities_; }
  [[nodiscard]] Entities& entities() { return entities_; }

  /// Makes `count` entities with `components`, whose every field the caller must then write.
  /// Returns their places in order, valid until the next spawn. They go into blocks of their own
  /// mix of components, unless that is rare: then a block of its own would be nearly all waste.
  std::span<const BlockLanes> spawn(std::span<const ComponentId> components, std::size_t count);
  /// After this, `Entities::adopt` allocates nothing in the block, and `attach` nothing for
  /// `components` more components but what their own sets need.
  void make_room(Block block, std::uint32_t components);
  /// Gives the component to living entities. The caller must write every field of those that lacked
  /// it.
  void attach(ComponentId id, BlockLanes added);
  /// Removes the component, and logs that for its readers. Lanes that lack it are ignored.
  void detach(ComponentId id, BlockLanes removed);
  /// For members: marks and logs what `detach` and then `attach` would, but keeps their values.
  void renew(ComponentId id, BlockLanes members);
  /// Destroys entities, and ignores lanes that are not alive. Fields that name them are left for
  /// `References`.
  void destroy(BlockLanes dying);
  /// Destroys all of them, or throws and destroys none. The lanes must be alive, and no block given
  /// twice.
  void destroy_all(std::span<const BlockLanes> dying);

  /// Frees spare rows. Call when a request for many has failed, or the world would stay full.
  void trim() noexcept;

  /// The components that have a member in the block, in no order. It must have a living entity.
  [[nodiscard]] std::span<const ComponentId> components_in(Block block) const {
    return block_components_[block];
  }
  /// As `detach`, but no removal is logged.
  void erase(ComponentId id, BlockLanes removed) noexcept;

  void validate() const;

 private:
  [[noreturn]] static void refuse_component(ComponentId id);
  /// The family for `count` entities of a mix, which is in ascending order.
  [[nodiscard]] Entities::FamilyIndex family_for(std::span<const ComponentId> mix,
                                                 std::size_t count);
  /// The living of a block that have these components and no others, presentation aside.
  [[nodiscard]] LaneMask lanes_of_mix(Block block, std::span<const ComponentId> mix) const;
  /// Lets the removal logs of the block's components take the destruction of up to `count`
  /// entities.
  void make_room_for_removals(Block block, std::uint32_t count);
  /// The log must have room. Lanes that lack the component are ignored.
  void log_removals(Component& from, BlockLanes removed) const noexcept;

  Entities entities_;
  std::vector<std::unique_ptr<Component>> components_;
  std::vector<std::unique_ptr<Resource>> resources_;
  /// The components that have a member in the block, in no order.
  BlockTable<std::vector<ComponentId>> block_components_;

  std::vector<ComponentId> sorted_components_;
  std::vector<BlockLanes> places_;
};

}  // namespace precept
