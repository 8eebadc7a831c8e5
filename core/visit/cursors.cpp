#include "core/visit/cursors.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/store/digest.hpp"

namespace precept {
namespace {

std::optional<CursorSource> source_of(const Term& term, Since since) {
  CursorKind kind = since == Since::added ? CursorKind::added : CursorKind::changed;
  if (term.subject == Subject::event) kind = CursorKind::event;
  if (term.subject == Subject::removed) kind = CursorKind::removed;
  if (kind == CursorKind::changed && since == Since::ever) return std::nullopt;
  return CursorSource{kind, term.subject == Subject::resource, term.definitions.front()};
}

}  // namespace

const Definition& CursorSource::definition(const State& state) const {
  if (kind == CursorKind::event) return state.event(id).definition;
  return on_resource ? state.store.resource(id).definition : state.store.component(id).definition;
}

Cursors::Cursors(State& state, const QueryPlan& plan) {
  cursors_.reserve(2 * plan.terms.size());
  for (const Term& term : plan.terms) {
    const std::optional<CursorSource> source = source_of(term, term.since);
    if (!source) continue;
    RuleCursor& cursor = open(*source, state);
    if (source->kind == CursorKind::changed && plan.writes(term)) self_written_.push_back(&cursor);
    if (term.since == Since::updated) open(*source_of(term, Since::added), state);
  }
}

Cursors::Cursors(State& state, std::span<const CursorImage> images) {
  cursors_.reserve(images.size());
  for (const CursorImage& image : images) {
    const RuleCursor& cursor = open(image.source, state);
    if (cursor.removals) cursor.removals->cursor().awaited = true;
  }
}

const RuleCursor* Cursors::of(const Term& term, Since since) const {
  const std::optional<CursorSource> source = source_of(term, since);
  return source ? &*std::ranges::find(cursors_, *source, &RuleCursor::source) : nullptr;
}

RuleCursor& Cursors::open(CursorSource source, State& state) {
  const auto known = std::ranges::find(cursors_, source, &RuleCursor::source);
  if (known != cursors_.end()) return *known;
  RuleCursor& cursor = cursors_.emplace_back(RuleCursor{source, &source.definition(state)});
  const auto [kind, on_resource, id] = source;
  if (kind == CursorKind::event) {
    cursor.records.emplace(state.event(id));
  } else if (kind == CursorKind::removed) {
    cursor.removals = std::make_unique<RemovalReader>(state.store, id);
  } else if (on_resource) {
    cursor.resource =
        std::make_unique<ChangeLog::ResourceReader>(state.changes, state.store.resource(id));
  } else {
    // A rule that takes the cursor over may write what this one does not, so it is always apart.
    cursor.members = std::make_unique<ChangeLog::SetReader>(
        state.changes, state.store.component(id).set,
        kind == CursorKind::added ? Marks::structure : Marks::all_apart);
  }
  return cursor;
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

std::vector<CursorImage> Cursors::image() {
  std::vector<CursorImage> images;
  for (const RuleCursor& cursor : cursors_) {
    CursorImage& image = images.emplace_back(CursorImage{cursor.source});
    if (cursor.members) image.pending = cursor.members->pending_members();
    if (cursor.resource) image.unread = cursor.resource->pending() ? 1 : 0;
    if (cursor.removals) {
      image.unread = cursor.removals->pending().count;
      image.overflowed = cursor.removals->cursor().overflowed;
    }
    if (cursor.records) image.unread = cursor.records->unread().count;
  }
  return images;
}

void Cursors::rewind(std::span<const CursorImage> images) noexcept {
  for (RuleCursor& cursor : cursors_) {
    const auto image = std::ranges::find(images, cursor.source, &CursorImage::source);
    const bool fresh = image == images.end();
    if (cursor.members && fresh) cursor.members->rewind_to_start();
    if (cursor.members && !fresh) cursor.members->rewind(image->pending);
    if (cursor.resource) cursor.resource->rewind(fresh || image->unread != 0);
    if (cursor.removals) {
      cursor.removals->rewind(fresh ? 0 : image->unread);
      cursor.overflowed() = !fresh && image->overflowed;
    }
    if (cursor.records) cursor.records->rewind(fresh ? ~0U : image->unread);
  }
}

void Cursors::catch_up(std::span<const std::string> resources) noexcept {
  for (const RuleCursor& cursor : cursors_) {
    if (cursor.resource && std::ranges::count(resources, cursor.definition->name) != 0) {
      cursor.resource->rewind(!cursor.resource->resource().at_defaults());
    }
  }
}

RuleCursor* Cursors::find_overflow() noexcept {
  for (RuleCursor& cursor : cursors_) {
    const bool has_read = cursor.removals ? cursor.removals->cursor().keeping_up : !!cursor.records;
    if (has_read && cursor.overflowed()) return &cursor;
  }
  return nullptr;
}

void Cursors::take_over(Cursors& other) noexcept {
  for (RuleCursor& cursor : cursors_) {
    const auto old = std::ranges::find(other.cursors_, cursor.source, &RuleCursor::source);
    if (old != other.cursors_.end()) std::swap(cursor, *old);
    if (cursor.removals) cursor.removals->cursor().awaited = false;
  }
}

std::uint64_t Cursors::hash(std::uint64_t owner, const Handles& handles) const {
  std::uint64_t sum = 0;
  for (const RuleCursor& cursor : cursors_) {
    const std::uint64_t pending = cursor.members    ? cursor.members->hash()
                                  : cursor.resource ? std::uint64_t{cursor.resource->pending()}
                                  : cursor.removals ? cursor.removals->hash(handles)
                                                    : cursor.records->unread().count;
    if (pending == 0) continue;
    const auto kind = static_cast<std::uint64_t>(cursor.source.kind);
    sum += Digest().add(owner).add(kind).add(cursor.definition->fingerprint).add(pending).value();
  }
  return sum;
}

}  // namespace precept
