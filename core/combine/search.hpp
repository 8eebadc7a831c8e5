#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/combine/buckets.hpp"
#include "core/combine/criteria.hpp"
#include "core/combine/grid.hpp"
#include "core/combine/kd_tree.hpp"
#include "core/kernel/report.hpp"
#include "core/threads/executor.hpp"

namespace precept {

/// What one thread's searches work in.
struct alignas(cache_line_bytes) SearchScratch {
  Shortlist best;
  /// Members after the keys that they are sorted by.
  std::vector<std::pair<Point, std::uint32_t>> keyed;
  /// Results that must outlast the next search, such as those that tables point to.
  MemberArena kept;
  /// These are for filling a table.
  std::vector<std::uint32_t> buffer;
  std::vector<std::uint32_t> scanned;
  /// How many members and nodes its single searches have ever looked at.
  std::uint64_t work = 0;
};

/// Finds the members of one list that go with a member of another. Indexes only propose members,
/// and the criteria decide, so the choice of index never shows in a result.
class Search {
 public:
  /// `ranking` is the `near` whose `nearest` it applies, if any; the askers are on its first side.
  /// If it is `backwards`, `find` is given a member of the target, and gives askers.
  Search(Criteria criteria, const Near* ranking, bool backwards);

  /// The list whose member `find` is given.
  [[nodiscard]] std::uint32_t outer() const {
    return backwards_ ? criteria_.target : criteria_.asking;
  }
  /// If this is one of its constraints, results take its order, and otherwise that of the members.
  void order_by(const Near& near);
  [[nodiscard]] bool has_own_order() const { return order_ != Order::members; }

  /// Takes a run's values, and builds the indexes that this many calls of `find` repay. `lazy` says
  /// that a search's first few members are often all that is needed.
  void build(std::span<const Members> lists, OperandSource& source, double searches, bool lazy);
  /// Finds every asker's partners now, where that is quicker. A ranking must, if it `will_test`.
  void tabulate(Executor& executor, std::span<SearchScratch> scratches, bool parallel,
                bool will_test);
  /// In place of that, for a caller that takes the askers in any order: makes `scan` give what
  /// `find` would, but by places in `grid`. Returns false if it cannot.
  bool scan_by_place();
  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// A scan takes the askers cell by cell, so that one after another looks at the same few sites.
  /// Their places in this grid are their **numbers**.
  [[nodiscard]] const Grid& scanned() const { return are_sites_ ? grid_ : asker_grid_; }
  /// Gives `found` the neighbours of some askers from number `first` on, and counts those. They are
  /// places in `grid`, and lie end to end in `buffer`.
  std::uint32_t scan(std::uint32_t first, std::span<Partners> found,
                     std::vector<std::uint32_t>& buffer) const;

  /// By outer member, its partners; or null.
  [[nodiscard]] const Partners* table() const { return is_tabled_ ? table_.data() : nullptr; }
  /// The partners, in an index or at the start of `buffer`, which it enlarges if need be.
  Partners find(std::uint32_t outer, std::vector<std::uint32_t>& buffer,
                SearchScratch& scratch) const;
  /// At most how many members `find` would look at.
  [[nodiscard]] std::size_t cost(std::uint32_t outer) const;
  [[nodiscard]] bool passes(std::uint32_t outer, std::uint32_t inner) const;
  /// Puts members that pass into the order of its results.
  void sort(std::uint32_t asker, std::span<std::uint32_t> members, SearchScratch& scratch) const;

  /// Whether it is lazy and its members crowd, so that they must be found by `find_first`.
  [[nodiscard]] bool finds_in_windows() const { return lazy_ && has_tree_ && !has_groups_; }
  /// The first `limit` of what `find` would give from member `from` on, without those removed.
  Partners find_first(std::uint32_t asker, std::uint32_t from, std::uint32_t limit,
                      std::vector<std::uint32_t>& buffer, SearchScratch& scratch) const;
  void remove(std::uint32_t member) { tree_.remove(member); }

  void describe(Indexes& indexes) const;

 private:
  enum class Order : std::uint8_t { members, cells, closeness };

  /// The one that the grid and the tree are for.
  [[nodiscard]] const NearTest& near() const { return criteria_.nears[indexed_]; }
  [[nodiscard]] bool has_own_radii() const { return near().radius.list == criteria_.target; }
  /// The asker's radius, or no limit if the members have their own. It is negative or NaN for an
  /// asker that is near nothing.
  [[nodiscard]] double reach_of(std::uint32_t asker) const;
  [[nodiscard]] std::uint32_t population_for(std::uint32_t asker) const {
    return grid_.population(near().from.of(asker), reach_of(asker));
  }
  [[nodiscard]] double typical_radius() const;
  /// Whether the grid gives its askers more sites than this to test, on average.
  [[nodiscard]] bool meets_crowds(std::uint32_t crowd) const;
  /// Returns the size of the largest group.
  std::uint32_t build_groups();
  bool build_grid();
  bool prepare_scan();

  /// What to test one by one if no spatial index does better, in the members' order.
  [[nodiscard]] Partners candidates(std::uint32_t asker) const;
  /// Gives `scratch.best` what the tree finds. Returns false if that takes more than `budget`.
  bool search_tree(std::uint32_t asker, MemberRange range, std::size_t budget,
                   SearchScratch& scratch) const;
  Partners collect(std::uint32_t asker, double radius, std::uint32_t* out) const;
  /// Members among which are the nearest, from ever wider circles of the grid.
  Partners collect_nearest(std::uint32_t asker, std::uint32_t* out, SearchScratch& scratch) const;
  /// These three write their results at `out`.
  Partners find_nearest(std::uint32_t asker, std::uint32_t* out, SearchScratch& scratch) const;
  Partners find_all(std::uint32_t asker, std::uint32_t* out, SearchScratch& scratch) const;
  std::span<std::uint32_t> keep_passing(std::uint32_t asker, Partners members,
                                        std::uint32_t* out) const;
  /// These fill the table from what the scan has found for the askers from number `first` on.
  void table_neighbours(std::uint32_t first, std::span<Partners> batch, SearchScratch& scratch);
  void table_nearest(std::uint32_t first, std::span<Partners> batch, SearchScratch& scratch);
  void turn_table_backwards();

  Criteria criteria_;
  /// 0 without a ranking.
  std::uint32_t nearest_ = 0;
  bool backwards_;
  Order order_ = Order::members;
  /// Positions in `criteria_.nears`.
  std::size_t ordering_ = 0;
  std::size_t indexed_ = 0;

  /// The rest is for one run.
  bool lazy_ = false;
  bool has_groups_ = false;
  bool has_grid_ = false;
  bool has_tree_ = false;
  bool has_scan_ = false;
  /// Whether `candidates` are the results, but for the asker itself, which a cursor passes over.
  bool candidates_decide_ = false;
  bool is_tabled_ = false;
  /// Whether the grid's order is that of the results.
  bool is_grid_in_order_ = false;
  HashGroups groups_;
  Grid grid_;
  KdTree tree_;
  std::vector<Partners> table_;
  /// For a scan: whether the askers are just the sites, as in a flock. If not, they have a grid.
  bool are_sites_ = false;
  Grid asker_grid_;
  /// What the table points to once it has been turned `backwards_`.
  Buckets askers_by_member_;
};

}  // namespace precept
