// The world's feeds and subscriptions.

#include <algorithm>
#include <utility>

#include "core/changes/feed.hpp"
#include "core/changes/subscription.hpp"
#include "core/schedule/schedule.hpp"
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
  if (id >= table.size() || !table[id]) throw Error(ErrorCode::invalid_argument, problem);
  return table[id];
}

constexpr const char* closed_feed = "the feed is closed";
constexpr const char* ended_subscription = "the subscription has ended";

}  // namespace

FeedId World::watch(std::span<const ComponentId> components, std::span<const ResourceId> resources,
                    std::span<const EventId> events) {
  check_idle();
  for (const ComponentId id : components) state_.store.check_component(id);
  for (const ResourceId id : resources) state_.store.check_resource(id);
  for (const EventId id : events) state_.check_event(id);
  const FeedId id = open_in(feeds_, std::make_unique<Feed>(state_, components, resources, events));
  schedule_->note_watching_changed();
  return id;
}

const Batch& World::take(FeedId feed) {
  check_idle();
  return find_open(feeds_, feed, closed_feed)->take(static_cast<double>(state_.tick_number()));
}

void World::close(FeedId feed) {
  check_idle();
  find_open(feeds_, feed, closed_feed).reset();
  schedule_->note_watching_changed();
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
