#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/state/state.hpp"

namespace precept {

/// The hash of the data, the unexpired records and the id allocator. Definitions count by name, and
/// only while they differ from newly added ones. Strings count by content, and objects and
/// presentation components not at all. It reads the whole state, and allocates nothing.
[[nodiscard]] std::uint64_t hash_state(const State& state);

/// Gives `hash_state` at a cost in proportion to what has changed, by keeping a digest of each
/// block. It watches every set that it hashes, and must not outlive a version of any definition.
class StateHasher {
 public:
  explicit StateHasher(State& state);
  ~StateHasher();

  /// Whether the next `hash` will start to watch a component.
  [[nodiscard]] bool lacks_components() const {
    return components_.size() < state_.store.component_count();
  }
  /// If this throws, the hasher is of no more use.
  [[nodiscard]] std::uint64_t hash();
  /// Call after each tick. Says whether hashes are so rare that marking changes costs more than it
  /// saves.
  [[nodiscard]] bool has_lapsed() noexcept;

 private:
  class SetDigests;

  State& state_;
  std::unique_ptr<SetDigests> living_;
  /// Null for a presentation component.
  std::vector<std::unique_ptr<SetDigests>> components_;
  /// `Entities::reach` at the last hash.
  std::uint32_t reach_ = 0;
  std::uint32_t unhashed_ticks_ = 0;
};

}  // namespace precept
