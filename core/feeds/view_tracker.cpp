#include "core/feeds/view_tracker.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/feeds/named.hpp"
#include "core/store/unaligned.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

/// After a first batch or a jump, a client's lists of arrivals and departures shrink to this.
constexpr std::size_t most_kept_list_bytes = 1024;

/// Replaces what `out` holds with the slots that pass, with no branch on whether each does.
template <class Test>
void select(std::span<const Slot> slots, std::vector<Slot>& out, const Test& passes) {
  out.resize(slots.size());
  Slot* next = out.data();
  for (const Slot slot : slots) {
    *next = slot;
    next += passes(slot) ? 1 : 0;
  }
  out.resize(static_cast<std::size_t>(next - out.data()));
}

void select_marked(std::span<const Slot> slots, const LaneSet& marks, std::vector<Slot>& out) {
  select(marks.used_pages().empty() ? slots.first(0) : slots, out,
         [&](Slot slot) { return marks.contains(slot); });
}

/// Emscripten's memcmp takes a byte at a time.
bool are_equal(std::span<const Slot> first, std::span<const Slot> second) {
  if (first.size() != second.size()) return false;
  Slot differences = 0;
  for (std::size_t index = 0; index < first.size(); ++index)
    differences |= first[index] ^ second[index];
  return differences == 0;
}

bool has(std::span<const Slot> slots, Slot slot) { return std::ranges::binary_search(slots, slot); }

/// Finds the slots that only `now` has, and those that only `before` has. One of `dead` that is in
/// both has passed to another entity, and so goes in both.
void find_differences(std::span<const Slot> before, std::span<const Slot> now,
                      std::span<const Slot> dead, std::vector<Slot>& added,
                      std::vector<Slot>& removed) {
  added.clear();
  removed.clear();
  auto [old, present] = std::pair(before.begin(), now.begin());
  for (auto next_dead = dead.begin();;) {
    const Slot stop = next_dead != dead.end() ? *next_dead : ~Slot{0};
    while (old != before.end() && present != now.end() && *old == *present && *old < stop)
      ++old, ++present;
    const Slot lost = old != before.end() ? *old : ~Slot{0};
    const Slot gained = present != now.end() ? *present : ~Slot{0};
    const Slot slot = std::min({lost, gained, stop});
    if (slot == ~Slot{0}) return;
    if (slot == lost) removed.push_back(*old++);
    if (slot == gained) added.push_back(*present++);
    if (slot == stop) ++next_dead;
  }
}

/// Takes the slots of `others` out of `slots`.
void subtract(std::vector<Slot>& slots, std::span<const Slot> others) {
  if (others.empty()) return;
  std::erase_if(slots, [&, next = others.begin()](Slot slot) mutable {
    while (next != others.end() && *next < slot) ++next;
    return next != others.end() && *next == slot;
  });
}

void make_room_to_copy(std::vector<Slot>& copy, std::size_t size) {
  if (size > copy.capacity()) copy.reserve(size + (size / 4));
}

}  // namespace

[[gnu::cold]] ViewTracker::ViewTracker(ViewContext& context,
                                       std::span<const ComponentId> components, Where where,
                                       bool forgets, std::optional<Ownership> ownership)
    : context_(context),
      store_(context.state.store),
      entities_(store_.entities()),
      view_(context, std::move(where)),
      forgets_(forgets),
      ownership_(std::move(ownership)),
      alive_(open(store_.entities().alive())),
      era_(entities_.era()) {
  for (const ComponentId id : components) {
    const bool is_private =
        ownership_ && std::ranges::count(ownership_->private_components, id) != 0;
    components_.push_back({&store_.component(id), open(store_.component(id).set), is_private});
  }
}

ViewTracker::Cursor ViewTracker::open(BlockSet& set) const {
  const std::shared_ptr<ReaderPool> pool = context_.readers_of(set);
  return {pool, pool->caught_up()};
}

ViewTracker::Identity ViewTracker::identity_at(std::uint32_t place) const {
  return load<Identity>(known_.record(place), 0);
}

void ViewTracker::for_each_known(const std::function<void(EntityId, std::uint32_t)>& visit) const {
  for (std::uint32_t place = 0; place < known_.slots().size(); ++place) {
    const auto [generation, birth] = identity_at(place);
    visit(make_id(known_.slots()[place], generation), birth);
  }
}

Handle ViewTracker::owner_of(Slot slot) const {
  const BlockSet& set = store_.component(ownership_->component).set;
  if (owner_field_ == nullptr || !set.contains(slot)) return 0;
  return load<Handle>(set.row(block_of(slot)) + owner_field_->offset, lane_of(slot));
}

bool ViewTracker::shows(EntityId id) const {
  if (view_.admits_all()) return true;
  const std::optional<Slot> slot = entities_.find(id);
  return slot ? has(inside_, *slot) : std::ranges::count(recent_deaths_, id, &RecentDeath::id) != 0;
}

