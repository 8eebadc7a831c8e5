#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/changes/lane_set.hpp"
#include "core/store/store.hpp"

namespace precept {

/// What makes a slot pending for a reader.
enum class Marks : std::uint8_t {
  /// Being added, removed or updated. The set is watched.
  all,
  /// Being added or removed, so a pending member has been added. Kernels track nothing for it.
  structure,
  /// As `all`, and the reader also has the adds and removals apart, in `structural`.
  all_apart,
  /// As `all`, but a rule that updates none of the entity fields may leave no mark.
  references,
};

/// Shares each set's and resource's one group of change marks among any number of readers, and
/// keeps it watched for as long as it has one. It must outlive them.
class ChangeLog {
 public:
  /// One reader's cursor on a set.
  class SetReader {
   public:
    /// Every present member starts out pending.
    SetReader(ChangeLog& log, BlockSet& set, Marks marks = Marks::all);
    SetReader(const SetReader&) = delete;
    SetReader& operator=(const SetReader&) = delete;
    ~SetReader();

    [[nodiscard]] const BlockSet& set() const { return set_; }
    /// Brings `pending` up to date, for the set's other readers too, at a cost in proportion to
    /// the pages touched. It loses nothing if it throws.
    void collect() {
      if (!set_.touched_pages().empty()) share_marks();
    }
    /// The slots that were marked between the last `clear` and `collect`, members or not.
    [[nodiscard]] const LaneSet& pending() const { return pending_; }
    /// For `Marks::all_apart`: those of them that were added or removed.
    [[nodiscard]] const LaneSet& structural() const { return structural_; }
    void clear() noexcept;
    /// Makes these slots pending too.
    void add(const LaneSet& slots) { pending_.merge(slots); }
    /// For `Marks::all_apart`: collects, and keeps pending only what has been added or removed
    /// since the last `clear`. This is how a rule leaves out its own writes.
    void forget_updates();

    /// Collects, and gives the members that are pending, by rising block.
    [[nodiscard]] std::vector<BlockLanes> pending_members();
    /// These leave some or all of the members pending, and nothing else. They need `make_room`.
    void rewind(std::span<const BlockLanes> members) noexcept;
    void rewind_to_start() noexcept;

    /// What `pending` would have in this block after `collect`.
    [[nodiscard]] LaneMask peek(Block block) const;
    /// A `Digest` of the members that are pending, collected or not: of the number and the lanes of
    /// each block that has any.
    [[nodiscard]] std::uint64_t hash() const;

   private:
    friend ChangeLog;

    [[nodiscard]] bool reads_structure() const {
      return marks_ == Marks::structure || marks_ == Marks::all_apart;
    }
    void mark_members();
    void share_marks();
    void update_marking() noexcept;

    ChangeLog& log_;
    BlockSet& set_;
    Marks marks_;
    LaneSet pending_;
    LaneSet structural_;
  };

  /// The same for a resource, which starts out pending.
  class ResourceReader {
   public:
    ResourceReader(ChangeLog& log, Resource& resource);
    ResourceReader(const ResourceReader&) = delete;
    ResourceReader& operator=(const ResourceReader&) = delete;
    ~ResourceReader();

    /// Whether it was added, removed or changed since the last `take`.
    [[nodiscard]] bool pending() const { return pending_ || resource_.cell.touched != 0; }
    [[nodiscard]] const Resource& resource() const { return resource_; }
    /// Returns `pending()` and clears it.
    [[nodiscard]] bool take() noexcept;
    void rewind(bool pending) noexcept {
      static_cast<void>(take());
      pending_ = pending;
    }

   private:
    ChangeLog& log_;
    Resource& resource_;
    bool pending_ = true;
  };

  /// After this, the set's readers collect without allocating, for as long as the only new marks
  /// are in `pages`.
  void make_room(BlockSet& set, const Bitset& pages);

 private:
  [[nodiscard]] std::span<SetReader*> readers_of(const BlockSet& set);

  /// Ordered by the addresses of their sets.
  std::vector<SetReader*> set_readers_;
  std::vector<ResourceReader*> resource_readers_;
};

}  // namespace precept
