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
constexpr double few_searches_for_tree = 12;
/// Up to this many searches, each with a radius of its own or for the nearest, go by a grid, which
/// is several times quicker to build than a tree. At worst each then tests every member.
constexpr double most_searches_by_density = 1024;
constexpr double least_members_per_search_by_density = 1;

/// A grid with a cell fuller than this gets a tree as well, lest many searches each test a crowd
/// that is just out of reach. A widened cell is mostly out of reach.
constexpr std::uint32_t crowded_cell = 512;
constexpr std::uint32_t crowded_widened_cell = 48;
/// The grid tests about this many sites in the time that the criteria or the tree take for one.
constexpr std::uint32_t grid_advantage = 8;

/// Sparser askers seldom share a cell.
constexpr std::uint32_t most_sites_per_swept_asker = 4;

/// Mixes in a value, such that equal values give equal hashes.
std::uint64_t hash_with(std::uint64_t hash, double value) {
  hash ^= std::bit_cast<std::uint64_t>(value == 0 ? 0.0 : value);
  hash = (hash ^ (hash >> 32U)) * 0xbf58476d1ce4e5b9U;
  hash = (hash ^ (hash >> 29U)) * 0x94d049bb133111ebU;
  return hash ^ (hash >> 32U);
}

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
  has_grid_ = has_tree_ = false;
  if (goal.shortlists != nullptr) return;
  if (goal.count <= few_members || goal.expected_searches <= few_searches) return;
  prepare_groups();
  if (group_keys_.empty() || groups_.crowding() > few_members) prepare_space();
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

  const bool own_radii = radius_.list == goal.target;
  const double radius = radius_.list == goal.resources ? radius_.of(0) : unbounded;
  const bool suits_grid = !goal.ranking && radius >= 0 && radius * radius < unbounded;
  const bool repays_tree = goal.expected_searches > few_searches_for_tree;
  const Criteria& criteria = goal.criteria;
  const bool is_alone = test->cutoffs == nullptr && criteria.aparts.size() <= 1 &&
                        criteria.size() == criteria.aparts.size() + 1;
  const bool by_density =
      !suits_grid && !own_radii && is_alone &&
      goal.expected_searches <=
          std::min(most_searches_by_density, goal.count / least_members_per_search_by_density);
  if (!suits_grid && !by_density && !repays_tree) return;

  has_grid_ = (suits_grid || by_density) &&
              grid_.build(position_, goal.count, by_density ? std::nullopt : std::optional(radius),
                          test->source->first.size() == 3);
  has_tree_ = !has_grid_;
  if (has_grid_) {
    const bool orders = goal.ordering && goal.ordering->source == test->source;
    grid_order_ = orders && !grid_.widened() ? Order::cells : Order::none;
    grid_decides_ = is_alone;
    has_tree_ =
        repays_tree &&
        grid_.crowding() > (grid_.widened() && !by_density ? crowded_widened_cell : crowded_cell);
  }
  if (has_tree_) prepare_tree();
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

bool Search::prepare_sweep(std::uint32_t askers, std::uint32_t count, Sweep& sweep) const {
  if (!has_grid_ || has_tree_ || !grid_decides_ || grid_order_ != Order::cells ||
      wanted_order_ != Order::cells || !Sweep::suits(grid_, radius_.of(0)) ||
      asker_.list() != askers || count < goal.count / most_sites_per_swept_asker) {
    return false;
  }
  const std::vector<Twins>& aparts = goal.criteria.aparts;
  return sweep.prepare(grid_, position_, asker_, count, aparts.empty() ? nullptr : aparts.data());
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

std::uint32_t Search::find(std::uint32_t* choice, std::vector<std::uint32_t>& out,
                           SearchScratch& scratch) const {
  if (out.size() < goal.count + Grid::overrun) out.resize(goal.count + Grid::overrun);
  const Found found = goal.ranking ? find_nearest(choice, out.data(), scratch)
                                   : find_all(choice, out.data(), scratch);
  if (found.order != wanted_order_ && found.count > 1) {
    sort(choice, {out.data(), found.count}, scratch);
  }
  return found.count;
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
  const std::vector<Twins>& aparts = goal.criteria.aparts;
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
    Grid::Cover cover;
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
      return {grid_decides_ ? count : keep_passing(goal.criteria, choice, {out, count}),
              grid_order_};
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
