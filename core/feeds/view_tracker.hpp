#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/feeds/tracker.hpp"
#include "core/feeds/view.hpp"
#include "core/store/slot_list.hpp"

namespace precept {

/// Follows the entities of a view, in lists of slots. Its time and memory go by what it sees.
class ViewTracker final : public Tracker {
 public:
  /// With `forgets`, an entity that it no longer reports or names counts as destroyed.
  ViewTracker(ViewContext& context, std::span<const ComponentId> components, Where where,
              bool forgets, std::optional<Ownership> ownership);

  void move(const Bounds& bounds) { view_.move(bounds); }
  void take(Batch& batch, std::span<const Slot> named) override;
  void refresh(std::size_t index) override { components_[index].is_stale = true; }
  void for_each_known(const std::function<void(EntityId, std::uint32_t)>& visit) const override;

  /// These two are for just after a take. An entity that has died since the take before counts as
  /// it was then.
  [[nodiscard]] bool shows(EntityId id) const;
  [[nodiscard]] bool is_owned(EntityId id) const;
  /// The name of its client, or 0 if it has no ownership.
  [[nodiscard]] Handle client() const { return ownership_ ? ownership_->client : 0; }

 private:
  using Lists = ViewContext::Lists;

  /// What has been marked in a set since the last take.
  struct Cursor {
    std::shared_ptr<ReaderPool> pool;
    ReaderPool::Reader reader;
  };

  struct ComponentCursor {
    const Component* component = nullptr;
    Cursor cursor;
    bool is_private = false;
    bool is_stale = false;
    /// The slots that had the component, within the view, at the last take.
    std::vector<Slot> reported = {};
  };

  /// The record of a known entity.
  struct Identity {
    std::uint32_t generation = 0;
    std::uint32_t birth = 0;
  };

  struct RecentDeath {
    EntityId id = 0;
    bool was_owned = false;
  };

  [[nodiscard]] Cursor open(BlockSet& set) const;
  [[nodiscard]] Identity identity_at(std::uint32_t place) const;
  /// The owner's name in the slot, which must be alive, or 0.
  [[nodiscard]] Handle owner_of(Slot slot) const;

  // A take first does all that can throw, in the lists of the `ViewContext`.
  void find_dead();
  void find_owned(std::span<const Slot> inside);
  /// Fills `added` and `removed`, for a part of what was inside and a part of what is now.
  void find_changes(std::span<const Slot> before, std::span<const Slot> now,
                    std::span<const Slot> inside, Lists& lists) const;
  void compare(const ComponentCursor& component, std::span<const Slot> inside, bool relist,
               Lists& lists) const;
  void find_introduced_and_destroyed(std::span<const Slot> inside, std::span<const Slot> named);
  void make_room(Batch& batch);
  void note_recent_deaths() noexcept;
  void report(Batch& batch) noexcept;
  void append_known(Packed& list, std::span<const Slot> slots) const noexcept;

  ViewContext& context_;
  Store& store_;
  const Entities& entities_;
  View view_;
  bool forgets_;
  std::optional<Ownership> ownership_;
  /// Found by each take, as the component may change its fields.
  const FieldLayout* owner_field_ = nullptr;
  Cursor alive_;
  std::vector<ComponentCursor> components_;

  /// The rest is as of the last take.
  std::optional<std::uint64_t> view_edition_;
  std::uint32_t era_;
  std::vector<Slot> inside_;
  std::vector<Slot> owned_;
  /// The entities that have been introduced, and not yet reported as destroyed.
  SlotList known_{sizeof(Identity)};
  /// The entities that were in the view at the take before, and have died.
  std::vector<RecentDeath> recent_deaths_;
};

}  // namespace precept
