#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/changes/change_log.hpp"
#include "core/changes/removal_reader.hpp"
#include "core/events/event_log.hpp"
#include "core/visit/query_plan.hpp"

namespace precept {

/// The numbers are part of the hash.
enum class CursorKind : std::uint8_t { added, changed, removed, event };

/// What has happened to one definition since a rule last ran. It has exactly one reader.
struct RuleCursor {
  CursorKind kind = CursorKind::added;
  const Definition* definition = nullptr;
  std::unique_ptr<ChangeLog::SetReader> members = {};
  std::unique_ptr<ChangeLog::ResourceReader> resource = {};
  std::unique_ptr<RemovalReader> removals = {};
  std::optional<EventReader> records = {};
};

/// A rule's cursors: one for each kind and definition, however many terms read it. They never move.
class Cursors {
 public:
  Cursors(State& state, const QueryPlan& plan);

  [[nodiscard]] bool empty() const { return cursors_.empty(); }
  [[nodiscard]] std::span<const RuleCursor> all() const { return cursors_; }
  /// Null for a term that reads none.
  [[nodiscard]] const RuleCursor* of(std::uint32_t term) const { return by_term_[term]; }

  /// Brings them up to date. Returns false if a resource that must have changed has not.
  [[nodiscard]] bool collect();
  /// Moves them past all that was collected.
  void advance() noexcept;
  /// After the rule's commands have been applied.
  void forget_own_updates();

  /// Swaps readers with the cursors of `other` that have the same kind and definition.
  void take_over(Cursors& other) noexcept;
  /// A sum over those that have anything pending. `owner` is a digest of the rule's name.
  [[nodiscard]] std::uint64_t hash(std::uint64_t owner, const Handles& handles) const;

 private:
  [[nodiscard]] RuleCursor* find(CursorKind kind, const Definition* definition);

  std::vector<RuleCursor> cursors_;
  std::vector<RuleCursor*> by_term_;
  /// The `changed` cursors on what the rule writes.
  std::vector<RuleCursor*> self_written_;
};

}  // namespace precept
