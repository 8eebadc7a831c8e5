#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "core/store/definition.hpp"
#include "core/store/record_log.hpp"

namespace precept {

/// When the records that a tick's rules emit expire: as the next tick ends, or as their own does.
/// Records emitted between ticks always expire as the next one ends.
enum class EventScope : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/events/event_scopes.def"
#undef ENUMERATOR
};

/// One event's records, in the order emitted. A record has a double for each field.
class EventLog {
 public:
  EventLog(Definition described, EventScope scope)
      : definition(std::move(described)),
        scope_(scope),
        records_(static_cast<std::uint32_t>(definition.layout.fields.size())) {}

  /// Converts each value to its field's storage, and returns the record as it is kept.
  std::span<double> emit(std::span<const double> values);

  void start_tick() noexcept { tick_start_ = records_.end(); }
  void end_tick() noexcept;
  /// For a replica that never ticks: expires all but the latest `count` records.
  void keep_latest(std::uint32_t count) noexcept;

  /// The records before this were expired by `keep_latest`, since the last tick or `replace`.
  [[nodiscard]] RecordNumber dropped_end() const { return dropped_end_; }
  [[nodiscard]] RecordNumber first_unexpired() const { return first_unexpired_; }
  /// These two are valid until the next record is emitted or a tick ends.
  [[nodiscard]] RecordSpan unexpired() const { return records_.since(first_unexpired_); }
  /// What the last tick's rules emitted, expired or not.
  [[nodiscard]] RecordSpan last_tick() const;

  /// The number of the first of those. The records from there on are all of the event's state.
  [[nodiscard]] RecordNumber last_tick_start() const { return last_tick_start_; }
  /// What has been emitted since the last tick ended.
  [[nodiscard]] RecordSpan inputs() const { return records_.since(last_tick_end_); }
  /// Between ticks: `RecordLog::replace`, with the last tick's `from_last_tick` and then inputs.
  void replace(RecordNumber from, RecordSpan records, std::uint32_t from_last_tick) noexcept;

  /// Expired records stay here while a feed's cursor keeps them.
  [[nodiscard]] const RecordLog& records() const { return records_; }
  [[nodiscard]] RecordLog& records() { return records_; }

  Definition definition;

 private:
  void expire(RecordNumber tick_start, RecordNumber tick_end) noexcept;

  EventScope scope_;
  RecordLog records_;
  RecordNumber first_unexpired_ = 0;
  RecordNumber dropped_end_ = 0;
  RecordNumber tick_start_ = 0;
  RecordNumber last_tick_start_ = 0;
  RecordNumber last_tick_end_ = 0;
};

/// A rule's cursor on an event. Every unexpired record starts out unread.
class EventReader {
 public:
  explicit EventReader(const EventLog& log) : log_(&log), position_(log.dropped_end()) {}

  /// Valid until the next record is emitted or a tick ends, whether or not it is cleared. Its
  /// count is all of the reader's state.
  [[nodiscard]] RecordSpan unread() const {
    return log_->records().since(std::max(position_, log_->first_unexpired()));
  }
  void clear() noexcept {
    overflowed |= position_ < log_->dropped_end();
    position_ = log_->records().end();
  }
  /// Leaves the latest `count` records unread, or all that are unexpired if those are fewer.
  void rewind(std::uint32_t count) noexcept {
    position_ = log_->records().end() - std::min(count, log_->unexpired().count);
    overflowed = false;
  }

  /// Set when it is cleared after `keep_latest` has dropped records that it had not read.
  bool overflowed = false;

 private:
  const EventLog* log_;
  RecordNumber position_;
};

}  // namespace precept
