#include "core/combine/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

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

/// Keeps the closest that pass, as a heap with the farthest on top.
struct NearestTaker {
  const SearchGoal& goal;
  std::uint32_t* choice;
  std::vector<Closeness>& kept;

  [[nodiscard]] bool full() const { return kept.size() == goal.ranking->source->nearest; }
  [[nodiscard]] bool wants(const Closeness& found) const { return !full() || found < kept[0]; }

  void take(const Closeness& found) {
    choice[goal.target] = found.member;
    if (!goal.criteria.passes(choice)) return;
    if (full()) {
      std::pop_heap(kept.begin(), kept.end());
      kept.pop_back();
    }
    kept.push_back(found);
    std::push_heap(kept.begin(), kept.end());
  }
};

/// Keeps the lowest members that pass, as a heap with the highest on top.
struct LowestTaker {
  const SearchGoal& goal;
  std::uint32_t* choice;
  std::span<std::uint32_t> kept;
  std::size_t count = 0;

  [[nodiscard]] bool wants(const Closeness& found) const {
    return count < kept.size() || found.member < kept[0];
  }

  void take(const Closeness& found) {
    choice[goal.target] = found.member;
    if (!goal.criteria.passes(choice)) return;
    if (count == kept.size()) std::pop_heap(kept.data(), kept.data() + count--);
    kept[count++] = found.member;
    std::push_heap(kept.data(), kept.data() + count);
  }
};

struct EveryTaker {
  std::uint32_t* out;
  std::uint32_t count = 0;

  static bool wants(const Closeness& /*found*/) { return true; }
  void take(const Closeness& found) { out[count++] = found.member; }
};

}  // namespace

void SearchGoal::reset(std::uint32_t list, std::uint32_t members, std::uint32_t resources_list) {
  target = list;
  count = members;
  resources = resources_list;
  expected_searches = 1;
  askers = no_list;
  asker_count = 0;
  each = lazy = false;
  criteria.clear();
  ranking.reset();
  afterwards.clear();
  ordering.reset();
  shortlists = nullptr;
}

void Search::prepare() {
  wanted_order_ = Order::members;
  if (goal.ordering && goal.ordering->source->nearest != 0) {
    wanted_order_ = Order::closeness;
  } else if (goal.ordering && std::holds_alternative<double>(goal.ordering->source->radius)) {
    wanted_order_ = Order::cells;
  }

  group_keys_.clear();
  has_grid_ = has_tree_ = has_table_ = groups_decide_ = false;
  if (goal.shortlists != nullptr) return;
  const bool is_short = goal.count <= few_members;
  if (goal.expected_searches <= (is_short ? few_searches_of_short_list : few_searches)) return;
  prepare_groups();
  if (!is_short && (group_keys_.empty() || groups_.crowding() > few_members)) prepare_space();
}

bool Search::has_one_test() const {
  const Criteria& criteria = goal.criteria;
  return criteria.sames.size() + criteria.nears.size() == 1 && criteria.aparts.size() <= 1 &&
         goal.afterwards.size() == 0 &&
         (criteria.distincts.empty() || (criteria.distincts.size() == 1 && goal.askers != no_list &&
                                         criteria.distincts.front().is_range()));
}

void Search::describe(Indexes& indexes) const {
  indexes.add(IndexKind::hash, !group_keys_.empty());
  indexes.add(IndexKind::grid, has_grid_);
  indexes.add(IndexKind::tree, has_tree_);
  indexes.add(IndexKind::pair_table, has_table_);
}

void Search::prepare_groups() {
  for (const SameTest& same : goal.criteria.sames) {
    if (same.first.list == same.second.list) continue;
    group_keys_.push_back(same.second.list == goal.target ? same
                                                          : SameTest{same.second, same.first});
  }
  if (group_keys_.empty()) return;

  groups_.reset(goal.count);
  for (std::uint32_t member = 0; member < goal.count; ++member) {
    std::uint64_t hash = 0;
    bool comparable = true;
    for (const SameTest& key : group_keys_) {
      const double value = key.second.of(member);
      comparable = comparable && !std::isnan(value);
      hash = hash_with(hash, value);
    }
    if (comparable) groups_.add(hash, member);
  }
  groups_.seal();
  groups_decide_ = has_one_test() && group_keys_.front().first.list == goal.askers;
}

