#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/store/lanes.hpp"

namespace precept {

/// A value for each slot, in pages made on demand. Values start as `T{}` and never move.
template <class T>
class SlotTable {
 public:
  [[nodiscard]] bool has_room(Block block) const {
    return page_of(block) < pages_.size() && pages_[page_of(block)];
  }

  void make_room(Block block) {
    const PageIndex page = page_of(block);
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<Values>();
  }

  /// Every slot with room is below this.
  [[nodiscard]] Slot limit() const { return static_cast<Slot>(pages_.size()) * slots_per_page; }

  /// There must be room for the slot. A block's values lie side by side.
  [[nodiscard]] T& operator[](Slot slot) {
    return (*pages_[slot / slots_per_page])[slot % slots_per_page];
  }
  [[nodiscard]] const T& operator[](Slot slot) const {
    return (*pages_[slot / slots_per_page])[slot % slots_per_page];
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t bytes = 0;
    for (const auto& page : pages_) bytes += page ? sizeof(Values) : 0;
    return bytes;
  }

 private:
  using Values = std::array<T, slots_per_page>;

  std::vector<std::unique_ptr<Values>> pages_;
};

}  // namespace precept
