#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/changes/removal_reader.hpp"
#include "core/events/event_log.hpp"
#include "core/visit/query_plan.hpp"

namespace precept {

/// The numbers are part of the hash.
enum class CursorKind : std::uint8_t { added, changed, removed, event };

/// What a cursor follows.
struct CursorSource {
  CursorKind kind = CursorKind::added;
  /// For `changed` alone.
  bool on_resource = false;
  /// Of the component, resource or event.
  std::uint32_t id = 0;

  bool operator==(const CursorSource&) const = default;
  [[nodiscard]] const Definition& definition(const State& state) const;
};

/// A copy of what a cursor has pending.
struct CursorImage {
  CursorSource source;
  /// For `added` and `changed` on a component: members, by rising block.
  std::vector<BlockLanes> pending = {};
  /// For the rest: how many of the latest records, or 1 for the resource.
  std::uint32_t unread = 0;
  /// For removals: some have been dropped, and the rule has yet to be told.
  bool overflowed = false;
};

/// What has happened to one definition since a rule last ran. It has exactly one reader.
struct RuleCursor {
  CursorSource source;
  const Definition* definition = nullptr;
  std::unique_ptr<ChangeLog::SetReader> members = {};
  std::unique_ptr<ChangeLog::ResourceReader> resource = {};
  std::unique_ptr<RemovalReader> removals = {};
  std::optional<EventReader> records = {};

  /// For removals and records.
  [[nodiscard]] bool& overflowed() {
    return records ? records->overflowed : removals->cursor().overflowed;
  }
};

/// A rule's cursors: one for each kind and definition, however many terms read it. They never move.
class Cursors {
 public:
  Cursors(State& state, const QueryPlan& plan);
  /// For a rule that is yet to come. They start as new ones do.
  Cursors(State& state, std::span<const CursorImage> images);

  [[nodiscard]] bool empty() const { return cursors_.empty(); }
  [[nodiscard]] std::span<const RuleCursor> all() const { return cursors_; }
  /// Null for a term that reads none. A term with `Since::updated` also has one of the adds that it
  /// leaves out, which is that of the same term with `Since::added`.
  [[nodiscard]] const RuleCursor* of(const Term& term, Since since) const;

  /// Brings them up to date. Returns false if a resource that must have changed has not.
  [[nodiscard]] bool collect();
  /// Moves them past all that was collected.
  void advance() noexcept;
  /// After the rule's commands have been applied.
  void forget_own_updates();

  [[nodiscard]] std::vector<CursorImage> image();
  /// Leaves each with what its image has pending, or if it has none, as if new. Their readers must
  /// have room to collect.
  void rewind(std::span<const CursorImage> images) noexcept;

  /// Leaves nothing pending on those of the named resources that have their defaults.
  void catch_up(std::span<const std::string> resources) noexcept;
  /// One that has been advanced in this tick past records that were dropped, or null.
  [[nodiscard]] RuleCursor* find_overflow() noexcept;

  /// Swaps readers with the cursors of `other` that have the same kind and definition.
  void take_over(Cursors& other) noexcept;
  /// A sum over those that have anything pending. `owner` is a digest of the rule's name.
  [[nodiscard]] std::uint64_t hash(std::uint64_t owner, const Handles& handles) const;

 private:
  /// Returns the one that there is, if any. Otherwise there must be room in `cursors_`.
  RuleCursor& open(CursorSource source, State& state);

  std::vector<RuleCursor> cursors_;
  /// The `changed` cursors on what the rule writes.
  std::vector<RuleCursor*> self_written_;
};

}  // namespace precept