bool ViewTracker::is_owned(EntityId id) const {
  if (!ownership_) return false;
  if (const std::optional<Slot> slot = entities_.find(id))
    return owner_of(*slot) == ownership_->client;
  return std::ranges::any_of(
      recent_deaths_, [&](const RecentDeath& death) { return death.id == id && death.was_owned; });
}

void ViewTracker::take(Batch& batch, std::span<const Slot> named) {
  // The context must hold no reader once its pool may have gone.
  struct ReaderGuard {
    ~ReaderGuard() {
      context.entities.next_reader.reset();
      for (Lists& lists : context.components) lists.next_reader.reset();
    }
    ViewContext& context;
  } const guard{context_};

  const std::optional<std::uint64_t> edition = view_.edition();
  const bool is_outdated = !edition || edition != view_edition_;
  if (is_outdated) view_.find(context_.inside);
  const bool members_differ = is_outdated && !are_equal(context_.inside, inside_);
  const std::span<const Slot> inside = members_differ ? context_.inside : inside_;
  find_dead();
  find_owned(inside);
  const std::size_t compared = members_differ || !context_.dead.empty() ? std::dynamic_extent : 0;
  find_differences(std::span(inside_).subspan(0, compared), inside.subspan(0, compared),
                   context_.dead, context_.entered, context_.left);

  if (context_.components.size() < components_.size())
    context_.components.resize(components_.size());
  for (std::size_t index = 0; index < components_.size(); ++index) {
    compare(components_[index], inside, compared != 0, context_.components[index]);
  }
  find_introduced_and_destroyed(inside, named);
  make_room(batch);
  make_room_to_copy(inside_, inside.size());

  note_recent_deaths();
  report(batch);
  if (members_differ) inside_.assign(inside.begin(), inside.end());
  owned_.assign(context_.owned.begin(), context_.owned.end());
  view_edition_ = edition;
  era_ = entities_.era();
}

void ViewTracker::find_dead() {
  context_.entities.next_reader = alive_.pool->caught_up();
  std::vector<Slot>& dead = context_.dead;
  if (era_ != entities_.era()) return dead.assign(known_.slots().begin(), known_.slots().end());
  select_marked(known_.slots(), alive_.reader->pending(), dead);
  std::erase_if(dead, [&](Slot slot) {
    const auto [generation, birth] = identity_at(known_.find(slot));
    return entities_.find(make_id(slot, generation)) && entities_.birth(slot) == birth;
  });
}

void ViewTracker::find_owned(std::span<const Slot> inside) {
  context_.owned.clear();
  if (!ownership_) return;
  const Definition& definition = store_.component(ownership_->component).definition;
  const auto property =
      std::ranges::find(definition.properties, ownership_->field, &Property::name);
  owner_field_ = property != definition.properties.end()
                     ? &definition.layout.fields[property->first]
                     : nullptr;
  if (owner_field_ != nullptr && owner_field_->meaning != Meaning::string) owner_field_ = nullptr;
  select(inside, context_.owned, [&](Slot slot) { return owner_of(slot) == ownership_->client; });
}

void ViewTracker::find_changes(std::span<const Slot> before, std::span<const Slot> now,
                               std::span<const Slot> inside, Lists& lists) const {
  if (before.size() != inside_.size() || now.size() != inside.size()) {
    return find_differences(before, now, context_.dead, lists.added, lists.removed);
  }
  lists.added = context_.entered;
  lists.removed = context_.left;
}

void ViewTracker::compare(const ComponentCursor& component, std::span<const Slot> inside,
                          bool relist, Lists& lists) const {
  lists.next_reader = component.cursor.pool->caught_up();
  const ChangeLog::SetReader& marks = *component.cursor.reader;
  lists.is_relisted = relist || component.is_private || !marks.structural().used_pages().empty();
  if (lists.is_relisted) {
    select(component.is_private ? context_.owned : inside, lists.present,
           [&set = component.component->set](Slot slot) { return set.contains(slot); });
  }
  const std::span<const Slot> present = lists.is_relisted ? lists.present : component.reported;
  if (lists.is_relisted) {
    find_changes(component.reported, present, inside, lists);
  } else {
    lists.added.clear();
    lists.removed.clear();
  }
  if (component.is_stale) {
    lists.changed.assign(present.begin(), present.end());
  } else {
    select_marked(present, marks.pending(), lists.changed);
  }
  subtract(lists.changed, lists.added);
  select_marked(lists.changed, marks.structural(), lists.renewed);
}

