#include "core/events/event_log.hpp"

#include "core/store/values.hpp"

namespace precept {

std::span<double> EventLog::emit(std::span<const double> values) {
  records_.make_room(1);
  const std::span record(records_.append(), values.size());
  for (std::size_t field = 0; field < record.size(); ++field) {
    record[field] = as_stored(definition.layout.fields[field].storage, values[field]);
  }
  return record;
}

void EventLog::end_tick() noexcept {
  records_.limit_backlogs();
  expire(tick_start_, records_.end());
}

void EventLog::replace(RecordNumber from, RecordSpan records,
                       std::uint32_t from_last_tick) noexcept {
  records_.replace(from, records);
  expire(from, from + from_last_tick);
}

void EventLog::expire(RecordNumber tick_start, RecordNumber tick_end) noexcept {
  dropped_end_ = 0;
  last_tick_start_ = tick_start;
  last_tick_end_ = tick_end;
  first_unexpired_ = scope_ == EventScope::tick ? last_tick_end_ : last_tick_start_;
  records_.forget_before(last_tick_start_);
}

void EventLog::keep_latest(std::uint32_t count) noexcept {
  if (records_.end() - first_unexpired_ <= count) return;
  first_unexpired_ = dropped_end_ = records_.end() - count;
  last_tick_start_ = std::max(last_tick_start_, first_unexpired_);
  last_tick_end_ = std::max(last_tick_end_, first_unexpired_);
  records_.limit_backlogs();
  records_.forget_before(std::min(first_unexpired_, last_tick_start_));
}

RecordSpan EventLog::last_tick() const {
  RecordSpan emitted = records_.since(last_tick_start_);
  emitted.count = static_cast<std::uint32_t>(last_tick_end_ - last_tick_start_);
  return emitted;
}

}  // namespace precept
