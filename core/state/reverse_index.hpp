#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/store/entity_id.hpp"
#include "core/store/slot_table.hpp"

namespace precept {

/// The holders that name each slot, as one doubly linked list for each entity field and target. A
/// target's lists are chained together, so a field that has never named it costs it nothing.
class ReverseIndex {
 public:
  /// Counts the entity fields of all components.
  using FieldNumber = std::uint32_t;

  void resize(FieldNumber field_count) { fields_.resize(field_count); }
  /// Lists nothing, and frees its pages.
  void clear() noexcept {
    for (Field& field : fields_) field = {};
    chains_ = {};
  }

  /// The id under which each of the page's slots is listed, or 0. Null while none ever has been.
  [[nodiscard]] const double* ids(FieldNumber field, PageIndex page) const {
    const SlotTable<double>& table = fields_[field].ids;
    return table.has_room(block_at(page, 0)) ? &table[page * slots_per_page] : nullptr;
  }
  [[nodiscard]] double id(FieldNumber field, Slot holder) const {
    const double* page = ids(field, page_of(block_of(holder)));
    return page != nullptr ? page[holder % slots_per_page] : 0;
  }

  /// After this, the page has `ids`.
  void make_room_for_holders(FieldNumber field, PageIndex page);
  /// Lists the holder under `id`, which lives in `target`, and under nothing else. Its page must
  /// have `ids`. If it throws, the lists are unchanged.
  [[gnu::always_inline]] void link(FieldNumber number, Slot holder, Slot target, double id) {
    Field& field = fields_[number];
    if (!field.lists.has_room(block_of(target)) || field.lists[target].next_field == unchained) {
      chain(number, target);
    }
    Node& node = field.nodes[holder];
    Slot& first = field.lists[target].first;
    field.bypass(holder, node);
    field.node_or_own(first, holder).incoming = &node.next;
    node = {first, &first};
    first = holder;
    field.ids[holder] = id;
  }
  /// Takes the holder off its list, if it is on one.
  void unlink(FieldNumber number, Slot holder) noexcept;

  /// Calls `visit(FieldNumber)` for each field that may have a holder of the target, in no order.
  template <class Visit>
  void for_each_field(Slot target, const Visit& visit) const {
    if (!chains_.has_room(block_of(target))) return;
    for (FieldNumber field = chains_[target].first; field != no_field;
         field = fields_[field].lists[target].next_field) {
      visit(field);
    }
  }
  /// These walk a target's holders, in no order, and end with `no_slot`.
  [[nodiscard]] Slot first_holder(FieldNumber number, Slot target) const {
    const SlotTable<List>& lists = fields_[number].lists;
    return lists.has_room(block_of(target)) ? lists[target].first : no_slot;
  }
  [[nodiscard]] Slot next_holder(FieldNumber number, Slot holder) const {
    return fields_[number].nodes[holder].next;
  }
  /// Calls `visit(holder)` for each of them.
  template <class Visit>
  void for_each_holder(FieldNumber number, Slot target, const Visit& visit) const {
    for (Slot at = first_holder(number, target); at != no_slot; at = next_holder(number, at)) {
      visit(at);
    }
  }
  /// Takes empty lists off the target's chain, so that the slot's next entity does not pay for
  /// them.
  void prune(Slot target) noexcept;

  [[nodiscard]] std::size_t bytes() const;
  void validate() const;

 private:
  static constexpr FieldNumber no_field = ~FieldNumber{0};
  static constexpr FieldNumber unchained = no_field - 1;

  struct Node {
    Slot next = no_slot;
    /// The `first` or `next` that leads here. Null for a holder that is on no list.
    Slot* incoming = nullptr;
  };

  struct List {
    Slot first = no_slot;
    FieldNumber next_field = unchained;
  };

  struct Chain {
    FieldNumber first = no_field;
  };

  struct Field {
    /// Where a list ends cannot be predicted, so a write past its end goes to the holder's own
    /// node, which is about to be replaced, in place of a branch.
    [[gnu::always_inline]] Node& node_or_own(Slot slot, Slot holder) {
      return nodes[slot != no_slot ? slot : holder];
    }
    /// Makes the holder's list pass it by. Its node is left for the caller to replace.
    [[gnu::always_inline]] void bypass(Slot holder, Node node) {
      if (node.incoming == nullptr) return;
      *node.incoming = node.next;
      node_or_own(node.next, holder).incoming = node.incoming;
    }

    /// These two are by holder.
    SlotTable<double> ids;
    SlotTable<Node> nodes;
    /// By target.
    SlotTable<List> lists;
  };

  /// Makes room for the field's list of the target, and puts that on the target's chain.
  [[gnu::noinline]] void chain(FieldNumber number, Slot target);

  std::vector<Field> fields_;
  /// By target.
  SlotTable<Chain> chains_;
};

}  // namespace precept
