#include "core/commands/record_order.hpp"

#include <algorithm>
#include <utility>

namespace precept {
namespace {

bool same_segment(const double* first, const double* second) {
  return first[record_key] == second[record_key] && first[record_segment] == second[record_segment];
}

/// Merges two ordered runs that lie side by side.
void merge_pair(const RecordOrder::Record* begin, const RecordOrder::Record* middle,
                const RecordOrder::Record* end, RecordOrder::Record* out) {
  const auto before = [](const double* a, const double* b) { return takes_effect_before(a, b); };
  if (middle != end && before(end[-1], *begin)) {
    std::rotate_copy(begin, middle, end, out);
  } else {
    std::merge(begin, middle, middle, end, out, before);
  }
}

}  // namespace

std::span<const RecordOrder::Record> RecordOrder::gather(std::uint32_t term,
                                                         std::span<const CommandBuffer> buffers) {
  std::size_t room = 0;
  for (const CommandBuffer& buffer : buffers) {
    room += buffer.records(term).size() / buffer.record_width(term);
  }
  if (room == 0) return {};
  if (room > records_.size()) records_.resize(room);

  run_ends_.clear();
  Record* const out = records_.data();
  std::size_t count = 0;
  bool cancels = false;
  double last_slot = -1;
  for (const CommandBuffer& buffer : buffers) {
    const std::span<const double> records = buffer.records(term);
    const Record end = records.data() + records.size();
    const std::size_t width = buffer.record_width(term);
    for (Record record = records.data(); record != end; record += width) {
      if (record[record_key] <= last_slot && takes_effect_before(record, out[count - 1])) {
        run_ends_.push_back(std::size_t{count});
      }
      cancels |= record[record_index] < 0;
      last_slot = record[record_key];
      out[count++] = record;
    }
  }
  run_ends_.push_back(std::size_t{count});
  while (run_ends_.size() > 1) merge_runs();
  return {records_.data(), cancels ? drop_cancelled(count) : count};
}

void RecordOrder::merge_runs() {
  merged_.resize(records_.size());
  const Record* in = records_.data();
  std::size_t runs = 0;
  for (std::size_t run = 0, begin = 0; run < run_ends_.size(); run += 2) {
    const std::size_t end = run_ends_[std::min(run + 1, run_ends_.size() - 1)];
    merge_pair(in + begin, in + run_ends_[run], in + end, &merged_[begin]);
    // Where the disorder was local, the result continues the run before it.
    if (begin == 0 || takes_effect_before(merged_[begin], merged_[begin - 1])) ++runs;
    begin = run_ends_[runs - 1] = end;
  }
  run_ends_.resize(runs);
  std::swap(records_, merged_);
}

std::size_t RecordOrder::drop_cancelled(std::size_t count) {
  // A negative index has sorted to the front of its segment.
  Record cancellation = nullptr;
  std::size_t kept = 0;
  for (const Record record : std::span(records_).first(count)) {
    if (record[record_index] < 0) cancellation = record;
    if (cancellation == nullptr || !same_segment(cancellation, record)) records_[kept++] = record;
  }
  return kept;
}

}  // namespace precept
