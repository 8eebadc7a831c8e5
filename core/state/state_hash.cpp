#include "core/state/state_hash.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/store/digest.hpp"
#include "core/store/record_digest.hpp"
#include "core/store/row_digest.hpp"
#include "core/store/values.hpp"

// Where order must not matter, or parts are kept, digests are summed.

namespace precept {
namespace {

constexpr std::uint32_t most_unhashed_ticks = 64;

/// The digest of the id allocator's state in one block. `generations` has the last digest, since
/// which only the `changed` lanes have changed.
[[gnu::noinline]] std::uint64_t hash_slots(const State& state, BlockLanes changed,
                                           RowDigest& generations) {
  static constexpr std::array<FieldLayout, 1> fields{{{Storage::u32}}};
  const Entities& entities = state.store.entities();
  const Block block = changed.block;
  const LaneMask living = entities.alive().lanes(block);
  // Replicas that have come to one state by different batches differ in their dead.
  const LaneMask counted = entities.is_reached(block) ? all_lanes : living;
  const std::uint64_t values =
      generations.update(reinterpret_cast<const std::byte*>(entities.generations(block)), fields,
                         counted, changed.lanes, state.handles);
  if (counted == 0) return 0;
  Digest digest;
  digest.add(block).add(living).add(entities.adopted(block)).add(values);
  if (living == 0) return digest.value();
  std::uint64_t family = 0;
  for (const ComponentId id : entities.family_of(block)) {
    family += id != Entities::any_mix ? state.store.component(id).definition.fingerprint : 1;
  }
  return digest.add(family).value();
}

/// The digest of one block of a component, or with null of the allocator.
std::uint64_t hash_block(const State& state, const Component* component, BlockLanes changed,
                         RowDigest& row) {
  if (component == nullptr) return hash_slots(state, changed, row);
  const Block block = changed.block;
  const LaneMask members = component->set.lanes(block);
  const std::uint64_t values =
      row.update(component->set.row(block), component->definition.layout.fields, members,
                 changed.lanes, state.handles);
  if (members == 0) return 0;
  return Digest().add(component->definition.fingerprint + block).add(members).add(values).value();
}

std::uint64_t hash_resource(const Resource& resource, const Handles& handles) {
  if (resource.at_defaults()) return 0;
  Digest digest;
  digest.add(resource.definition.fingerprint);
  if (resource.cell.present == 0) return digest.value();
  auto buffer = resource.buffers.begin();
  for (const FieldLayout& field : resource.definition.layout.fields) {
    if (field.meaning == Meaning::buffer) {
      digest.add((buffer++)->digest());
    } else {
      digest_value(digest, field.meaning, read_field(resource.cell.row, field, 0), handles);
    }
  }
  return digest.value();
}

/// Between ticks, every unexpired record has the same time left.
std::uint64_t hash_event(const EventLog& event, const Handles& handles) {
  const RecordSpan records = event.unexpired();
  if (records.count == 0) return 0;
  Digest digest;
  digest.add(event.definition.fingerprint).add(records.count);
  for (std::uint32_t index = 0; index < records.count; ++index) {
    digest_record(digest, event.definition.layout, records[index], handles);
  }
  return digest.value();
}

/// `blocks` is the sum over the blocks of the allocator and of the components.
std::uint64_t hash_with_blocks(const State& state, std::uint64_t blocks) {
  const Store& store = state.store;
  std::uint64_t sum = blocks;
  for (ResourceId id = 0; id < store.resource_count(); ++id) {
    sum += hash_resource(store.resource(id), state.handles);
  }
  for (EventId id = 0; id < state.event_count(); ++id) {
    sum += hash_event(state.event(id), state.handles);
  }
  return Digest().add(store.entities().origin()).add(sum).value();
}

}  // namespace

std::uint64_t hash_state(const State& state) {
  std::uint64_t sum = 0;
  const auto add = [&](const Component* component, Block block) {
    RowDigest row;
    sum += hash_block(state, component, {block, all_lanes}, row);
  };
  state.store.entities().for_each_block([&](Block block) { add(nullptr, block); });
  for (ComponentId id = 0; id < state.store.component_count(); ++id) {
    const Component& component = state.store.component(id);
    if (component.presentation) continue;
    component.set.for_each_block([&](BlockLanes members) { add(&component, members.block); });
  }
  return hash_with_blocks(state, sum);
}

/// The digests of one set's blocks, and their sum.
class StateHasher::SetDigests {
 public:
  /// Without a component, it is for the living.
  SetDigests(State& state, Component* component)
      : state_(state),
        component_(component),
        reader_(state.changes,
                component != nullptr ? component->set : state.store.entities().alive()) {}

  /// Brings the sum up to date with the set's marks.
  std::uint64_t catch_up() {
    reader_.collect();
    reader_.pending().for_each_block([&](BlockLanes changed) { update(changed); });
    reader_.clear();
    return sum_;
  }

  // It is inlined throughout because this folder is built for size.
  [[gnu::flatten, gnu::noinline]] void update(BlockLanes changed) {
    if (kept_.lanes(changed.block) == 0) kept_.insert({changed.block, all_lanes});
    Kept& kept = *reinterpret_cast<Kept*>(kept_.row(changed.block));
    const std::uint64_t digest = hash_block(state_, component_, changed, kept.row);
    sum_ += digest - std::exchange(kept.digest, digest);
  }

 private:
  /// A new row's zeros are those of an empty block.
  struct alignas(16) Kept {
    RowDigest row;
    std::uint64_t digest = 0;
  };

  const State& state_;
  const Component* component_;
  ChangeLog::SetReader reader_;
  /// It has the blocks that have ever been hashed.
  BlockSet kept_{sizeof(Kept)};
  std::uint64_t sum_ = 0;
};

StateHasher::StateHasher(State& state)
    : state_(state), living_(std::make_unique<SetDigests>(state, nullptr)) {}

StateHasher::~StateHasher() = default;

std::uint64_t StateHasher::hash() {
  unhashed_ticks_ = 0;
  while (lacks_components()) {
    Component& component = state_.store.component(static_cast<ComponentId>(components_.size()));
    components_.push_back(
        component.presentation ? nullptr : std::make_unique<SetDigests>(state_, &component));
  }
  // The dead of a block count once it is reached, which leaves no mark.
  const Entities& entities = state_.store.entities();
  const std::uint32_t former = std::exchange(reach_, entities.reach());
  const Block first = block_of(entities.origin() * slots_per_origin);
  for (std::uint32_t index = std::min(former, reach_); index < std::max(former, reach_); ++index) {
    living_->update({first + index, all_lanes});
  }
  std::uint64_t sum = living_->catch_up();
  for (const auto& digests : components_) sum += digests ? digests->catch_up() : 0;
  return hash_with_blocks(state_, sum);
}

bool StateHasher::has_lapsed() noexcept { return ++unhashed_ticks_ > most_unhashed_ticks; }

}  // namespace precept
