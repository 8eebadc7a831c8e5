#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/store/geometry.hpp"

namespace precept {

/// A record of fixed size for each of some slots, in slot order. Its memory goes by their count,
/// however far apart they are. The slots that are given to a call must rise.
class SlotList {
 public:
  explicit SlotList(std::uint32_t record_bytes) : record_bytes_(record_bytes) {}

  [[nodiscard]] std::span<const Slot> slots() const { return slots_; }
  /// The record of the slot at this position in `slots()`. It is not aligned.
  [[nodiscard]] std::byte* record(std::size_t place) {
    return records_.data() + (place * record_bytes_);
  }
  [[nodiscard]] const std::byte* record(std::size_t place) const {
    return records_.data() + (place * record_bytes_);
  }

  /// The place of the first slot, from place `from` on, that is not below this one.
  [[nodiscard]] std::uint32_t find(Slot slot, std::uint32_t from = 0) const {
    if (from == slots_.size() || slots_[from] >= slot) return from;
    // The halves cannot be predicted, so neither is a branch.
    const Slot* below = &slots_[from];
    for (std::size_t count = slots_.size() - from; count > 1; count -= count / 2) {
      below += (count / 2) & -static_cast<std::size_t>(below[count / 2] < slot);
    }
    return static_cast<std::uint32_t>(below + 1 - slots_.data());
  }

  /// Writes the place of each. They must all be there.
  void find(std::span<const Slot> slots, std::uint32_t* places) const;

  /// After this, `insert` can add so many.
  void make_room(std::size_t more);
  /// Removes slots, which must all be in the list.
  void erase(std::span<const Slot> slots) noexcept;
  /// Adds slots, none of which may be in the list. Their records hold no meaning until written.
  void insert(std::span<const Slot> slots) noexcept;

 private:
  void move(std::size_t from, std::size_t to, std::size_t count) noexcept;
  void resize(std::size_t count) noexcept;

  std::uint32_t record_bytes_;
  std::vector<Slot> slots_;
  std::vector<std::byte> records_;
};

}  // namespace precept
