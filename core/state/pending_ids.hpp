#pragma once

#include <cstdint>
#include <vector>

#include "core/store/entity_id.hpp"

namespace precept {

/// The entities that one run of a rule has spawned, by the visit that asked for each.
class PendingIds {
 public:
  void clear() noexcept { spawned_.clear(); }
  /// Calls must come by `ordinal`, then by `key`, then in the visit's own order.
  void add(std::uint32_t ordinal, std::uint32_t key, EntityId id) {
    spawned_.push_back({visit_of(ordinal, key), id});
  }

  /// The id for a negative value (see `pending_id`), or 0 if it stands for no entity.
  [[nodiscard]] double resolve(double pending) const;

 private:
  struct Spawned {
    std::uint64_t visit = 0;
    EntityId id = 0;
  };

  static constexpr std::uint64_t visit_of(std::uint64_t ordinal, std::uint64_t key) {
    return (ordinal << 32U) | key;
  }

  std::vector<Spawned> spawned_;
};

}  // namespace precept
