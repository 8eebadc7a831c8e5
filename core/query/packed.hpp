#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/store/aligned_bytes.hpp"
#include "core/store/block_set.hpp"
#include "core/store/entities.hpp"
#include "core/store/lanes.hpp"
#include "core/store/layout.hpp"
#include "core/store/slot_table.hpp"

namespace precept {

/// Writes the entities' ids side by side. `generations` are their block's own.
void write_ids(BlockLanes entities, const std::uint32_t* generations, double* out) noexcept;

/// How many of `ids`, from the front, are those of the slots from `first` on, which have these
/// `generations`.
[[nodiscard]] std::uint32_t count_ids_from(Slot first, const std::uint32_t* generations,
                                           std::span<const double> ids) noexcept;

/// A list of entities in slot order, ready to be viewed as typed arrays: their ids, and perhaps a
/// column for each field of one component. Arrays are aligned to 16 bytes and valid until the
/// list is next filled, which reuses its memory unless that is large and far more than it needs.
class Packed {
 public:
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] std::span<const double> ids() const;
  /// `size()` values of the field's storage type. Every NaN has the same bits.
  [[nodiscard]] const std::byte* column(std::uint32_t field) const { return columns_[field]; }

  /// Empties the list and makes room for `count` entities, with columns if there is a `layout`.
  void reset(std::uint32_t count, const Layout* layout = nullptr);
  /// `generations` are the block's own, and `row` is read only if there are columns.
  void append(BlockLanes entities, const std::uint32_t* generations,
              const std::byte* row = nullptr) noexcept;

  /// Appends one id, to a list with no columns.
  void append(EntityId id) noexcept;

  /// Empties the list and frees its memory, if that is more than so much.
  void trim(std::size_t most_kept_bytes = largest_kept_bytes) noexcept {
    if (capacity_bytes_ > most_kept_bytes) free();
  }

  /// As `reset`, for a list that `gather` fills.
  void reset_to_gather(std::uint32_t count, const Layout& layout);
  /// Fills the list with members of `set`, by rising block. Their ids are worked out when first
  /// asked for, so their `generations` must stay as they are while the list is in use.
  void gather(std::span<const BlockLanes> members, const BlockSet& set,
              const SlotTable<std::uint32_t>& generations) noexcept;
  /// The same for rising slots, whose ids it works out at once.
  void gather(std::span<const Slot> members, const BlockSet& set,
              const Entities& entities) noexcept;
  /// The entities' slots, for a list that `gather` has filled.
  [[nodiscard]] std::span<const Slot> slots() const { return {slots_.data(), size_}; }

 private:
  static constexpr std::size_t largest_kept_bytes = 1U << 20U;

  void free() noexcept;
  void gather_columns(const BlockSet& set) noexcept;

  AlignedBytes bytes_;
  std::size_t capacity_bytes_ = 0;
  std::uint32_t size_ = 0;
  std::span<const FieldLayout> fields_;
  std::vector<std::byte*> columns_;
  std::vector<Slot> slots_;
  /// Set while the ids are still to be written.
  mutable const SlotTable<std::uint32_t>* generations_ = nullptr;
};

}  // namespace precept
