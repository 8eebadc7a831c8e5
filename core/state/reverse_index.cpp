#include "core/state/reverse_index.hpp"

#include <utility>

#include "core/error.hpp"

namespace precept {

void ReverseIndex::make_room_for_holders(FieldNumber field, PageIndex page) {
  // The ids come last, as they stand for both.
  fields_[field].nodes.make_room(block_at(page, 0));
  fields_[field].ids.make_room(block_at(page, 0));
}

void ReverseIndex::chain(FieldNumber number, Slot target) {
  chains_.make_room(block_of(target));
  fields_[number].lists.make_room(block_of(target));
  fields_[number].lists[target].next_field = std::exchange(chains_[target].first, number);
}

void ReverseIndex::unlink(FieldNumber number, Slot holder) noexcept {
  Field& field = fields_[number];
  if (!field.ids.has_room(block_of(holder))) return;
  field.bypass(holder, field.nodes[holder]);
  field.nodes[holder] = {};
  field.ids[holder] = 0;
}

void ReverseIndex::prune(Slot target) noexcept {
  if (!chains_.has_room(block_of(target)) || chains_[target].first == no_field) return;
  // The first stays, since the slot's next entity is likely to be named by the same field.
  FieldNumber* incoming = &fields_[chains_[target].first].lists[target].next_field;
  while (*incoming != no_field) {
    List& list = fields_[*incoming].lists[target];
    if (list.first == no_slot) {
      *incoming = std::exchange(list.next_field, unchained);
    } else {
      incoming = &list.next_field;
    }
  }
}

std::size_t ReverseIndex::bytes() const {
  std::size_t bytes = chains_.bytes();
  for (const Field& field : fields_) {
    bytes += field.ids.bytes() + field.nodes.bytes() + field.lists.bytes();
  }
  return bytes;
}

void ReverseIndex::validate() const {
  std::size_t unlisted = 0;
  for (const Field& field : fields_) {
    field.ids.for_each_index([&](Slot holder) {
      check_invariant((field.ids[holder] != 0) == (field.nodes[holder].incoming != nullptr),
                      "a holder has an id exactly when it is linked");
      unlisted += field.ids[holder] != 0 ? 1 : 0;
    });
  }
  chains_.for_each_index([&](Slot target) {
    for_each_field(target, [&](FieldNumber number) {
      const Field& field = fields_[number];
      const Slot* incoming = &field.lists[target].first;
      for_each_holder(number, target, [&](Slot holder) {
        check_invariant(slot_of_id(id_in_field(field.ids[holder])) == target &&
                            field.nodes[holder].incoming == incoming,
                        "a list of holders is linked both ways");
        incoming = &field.nodes[holder].next;
        --unlisted;
      });
    });
  });
  check_invariant(unlisted == 0, "every linked holder is in a list on its target's chain");
}

}  // namespace precept
