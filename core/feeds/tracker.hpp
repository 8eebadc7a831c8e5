#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "core/changes/batch.hpp"
#include "core/store/entity_id.hpp"

namespace precept {

/// The part of a feed that follows entities. It remembers what it has reported, and compares that
/// with the present.
class Tracker {
 public:
  virtual ~Tracker() = default;

  /// Fills the batch's lists of entities. `named` are the slots that the feed's resources name. If
  /// it throws, nothing has been reported.
  virtual void take(Batch& batch, std::span<const Slot> named) = 0;
  /// The next take has every member of the batch's component at this index as changed.
  virtual void refresh(std::size_t index) = 0;
  /// Visits, in slot order, the entities introduced and not destroyed as of the last take.
  virtual void for_each_known(
      const std::function<void(EntityId id, std::uint32_t birth)>& visit) const = 0;
};

}  // namespace precept
