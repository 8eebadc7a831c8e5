#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/commands/command_buffer.hpp"
#include "core/visit/bound_kernel.hpp"
#include "core/visit/member_list.hpp"

namespace precept {

/// One thread's cells for a stepwise rule. They point straight into the store's rows, so binding a
/// term costs the same whatever fields it has, and updates need no copying back.
class VisitCells {
 public:
  /// Binds the terms of the `each` lists and of their follows on `desk`. Structural commands go to
  /// `deferred` if that is given, and otherwise take effect at once.
  VisitCells(Store& store, const QueryPlan& plan,
             std::span<const std::unique_ptr<MemberList>> lists, std::span<const TermShape> shapes,
             Desk& desk, CommandBuffer* deferred);
  VisitCells(const VisitCells&) = delete;
  VisitCells& operator=(const VisitCells&) = delete;

  /// Call before each series of visits.
  void restart() noexcept;

  /// Aims the cells at one member of every `each`, and at what they follow. Returns false if a
  /// member no longer matches.
  bool bind(const std::uint32_t* members) {
    for (Target& target : eaches_) {
      const std::uint32_t member = *members++;
      if (target.keys == nullptr) {
        target.view.records = target.list->view().records + (member * target.record_width);
      } else if (const Slot slot = target.keys[member]; slot != target.slot && !aim(target, slot)) {
        return false;
      }
    }
    if (!follows_.empty()) bind_follows();
    return true;
  }

  /// Carries out what the kernel has asked for in the cells.
  void commit() {
    for (Probe* probe : written_) {
      if ((probe->cell.touched | (probe->cell.present ^ probe->was_present)) != 0) commit(*probe);
    }
    for (Target* target : destroyable_) {
      if (target->id_cell.present == 0) destroy(*target);
    }
    if (outdated_) restart();
  }

  /// In place of `commit`, after the kernel has failed: marks all that it could have updated.
  void mark_unfinished_writes() noexcept;

 private:
  static constexpr Slot no_slot = ~Slot{0};
  static constexpr std::uint32_t refuses_neither = 2;

  struct Target;

  /// A component term: a cell, a demand on the entity, or both.
  struct Probe {
    Cell cell;
    std::uint32_t was_present = 0;
    /// The presence, 0 or 1, that makes the entity no match.
    std::uint32_t refuses = refuses_neither;
    BlockSet* set = nullptr;
    /// The row of an absent component, or of one that an earlier term writes too.
    AlignedBytes spare = {};
    Target* target = nullptr;
    std::uint32_t term = no_term;
    /// While the cell is a copy in `spare`: the fields as they were copied.
    bool is_copy = false;
    std::vector<double> original = {};
  };

  /// What an `each` or a `follow` stands for in the present visit.
  struct Target {
    /// For a list of entities, by member.
    const Slot* keys = nullptr;
    /// `no_slot` while the cells are aimed at nothing, or are out of date.
    Slot slot = no_slot;
    std::vector<Probe> probes;
    /// Set if `any` terms must be checked.
    const Filter* alternatives = nullptr;
    bool gives_id = false;
    double id = 0;
    Cell id_cell;

    MemberList* list = nullptr;
    /// For a list of records.
    ListView view;
    std::size_t record_width = 0;

    /// For a follow: its own term's cell, and the follow that holds it, if any. The id that it
    /// follows is `via_offset` bytes into a cell's row or a list's one record.
    Cell presence;
    const Target* outer = nullptr;
    const Cell* via_cell = nullptr;
    const ListView* via_list = nullptr;
    std::uint32_t via_offset = 0;
  };

  void add_probes(Target& target, const Holder& holder, Desk& desk);
  void add_follow(const Holder& follow, std::span<const TermShape> shapes, Desk& desk);
  void find_writes();

  bool aim(Target& target, Slot slot) {
    target.slot = no_slot;
    const PageIndex index = slot / slots_per_page;
    const std::uint32_t place = place_of(block_of(slot));
    const std::uint32_t lane = lane_of(slot);
    for (Probe& probe : target.probes) {
      const Page* page = probe.set->page(index);
      const std::uint32_t present = page != nullptr ? (page->lanes[place] >> lane) & 1U : 0;
      if (present == probe.refuses) return false;
      probe.cell = {present != 0 ? page->rows[place] : probe.spare.get(), present, 0, lane};
      probe.was_present = present;
    }
    if (target.alternatives != nullptr &&
        (join_block(store_, *target.alternatives, block_of(slot)) & bit(lane)) == 0) {
      return false;
    }
    if (target.gives_id) {
      target.id = id_as_field(store_.entities().id(slot));
      target.id_cell.present = 1;
    }
    target.slot = slot;
    return true;
  }

  void bind_follows();
  void separate(const Probe& earlier, Probe& later);
  void commit(Probe& probe);
  void mark_updated(const Probe& probe) noexcept;
  void merge_copy(Probe& probe);
  void add(const Probe& probe);
  void destroy(const Target& target);
  [[nodiscard]] const Layout& layout_of(const Probe& probe) const {
    return plan_.definition(probe.term).layout;
  }

  Store& store_;
  const QueryPlan& plan_;
  CommandBuffer* deferred_;
  std::vector<Target> eaches_;
  std::vector<Target> follows_;
  /// In term order.
  std::vector<Probe*> written_;
  std::vector<Target*> destroyable_;
  /// The pairs of terms, earlier and later, that may write one component of one entity.
  std::vector<std::pair<const Probe*, Probe*>> overlaps_;
  /// Whether the last visit left the cells of `eaches_` unfit for another.
  bool outdated_ = false;
};

}  // namespace precept
