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

[[gnu::cold]] ViewTracker::ViewTracker(ViewCommons& commons,
                                       std::span<const ComponentId> components, Where where,
                                       bool forgets, std::optional<Ownership> ownership)
    : commons_(commons),
      store_(commons.state.store),
      entities_(store_.entities()),
      view_(commons, std::move(where)),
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
  const std::shared_ptr<ReaderPool> pool = commons_.readers_of(set);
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
  return slot ? has(inside_, *slot) : std::ranges::count(fallen_, id, &Fallen::id) != 0;
}

bool ViewTracker::is_owned(EntityId id) const {
  if (!ownership_) return false;
  if (const std::optional<Slot> slot = entities_.find(id))
    return owner_of(*slot) == ownership_->client;
  return std::ranges::any_of(
      fallen_, [&](const Fallen& fallen) { return fallen.id == id && fallen.was_owned; });
}

void ViewTracker::take(Batch& batch, std::span<const Slot> named) {
  // The commons must hold no reader once its pool may have gone.
  struct Releaser {
    ~Releaser() {
      commons.entities.next_reader.reset();
      for (Lists& lists : commons.components) lists.next_reader.reset();
    }
    ViewCommons& commons;
  } const releaser{commons_};

  const std::optional<std::uint64_t> edition = view_.edition();
  const bool is_refound = !edition || edition != view_edition_;
  if (is_refound) view_.find(commons_.inside);
  const bool has_others = is_refound && !are_equal(commons_.inside, inside_);
  const std::span<const Slot> inside = has_others ? commons_.inside : inside_;
  find_dead();
  find_owned(inside);
  const std::size_t compared = has_others || !commons_.dead.empty() ? std::dynamic_extent : 0;
  find_differences(std::span(inside_).subspan(0, compared), inside.subspan(0, compared),
                   commons_.dead, commons_.entered, commons_.left);

  if (commons_.components.size() < components_.size())
    commons_.components.resize(components_.size());
  for (std::size_t index = 0; index < components_.size(); ++index) {
    compare(components_[index], inside, compared != 0, commons_.components[index]);
  }
  find_turnover(inside, named);
  make_room(batch);
  make_room_to_copy(inside_, inside.size());

  note_fallen();
  report(batch);
  if (has_others) inside_.assign(inside.begin(), inside.end());
  owned_.assign(commons_.owned.begin(), commons_.owned.end());
  view_edition_ = edition;
  era_ = entities_.era();
}

void ViewTracker::find_dead() {
  commons_.entities.next_reader = alive_.pool->caught_up();
  std::vector<Slot>& dead = commons_.dead;
  if (era_ != entities_.era()) return dead.assign(known_.slots().begin(), known_.slots().end());
  select_marked(known_.slots(), alive_.reader->pending(), dead);
  std::erase_if(dead, [&](Slot slot) {
    const auto [generation, birth] = identity_at(known_.find(slot));
    return entities_.find(make_id(slot, generation)) && entities_.birth(slot) == birth;
  });
}

void ViewTracker::find_owned(std::span<const Slot> inside) {
  commons_.owned.clear();
  if (!ownership_) return;
  const Definition& definition = store_.component(ownership_->component).definition;
  const auto property =
      std::ranges::find(definition.properties, ownership_->field, &Property::name);
  owner_field_ = property != definition.properties.end()
                     ? &definition.layout.fields[property->first]
                     : nullptr;
  if (owner_field_ != nullptr && owner_field_->meaning != Meaning::string) owner_field_ = nullptr;
  select(inside, commons_.owned, [&](Slot slot) { return owner_of(slot) == ownership_->client; });
}

void ViewTracker::find_changes(std::span<const Slot> before, std::span<const Slot> now,
                               std::span<const Slot> inside, Lists& lists) const {
  if (before.size() != inside_.size() || now.size() != inside.size()) {
    return find_differences(before, now, commons_.dead, lists.added, lists.removed);
  }
  lists.added = commons_.entered;
  lists.removed = commons_.left;
}

