// The world's feeds and subscriptions, and the batches that it applies.

#include <algorithm>
#include <utility>

#include "core/feeds/feed.hpp"
#include "core/feeds/subscription.hpp"
#include "core/schedule/schedule.hpp"
#include "core/wire/encoder.hpp"
#include "core/wire/receiver.hpp"
#include "core/wire/record_encoder.hpp"
#include "core/world.hpp"

namespace precept {
namespace {

/// Returns its number: the lowest that is free.
template <class T>
std::uint32_t open_in(std::vector<std::unique_ptr<T>>& table, std::unique_ptr<T> opened) {
  const auto id =
      static_cast<std::uint32_t>(std::find(table.begin(), table.end(), nullptr) - table.begin());
  if (id == table.size()) table.emplace_back();
  table[id] = std::move(opened);
  return id;
}

template <class T>
std::unique_ptr<T>& find_open(std::vector<std::unique_ptr<T>>& table, std::uint32_t id,
                              const char* problem) {
  if (id >= table.size() || !table[id]) throw_error(ErrorCode::invalid_argument, problem);
  return table[id];
}

constexpr const char* closed_feed = "the feed is closed";
constexpr const char* ended_subscription = "the subscription has ended";

}  // namespace

ViewContext& World::view_context() {
  if (!view_context_) view_context_ = std::make_unique<ViewContext>(state_);
  return *view_context_;
}

FeedId World::watch(std::span<const ComponentId> components, std::span<const ResourceId> resources,
                    std::span<const EventId> events, const FeedOptions& options) {
  check_idle();
  for (const ComponentId id : components) state_.store.check_component(id);
  for (const ResourceId id : resources) state_.store.check_resource(id);
  for (const EventId id : events) state_.check_event(id);
  if (options.where) {
    check_filter(options.where->filter);
    if (const auto& region = options.where->region) {
      state_.store.check_component(region->component);
      if (region->always) check_filter(*region->always);
    }
  }
  if (options.ownership) state_.store.check_component(options.ownership->component);
  if (!record_encoder_) {
    encoder_scratch_ = std::make_unique<EncoderScratch>();
    record_encoder_ = std::make_unique<RecordEncoder>(state_, encoder_scratch_->columns);
  }
  auto feed = std::make_unique<Feed>(view_context(), components, resources, events, options);
  const BatchHeader header{.origin = state_.store.entities().origin(),
                           .feed = feeds_opened_,
                           .sender = sender_,
                           .for_clients = options.for_clients};
  auto encoder = options.encodes
                     ? std::make_unique<Encoder>(state_, *feed, header, *encoder_scratch_)
                     : nullptr;
  encoders_.resize(feeds_.size() + 1);
  const FeedId id = open_in(feeds_, std::move(feed));
  encoders_[id] = std::move(encoder);
  ++feeds_opened_;
  schedule_->note_watching_changed();
  return id;
}

const Batch& World::take(FeedId feed) {
  check_idle();
  Feed& found = *find_open(feeds_, feed, closed_feed);
  state_.references.settle();
  if (encoders_[feed]) encoders_[feed]->release_batch();
  return found.take(static_cast<double>(state_.tick_number()));
}

const Batch& World::last_batch(FeedId feed) {
  return find_open(feeds_, feed, closed_feed)->last_batch();
}

void World::move_region(FeedId feed, const Bounds& bounds) {
  check_idle();
  find_open(feeds_, feed, closed_feed)->move(bounds);
}

Encoder& World::encoder_of(FeedId feed) {
  check_idle();
  find_open(feeds_, feed, closed_feed);
  return *find_open(encoders_, feed, "the feed was opened with encoding turned off");
}

std::span<const std::byte> World::encode(FeedId feed) { return encoder_of(feed).encode(); }

std::span<const std::byte> World::encode_state(FeedId feed) {
  return encoder_of(feed).encode_state();
}

std::span<const std::byte> World::encode_records(FeedId feed, Handle client, FeedId view,
                                                 std::span<const Addressing> addressings) {
  check_idle();
  for (const auto [event, field] : addressings) {
    state_.check_event(event);
    if (field < state_.event(event).definition.layout.fields.size()) continue;
    throw_error(ErrorCode::invalid_argument, "an event is addressed by a field that it lacks");
  }
  const Recipient recipient{client, find_open(feeds_, view, closed_feed)->view()};
  const Batch& batch = last_batch(feed);
  return record_encoder_->encode(batch, recipient, addressings);
}

void World::close(FeedId feed) {
  check_idle();
  find_open(feeds_, feed, closed_feed).reset();
  encoders_[feed].reset();
  schedule_->note_watching_changed();
}

BatchHeader World::apply(std::span<const std::byte> bytes, std::uint64_t budget_bytes) {
  check_idle();
  if (!receiver_) receiver_ = std::make_unique<Receiver>(state_);
  // A replica that never ticks gets its strings from here alone.
  if (frees_handles_) free_handles();
  return receiver_->apply(bytes, budget_bytes);
}

void World::change_server() {
  check_idle();
  if (receiver_) receiver_->change_server();
}

bool World::set_origin(std::uint32_t origin) {
  check_idle();
  return state_.store.entities().set_origin(origin);
}

std::uint64_t World::seed() const { return schedule_->seed(); }

void World::set_seed(std::uint64_t seed) {
  check_idle();
  schedule_->set_seed(seed);
}

void World::apply(const Patch& patch) {
  check_idle();
  apply_patch(state_, patch);
}

SubscriptionId World::subscribe(Filter filter) {
  check_idle();
  check_filter(filter);
  return open_in(subscriptions_,
                 std::make_unique<Subscription>(state_.store, state_.changes, std::move(filter)));
}

const MatchChanges& World::take_matches(SubscriptionId subscription) {
  check_idle();
  return find_open(subscriptions_, subscription, ended_subscription)->take();
}

void World::unsubscribe(SubscriptionId subscription) {
  check_idle();
  find_open(subscriptions_, subscription, ended_subscription).reset();
}

}  // namespace precept
