#include "core/visit/cursors.hpp"

#include <tuple>
#include <utility>

#include "core/store/digest.hpp"

namespace precept {
namespace {

std::optional<CursorKind> cursor_kind(const Term& term) {
  if (term.subject == Subject::event) return CursorKind::event;
  if (term.subject == Subject::removed) return CursorKind::removed;
  if (term.since == Since::ever) return std::nullopt;
  return term.since == Since::added ? CursorKind::added : CursorKind::changed;
}

void open_reader(RuleCursor& cursor, const Term& term, State& state) {
  const std::uint32_t id = term.definitions.front();
  if (cursor.kind == CursorKind::event) {
    cursor.records.emplace(state.event(id));
  } else if (cursor.kind == CursorKind::removed) {
    cursor.removals = std::make_unique<RemovalReader>(state.store, id);
  } else if (term.subject == Subject::resource) {
    cursor.resource =
        std::make_unique<ChangeLog::ResourceReader>(state.changes, state.store.resource(id));
  } else {
    // A rule that takes the cursor over may write what this one does not, so it is always apart.
    cursor.members = std::make_unique<ChangeLog::SetReader>(
        state.changes, state.store.component(id).set,
        cursor.kind == CursorKind::added ? Marks::structure : Marks::all_apart);
  }
}

/// 0 if nothing is pending.
std::uint64_t digest_pending(const RuleCursor& cursor, const Handles& handles) {
  if (cursor.members) return cursor.members->hash();
  if (cursor.resource) return cursor.resource->pending() ? 1 : 0;
  return cursor.removals ? cursor.removals->hash(handles) : cursor.records->unread().count;
}

}  // namespace

Cursors::Cursors(State& state, const QueryPlan& plan) : by_term_(plan.terms.size()) {
  std::size_t most = 0;
  for (const Term& term : plan.terms) most += cursor_kind(term) ? 1 : 0;
  cursors_.reserve(most);
  for (std::uint32_t index = 0; index < plan.terms.size(); ++index) {
    const Term& term = plan.terms[index];
    const std::optional<CursorKind> kind = cursor_kind(term);
    if (!kind) continue;
    RuleCursor*& cursor = by_term_[index];
    cursor = find(*kind, &plan.definition(index));
    if (cursor != nullptr) continue;
    cursor = &cursors_.emplace_back(RuleCursor{*kind, &plan.definition(index)});
    open_reader(*cursor, term, state);
    if (kind == CursorKind::changed && plan.writes(term)) self_written_.push_back(cursor);
  }
}

RuleCursor* Cursors::find(CursorKind kind, const Definition* definition) {
  for (RuleCursor& cursor : cursors_) {
    if (cursor.kind == kind && cursor.definition == definition) return &cursor;
  }
  return nullptr;
}

bool Cursors::collect() {
  bool resources_changed = true;
  for (const RuleCursor& cursor : cursors_) {
    if (cursor.members) cursor.members->collect();
    if (cursor.resource) resources_changed &= cursor.resource->pending();
  }
  return resources_changed;
}

void Cursors::advance() noexcept {
  for (RuleCursor& cursor : cursors_) {
    if (cursor.members) cursor.members->clear();
    if (cursor.resource) std::ignore = cursor.resource->take();
    if (cursor.removals) cursor.removals->clear();
    if (cursor.records) cursor.records->clear();
  }
}

void Cursors::forget_own_updates() {
  for (const RuleCursor* cursor : self_written_) {
    if (cursor->members) cursor->members->forget_updates();
    if (cursor->resource) std::ignore = cursor->resource->take();
  }
}

void Cursors::take_over(Cursors& other) noexcept {
  for (RuleCursor& cursor : cursors_) {
    if (RuleCursor* old = other.find(cursor.kind, cursor.definition)) std::swap(cursor, *old);
  }
}

std::uint64_t Cursors::hash(std::uint64_t owner, const Handles& handles) const {
  std::uint64_t sum = 0;
  for (const RuleCursor& cursor : cursors_) {
    const std::uint64_t pending = digest_pending(cursor, handles);
    if (pending == 0) continue;
    const auto kind = static_cast<std::uint64_t>(cursor.kind);
    sum += Digest().add(owner).add(kind).add(cursor.definition->fingerprint).add(pending).value();
  }
  return sum;
}

}  // namespace precept