void ViewTracker::compare(const ComponentCursor& component, std::span<const Slot> inside,
                          bool relist, Lists& lists) const {
  lists.next_reader = component.cursor.pool->caught_up();
  const ChangeLog::SetReader& marks = *component.cursor.reader;
  lists.is_relisted = relist || component.is_private || !marks.structural().used_pages().empty();
  if (lists.is_relisted) {
    select(component.is_private ? commons_.owned : inside, lists.present,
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

void ViewTracker::find_turnover(std::span<const Slot> inside, std::span<const Slot> named) {
  Lists& entities = commons_.entities;
  std::vector<Slot>& wanted = entities.present;
  wanted.assign(named.begin(), named.end());
  const auto present_of = [&](std::size_t index) -> std::span<const Slot> {
    const Lists& lists = commons_.components[index];
    return lists.is_relisted ? lists.present : components_[index].reported;
  };
  bool are_all_reported = false;
  for (std::size_t index = 0; index < components_.size(); ++index) {
    are_all_reported |= present_of(index).size() == inside.size();
    const Component& component = *components_[index].component;
    if (!component.definition.names_entities()) continue;
    for (const Slot slot : present_of(index)) {
      for_each_named(component.definition, component.set.row(block_of(slot)), lane_of(slot),
                     commons_.state.handles,
                     [&](Slot named_slot) { wanted.push_back(named_slot); });
    }
  }
  // A field that has not changed may name the entity that now has a dead one's id.
  for (const Slot slot : commons_.dead) {
    const EntityId id = make_id(slot, identity_at(known_.find(slot)).generation);
    if (!forgets_ && era_ == entities_.era() && entities_.find(id)) wanted.push_back(slot);
  }
  const bool wants_inside_alone = are_all_reported && wanted.empty();
  if (!wants_inside_alone) {
    for (std::size_t index = 0; index < (are_all_reported ? 1 : components_.size()); ++index) {
      const std::span<const Slot> reported = are_all_reported ? inside : present_of(index);
      wanted.insert(wanted.end(), reported.begin(), reported.end());
    }
    commons_.sort(wanted, [](BlockLanes found) { return found.lanes; });
  }
  if (wants_inside_alone && are_equal(known_.slots(), inside_)) {
    find_changes(inside_, inside, inside, entities);
  } else {
    find_differences(known_.slots(), wants_inside_alone ? inside : wanted, commons_.dead,
                     entities.added, entities.removed);
  }
  if (!forgets_) entities.removed.assign(commons_.dead.begin(), commons_.dead.end());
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
    const Lists& lists = commons_.components[index];
    ComponentChanges& changes = batch.components[index];
    const Layout& layout = components_[index].component->definition.layout;
    shrunk(changes.added).reset_to_gather(count(lists.added), layout);
    changes.changed.reset_to_gather(count(lists.changed), layout);
    shrunk(changes.removed).reset(count(lists.removed));
    shrunk(changes.renewed).reset(count(lists.renewed));
    if (lists.is_relisted) make_room_to_copy(components_[index].reported, lists.present.size());
  }
  const Lists& entities = commons_.entities;
  shrunk(batch.introduced).reset(count(entities.added));
  shrunk(batch.destroyed).reset(count(entities.removed));
  batch.births.resize(entities.added.size());
  known_.make_room(entities.added.size());
  fallen_.reserve(forgets_ ? commons_.dead.size() : 0);
  make_room_to_copy(owned_, commons_.owned.size());
}

void ViewTracker::note_fallen() noexcept {
  fallen_.clear();
  for (const Slot slot : commons_.dead) {
    if (!forgets_ || !has(inside_, slot)) continue;
    fallen_.push_back(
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
    const Lists& lists = commons_.components[index];
    ComponentChanges& changes = batch.components[index];
    changes.added.gather(lists.added, component.component->set, entities_);
    changes.changed.gather(lists.changed, component.component->set, entities_);
    append_known(changes.removed, lists.removed);
    append_known(changes.renewed, lists.renewed);
    if (lists.is_relisted) component.reported.assign(lists.present.begin(), lists.present.end());
    component.cursor.reader = lists.next_reader;
    component.is_stale = false;
  }
  const Lists& entities = commons_.entities;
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
