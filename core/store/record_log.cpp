#include "core/store/record_log.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace precept {

RecordLog::Cursor::Cursor(RecordLog& log, RecordNumber start) : position(start), log_(log) {
  log.cursors_.push_back(this);
}

RecordLog::Cursor::~Cursor() { std::erase(log_.cursors_, this); }

RecordSpan RecordLog::since(RecordNumber from) const {
  return {values_.data() + offset_of(from), static_cast<std::uint32_t>(end_ - from), width_};
}

void RecordLog::make_room(std::size_t count) {
  const std::uint64_t needed = offset_of(end_) + (std::uint64_t{count} * width_);
  if (needed <= values_.size()) return;
  if (needed > values_.max_size()) throw std::bad_alloc();
  values_.resize(static_cast<std::size_t>(needed));
}

void RecordLog::replace(RecordNumber from, RecordSpan records) noexcept {
  if (from < first_) stored_ = first_ = from;
  const RecordNumber gap = from - std::min(from, end_);
  stored_ += gap;
  first_ += gap;
  std::ranges::copy(records.all_values(), record(from));
  end_ = from + records.count;
  for (Cursor* cursor : cursors_) {
    cursor->position = std::clamp(cursor->position + gap, first_, end_);
  }
}

void RecordLog::limit_backlogs() noexcept {
  for (Cursor* cursor : cursors_) {
    if (std::exchange(cursor->keeping_up, false)) continue;
    RecordNumber start = backlog_start();
    if (cursor->awaited && (cursor->overflowed || end_ - cursor->position > max_awaited_backlog)) {
      start = end_;
    }
    if (cursor->position >= start) continue;
    cursor->position = start;
    cursor->overflowed = true;
  }
}

void RecordLog::set_savepoint() {
  saved_first_.reset();
  if (!has_cursors()) return;
  const std::span<const double> kept = since(first_).all_values();
  saved_values_.assign(kept.begin(), kept.end());
  saved_first_ = first_;
  saved_end_ = end_;
  for (Cursor* cursor : cursors_) cursor->saved_position_ = cursor->position;
}

void RecordLog::restore_savepoint() noexcept {
  const std::optional<RecordNumber> first = std::exchange(saved_first_, std::nullopt);
  if (!first || end_ != saved_end_) return;
  values_.swap(saved_values_);
  stored_ = first_ = *first;
  for (Cursor* cursor : cursors_)
    cursor->position = std::clamp(cursor->saved_position_, first_, end_);
}

void RecordLog::forget_before(RecordNumber limit) noexcept {
  for (const Cursor* cursor : cursors_) limit = std::min(limit, cursor->position);
  first_ = std::max(first_, limit);
  // Each record that moves down is paid for by one that has been forgotten.
  if (first_ - stored_ >= end_ - first_) drop_forgotten();
}

void RecordLog::swap_records(std::vector<double>& values, std::uint32_t& width) noexcept {
  drop_forgotten();
  std::swap(values_, values);
  std::swap(width_, width);
}

void RecordLog::drop_forgotten() noexcept {
  if (stored_ != first_) std::ranges::copy(since(first_).all_values(), values_.data());
  stored_ = first_;
}

}  // namespace precept
