#include "core/feeds/view.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/combine/site.hpp"
#include "core/error.hpp"
#include "core/store/unaligned.hpp"
#include "core/store/values.hpp"
#include "core/store/vectors.hpp"

namespace precept {
namespace {

/// With fewer members, testing them all costs less than an index.
constexpr std::uint32_t least_indexed_members = 256;

void check_bounds(const Definition& definition, const Bounds& bounds) {
  bool valid = !bounds.axes.empty() && bounds.radius >= 0;
  for (const Bounds::Axis& axis : bounds.axes) {
    valid = valid && axis.field < definition.layout.fields.size() && axis.min <= axis.max &&
            definition.layout.fields[axis.field].meaning == Meaning::number;
  }
  if (valid) return;
  throw_error(ErrorCode::invalid_argument,
              "a region needs number fields of \"{}\", no minimum above its maximum, and no "
              "negative radius",
              definition.name);
}

void append_block(std::vector<Slot>& slots, BlockLanes lanes) {
  const std::size_t size = slots.size();
  slots.resize(size + count_bits(lanes.lanes) + spare_slots);
  append_slots(&slots[size], lanes);
  slots.resize(slots.size() - spare_slots);
}

}  // namespace

View::View(ViewContext& context, Where where)
    : context_(context), store_(context.state.store), where_(std::move(where)) {
  if (where_.region) move(where_.region->bounds);
}

void View::move(const Bounds& bounds) {
  if (!where_.region) throw_error(ErrorCode::invalid_argument, "the feed has no region to move");
  const Definition& definition = store_.component(where_.region->component).definition;
  check_bounds(definition, bounds);
  axis_names_.resize(std::max(axis_names_.size(), bounds.axes.size()));
  for (std::size_t axis = 0; axis < bounds.axes.size(); ++axis) {
    for (const Property& property : definition.properties) {
      if (property.first == bounds.axes[axis].field) axis_names_[axis] = property.name;
    }
  }
  // An index has two or three axes, so a lone one serves twice.
  std::array<std::uint32_t, 3> fields{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    fields[axis] = bounds.axes[axis % bounds.axes.size()].field;
  const std::span used = std::span(fields).first(bounds.axes.size() < 3 ? 2 : 3);
  const ComponentId placed = where_.region->component;
  std::shared_ptr<RegionIndex> index = index_ && index_->is_over(store_.component(placed), used)
                                           ? index_
                                           : context_.index_of(placed, used);
  where_.region->bounds = bounds;
  index_ = std::move(index);
  fingerprint_ = definition.fingerprint;
}

void View::find_axes() {
  const Definition& definition = store_.component(where_.region->component).definition;
  if (definition.fingerprint == fingerprint_) return;
  Bounds bounds = where_.region->bounds;
  for (std::size_t axis = 0; axis < bounds.axes.size(); ++axis) {
    const auto found = std::ranges::find(definition.properties, axis_names_[axis], &Property::name);
    if (found == definition.properties.end()) {
      throw_error(ErrorCode::invalid_argument,
                  "the feed's region is over {}.{}, which has gone; move it", definition.name,
                  axis_names_[axis]);
    }
    bounds.axes[axis].field = found->first;
  }
  move(bounds);
}

std::optional<std::uint64_t> View::edition() const {
  if (where_.region) return std::nullopt;
  std::uint64_t sum = where_.filter.required.empty() ? store_.entities().alive().edition() : 0;
  for_each_component(where_.filter,
                     [&](ComponentId id) { sum += store_.component(id).set.edition(); });
  return sum;
}

void View::find(std::vector<Slot>& slots) {
  const auto append = [&](BlockLanes matches) { append_block(slots, matches); };
  const Filter& filter = where_.filter;
  slots.clear();
  if (!where_.region) return for_each_match(store_, filter, append);

  find_axes();
  const Component& placed = store_.component(where_.region->component);
  propose(placed, slots);
  keep_within_bounds(placed, slots);
  if (where_.region->always) for_each_match(store_, *where_.region->always, append);
  context_.sort(slots, [&](BlockLanes found) {
    return filters() ? found.lanes & join_block(store_, filter, found.block) : found.lanes;
  });
}

void View::propose(const Component& placed, std::vector<Slot>& slots) {
  const Bounds& bounds = where_.region->bounds;
  if (placed.set.size() >= least_indexed_members) {
    Point low{};
    Point high{};
    for (std::size_t index = 0; index < 3; ++index) {
      const Bounds::Axis& axis = bounds.axes[index % bounds.axes.size()];
      low[index] = axis.min - axis_margin(bounds.radius);
      high[index] = axis.max + axis_margin(bounds.radius);
    }
    if (index_->caught_up().search_box(low, high, placed.set.size(), slots)) return;
  }
  placed.set.for_each_block([&](BlockLanes members) { append_block(slots, members); });
}

void View::keep_within_bounds(const Component& placed, std::vector<Slot>& slots) {
  const Bounds& bounds = where_.region->bounds;
  context_.squares.assign(slots.size(), 0);
  double* const squares = context_.squares.data();
  // Two axes at a time, whose cache misses overlap. A lone last one counts once.
  for (std::size_t first = 0; first < bounds.axes.size(); first += 2) {
    const bool is_lone = first + 1 == bounds.axes.size();
    const auto [one, other] =
        std::pair(bounds.axes[first], bounds.axes[is_lone ? first : first + 1]);
    const std::array fields{placed.definition.layout.fields[one.field],
                            placed.definition.layout.fields[other.field]};
    const bool are_singles = fields[0].storage == Storage::f32 && fields[1].storage == Storage::f32;
    const TwoDoubles low{one.min, other.min};
    const TwoDoubles high{one.max, other.max};
    for (std::size_t index = 0; index < slots.size(); ++index) {
      const std::byte* const row = placed.set.row(block_of(slots[index]));
      const std::uint32_t lane = lane_of(slots[index]);
      const TwoDoubles at = are_singles ? TwoDoubles{load<float>(row + fields[0].offset, lane),
                                                     load<float>(row + fields[1].offset, lane)}
                                        : TwoDoubles{read_field(row, fields[0], lane),
                                                     read_field(row, fields[1], lane)};
      // A coordinate that is not a number makes a distance that is none, and so is outside.
      const TwoDoubles gaps = at - lower_of(higher_of(at, low), high);
      const TwoDoubles squared = gaps * gaps;
      squares[index] = squares[index] + squared[0] + (is_lone ? 0 : squared[1]);
    }
  }
  const double limit = bounds.radius * bounds.radius;
  std::size_t kept = 0;
  for (std::size_t index = 0; index < slots.size(); ++index) {
    slots[kept] = slots[index];
    kept += squares[index] <= limit ? 1 : 0;
  }
  slots.resize(kept);
}

}  // namespace precept