const NearTest* Search::best_near() const {
  if (goal.ranking) return &*goal.ranking;
  // One that moves with another list narrows more than one about a resource, as does a small one.
  const auto breadth = [&](const NearTest& test) {
    const bool fixed = test.radius.list == goal.resources;
    return std::pair(test.first.list() == goal.resources,
                     fixed ? test.radius.of(0) : std::numeric_limits<double>::max());
  };
  const NearTest* best = nullptr;
  for (const NearTest& test : goal.criteria.nears) {
    if (test.first.list() == test.second.list()) continue;
    if (best == nullptr || breadth(test) < breadth(*best)) best = &test;
  }
  return best;
}

void Search::prepare_space() {
  const NearTest* test = best_near();
  if (test == nullptr) return;
  const bool target_is_second = test->second.list() == goal.target;
  position_ = target_is_second ? test->second : test->first;
  asker_ = target_is_second ? test->first : test->second;
  radius_ = test->radius;

  const bool repays_tree = goal.expected_searches > few_searches_for_tree;
  has_grid_ = radius_.list != goal.target && prepare_grid(*test);
  const bool widened = has_grid_ && !goal.ranking && grid_.side() > 2 * typical_radius();
  has_tree_ =
      repays_tree && (!has_grid_ || meets_crowds(widened ? crowded_widened_cell : crowded_cell));
  if (has_tree_) prepare_tree();
}

bool Search::meets_crowds(std::uint32_t crowd) const {
  if (grid_.crowding() <= crowd) return false;
  if (goal.lazy || goal.askers != asker_.list()) return true;
  // One pile, as at a spawn point, need not slow the askers that are elsewhere.
  std::int64_t allowance = std::int64_t{crowd} * goal.asker_count;
  for (std::uint32_t asker = 0; asker < goal.asker_count && allowance >= 0; ++asker) {
    const Point at = asker_.of(asker);
    const double reach = radius_.of(radius_.list == goal.askers ? asker : 0);
    if (reach >= 0 && is_finite(at)) allowance -= grid_.population(grid_.cover(at, reach));
  }
  return allowance < 0;
}

double Search::typical_radius() const {
  if (radius_.list == goal.resources) return radius_.of(0);
  // The mean of some, which only a radius that is a fair size takes part in.
  const std::uint32_t askers = radius_.list == goal.askers ? goal.asker_count : 1;
  double sum = 0;
  double count = 0;
  for (std::uint32_t asker = 0; asker < askers; asker += 1 + (askers / 64)) {
    const double radius = radius_.of(asker);
    if (!(radius > 0 && radius * radius < unbounded)) continue;
    sum += radius;
    ++count;
  }
  return count != 0 ? sum / count : unbounded;
}

bool Search::prepare_grid(const NearTest& test) {
  grid_decides_ = test.cutoffs == nullptr && has_one_test();
  // The nearest that pass other tests may be any distance away, which suits the tree.
  if (goal.ranking && (!grid_decides_ || !goal.criteria.distincts.empty())) return false;
  const double radius = typical_radius();
  if (!(radius >= 0)) return false;

  const bool orders = wanted_order_ == Order::cells && goal.ordering->source == test.source;
  CellSize size{radius};
  if (orders) size.most_cells_per_site = most_cells_per_site;
  if (goal.ranking) size.most_sites_per_cell = goal.ranking->source->nearest + 0.5;
  const bool three_axes = test.source->first.size() == 3;
  if (!grid_.build(position_, goal.count, size, three_axes)) return false;
  if (!orders && (goal.ranking || grid_.side() > radius) && meets_crowds(crowded_widened_cell)) {
    // The sites fill little of their box.
    const double side = goal.ranking ? std::min(radius, grid_.side() / 4) : radius;
    grid_.build(position_, goal.count, {side, most_cells_per_site}, three_axes);
  }
  grid_order_ = orders && grid_.side() == cell_side(radius) ? Order::cells : Order::none;
  return true;
}

void Search::prepare_tree() {
  sites_.resize(goal.count);
  std::size_t count = 0;
  for (std::uint32_t member = 0; member < goal.count; ++member) {
    const double reach = radius_.list == goal.target ? radius_.of(member) : unbounded;
    const Point at = position_.of(member);
    sites_[count] = {at, reach * reach, member};
    if (reach >= 0 && is_finite(at)) ++count;
  }
  tree_.build(std::span(sites_).first(count));
}

