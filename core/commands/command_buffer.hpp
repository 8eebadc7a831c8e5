#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/kernel/kernel.hpp"
#include "core/store/aligned_bytes.hpp"
#include "core/store/lanes.hpp"

namespace precept {

/// The structural commands that one thread has issued in the current run of one rule. Clearing
/// keeps the memory.
class alignas(cache_line_bytes) CommandBuffer {
 public:
  explicit CommandBuffer(std::span<const TermShape> terms);

  [[nodiscard]] bool empty() const { return !has_records_ && masks().empty(); }
  [[nodiscard]] std::span<const MaskEntry> masks() const {
    return {masks_.data(), mask_room_.next};
  }
  /// One term's records, end to end, and the doubles in each.
  [[nodiscard]] std::span<const double> records(std::uint32_t term) const {
    return {records_[term].values.data(),
            rooms_[term].next != nullptr ? rooms_[term].next : records_[term].values.data()};
  }
  [[nodiscard]] std::size_t record_width(std::uint32_t term) const { return records_[term].width; }
  [[nodiscard]] std::size_t recorded_doubles() const {
    std::size_t sum = 0;
    for (std::uint32_t term = 0; term < records_.size(); ++term) sum += records(term).size();
    return sum;
  }
  /// By term: where a kernel writes its next record. Each is null until `add_records` is called for
  /// it, and again once cleared.
  [[nodiscard]] RecordRoom* rooms() { return rooms_.data(); }
  [[nodiscard]] MaskRoom* mask_room() { return &mask_room_; }

  void add_mask(const MaskEntry& entry);
  /// The caller must write the header of each, and all of it unless it is a cancellation.
  [[nodiscard]] double* add_records(std::uint32_t term, std::uint32_t count = 1);
  /// These two forget commands that have been carried out at once.
  void drop_masks() noexcept { mask_room_.next = masks_.data(); }
  void drop_records(std::uint32_t term) noexcept { rooms_[term] = {}; }
  void clear() noexcept;
  /// Clears it after a failure, and frees what a rule that ran away may have filled.
  void discard() noexcept;

 private:
  struct Records {
    std::vector<double> values;
    std::size_t width = 0;
  };

  /// The entries, and then the room.
  std::vector<MaskEntry> masks_;
  MaskRoom mask_room_;
  std::vector<Records> records_;
  /// It is padded by a cache line, since each thread writes to its own buffer's all the time.
  std::vector<RecordRoom> rooms_;
  bool has_records_ = false;
};

}  // namespace precept
