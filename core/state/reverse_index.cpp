#include "core/state/reverse_index.hpp"

#include "core/error.hpp"

namespace precept {

void ReverseIndex::link(Slot holder, Slot target) {
  if (target == target_of(holder)) return;
  if (target != no_slot) {
    links_.make_room(block_of(holder));
    lists_.make_room(block_of(target));
  }
  Link& own = links_[holder];
  if (own.target != no_slot) {
    (own.previous != no_slot ? links_[own.previous].next : lists_[own.target].first) = own.next;
    if (own.next != no_slot) links_[own.next].previous = own.previous;
  }
  own = {.target = target};
  if (target == no_slot) return;
  own.next = lists_[target].first;
  if (own.next != no_slot) links_[own.next].previous = holder;
  lists_[target].first = holder;
}

void ReverseIndex::validate() const {
  std::size_t unlisted = 0;
  links_.for_each_index([&](Slot holder) { unlisted += target_of(holder) != no_slot ? 1 : 0; });
  lists_.for_each_index([&](Slot target) {
    Slot previous = no_slot;
    for_each_holder(target, [&](Slot holder) {
      check_invariant(links_[holder].target == target && links_[holder].previous == previous,
                      "a list of holders is linked both ways");
      previous = holder;
      --unlisted;
    });
  });
  check_invariant(unlisted == 0, "every linked holder is in its target's list");
}

}  // namespace precept
