#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/state/pending_ids.hpp"
#include "core/store/handles.hpp"
#include "core/store/slot_table.hpp"
#include "core/store/store.hpp"

namespace precept {

/// The list with each pending id replaced, and without whatever is then no id.
[[nodiscard]] Handle resolve_list(Handles& handles, Handle list, const PendingIds& spawned);

/// Keeps the lists of entities in components and resources from naming the dead, for `References`.
/// Each slot has a chain of the lists that have named it, which catches up from change marks. A
/// list that changes is chained again and leaves its old links, so a link is only a hint; once most
/// are old, all are made anew.
class EntityLists {
 public:
  EntityLists(Store& store, ChangeLog& log, Handles& handles)
      : store_(store), log_(log), handles_(handles) {}

  /// Call for each new component and resource that has such a list.
  void add(DefinitionId id);
  /// For a load: a list that is unchanged may have come to name the dead.
  void forget_links() noexcept { is_stale_ = true; }

  /// Replaces the pending ids in components, resources and removal logs.
  void resolve(const PendingIds& spawned);
  /// Works out what each list becomes without the dead and the `doomed`, which are about to be
  /// destroyed. It changes no field.
  void prepare(const LaneSet& doomed);
  /// Stores those lists, once the doomed are destroyed and before deaths are forgotten.
  void finish() noexcept;

  /// Appends the slots in which this settled field names `target`, in order.
  void find_holders(EntityId target, ComponentId component, std::uint32_t field,
                    std::vector<Slot>& holders) const;

  [[nodiscard]] std::size_t bytes() const;
  void validate() const;

 private:
  /// One field of a component or a resource. A resource's one holder is slot 0.
  struct Field {
    /// The holder's row, or null if it lacks the component or the resource is absent.
    [[nodiscard]] std::byte* row(Slot holder) const;
    /// The holder's list, which is empty if it has no row.
    [[nodiscard]] Handle list(Slot holder) const;
    /// Replaces the list of a holder that has a row, and marks any change.
    void store(Slot holder, Handle list) const noexcept;

    Component* component = nullptr;
    Resource* resource = nullptr;
    std::uint32_t number = 0;
    std::uint32_t offset = 0;
    std::unique_ptr<ChangeLog::SetReader> reader = nullptr;
    /// By holder: the serial of a list whose every element is alive and links to it, or 0.
    SlotTable<std::uint64_t> linked = {};
    /// The removals before this hold no pending id.
    RecordNumber resolved_removals = 0;
  };

  struct Link {
    /// One more than the position of the target's next link, or 0.
    std::uint32_t next = 0;
    Slot target = 0;
    std::uint32_t field = 0;
    Slot holder = 0;
  };

  struct Replacement {
    std::uint32_t field = 0;
    Slot holder = 0;
    Handle list = 0;
  };

  /// Calls `visit(Slot)` for each holder whose list may not be the linked one.
  template <class Visit>
  void for_each_marked(Field& field, const Visit& visit);
  template <class Visit>
  void for_each_link(Slot target, const Visit& visit) const;
  [[nodiscard]] bool is_linked(const Field& field, Slot holder) const;
  void link(std::uint32_t number, Slot holder);
  void add_candidate(std::uint32_t number, Slot holder) {
    candidates_.push_back((std::uint64_t{number} << 32U) | holder);
  }

  Store& store_;
  ChangeLog& log_;
  Handles& handles_;
  std::vector<Field> fields_;
  std::vector<Link> links_;
  /// By target: its first link, numbered as `Link::next` is.
  SlotTable<std::uint32_t> chains_;
  /// Whether every list has to be linked anew, and at how many links that is worth doing.
  bool is_stale_ = false;
  std::size_t most_links_ = 0;
  /// While settling: a field's position and a holder, for each list that may name the dead.
  std::vector<std::uint64_t> candidates_;
  std::vector<Replacement> replacements_;
};

}  // namespace precept