std::uint32_t Search::Candidates::size() const {
  return listed ? static_cast<std::uint32_t>(listed->size()) : range.last - range.first;
}

template <class Visit>
void Search::Candidates::for_each(const Visit& visit) const {
  for (std::uint32_t index = 0, count = size(); index < count; ++index) {
    visit(listed ? (*listed)[index] : range.first + index);
  }
}

Search::Candidates Search::candidates(Choice choice) const {
  Candidates result{{0, goal.count}, std::nullopt};
  MemberRange& range = result.range;
  for (const DistinctTest& test : goal.criteria.distincts) test.narrow(goal.target, choice, range);
  range.last = std::max(range.first, range.last);

  if (goal.shortlists != nullptr) {
    result.listed = goal.shortlists->members(choice[goal.shortlisted_by]);
  } else if (!group_keys_.empty()) {
    std::uint64_t hash = 0;
    for (const SameTest& key : group_keys_) hash = hash_with(hash, value_in(choice, key.first));
    result.listed = groups_.find(hash);
  }
  if (result.listed && !goal.criteria.distincts.empty()) {
    result.listed = std::span(std::ranges::lower_bound(*result.listed, range.first),
                              std::ranges::lower_bound(*result.listed, range.last));
  }
  return result;
}

double Search::reach_of(Choice choice) const {
  return radius_.list == goal.target ? unbounded : value_in(choice, radius_);
}

std::optional<KdTree::Query> Search::query(Choice choice, MemberRange range) const {
  const Point at = asker_.in(choice);
  const double reach = reach_of(choice);
  if (!(reach >= 0) || !is_finite(at)) return std::nullopt;
  return KdTree::Query{at, reach * reach, range};
}

std::span<const std::uint32_t> Search::find(std::uint32_t* choice, std::vector<std::uint32_t>& out,
                                            SearchScratch& scratch) const {
  if (has_table_) return table_.partners(choice[goal.askers]);
  if (groups_decide_ && (goal.each || !may_find_self())) return *candidates(choice).listed;
  if (out.size() < goal.count + Grid::overrun) out.resize(goal.count + Grid::overrun);
  const Found found = goal.ranking ? find_nearest(choice, out.data(), scratch)
                                   : find_all(choice, out.data(), scratch);
  if (found.order != wanted_order_ && found.count > 1) {
    sort(choice, {out.data(), found.count}, scratch);
  }
  return {out.data(), found.count};
}

std::span<const std::uint32_t> Search::find_first(std::uint32_t* choice, std::uint32_t from,
                                                  std::uint32_t limit,
                                                  std::vector<std::uint32_t>& out,
                                                  SearchScratch& scratch) const {
  if (out.size() < limit) out.resize(limit);
  MemberRange range = candidates(choice).range;
  range.first = std::max(range.first, from);
  LowestTaker taker{goal, choice, {out.data(), limit}};
  if (const auto asked = query(choice, range)) tree_.search(*asked, taker, ~0U, scratch.work);
  std::sort_heap(out.data(), out.data() + taker.count);
  return {out.data(), taker.count};
}

std::uint32_t Search::collect_nearest(Choice choice, std::uint32_t* out,
                                      SearchScratch& scratch) const {
  const auto asked = query(choice, {});
  if (!asked) return 0;
  const double reach = reach_of(choice);
  const double gap = grid_.gap(asked->at);
  const std::uint32_t self = own_member(choice);
  // A step that is lost in rounding beside the gap would be searched with for nothing.
  for (double step = std::max(grid_.side() / 2, gap * 0x1p-10);; step *= 2) {
    const double radius = std::min(gap + step, reach);
    const Grid::Cover cover = grid_.cover(asked->at, radius);
    const std::uint32_t count = grid_.collect(asked->at, cover, self, out, scratch.work);
    if (count >= goal.ranking->source->nearest || radius == reach) return count;
    // There are too few sites, so the next search is the last.
    if (step > grid_.span()) step = unbounded;
  }
}

std::uint32_t Search::own_member(Choice choice) const {
  const std::vector<MemberMap>& aparts = goal.criteria.aparts;
  return aparts.empty() ? no_member : aparts[0].in(choice);
}

