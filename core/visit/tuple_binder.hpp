#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/changes/reader_group.hpp"
#include "core/kernel/frame.hpp"
#include "core/visit/query_plan.hpp"

namespace precept {

/// Lanes `first` up to `last` of one tile.
struct TileRange {
  Word* tile = nullptr;
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  [[nodiscard]] Word* column(std::uint32_t index) const { return tile + (index * lanes_per_block); }
  /// A column's words in these lanes.
  [[nodiscard]] std::span<Word> of(std::uint32_t index) const {
    return {column(index) + first, last - first};
  }
};

/// Completes tuples whose members are known: it resolves their follows, and finds the address of
/// every term in a column. It works a column at a time, so that cache misses overlap.
class TupleBinder {
 public:
  /// For a layout of pages, the visited entity's slot is taken from one more column.
  /// `settled` says that no visit changes an entity field that another follows.
  TupleBinder(State& state, const QueryPlan& plan, const FrameLayout& layout, bool settled);

  /// With `altered`, a member may have lost what its list requires.
  void bind(TileRange tuples, bool altered) const;
  /// The lanes with a member that comes twice or no longer matches. They must be bound `altered`.
  [[nodiscard]] LaneMask spent(TileRange tuples) const;
  /// The lanes that have the entity as a member, or follow a field that names it.
  [[nodiscard]] LaneMask mentioning(const Word* tile, Slot slot) const;

  /// Whether a tuple, of about this many tiles, may be bound otherwise than at the last call. If
  /// there is a `redirected`, it gets the members whose own fields' follows have changed, if those
  /// are few.
  [[nodiscard]] bool take_changes(std::uint32_t tiles, LaneSet* redirected = nullptr);

 private:
  enum class Demand : std::uint8_t { none, present, absent };

  /// A component term: a column to fill, a demand on the entity, or both.
  struct Probe {
    const BlockSet* set = nullptr;
    std::uint32_t column = no_column;
    Demand demand = Demand::none;
  };

  /// Where a follow finds the id. With none of the three sources, it is that of an entity term.
  struct Via {
    BlockSet* set = nullptr;
    const Cell* cell = nullptr;
    bool in_record = false;
    /// The source's slots or records, and its presence if it is in a follow.
    std::uint32_t column = no_column;
    std::uint32_t presence = no_column;
    /// In bytes, within a row or a record.
    std::uint32_t offset = 0;
    /// Whether the id is certain to be 0, or of an entity that lived when the rule started.
    bool settled = false;
  };

  /// An entity of a tuple: the member of an `each`, or the target of a `follow`.
  struct Party {
    const TermGroup* group = nullptr;
    std::uint32_t slots = no_column;
    std::vector<Probe> probes = {};
    /// The columns of its entity terms.
    std::vector<std::uint32_t> ids = {};
    /// Earlier parties whose entity it cannot be: for a follow, those that write what it writes.
    std::vector<std::uint32_t> rivals = {};

    /// The rest is for a follow. Its own column, and that of the follow that holds it.
    std::uint32_t presence = no_column;
    std::uint32_t outer_presence = no_column;
    Via via = {};
    /// The set that its own column has addresses in: a component that is no probe, or the living.
    const BlockSet* targets = nullptr;
    /// If it starts from a component: readers of that, and of the components that it asks about.
    std::unique_ptr<ChangeLog::SetReader> reader = {};
    std::unique_ptr<ReaderGroup> structure = {};
  };

  Party& add_party(const TermGroup& group, std::uint32_t slots);
  void add_follow(const TermGroup& follow, bool settled);
  void find_targets(const Party& follow, TileRange tuples) const;
  /// The lanes in which the party's entity, whose addresses have been found, is no match.
  [[nodiscard]] LaneMask unmatched(const Party& party, TileRange tuples) const;

  State& state_;
  const Store& store_;
  const QueryPlan& plan_;
  const FrameLayout& layout_;
  /// The members, and then the follows in the query's order.
  std::vector<Party> parties_;
  std::uint32_t member_count_ = 0;
  std::optional<std::uint64_t> members_edition_;
};

}  // namespace precept
