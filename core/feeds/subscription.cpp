#include "core/feeds/subscription.hpp"

#include <utility>

namespace precept {

[[gnu::cold]] Subscription::Subscription(Store& store, ChangeLog& log, Filter filter)
    : store_(store), filter_(std::move(filter)), readers_(store, log) {
  // These marks come first, and tell where an entity has been spawned or destroyed.
  readers_.follow(store.entities().alive(), Marks::structure);
  readers_.follow(filter_);
  readers_.clear();
  for_each_match(store, filter_, [&](BlockLanes matches) {
    reported_.insert(matches);
    identities_.make_room(matches.block);
    identities_.remember(matches);
  });
}

const MatchChanges& Subscription::take() {
  readers_.collect();
  const LaneSet& pending = readers_.pending();
  std::uint32_t entered = 0;
  std::uint32_t exited = 0;
  pending.for_each_block([&](BlockLanes changed) {
    const Difference lanes = compare(changed.block);
    entered += count_bits(lanes.entered);
    exited += count_bits(lanes.exited);
    if (lanes.entered == 0) return;
    reported_.make_room(changed.block);
    identities_.make_room(changed.block);
  });
  changes_.entered.reset(entered);
  changes_.exited.reset(exited);

  // Nothing below throws.
  pending.for_each_block([&](BlockLanes changed) {
    const Block block = changed.block;
    const Difference lanes = compare(block);
    if ((lanes.entered | lanes.exited) == 0) return;
    changes_.exited.append({block, lanes.exited}, identities_.generations(block));
    changes_.entered.append({block, lanes.entered}, store_.entities().generations(block));
    reported_.assign({block, (reported_.lanes(block) & ~lanes.exited) | lanes.entered});
    identities_.remember({block, lanes.entered});
  });
  readers_.clear();
  identities_.catch_up();
  return changes_;
}

Subscription::Difference Subscription::compare(Block block) const {
  const LaneMask before = reported_.lanes(block);
  const LaneMask now = join_block(store_, filter_, block);
  const LaneMask marked = before & now & readers_.first_pending().lanes(block);
  const LaneMask gone = marked != 0 ? identities_.gone({block, marked}) : 0;
  const LaneMask kept = before & now & ~gone;
  return {.entered = now & ~kept, .exited = before & ~kept};
}

}  // namespace precept
