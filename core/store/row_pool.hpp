#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/store/aligned_bytes.hpp"

namespace precept {

/// Memory for one component's rows. Rows never move, and the free one with the lowest address is
/// reused first, so that a walk in slot order tends to be a walk in address order.
class RowPool {
 public:
  explicit RowPool(std::uint32_t row_bytes) : row_bytes_(row_bytes) {}

  [[nodiscard]] std::uint32_t row_bytes() const { return row_bytes_; }
  [[nodiscard]] std::uint32_t rows_in_use() const;
  [[nodiscard]] std::size_t bytes() const { return std::size_t{capacity_} * row_bytes_; }

  /// After this, `count` rows can be in use with no more memory.
  void reserve(std::uint32_t count);
  /// Takes a free row, which holds zeros or what its last user left.
  [[nodiscard]] std::byte* acquire();
  void release(const std::byte* row) noexcept;
  /// Frees the slabs that have no row in use.
  void trim() noexcept;

 private:
  struct Slab {
    AlignedBytes bytes;
    std::uint32_t rows = 0;
    std::uint64_t free_rows = 0;
  };

  void add_slab();
  /// How many slabs start at or below `address`.
  [[nodiscard]] std::uint32_t slabs_up_to(const std::byte* address) const;

  std::uint32_t row_bytes_;
  std::uint32_t capacity_ = 0;
  /// In order of their addresses.
  std::vector<Slab> slabs_;
  /// Every slab before this one is full.
  std::uint32_t first_open_ = 0;
};

}  // namespace precept
