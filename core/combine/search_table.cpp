// The part of `Search` that finds the partners of many askers at once.

#include <algorithm>
#include <array>
#include <atomic>

#include "core/combine/search.hpp"

namespace precept {
namespace {

/// Fewer askers do not repay being sorted by cell.
constexpr std::uint32_t least_scanned_askers = 48;
/// Past this many for each asker and member, or this many nearest, pairs are found as needed.
constexpr std::int64_t most_tabled_pairs_per_member = 16;
constexpr std::uint32_t most_tabled_nearest = 32;
constexpr std::uint64_t nanoseconds_per_asker = 40;
constexpr std::uint32_t table_parts_per_thread = 4;
constexpr std::uint32_t most_ranked_by_counting = 32;

/// Of runs that lie end to end.
std::size_t count_in(std::span<const Partners> runs) {
  return runs.back().data() + runs.back().size() - runs.front().data();
}

/// Copies different members to `out` in rising order. A member's place is the count of those below
/// it, which takes no branch to find.
void copy_sorted(const std::uint32_t* members, std::uint32_t count, std::uint32_t* out) {
  const auto four_from = [&](std::uint32_t first) {
    const FourInts past_end = four_of(count - first) < FourInts{1, 2, 3, 4};
    return (load_vector<FourInts>(members + first) | past_end) & INT32_MAX;
  };
  if (count <= 4) return store_vector(out, sorted_lanes(four_from(0)));
  if (count > most_ranked_by_counting) return std::sort(out, std::copy_n(members, count, out));
  for (std::uint32_t first = 0; first < count; first += 4) {
    const FourInts four = four_from(first);
    FourInts places{};
    for (std::uint32_t other = 0; other < count; ++other) places -= four_of(members[other]) < four;
    for (std::uint32_t lane = 0; lane < 4; ++lane) out[places[lane]] = four[lane];
  }
}

}  // namespace

bool Search::prepare_scan() {
  const std::uint32_t count = criteria_.askers.count;
  if (!has_grid_ || has_tree_ || count < least_scanned_askers) return false;
  const auto are_one = [](const Operand& from, const Operand& to) {
    return from.origin != nullptr && from.origin == to.origin;
  };
  const NearTest& test = near();
  are_sites_ = criteria_.same_members && std::ranges::equal(test.from.axes, test.to.axes, are_one);
  has_scan_ = are_sites_ ||
              asker_grid_.build(test.from, count, {grid_.side()}, test.source->first.size() == 3);
  return has_scan_;
}

bool Search::scan_by_place() {
  return is_grid_in_order_ && criteria_.is_one_test() && !criteria_.is_distinct() && prepare_scan();
}

std::uint32_t Search::scan(std::uint32_t first, std::span<Partners> found,
                           std::vector<std::uint32_t>& buffer) const {
  const std::size_t room = Grid::most_collected + grid_.site_count() + overrun;
  if (buffer.size() < room) buffer.resize(room + (room / 4));
  const Grid& askers = scanned();
  const Operand radii = near().radius;
  // Most askers find their nearest within the side of a cell.
  const double farthest = nearest_ != 0 ? grid_.side() : unbounded;
  std::array<double, Grid::most_queries> reaches;
  reaches.fill(std::min(radii.of(0), farthest));
  const std::uint32_t count = std::min<std::size_t>(found.size(), reaches.size());
  const Partners batch(askers.members() + first, count);
  for (std::uint32_t at = 0; radii.list != no_list && at < count; ++at) {
    reaches[at] = std::min(radii.of(batch[at]), farthest);
  }
  std::array<MemberRange, Grid::most_queries> others;
  std::ranges::transform(batch, others.begin(),
                         [&](auto asker) { return criteria_.others(asker); });
  // The askers that are nowhere come last.
  const std::uint32_t sites = std::clamp(askers.site_count(), first, first + count) - first;
  std::fill(reaches.data() + sites, reaches.data() + count, -1);
  return grid_.collect({count, askers.points(first), reaches.data(), others.data()}, buffer.data(),
                       found.data());
}

void Search::tabulate(Executor& executor, std::span<SearchScratch> scratches, bool parallel,
                      bool will_test) {
  const std::uint32_t askers = criteria_.askers.count;
  if (candidates_decide_ && !criteria_.is_distinct() && criteria_.disjoint) {
    table_.resize(askers);
    const Operand keys = criteria_.sames.front().from;
    std::uint32_t asker = 0;
    for (Partners& entry : table_) entry = groups_.find(hash_with(0, keys.of(asker++)));
    is_tabled_ = true;
    return;
  }
  const bool is_large = std::min(nearest_, criteria_.members.count) > most_tabled_nearest;
  if (is_large && !will_test && !backwards_) return;
  if (!prepare_scan() && nearest_ == 0) return;

  table_.resize(askers);
  const std::uint64_t nanoseconds = parallel ? askers * nanoseconds_per_asker : 0;
  const std::uint32_t threads = executor.threads_for(nanoseconds, askers);
  const std::uint32_t parts = threads == 1 ? 1 : threads * table_parts_per_thread;
  std::atomic<std::int64_t> room =
      most_tabled_pairs_per_member * (askers + criteria_.members.count);
  executor.split(parts, nanoseconds, [&](std::uint32_t part, std::uint32_t thread) {
    SearchScratch& own = scratches[thread];
    auto next = static_cast<std::uint32_t>(std::uint64_t{askers} * part / parts);
    const auto last = static_cast<std::uint32_t>(std::uint64_t{askers} * (part + 1) / parts);
    for (; !has_scan_ && next < last; ++next)
      table_[next] = own.kept.copy(find(next, own.buffer, own));
    for (std::array<Partners, Grid::most_queries> found; next < last && room >= 0;) {
      std::span batch(found.data(), std::min(Grid::most_queries, last - next));
      batch = batch.first(scan(next, batch, own.scanned));
      if (nearest_ == 0) room -= count_in(batch);
      nearest_ != 0 ? table_nearest(next, batch, own) : table_neighbours(next, batch, own);
      next += batch.size();
    }
  });
  is_tabled_ = room >= 0;
  if (backwards_) turn_table_backwards();
}

void Search::turn_table_backwards() {
  askers_by_member_.clear();
  for (std::uint32_t asker = 0; asker < table_.size(); ++asker) {
    for (const std::uint32_t member : table_[asker]) askers_by_member_.add(member, asker);
  }
  table_.resize(criteria_.members.count);
  askers_by_member_.seal(table_.size());
  for (std::uint32_t member = 0; Partners& entry : table_) entry = askers_by_member_[member++];
}

void Search::table_neighbours(std::uint32_t first, std::span<Partners> batch,
                              SearchScratch& scratch) {
  const std::uint32_t* askers = scanned().members() + first;
  std::uint32_t* const start = scratch.scanned.data();
  grid_.to_members({start, count_in(batch)});
  std::uint32_t* const out = scratch.kept.allocate(count_in(batch));
  const auto [by_member, is_one_test] = std::pair(!has_own_order(), criteria_.is_one_test());
  for (const Partners found : batch) {
    std::span kept(out + (found.data() - start), found.size());
    if (by_member) copy_sorted(found.data(), found.size(), kept.data());
    if (!by_member) std::ranges::copy(found, kept.begin());
    if (!is_one_test) kept = keep_passing(*askers, kept, kept.data());
    if (!by_member && !is_grid_in_order_) sort(*askers, kept, scratch);
    table_[*askers++] = kept;
  }
}

void Search::table_nearest(std::uint32_t first, std::span<Partners> batch, SearchScratch& scratch) {
  std::uint32_t* out = scratch.kept.allocate(
      std::min<std::uint64_t>(std::uint64_t{nearest_} * batch.size(), count_in(batch)));
  const auto choose = [&](Partners places,
                          std::span<Closeness> best) __attribute__((always_inline)) {
    std::ranges::fill(best, Closeness{});
    for (const Point at = scanned().point(first); const std::uint32_t& place : places) {
      Closeness next{squared_distance(at, grid_.point(place)), grid_.members()[place]};
      const std::size_t met = best.size() > 4 ? 1 + (&place - places.data()) : best.size();
      if (best.size() > 4 && best.back() < next) continue;
      for (Closeness& kept : best.first(std::min(met, best.size()))) kept.order_with(next);
    }
    std::ranges::transform(best, out, &Closeness::member);
  };
  std::array<Closeness, most_tabled_nearest> several;
  const bool is_in_order = nearest_ == 1 || (order_ == Order::closeness && ordering_ == indexed_);
  for (const Partners places : batch) {
    const std::uint32_t asker = scanned().members()[first];
    const std::size_t count = std::min<std::size_t>(nearest_, places.size());
    if (count > several.size() || (count < nearest_ && reach_of(asker) > grid_.side())) {
      table_[asker] = scratch.kept.copy(find(asker, scratch.buffer, scratch));
    } else {
      // The usual case of one stays in registers.
      std::array<Closeness, 1> one;
      nearest_ == 1 ? choose(places, one) : choose(places, {several.data(), count});
      if (!is_in_order) sort(asker, {out, count}, scratch);
      table_[asker] = {std::exchange(out, out + count), count};
    }
    ++first;
  }
}

}  // namespace precept
