#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/store/handles.hpp"
#include "core/store/record_log.hpp"
#include "core/store/store.hpp"

namespace precept {

/// A rule's cursor on the removals of one component, which are logged while it has a reader. It
/// starts with none. If a tick ends and it has not been cleared since the one before, it keeps only
/// a backlog of the latest.
class RemovalReader {
 public:
  RemovalReader(Store& store, ComponentId component);
  RemovalReader(const RemovalReader&) = delete;
  RemovalReader& operator=(const RemovalReader&) = delete;
  ~RemovalReader();

  /// Oldest first. A record is the entity's id and then the component's last fields. Valid until
  /// the next removal or `clear`.
  [[nodiscard]] RecordSpan pending() const { return component_.removals.since(cursor_->position); }
  /// Fills `order` with the positions in `pending()`, by slot and then oldest first.
  void sort(std::vector<std::uint32_t>& order) const;
  void clear() noexcept;
  /// Leaves the latest `count` records pending, or all that the log has if those are fewer.
  void rewind(std::uint32_t count) noexcept;
  /// The cursor in the log, whose flags a save keeps.
  [[nodiscard]] RecordLog::Cursor& cursor() { return *cursor_; }

  /// A `Digest` of the pending records in sorted order: of each one's id, then `digest_record`.
  [[nodiscard]] std::uint64_t hash(const Handles& handles) const;

 private:
  Component& component_;
  std::optional<RecordLog::Cursor> cursor_;
};

}  // namespace precept
