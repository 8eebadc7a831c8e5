#pragma once

#include <cstddef>

#include "core/store/slot_table.hpp"

namespace precept {

/// For one entity field: the slots of the holders that name each slot, as doubly linked lists.
class ReverseIndex {
 public:
  static constexpr Slot no_slot = ~Slot{0};

  [[nodiscard]] Slot target_of(Slot holder) const {
    return links_.has_room(block_of(holder)) ? links_[holder].target : no_slot;
  }
  /// Moves the holder to the list of `target`, or with `no_slot` out of any. If it throws, the
  /// lists are unchanged.
  void link(Slot holder, Slot target);

  /// Calls `visit(holder)` for each, in no order.
  template <class Visit>
  void for_each_holder(Slot target, const Visit& visit) const {
    if (!lists_.has_room(block_of(target))) return;
    for (Slot holder = lists_[target].first; holder != no_slot; holder = links_[holder].next) {
      visit(holder);
    }
  }

  [[nodiscard]] std::size_t bytes() const { return links_.bytes() + lists_.bytes(); }
  void validate() const;

 private:
  struct Link {
    Slot target = no_slot;
    Slot previous = no_slot;
    Slot next = no_slot;
  };

  struct List {
    Slot first = no_slot;
  };

  /// By holder, and by target.
  SlotTable<Link> links_;
  SlotTable<List> lists_;
};

}  // namespace precept
