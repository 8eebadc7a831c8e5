#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/kernel/term.hpp"
#include "core/state/entity_lists.hpp"
#include "core/state/pending_ids.hpp"
#include "core/state/reverse_index.hpp"
#include "core/store/store.hpp"

namespace precept {

/// Keeps the entity fields of components and resources from naming the dead. Kernels write ids in
/// place, so the reverse index catches up from change marks whenever it is needed. Every call costs
/// in proportion to what has changed, and nothing in a world without entity fields.
///
/// Only the marks of definitions that are noted as written are read, so whoever adds a component
/// or stores a value must say so. A removal needs no note: its holder stays listed, and is ignored.
class References {
 public:
  References(Store& store, ChangeLog& log, Handles& handles)
      : store_(store), log_(log), lists_(std::make_unique<EntityLists>(store, log, handles)) {}

  /// Call for each new definition. A component with an entity field is watched from then on.
  void add_component(ComponentId id);
  void add_resource(ResourceId id);
  /// From now on `resolve` and `settle` count what these terms write or spawn as written.
  void add_rule(std::span<const Term> terms) noexcept;

  /// Fills a new `References` with all of the store's definitions, after some have changed their
  /// fields.
  void rebuild_from(const References& former);
  /// Both must be settled, or new.
  void swap(References& other) noexcept;

  /// These note what has been written by anything but a rule.
  void note_component(ComponentId id) noexcept {
    if (referring_.components.contains(id)) written_.components.insert(id);
  }
  void note_resource(ResourceId id) noexcept {
    if (referring_.resources.contains(id)) written_.resources.insert(id);
  }
  void note_everything() noexcept { written_.merge(referring_); }
  /// For a load, which marks every holder: an id that is listed may have died without a note.
  void forget_holders() noexcept {
    index_.clear();
    lists_->forget_links();
  }

  /// Replaces the pending ids in components, resources and removal logs.
  void resolve(const PendingIds& spawned);
  /// Destroys the holders of cascading fields that have an id of no living entity, and theirs in
  /// turn. Then every entity field that names no living entity becomes 0, and every list loses such
  /// elements, as a change. If it throws it has changed nothing, and the next call does its work.
  void settle();
  /// Whether the last attempt to settle threw.
  [[nodiscard]] bool was_interrupted() const { return interrupted_; }
  /// Between runs of rules: destroys a living entity and settles, or throws and does neither.
  void destroy(Slot slot);

  /// Settles, and fills `holders` with the slots in which one of `fields` names `target`, in order.
  /// Throws `invalid_argument` unless they are entity fields or lists of entities.
  void find_holders(EntityId target, ComponentId component, std::span<const std::uint32_t> fields,
                    std::vector<Slot>& holders);

  /// While settled: inserts in `holders` each slot whose entity field names one of `targets`, and
  /// perhaps some that have lost the component. It gives up, and returns false, once it has met
  /// more than `budget` targets and holders, or any holder if `holders` is null.
  [[nodiscard]] bool insert_holders(const LaneSet& targets, ComponentId component,
                                    std::uint32_t field, std::int64_t budget,
                                    LaneSet* holders) const;

  /// For tests of cost: the definitions, lists of holders and changed ids looked at so far.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] std::size_t bytes() const;
  void validate() const;

 private:
  using FieldNumber = ReverseIndex::FieldNumber;

  /// One entity field of a component.
  struct Field {
    BlockSet* set = nullptr;
    /// Within a row.
    std::uint32_t offset = 0;
    bool cascades = false;
  };

  /// A component with entity fields.
  struct Referrer {
    Referrer(ChangeLog& log, Component& described, FieldNumber first)
        : component(described),
          reader(log, described.set, Marks::references),
          first_field(first),
          end_field(first + static_cast<FieldNumber>(described.definition.entity_fields.size())) {}

    Component& component;
    ChangeLog::SetReader reader;
    /// Its fields' numbers, in the order of the definition's `entity_fields`.
    FieldNumber first_field;
    FieldNumber end_field;
    /// The removals before this hold no pending id.
    RecordNumber resolved_removals = 0;
  };

  /// Some of the definitions that have entity fields, with room for all of them.
  struct Definitions {
    void merge(const Definitions& other) noexcept {
      components.merge(other.components);
      resources.merge(other.resources);
    }

    Bitset components;
    Bitset resources;
  };

  struct Dangling {
    FieldNumber field = 0;
    Slot holder = 0;
  };

  /// The last step of adding a definition, since it cannot be undone.
  void add_lists(DefinitionId id);
  static void resolve_removals(Referrer& referrer, const PendingIds& spawned) noexcept;

  /// Settles what is noted, with these living entities destroyed too. All that can throw comes
  /// first.
  void settle_around(std::span<const Slot> victims);
  /// Brings the index up to date with the marked slots of one page.
  void update_index(FieldNumber number, PageIndex page, const LaneSet& marks);
  /// Takes a holder off the index, once its field names nothing or the dead.
  [[gnu::noinline]] void drop_holder(FieldNumber number, Slot holder, double value);
  /// Calls `lose_target` for each holder whose target has died since the last settling.
  void find_orphans();
  /// Notes that the field must be cleared, and if it cascades, dooms its holder.
  void lose_target(FieldNumber number, Slot holder);
  /// Queues a living entity to be destroyed as this settling ends.
  void doom(Slot slot);
  /// Calls `lose_target` for the holders of the doomed, until no more are doomed.
  void spread_doom();
  void make_room_for_resources();
  void clear_dangling() noexcept;
  void forget_deaths() noexcept;
  void settle_resources() noexcept;

  Store& store_;
  ChangeLog& log_;
  /// By component, and null for one without entity fields.
  std::vector<std::unique_ptr<Referrer>> referrers_;
  /// By `FieldNumber`.
  std::vector<Field> fields_;
  ReverseIndex index_;
  std::unique_ptr<EntityLists> lists_;
  /// Resources are not in the index. This includes every slot that a settled one names.
  LaneSet named_by_resources_;

  Definitions referring_;
  Definitions written_by_rules_;
  /// Outside these, every holder is listed under the id that it has.
  Definitions written_;
  /// Whether any definition has an entity field, or a list of entities.
  bool is_needed_ = false;
  bool interrupted_ = false;
  std::uint64_t steps_ = 0;

  /// While settling: the fields that name the dead or the doomed, and the doomed in three forms.
  std::vector<Dangling> dangling_;
  LaneSet doomed_;
  std::vector<Slot> doomed_queue_;
  std::vector<BlockLanes> doomed_blocks_;
};

}  // namespace precept