void ViewTracker::find_introduced_and_destroyed(std::span<const Slot> inside,
                                                std::span<const Slot> named) {
  Lists& entities = context_.entities;
  std::vector<Slot>& wanted = entities.present;
  wanted.assign(named.begin(), named.end());
  const auto present_of = [&](std::size_t index) -> std::span<const Slot> {
    const Lists& lists = context_.components[index];
    return lists.is_relisted ? lists.present : components_[index].reported;
  };
  bool are_all_reported = false;
  for (std::size_t index = 0; index < components_.size(); ++index) {
    are_all_reported |= present_of(index).size() == inside.size();
    const Component& component = *components_[index].component;
    if (!component.definition.names_entities()) continue;
    for (const Slot slot : present_of(index)) {
      for_each_named(component.definition, component.set.row(block_of(slot)), lane_of(slot),
                     context_.state.handles,
                     [&](Slot named_slot) { wanted.push_back(named_slot); });
    }
  }
  // A field that has not changed may name the entity that now has a dead one's id.
  for (const Slot slot : context_.dead) {
    const EntityId id = make_id(slot, identity_at(known_.find(slot)).generation);
    if (!forgets_ && era_ == entities_.era() && entities_.find(id)) wanted.push_back(slot);
  }
  const bool wants_inside_alone = are_all_reported && wanted.empty();
  if (!wants_inside_alone) {
    for (std::size_t index = 0; index < (are_all_reported ? 1 : components_.size()); ++index) {
      const std::span<const Slot> reported = are_all_reported ? inside : present_of(index);
      wanted.insert(wanted.end(), reported.begin(), reported.end());
    }
    context_.sort(wanted, [](BlockLanes found) { return found.lanes; });
  }
  if (wants_inside_alone && are_equal(known_.slots(), inside_)) {
    find_changes(inside_, inside, inside, entities);
  } else {
    find_differences(known_.slots(), wants_inside_alone ? inside : wanted, context_.dead,
                     entities.added, entities.removed);
  }
  if (!forgets_) entities.removed.assign(context_.dead.begin(), context_.dead.end());
}

void ViewTracker::make_room(Batch& batch) {
  const auto count = [](const std::vector<Slot>& slots) {
    return static_cast<std::uint32_t>(slots.size());
  };
  const auto shrunk = [&](Packed& list) -> Packed& {
    if (forgets_) list.trim(most_kept_list_bytes);
    return list;
  };
  for (std::size_t index = 0; index < components_.size(); ++index) {
    const Lists& lists = context_.components[index];
    ComponentChanges& changes = batch.components[index];
    const Layout& layout = components_[index].component->definition.layout;
    shrunk(changes.added).reset_to_gather(count(lists.added), layout);
    changes.changed.reset_to_gather(count(lists.changed), layout);
    shrunk(changes.removed).reset(count(lists.removed));
    shrunk(changes.renewed).reset(count(lists.renewed));
    if (lists.is_relisted) make_room_to_copy(components_[index].reported, lists.present.size());
  }
  const Lists& entities = context_.entities;
  shrunk(batch.introduced).reset(count(entities.added));
  shrunk(batch.destroyed).reset(count(entities.removed));
  batch.births.resize(entities.added.size());
  known_.make_room(entities.added.size());
  recent_deaths_.reserve(forgets_ ? context_.dead.size() : 0);
  make_room_to_copy(owned_, context_.owned.size());
}

void ViewTracker::note_recent_deaths() noexcept {
  recent_deaths_.clear();
  for (const Slot slot : context_.dead) {
    if (!forgets_ || !has(inside_, slot)) continue;
    recent_deaths_.push_back(
        {make_id(slot, identity_at(known_.find(slot)).generation), has(owned_, slot)});
  }
}

void ViewTracker::append_known(Packed& list, std::span<const Slot> slots) const noexcept {
  std::uint32_t place = 0;
  for (const Slot slot : slots) {
    place = known_.find(slot, place);
    list.append(make_id(slot, identity_at(place++).generation));
  }
}

void ViewTracker::report(Batch& batch) noexcept {
  for (std::size_t index = 0; index < components_.size(); ++index) {
    ComponentCursor& component = components_[index];
    const Lists& lists = context_.components[index];
    ComponentChanges& changes = batch.components[index];
    changes.added.gather(lists.added, component.component->set, entities_);
    changes.changed.gather(lists.changed, component.component->set, entities_);
    append_known(changes.removed, lists.removed);
    append_known(changes.renewed, lists.renewed);
    if (lists.is_relisted) component.reported.assign(lists.present.begin(), lists.present.end());
    component.cursor.reader = lists.next_reader;
    component.is_stale = false;
  }
  const Lists& entities = context_.entities;
  append_known(batch.destroyed, entities.removed);
  known_.erase(entities.removed);
  known_.insert(entities.added);
  std::uint32_t place = 0;
  for (const Slot slot : entities.added) {
    const EntityId id = entities_.id(slot);
    place = known_.find(slot, place);
    put(known_.record(place++), 0, Identity{generation_of_id(id), entities_.birth(slot)});
    batch.births[batch.introduced.size()] = entities_.birth(slot);
    batch.introduced.append(id);
  }
  alive_.reader = entities.next_reader;
}

}  // namespace precept
