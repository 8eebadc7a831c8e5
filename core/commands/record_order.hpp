#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/commands/command_buffer.hpp"

namespace precept {

inline bool takes_effect_before(const double* first, const double* second) {
  if (first[record_key] != second[record_key]) return first[record_key] < second[record_key];
  if (first[record_segment] != second[record_segment]) {
    return first[record_segment] < second[record_segment];
  }
  return first[record_index] < second[record_index];
}

/// Puts records in the order in which they take effect. Kernels write them in long ordered runs,
/// one for each path, page and thread, so it merges runs and keeps its memory between calls.
class RecordOrder {
 public:
  using Record = const double*;

  /// The term's records, without the cancelled ones. Valid until the next call.
  std::span<const Record> gather(std::uint32_t term, std::span<const CommandBuffer> buffers);

 private:
  /// Merges the runs in pairs.
  void merge_runs();
  /// Returns how many of the first `count` are left.
  std::size_t drop_cancelled(std::size_t count);

  /// The records in order, and the output of a merge. Neither shrinks.
  std::vector<Record> records_;
  std::vector<Record> merged_;
  std::vector<std::size_t> run_ends_;
};

}  // namespace precept
