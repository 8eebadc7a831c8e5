#include "core/combine/search.hpp"

#include <algorithm>
#include <cmath>

namespace precept {
namespace {

/// Up to these sizes, testing every member costs less than an index.
constexpr std::uint32_t few_members = 12;
constexpr double few_searches = 3;
constexpr double few_searches_of_short_list = 32;
constexpr double few_searches_for_tree = 12;
/// Cells that order a list, or that would otherwise be crowded, may be this many.
constexpr double most_cells_per_site = 16;

/// A grid whose searches each meet more sites than this gets a tree as well, lest they test a crowd
/// that is just out of reach. A widened cell is mostly out of reach.
constexpr std::uint32_t crowded_cell = 512;
constexpr std::uint32_t crowded_widened_cell = 48;
/// The grid tests about this many sites in the time that the criteria or the tree take for one.
constexpr std::uint32_t grid_advantage = 8;

}  // namespace

[[gnu::cold]] Search::Search(Criteria criteria, const Near* ranking, bool backwards)
    : criteria_(std::move(criteria)), backwards_(backwards) {
  if (ranking == nullptr) return;
  nearest_ = ranking->nearest;
  while (near().source != ranking) ++indexed_;
}

[[gnu::cold]] void Search::order_by(const Near& near) {
  for (std::size_t index = 0; index < criteria_.nears.size(); ++index) {
    if (criteria_.nears[index].source != &near) continue;
    ordering_ = index;
    if (std::holds_alternative<double>(near.radius)) order_ = Order::cells;
    if (near.nearest != 0) order_ = Order::closeness;
  }
}

void Search::build(std::span<const Members> lists, OperandSource& source, double searches,
                   bool lazy) {
  has_groups_ = has_grid_ = has_tree_ = has_scan_ = is_tabled_ = false;
  criteria_.load(lists, source);
  lazy_ = lazy && nearest_ == 0;
  if (nearest_ != 0) searches = criteria_.askers.count;
  const std::uint32_t count = criteria_.members.count;
  const double few = count <= few_members ? few_searches_of_short_list : few_searches;
  const bool repays_index = searches > few && !criteria_.is_unary;
  has_groups_ = repays_index && !criteria_.sames.empty();
  candidates_decide_ = criteria_.is_one_test() && criteria_.nears.empty() &&
                       (has_groups_ || criteria_.sames.empty()) &&
                       (criteria_.is_distinct() || criteria_.disjoint || criteria_.members.each);
  const std::uint32_t most_candidates = has_groups_ ? build_groups() : count;
  if (!repays_index || most_candidates <= few_members || criteria_.nears.empty()) return;

  const auto breadth = [](const NearTest& test) {
    return test.radius.list == no_list ? test.radius.of(0) : std::numeric_limits<double>::max();
  };
  if (nearest_ == 0) {
    indexed_ = std::ranges::min_element(criteria_.nears, {}, breadth) - criteria_.nears.begin();
  }
  has_grid_ = !has_own_radii() && build_grid();
  const bool widened = has_grid_ && nearest_ == 0 && grid_.side() > 2 * typical_radius();
  has_tree_ = searches > few_searches_for_tree &&
              (!has_grid_ || meets_crowds(widened ? crowded_widened_cell : crowded_cell));
  if (has_tree_) tree_.build(near().to, has_own_radii() ? &near().radius : nullptr, count);
}

std::uint32_t Search::build_groups() {
  groups_.clear(criteria_.members.count);
  for (std::uint32_t member = 0; member < criteria_.members.count; ++member) {
    std::uint64_t hash = 0;
    bool comparable = true;
    for (const SameTest& test : criteria_.sames) {
      comparable &= !std::isnan(test.to.of(member));
      hash = hash_with(hash, test.to.of(member));
    }
    if (comparable) groups_.add(hash, member);
  }
  return groups_.seal();
}

bool Search::build_grid() {
  // The nearest that pass other tests may be any distance away, which suits the tree.
  if (nearest_ != 0 && (!criteria_.is_one_test() || criteria_.is_distinct())) return false;
  const double radius = typical_radius();
  const auto build = [&](CellSize size) {
    return grid_.build(near().to, criteria_.members.count, size, near().source->first.size() == 3);
  };
  const bool orders = order_ == Order::cells && ordering_ == indexed_;
  CellSize size{radius};
  if (orders) size.most_cells_per_site = most_cells_per_site;
  if (nearest_ != 0) size.most_sites_per_cell = nearest_ + 0.5;
  if (!(radius >= 0) || !build(size)) return false;
  if (!orders && (nearest_ != 0 || grid_.side() > radius) && meets_crowds(crowded_widened_cell)) {
    // The sites fill little of their box.
    build({nearest_ != 0 ? std::min(radius, grid_.side() / 4) : radius, most_cells_per_site});
  }
  is_grid_in_order_ = orders && grid_.side() == cell_side(radius);
  return true;
}

bool Search::meets_crowds(std::uint32_t crowd) const {
  if (grid_.crowding() <= crowd || lazy_) return grid_.crowding() > crowd;
  // One pile, as at a spawn point, need not slow the askers that are elsewhere.
  std::int64_t allowance = std::int64_t{crowd} * criteria_.askers.count;
  for (std::uint32_t asker = 0; asker < criteria_.askers.count && allowance >= 0; ++asker) {
    allowance -= population_for(asker);
  }
  return allowance < 0;
}

double Search::typical_radius() const {
  if (near().radius.list == no_list) return near().radius.of(0);
  // The mean of some, which only a radius that is a fair size takes part in.
  const std::uint32_t askers = criteria_.askers.count;
  double sum = 0;
  double count = 0;
  for (std::uint32_t asker = 0; asker < askers; asker += 1 + (askers / 64)) {
    const double radius = near().radius.of(asker);
    if (!(radius > 0 && radius * radius < unbounded)) continue;
    sum += radius;
    ++count;
  }
  return count != 0 ? sum / count : unbounded;
}

double Search::reach_of(std::uint32_t asker) const {
  if (!is_finite(near().from.of(asker))) return -1;
  return has_own_radii() ? unbounded : near().radius.of(asker);
}

void Search::describe(Indexes& indexes) const {
  indexes.add(IndexKind::hash, has_groups_);
  indexes.add(IndexKind::grid, has_grid_);
  indexes.add(IndexKind::tree, has_tree_);
  indexes.add(IndexKind::pair_table, has_scan_ && is_tabled_);
}

Partners Search::candidates(std::uint32_t asker) const {
  const auto [first, last] = criteria_.range(asker);
  if (!has_groups_) return {criteria_.members.positions + first, last - first};
  std::uint64_t hash = 0;
  for (const SameTest& test : criteria_.sames) hash = hash_with(hash, test.from.of(asker));
  const Partners group = groups_.find(hash);
  if (!criteria_.is_distinct()) return group;
  return {std::ranges::lower_bound(group, first), std::ranges::lower_bound(group, last)};
}

std::size_t Search::cost(std::uint32_t outer) const {
  if (is_tabled_) return table_[outer].size();
  const std::size_t listed = candidates(outer).size();
  if (has_grid_) return std::min<std::size_t>(listed, population_for(outer));
  return has_tree_ ? listed / 2 : listed;
}

bool Search::passes(std::uint32_t outer, std::uint32_t inner) const {
  if (nearest_ == 0) return criteria_.passes(outer, inner);
  return has_own_order() ? std::ranges::count(table_[outer], inner) != 0
                         : std::ranges::binary_search(table_[outer], inner);
}

Partners Search::find(std::uint32_t outer, std::vector<std::uint32_t>& buffer,
                      SearchScratch& scratch) const {
  if (is_tabled_) return table_[outer];
  if (candidates_decide_) return candidates(outer);
  const std::size_t room = criteria_.members.count + overrun;
  if (buffer.size() < room) buffer.resize(room);
  return nearest_ != 0 ? find_nearest(outer, buffer.data(), scratch)
                       : find_all(outer, buffer.data(), scratch);
}

bool Search::search_tree(std::uint32_t asker, MemberRange range, std::size_t budget,
                         SearchScratch& scratch) const {
  const double reach = reach_of(asker);
  if (!(reach >= 0)) return true;
  const auto passes = [&](std::uint32_t member) { return criteria_.passes(asker, member); };
  const std::uint32_t work =
      tree_.search({near().from.of(asker), reach * reach}, range, passes, scratch.best, budget);
  scratch.work += work;
  return work <= budget;
}

Partners Search::find_first(std::uint32_t asker, std::uint32_t from, std::uint32_t limit,
                            std::vector<std::uint32_t>& buffer, SearchScratch& scratch) const {
  if (buffer.size() < limit) buffer.resize(limit);
  const auto [first, last] = criteria_.range(asker);
  scratch.best.reset(limit, false);
  search_tree(asker, {std::max(first, from), last}, no_member, scratch);
  const std::span<std::uint32_t> found = scratch.best.write(buffer.data());
  sort(asker, found, scratch);
  return found;
}

Partners Search::collect(std::uint32_t asker, double radius, std::uint32_t* out) const {
  const auto [x, y, z] = near().from.of(asker);
  // Each column starts at its one number, and has three more to spare.
  const std::array<double, 8> numbers{x, y, z, radius};
  const MemberRange others = criteria_.others(asker);
  Partners places;
  grid_.collect({1, {&numbers[0], &numbers[1], &numbers[2]}, &numbers[3], &others}, out, &places);
  grid_.to_members({out, places.size()});
  return places;
}

Partners Search::collect_nearest(std::uint32_t asker, std::uint32_t* out,
                                 SearchScratch& scratch) const {
  const double reach = reach_of(asker);
  if (!(reach >= 0)) return {};
  const double gap = grid_.gap(near().from.of(asker));
  // A step that is lost in rounding beside the gap would be searched with for nothing.
  for (double step = std::max(grid_.side() / 2, gap * 0x1p-10);; step *= 2) {
    const double radius = std::min(gap + step, reach);
    scratch.work += grid_.population(near().from.of(asker), radius);
    const Partners found = collect(asker, radius, out);
    if (found.size() >= nearest_ || radius == reach) return found;
    // There are too few sites, so the next search is the last.
    if (step > grid_.span()) step = unbounded;
  }
}

Partners Search::find_nearest(std::uint32_t asker, std::uint32_t* out,
                              SearchScratch& scratch) const {
  const bool by_grid = has_grid_ && !has_tree_;
  const Partners listed = by_grid ? collect_nearest(asker, out, scratch) : candidates(asker);
  Shortlist& best = scratch.best;
  best.reset(nearest_, true);
  if (!has_tree_ || listed.size() <= few_members ||
      !search_tree(asker, criteria_.range(asker), listed.size(), scratch)) {
    best.reset(nearest_, true);
    scratch.work += by_grid ? 0 : listed.size();
    const Point at = near().from.of(asker);
    for (const std::uint32_t member : listed) {
      const Closeness found{squared_distance(at, near().to.of(member)), member};
      if (best.wants(found) && criteria_.passes(asker, member)) best.offer(found);
    }
  }
  const std::span<std::uint32_t> found = best.write(out);
  sort(asker, found, scratch);
  return found;
}

Partners Search::find_all(std::uint32_t asker, std::uint32_t* out, SearchScratch& scratch) const {
  const Partners listed = candidates(asker);
  const std::size_t population = has_grid_ ? population_for(asker) : no_member;
  // The tree is tried only for as long as the next way would take.
  const std::size_t budget = std::min(listed.size() / 2, population / grid_advantage);
  scratch.best.reset(no_member, false);
  std::span<std::uint32_t> found;
  bool is_in_order = false;
  if (has_tree_ && budget > few_members &&
      search_tree(asker, criteria_.range(asker), budget, scratch)) {
    found = scratch.best.write(out);
  } else if (population / grid_advantage <= listed.size()) {
    scratch.work += population;
    found = {out, collect(asker, reach_of(asker), out).size()};
    if (!criteria_.is_one_test()) found = keep_passing(asker, found, out);
    is_in_order = is_grid_in_order_;
  } else {
    scratch.work += listed.size();
    found = keep_passing(asker, listed, out);
    is_in_order = !has_own_order();
  }
  if (!is_in_order) sort(asker, found, scratch);
  return found;
}

std::span<std::uint32_t> Search::keep_passing(std::uint32_t asker, Partners members,
                                              std::uint32_t* out) const {
  std::size_t count = 0;
  for (const std::uint32_t member : members) {
    if (criteria_.passes(asker, member)) out[count++] = member;
  }
  return {out, count};
}

void Search::sort(std::uint32_t asker, std::span<std::uint32_t> members,
                  SearchScratch& scratch) const {
  if (members.size() < 2) return;
  if (!has_own_order()) return std::sort(members.begin(), members.end());
  const NearTest& test = criteria_.nears[ordering_];
  const auto key_of = [&](std::uint32_t member) -> Point {
    const Point at = test.to.of(member);
    if (order_ == Order::closeness) {
      return {squared_distance(test.from.of(criteria_.is_unary ? member : asker), at), 0, 0};
    }
    const double side = cell_side(test.radius.of(0));
    return {std::floor(at[2] / side), std::floor(at[1] / side), std::floor(at[0] / side)};
  };
  scratch.keyed.clear();
  for (const std::uint32_t member : members) scratch.keyed.emplace_back(key_of(member), member);
  std::sort(scratch.keyed.begin(), scratch.keyed.end());
  std::ranges::transform(scratch.keyed, members.begin(), [](auto& keyed) { return keyed.second; });
}

}  // namespace precept
