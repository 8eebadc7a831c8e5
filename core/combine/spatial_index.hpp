#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/changes/lane_set.hpp"
#include "core/combine/site.hpp"
#include "core/store/slot_table.hpp"
#include "core/store/store.hpp"

namespace precept {

/// The cells of some entities, kept from tick to tick. Bringing it up to date reads their
/// coordinates four at a time, and moves only those that have changed cell. It suits a few searches
/// among many members, where building a `Grid` would cost far more than using it.
///
/// The cells form a square that repeats over the plane of the members' two widest axes.
class SpatialIndex {
 public:
  /// `fields` are the component's two or three coordinates.
  SpatialIndex(const Component& component, const std::vector<std::uint32_t>& fields)
      : component_(component) {
    for (const auto field : fields) layouts_.push_back(component.definition.layout.fields[field]);
  }

  [[nodiscard]] bool has_coordinates_of(const SpatialIndex& other) const {
    return &component_ == &other.component_ &&
           std::ranges::equal(layouts_, other.layouts_, {}, &FieldLayout::offset,
                              &FieldLayout::offset);
  }
  [[nodiscard]] std::uint32_t count() const { return count_; }
  /// How many entities would come or go in an `update` to these `count` members.
  [[nodiscard]] std::uint32_t difference(std::span<const BlockLanes> members,
                                         std::uint32_t count) const;

  /// Whether an update to `count` members would choose its cells again.
  [[nodiscard]] bool will_fit(std::uint32_t count) const;
  /// The members must have the component. `epoch` is as `RunContext::epoch`. If `marks` are given,
  /// no coordinate outside their blocks has changed since the last update. Unless it `will_fit`,
  /// `members` may then be just those blocks, the empty ones too, while `count` counts all.
  void update(std::span<const BlockLanes> members, std::uint32_t count, std::uint64_t epoch,
              const LaneSet* marks = nullptr);

  /// Appends, in any order, slots among which are those of all members in the box. Returns false
  /// as `search` does.
  [[nodiscard]] bool search_box(const Point& low, const Point& high, std::int64_t budget,
                                std::vector<Slot>& out);

  /// Sets in `found`, by a block's position among the members of the last `update`, the lanes that
  /// are within an asker's reach and not in its slot. If `nearest` is not 0, that may be only so
  /// many of the closest and their ties. It uses up `askers`. Returns false once it has looked at
  /// more than `budget` cells and members, or if an asker is too far out to tell.
  [[nodiscard]] bool search(std::vector<Site>& askers, std::uint32_t nearest, std::int64_t budget,
                            std::span<LaneMask> found);

 private:
  static constexpr std::uint32_t no_entry = ~0U;

  /// A block that has had a member. Its lanes are the entries from 64 times its number on.
  struct IndexedBlock {
    LaneMask lanes = 0;
    /// Of the component's page, when its cells were found.
    std::uint64_t edition = 0;
    const std::byte* row = nullptr;
    Block block = 0;
    /// Among the members of the update with this number.
    std::uint32_t position = 0;
    std::uint32_t update = 0;
  };

  /// An entry's neighbours in the list of its cell.
  struct ListLinks {
    std::uint32_t previous = no_entry;
    std::uint32_t next = no_entry;
  };

  /// An entry in a cell that an asker's search covers.
  struct Candidate {
    std::uint32_t entry = no_entry;
    std::uint32_t asker = 0;
    double squared_distance = 0;
  };

  /// Chooses the axes and the cells from a sample, and starts afresh unless those in use are close.
  void fit(std::span<const BlockLanes> members, std::uint32_t count);
  /// Returns its number.
  std::uint32_t add_block(Block block);
  /// Links the lanes that are new, and lists in `moves_` those that have changed cell.
  void find_cells(std::uint32_t number, LaneMask lanes);
  void link(std::uint32_t entry);
  void unlink(std::uint32_t entry);
  /// The block's number, or `no_entry`.
  [[nodiscard]] std::uint32_t number_of(Block block) const {
    return (numbers_.has_room(block) ? numbers_[block] : 0) - 1;
  }
  [[nodiscard]] Slot slot_of(std::uint32_t entry) const {
    return slot_at(blocks_[entry / lanes_per_block].block, entry % lanes_per_block);
  }
  [[nodiscard]] double coordinate(const std::byte* row, std::size_t axis, std::uint32_t lane) const;
  /// These add to `candidates_`, and return false as `search` does. The first adds the head of each
  /// cell that the box touches, and the second all that follow those.
  [[nodiscard]] bool add_heads(const Point& low, const Point& high, std::uint32_t asker,
                               std::int64_t& budget);
  [[nodiscard]] bool add_tails(std::int64_t& budget);
  [[nodiscard]] bool make_room(std::size_t more, std::int64_t& budget);

  const Component& component_;
  /// By axis.
  std::vector<FieldLayout> layouts_;

  std::array<std::uint32_t, 2> plane_{0, 1};
  /// A power of two.
  double side_ = 0;
  /// The square has two to this power cells along a side.
  std::uint32_t side_bits_ = 0;
  /// Adding this to a coordinate leaves its column or row in the low bits of the sum.
  float rounder_ = 0;

  /// By block: its number plus 1, or 0.
  BlockTable<std::uint32_t> numbers_;
  std::vector<IndexedBlock> blocks_;
  /// These two are by entry.
  std::vector<std::uint32_t> cells_;
  std::vector<ListLinks> links_;
  /// By cell.
  std::vector<std::uint32_t> first_entries_;

  std::uint32_t count_ = 0;
  std::uint32_t updates_ = 0;
  /// What the epoch and `Component::updating_runs` were at the last update.
  std::array<std::uint64_t, 2> read_at_{};

  /// An update first lists its moves, as cell and entry, and a search its candidates, so that the
  /// cache misses overlap.
  std::vector<std::array<std::uint32_t, 2>> moves_;
  std::vector<Candidate> candidates_;
  std::size_t candidate_count_ = 0;
  /// By asker: how many it has found, and the squared distance of the closest.
  std::vector<std::pair<std::uint32_t, double>> tallies_;
};

}  // namespace precept
