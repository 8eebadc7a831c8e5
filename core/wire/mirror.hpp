#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/changes/batch.hpp"
#include "core/store/block_set.hpp"

namespace precept {

/// Calls `visit` with a zero of the unsigned type that is as wide as the storage.
template <class Visit>
void with_width(Storage storage, const Visit& visit) {
  switch (bytes_of(storage)) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    case 4:
      return visit(std::uint32_t{});
    default:
      return visit(std::uint64_t{});
  }
}

/// Replaces `slots` with those of a list's entities.
void list_slots(const Packed& list, std::vector<Slot>& slots);

/// A copy of one component as a feed has reported it.
class Mirror {
 public:
  explicit Mirror(const Definition& mirrored)
      : definition(mirrored), set_(mirrored.layout.row_bytes) {}

  [[nodiscard]] const BlockSet& set() const { return set_; }
  /// Copies one field of these members, which rise, side by side to `out`.
  void gather(std::span<const Slot> slots, std::uint32_t field, std::byte* out) const;
  /// Takes in the next batch. If it throws, the call can be repeated.
  void update(const ComponentChanges& changes, std::vector<Slot>& scratch);

  const Definition& definition;

 private:
  void scatter(std::span<const Slot> slots, const Packed& list) noexcept;

  BlockSet set_;
};

}  // namespace precept