Search::Found Search::find_nearest(std::uint32_t* choice, std::uint32_t* out,
                                   SearchScratch& scratch) const {
  const Candidates all = candidates(choice);
  std::vector<Closeness>& kept = scratch.nearest;
  NearestTaker taker{goal, choice, kept};
  kept.clear();

  bool finished = false;
  if (has_tree_ && all.size() > few_members) {
    const auto asked = query(choice, all.range);
    finished = !asked || tree_.search(*asked, taker, all.size(), scratch.work);
  }
  const auto rank = [&](const Candidates& some) {
    kept.clear();
    some.for_each([&](std::uint32_t member) {
      choice[goal.target] = member;
      const Closeness found = goal.ranking->closeness(choice);
      if (taker.wants(found)) taker.take(found);
    });
  };
  if (has_grid_ && !has_tree_) {
    rank({all.range, std::span(out, collect_nearest(choice, out, scratch))});
  } else if (!finished) {
    scratch.work += all.size();
    rank(all);
  }

  std::sort_heap(kept.begin(), kept.end());
  std::ranges::transform(kept, out, &Closeness::member);
  const bool orders = goal.ordering && goal.ordering->source == goal.ranking->source;
  return {keep_passing(goal.afterwards, choice, {out, kept.size()}),
          orders ? Order::closeness : Order::none};
}

Search::Found Search::find_all(std::uint32_t* choice, std::uint32_t* out,
                               SearchScratch& scratch) const {
  const Candidates all = candidates(choice);
  if (has_grid_ || has_tree_) {
    const auto asked = query(choice, all.range);
    if (!asked) return {};

    // Each way is tried only for as long as the next would take.
    std::uint32_t budget = all.size() / 2;
    Grid::Cover cover{};
    bool by_grid = has_grid_;
    if (has_grid_) {
      cover = grid_.cover(asked->at, reach_of(choice));
      if (has_tree_ || all.listed) {
        const std::uint32_t cost = grid_.population(cover) / grid_advantage;
        by_grid = cost <= all.size();
        budget = std::min(budget, cost);
      }
    }
    if (has_tree_ && budget > few_members) {
      EveryTaker taker{out};
      if (tree_.search(*asked, taker, budget, scratch.work)) {
        return {keep_passing(goal.criteria, choice, {out, taker.count}), Order::none};
      }
    }
    if (by_grid) {
      const std::uint32_t count =
          grid_.collect(asked->at, cover, own_member(choice), out, scratch.work);
      const bool decided = grid_decides_ && goal.criteria.distincts.empty();
      return {decided ? count : keep_passing(goal.criteria, choice, {out, count}), grid_order_};
    }
  }

  std::uint32_t count = 0;
  scratch.work += all.size();
  all.for_each([&](std::uint32_t member) {
    choice[goal.target] = member;
    if (goal.criteria.passes(choice)) out[count++] = member;
  });
  return {count, Order::members};
}

std::uint32_t Search::keep_passing(const Criteria& criteria, std::uint32_t* choice,
                                   std::span<std::uint32_t> members) const {
  std::uint32_t count = 0;
  for (const std::uint32_t member : members) {
    choice[goal.target] = member;
    if (criteria.passes(choice)) members[count++] = member;
  }
  return count;
}

void Search::sort(std::uint32_t* choice, std::span<std::uint32_t> members,
                  SearchScratch& scratch) const {
  if (wanted_order_ == Order::members) {
    std::sort(members.begin(), members.end());
    return;
  }

  const NearTest& test = *goal.ordering;
  const auto key_of = [&](std::uint32_t member) -> Point {
    choice[goal.target] = member;
    if (wanted_order_ == Order::closeness) return {test.closeness(choice).squared_distance, 0, 0};
    const double side = cell_side(test.radius.of(0));
    const Point at = test.second.of(member);
    return {std::floor(at[2] / side), std::floor(at[1] / side), std::floor(at[0] / side)};
  };
  scratch.keyed.clear();
  for (const std::uint32_t member : members) scratch.keyed.push_back({key_of(member), member});
  std::sort(scratch.keyed.begin(), scratch.keyed.end(), [](const auto& a, const auto& b) {
    for (std::size_t part = 0; part < a.key.size(); ++part) {
      if (a.key[part] != b.key[part]) return a.key[part] < b.key[part];
    }
    return a.member < b.member;
  });
  std::ranges::transform(scratch.keyed, members.begin(), &SearchScratch::Keyed::member);
}

}  // namespace precept
