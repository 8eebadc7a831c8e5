// The world's definitions and handles, and what concerns the whole of it.

#include "core/world.hpp"

#include <new>
#include <utility>

#include "core/feeds/feed.hpp"
#include "core/feeds/searches.hpp"
#include "core/feeds/subscription.hpp"
#include "core/rollback/history.hpp"
#include "core/rollback/redefinition.hpp"
#include "core/schedule/schedule.hpp"
#include "core/state/held_handles.hpp"
#include "core/state/state_hash.hpp"
#include "core/store/digest.hpp"
#include "core/wire/encoder.hpp"
#include "core/wire/receiver.hpp"
#include "core/wire/record_encoder.hpp"

namespace precept {

World::World(const WorldOptions& options)
    : frees_handles_(options.frees_handles),
      sender_(options.sender),
      state_(options.limits, options.origin),
      schedule_(std::make_unique<Schedule>(state_, options.seed, options.pool, options.threads)) {}

World::~World() = default;

ComponentId World::add_component(std::string name, std::span<const FieldSpec> fields,
                                 bool presentation) {
  check_idle();
  return state_.add_component(std::move(name), fields, presentation);
}

ResourceId World::add_resource(std::string name, std::span<const FieldSpec> fields,
                               ResourceScope scope) {
  check_idle();
  return state_.add_resource(std::move(name), fields, scope);
}

EventId World::add_event(std::string name, std::span<const FieldSpec> fields, EventScope scope) {
  check_idle();
  return state_.add_event(std::move(name), fields, scope);
}

void World::redefine(DefinitionId id, std::span<const FieldSpec> fields, bool awaited) {
  check_idle();
  if (redefinitions_.empty()) state_.references.settle();
  drop_hasher();
  redefinitions_.reserve(redefinitions_.size() + 1);
  auto redefinition = std::make_unique<Redefinition>(state_, history_.get(), id, fields, awaited);
  const Definition& definition = state_.definition(id);
  for (FeedId feed = 0; redefinition->changes_fields() && feed < feeds_.size(); ++feed) {
    if (!feeds_[feed] || !feeds_[feed]->watches(definition)) continue;
    if (encoders_[feed]) encoders_[feed]->release_batch();
    feeds_[feed]->refresh(definition);
    if (encoders_[feed]) encoders_[feed]->refresh(definition);
  }
  redefinition->apply();
  redefinitions_.push_back(std::move(redefinition));
  schedule_->note_watching_changed();
}

void World::end_redefining(bool keep) noexcept {
  for (; !redefinitions_.empty(); redefinitions_.pop_back()) {
    if (!keep) redefinitions_.back()->undo();
  }
  if (receiver_) receiver_->drop_outdated();
  schedule_->note_watching_changed();
}

std::span<const Handle> World::free_handles(Urgency urgency) {
  check_idle();
  // The versions that may come back hold handles too.
  if (!redefinitions_.empty()) return {};
  Handles& handles = state_.handles;
  if (urgency == Urgency::when_due && !handles.sweep_is_due()) return {};
  const HandleVisitor mark = [&handles](Handle handle, Meaning) { handles.mark(handle); };
  for_each_held_handle(state_, mark);
  for (const auto& feed : feeds_) {
    if (!feed) continue;
    for_each_held_handle(state_, feed->last_batch(), mark);
    if (feed->view() != nullptr) handles.mark(feed->view()->client());
  }
  if (history_) history_->mark_handles(urgency == Urgency::now);
  for (const auto& encoder : encoders_) {
    if (encoder) encoder->for_each_handle(mark);
  }
  return handles.sweep();
}

std::uint64_t World::hash() {
  check_idle();
  settle();
  return Digest().add(hash_changes()).add(schedule_->hash()).value();
}

std::uint64_t World::hash_changes() {
  try {
    if (!hasher_ || hasher_->lacks_components()) schedule_->note_watching_changed();
    if (!hasher_) hasher_ = std::make_unique<StateHasher>(state_);
    return hasher_->hash();
  } catch (const std::bad_alloc&) {
    // A full world still has a hash.
    drop_hasher();
    return hash_state(state_);
  }
}

void World::drop_hasher() noexcept {
  hasher_.reset();
  schedule_->note_watching_changed();
}

void World::validate() const {
  state_.validate();
  schedule_->validate();
}

void World::refuse_busy() {
  throw_error(ErrorCode::world_busy, "a rule cannot call the world; return a command");
}

}  // namespace precept
