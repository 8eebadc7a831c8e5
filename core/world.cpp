#include "core/world.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/changes/change_log.hpp"
#include "core/changes/feed.hpp"
#include "core/schedule/schedule.hpp"
#include "core/store/digest.hpp"
#include "core/store/state_hash.hpp"

namespace precept {
namespace {

class BusyScope {
 public:
  explicit BusyScope(bool& busy) : busy_(busy) { busy_ = true; }
  BusyScope(const BusyScope&) = delete;
  BusyScope& operator=(const BusyScope&) = delete;
  ~BusyScope() { busy_ = false; }

 private:
  bool& busy_;
};

[[noreturn]] void refuse(const std::string& problem) {
  throw Error(ErrorCode::invalid_argument, problem);
}

[[noreturn]] void refuse_field_count(const Definition& definition) {
  refuse("\"" + definition.name + "\" has " + std::to_string(definition.layout.fields.size()) +
         " fields");
}

void check_fields(const Definition& definition, std::span<const FieldValue> values) {
  for (const FieldValue& value : values) {
    if (value.field >= definition.layout.fields.size()) refuse_field_count(definition);
  }
}

void check_room(const Definition& definition, std::span<double> values) {
  if (values.size() < definition.layout.fields.size()) refuse_field_count(definition);
}

/// Returns whether anything changed.
bool update(std::byte* row, const Layout& layout, std::uint32_t lane,
            std::span<const FieldValue> values) {
  bool changed = false;
  for (const FieldValue& value : values) {
    changed |= write_field(row, layout.fields[value.field], lane, value.value);
  }
  return changed;
}

}  // namespace

World::World(const WorldOptions& options)
    : store_(options.limits),
      schedule_(std::make_unique<Schedule>(store_, options.seed, options.pool, options.threads)),
      change_log_(std::make_unique<ChangeLog>()) {
  const std::array<FieldSpec, time_field_count> time_fields{
      {{"dt", Storage::f64}, {"elapsed", Storage::f64}, {"tick", Storage::f64}}};
  store_.add_resource("Time", time_fields);
}

World::~World() = default;

ComponentId World::add_component(std::string name, std::span<const FieldSpec> fields) {
  check_idle();
  return store_.add_component(std::move(name), fields);
}

ResourceId World::add_resource(std::string name, std::span<const FieldSpec> fields) {
  check_idle();
  return store_.add_resource(std::move(name), fields);
}

EntityId World::spawn(std::span<const ComponentId> components, std::span<const double> values) {
  check_idle();
  std::size_t field_count = 0;
  for (const ComponentId id : components) {
    store_.check_component(id);
    field_count += store_.component(id).definition.layout.fields.size();
  }
  if (values.size() != field_count) refuse("a spawn needs one value for each field");

  const BlockLanes place = store_.spawn(components, 1).front();
  const std::uint32_t lane = lowest_bit(place.lanes);
  for (const ComponentId id : components) {
    const Component& component = store_.component(id);
    write_fields(component.set.row(place.block), component.definition.layout, lane, values);
    values = values.subspan(component.definition.layout.fields.size());
  }
  return store_.entities().id(slot_at(place.block, lane));
}

void World::spawn_many(std::span<const SpawnPart> parts, std::span<double> ids) {
  check_idle();
  std::vector<ComponentId> components;
  components.reserve(parts.size());
  for (const SpawnPart& part : parts) {
    store_.check_component(part.component);
    const Definition& definition = store_.component(part.component).definition;
    if (part.fields.size() != definition.layout.fields.size()) refuse_field_count(definition);
    components.push_back(part.component);
  }

  std::uint32_t done = 0;
  for (const BlockLanes& place : store_.spawn(components, ids.size())) {
    for (const SpawnPart& part : parts) {
      const Component& component = store_.component(part.component);
      for (std::size_t field = 0; field < part.fields.size(); ++field) {
        fill_field(component.set.row(place.block), component.definition.layout.fields[field],
                   place.lanes, part.fields[field], done);
      }
    }
    write_ids(place, store_.entities().generations(place.block), &ids[done]);
    done += count_bits(place.lanes);
  }
}

bool World::destroy(EntityId id) {
  check_idle();
  const auto slot = store_.entities().find(id);
  if (slot) store_.destroy(only(*slot));
  return slot.has_value();
}

bool World::alive(EntityId id) const { return store_.entities().find(id).has_value(); }

bool World::has(EntityId id, ComponentId component) const {
  return find_holder(id, component).has_value();
}

bool World::get(EntityId id, ComponentId component, std::span<double> values) const {
  const auto slot = find_holder(id, component);
  const Component& found = store_.component(component);
  check_room(found.definition, values);
  if (!slot) return false;
  read_fields(found.set.row(block_of(*slot)), found.definition.layout, lane_of(*slot), values);
  return true;
}

void World::set(EntityId id, ComponentId component, std::span<const FieldValue> values) {
  check_idle();
  store_.check_component(component);
  Component& found = store_.component(component);
  check_fields(found.definition, values);
  const auto slot = store_.entities().find(id);
  if (!slot) {
    throw Error(ErrorCode::dead_entity, "cannot set \"" + found.definition.name + "\" on entity " +
                                            std::to_string(id) + ", which is not alive");
  }
  const Layout& layout = found.definition.layout;
  if (!found.set.contains(*slot)) {
    store_.attach(component, only(*slot));
    write_defaults(found.set.row(block_of(*slot)), layout, lane_of(*slot));
  }
  if (update(found.set.row(block_of(*slot)), layout, lane_of(*slot), values)) {
    found.set.touch(only(*slot));
  }
}

bool World::remove(EntityId id, ComponentId component) {
  check_idle();
  const auto slot = find_holder(id, component);
  if (slot) store_.detach(component, only(*slot));
  return slot.has_value();
}

bool World::has_resource(ResourceId resource) const {
  store_.check_resource(resource);
  return store_.resource(resource).cell.present != 0;
}

bool World::get_resource(ResourceId resource, std::span<double> values) const {
  if (!has_resource(resource)) return false;
  const Resource& found = store_.resource(resource);
  check_room(found.definition, values);
  read_fields(found.cell.row, found.definition.layout, 0, values);
  return true;
}

void World::set_resource(ResourceId resource, std::span<const FieldValue> values) {
  Resource& found = writable_resource(resource);
  check_fields(found.definition, values);
  if (found.cell.present == 0) {
    write_defaults(found.cell.row, found.definition.layout, 0);
    found.cell.present = 1;
    found.cell.touched = 1;
  }
  if (update(found.cell.row, found.definition.layout, 0, values)) found.cell.touched = 1;
}

bool World::remove_resource(ResourceId resource) {
  Cell& cell = writable_resource(resource).cell;
  if (cell.present == 0) return false;
  cell.present = 0;
  cell.touched = 1;
  return true;
}

std::uint32_t World::count(const Filter& filter) const {
  for (const ComponentId id : filter.required) store_.check_component(id);
  for (const ComponentId id : filter.excluded) store_.check_component(id);
  return count_matches(store_, filter);
}

void World::entities(const Filter& filter, Packed& out) const {
  out.reset(count(filter));
  for_each_match(store_, filter, [&](BlockLanes matches) {
    out.append(matches, store_.entities().generations(matches.block));
  });
}

void World::columns(const Filter& filter, ComponentId component, Packed& out) const {
  store_.check_component(component);
  const Component& found = store_.component(component);
  if (std::ranges::count(filter.required, component) == 0) {
    refuse("the query does not require \"" + found.definition.name + "\"");
  }
  out.reset(count(filter), &found.definition.layout);
  for_each_match(store_, filter, [&](BlockLanes matches) {
    out.append(matches, store_.entities().generations(matches.block), found.set.row(matches.block));
  });
}

RuleId World::add_rule(std::string name, std::vector<Term> terms, std::unique_ptr<Kernel> kernel,
                       Listing listing) {
  check_idle();
  const BusyScope scope(busy_);
  return schedule_->add(std::move(name), std::move(terms), std::move(kernel),
                        listing == Listing::listed);
}

void World::tick(double dt) {
  check_idle();
  if (!std::isfinite(dt)) refuse("dt must be a finite number");
  Resource& time = store_.resource(time_resource);
  std::array<double, time_field_count> values{};
  read_fields(time.cell.row, time.definition.layout, 0, values);
  values[time_dt] = dt;
  values[time_elapsed] += dt;
  values[time_tick] += 1;
  write_fields(time.cell.row, time.definition.layout, 0, values);
  time.cell.touched = 1;

  const BusyScope scope(busy_);
  schedule_->run_tick(tick_number());
}

void World::run(RuleId rule) {
  check_idle();
  const BusyScope scope(busy_);
  schedule_->run_rule(rule, tick_number());
}

std::vector<RuleReport> World::explain() const { return schedule_->explain(); }

FeedId World::watch(std::span<const ComponentId> components,
                    std::span<const ResourceId> resources) {
  check_idle();
  for (const ComponentId id : components) store_.check_component(id);
  for (const ResourceId id : resources) store_.check_resource(id);
  const auto id =
      static_cast<FeedId>(std::find(feeds_.begin(), feeds_.end(), nullptr) - feeds_.begin());
  if (id == feeds_.size()) feeds_.emplace_back();
  feeds_[id] = std::make_unique<Feed>(store_, *change_log_, components, resources);
  schedule_->note_watching_changed();
  return id;
}

const Batch& World::take(FeedId feed) {
  return open_feed(feed)->take(static_cast<double>(tick_number()));
}

void World::close(FeedId feed) {
  open_feed(feed).reset();
  schedule_->note_watching_changed();
}

std::uint64_t World::hash() const {
  return Digest().add(hash_state(store_)).add(schedule_->hash()).value();
}

void World::validate() const {
  store_.validate();
  schedule_->validate();
}

void World::check_idle() const {
  if (busy_) throw Error(ErrorCode::world_busy, "a rule cannot call the world; return a command");
}

std::optional<Slot> World::find_holder(EntityId id, ComponentId component) const {
  store_.check_component(component);
  const auto slot = store_.entities().find(id);
  return slot && store_.component(component).set.contains(*slot) ? slot : std::nullopt;
}

Resource& World::writable_resource(ResourceId resource) {
  check_idle();
  store_.check_resource(resource);
  if (resource == time_resource) refuse("Time cannot be set or removed");
  return store_.resource(resource);
}

std::unique_ptr<Feed>& World::open_feed(FeedId feed) {
  check_idle();
  if (feed >= feeds_.size() || !feeds_[feed]) refuse("the feed is closed");
  return feeds_[feed];
}

std::uint64_t World::tick_number() const {
  const Resource& time = store_.resource(time_resource);
  return static_cast<std::uint64_t>(
      read_field(time.cell.row, time.definition.layout.fields[time_tick], 0));
}

}  // namespace precept
