#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/store/lanes.hpp"

namespace precept {

/// `PerPage` values for each page, made on demand. Values start as `T{}` and never move.
template <class T, std::uint32_t PerPage>
class PagedTable {
 public:
  [[nodiscard]] bool has_room(Block block) const {
    return page_of(block) < pages_.size() && pages_[page_of(block)];
  }

  void make_room(Block block) {
    const PageIndex page = page_of(block);
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<Values>();
  }

  /// There must be room for the index. A page's values lie side by side.
  [[nodiscard]] T& operator[](std::uint32_t index) {
    return (*pages_[index / PerPage])[index % PerPage];
  }
  [[nodiscard]] const T& operator[](std::uint32_t index) const {
    return (*pages_[index / PerPage])[index % PerPage];
  }

  /// Calls `visit(index)` for each that has room, lowest first.
  template <class Visit>
  void for_each_index(const Visit& visit) const {
    for (PageIndex page = 0; page < pages_.size(); ++page) {
      if (!pages_[page]) continue;
      for (std::uint32_t place = 0; place < PerPage; ++place) visit((page * PerPage) + place);
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t bytes = 0;
    for (const auto& page : pages_) bytes += page ? sizeof(Values) : 0;
    return bytes;
  }

 private:
  using Values = std::array<T, PerPage>;

  std::vector<std::unique_ptr<Values>> pages_;
};

template <class T>
using SlotTable = PagedTable<T, slots_per_page>;
template <class T>
using BlockTable = PagedTable<T, blocks_per_page>;

}  // namespace precept
