#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace precept {

/// Records end to end, each of `width` doubles. The width may be 0.
struct RecordSpan {
  const double* values = nullptr;
  std::uint32_t count = 0;
  std::uint32_t width = 0;

  [[nodiscard]] std::span<const double> operator[](std::uint32_t index) const {
    return {values + (std::size_t{index} * width), width};
  }
  [[nodiscard]] std::span<const double> all_values() const {
    return {values, std::size_t{count} * width};
  }
};

/// Counts a log's records from 0, the forgotten ones too.
using RecordNumber = std::uint64_t;

/// The most records that are kept for a reader that has stopped reading.
inline constexpr std::uint32_t max_backlog = 1U << 20U;
/// Wide records are fewer: 64 MiB of them.
inline constexpr std::uint32_t max_backlog_values = 1U << 23U;

/// The most records that are kept for a cursor that is `awaited`.
inline constexpr std::uint32_t max_awaited_backlog = 1U << 16U;

/// A queue of records with any number of readers.
class RecordLog {
 public:
  /// Keeps the records from `position` on from being forgotten. The log must outlive it.
  class Cursor {
   public:
    Cursor(RecordLog& log, RecordNumber start);
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor();

    RecordNumber position;
    /// Spares the cursor from the next `limit_backlogs`.
    bool keeping_up = false;
    /// Set when records that it had not read are dropped, until its reader has been told.
    bool overflowed = false;
    /// Its reader may never come, so past `max_awaited_backlog` it keeps nothing.
    bool awaited = false;

   private:
    friend RecordLog;

    RecordLog& log_;
    RecordNumber saved_position_ = position;
  };

  explicit RecordLog(std::uint32_t width) : width_(width) {}
  RecordLog(const RecordLog&) = delete;
  RecordLog& operator=(const RecordLog&) = delete;

  [[nodiscard]] bool has_cursors() const { return !cursors_.empty(); }
  [[nodiscard]] RecordNumber first() const { return first_; }
  [[nodiscard]] RecordNumber end() const { return end_; }
  /// Where the records start that a reader keeps once it has stopped reading.
  [[nodiscard]] RecordNumber backlog_start() const {
    const std::uint32_t most = std::min(max_backlog, max_backlog_values / std::max(width_, 1U));
    return end_ > most ? end_ - most : 0;
  }
  /// The records from `from`, which is at least `first()`. Valid until the log next changes.
  [[nodiscard]] RecordSpan since(RecordNumber from) const;
  [[nodiscard]] double* record(RecordNumber number) { return values_.data() + offset_of(number); }

  /// After this, `count` more records can be appended.
  void make_room(std::size_t count);
  /// Adds `count` records, for which there must be room. The caller writes all of them, before or
  /// after.
  double* append(std::size_t count = 1) noexcept {
    return record(std::exchange(end_, end_ + count));
  }

  /// Makes these the records from number `from` on, and the last. There must be room to append
  /// them. If `from` is past the end, the earlier records and the cursors are renumbered to lead up
  /// to it. Cursors that this leaves outside the log move to its nearer end.
  void replace(RecordNumber from, RecordSpan records) noexcept;

  /// Remembers the records and where the cursors are, if there are any.
  void set_savepoint();
  /// Goes back to the last `set_savepoint`, and forgets it. If `end()` has moved since, it only
  /// forgets it.
  void restore_savepoint() noexcept;

  /// Trades the records from `first()` on for as many of another width.
  void swap_records(std::vector<double>& values, std::uint32_t& width) noexcept;

  /// Moves the cursors that are not keeping up on to `backlog_start()`, as an overflow.
  void limit_backlogs() noexcept;
  /// Forgets the records before `limit` that no cursor keeps.
  void forget_before(RecordNumber limit) noexcept;

  [[nodiscard]] std::size_t bytes() const { return values_.capacity() * sizeof(double); }

 private:
  [[nodiscard]] std::size_t offset_of(RecordNumber number) const {
    return static_cast<std::size_t>(number - stored_) * width_;
  }

  void drop_forgotten() noexcept;

  std::uint32_t width_;
  /// The records from `stored_` to `end_`, of which those before `first_` are forgotten; and then
  /// the room.
  std::vector<double> values_;
  RecordNumber stored_ = 0;
  RecordNumber first_ = 0;
  RecordNumber end_ = 0;
  std::vector<Cursor*> cursors_;
  /// The records from `saved_first_` on, as of `set_savepoint`.
  std::vector<double> saved_values_;
  std::optional<RecordNumber> saved_first_;
  RecordNumber saved_end_ = 0;
};

}  // namespace precept
