#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/combine/buckets.hpp"
#include "core/combine/criteria.hpp"
#include "core/combine/grid.hpp"
#include "core/combine/kd_tree.hpp"
#include "core/combine/sweep.hpp"

namespace precept {

/// What one thread's searches share.
struct SearchScratch {
  struct Keyed {
    Point key{};
    std::uint32_t member = 0;
  };

  /// After a search with a `ranking`, what it kept, nearest first.
  std::vector<Closeness> nearest;
  std::vector<Keyed> keyed;
  std::uint64_t work = 0;
};

/// What a search is for.
struct SearchGoal {
  /// The list to search, and its size.
  std::uint32_t target = no_list;
  std::uint32_t count = 0;
  /// The list that stands for the resources.
  std::uint32_t resources = no_list;
  /// At most how many searches there will be.
  double expected_searches = 1;
  Criteria criteria;
  /// One of the criteria, of which only the `nearest` that pass them all are kept.
  std::optional<NearTest> ranking;
  /// What those must then pass.
  Criteria afterwards;
  /// What orders the result; without it, that is in member order.
  std::optional<NearTest> ordering;
  /// If not null, all that can pass, by the member of the list `shortlisted_by`.
  const Buckets* shortlists = nullptr;
  std::uint32_t shortlisted_by = no_list;

  void reset(std::uint32_t list, std::uint32_t members, std::uint32_t resources_list);
};

/// Finds the members of one list that go with given members of others. Indexes only propose
/// members, and the criteria decide, so the choice of index never shows in a result.
class Search {
 public:
  SearchGoal goal;

  /// Builds whichever indexes the goal repays.
  void prepare();

  /// Writes the members to the start of `out`, which it enlarges if need be, and counts them.
  /// It overwrites the target's entry in `choice`.
  std::uint32_t find(std::uint32_t* choice, std::vector<std::uint32_t>& out,
                     SearchScratch& scratch) const;

  /// Prepares `sweep` to give what `find` would for each of the `count` members of the list
  /// `askers`, if it can and that pays.
  bool prepare_sweep(std::uint32_t askers, std::uint32_t count, Sweep& sweep) const;

 private:
  enum class Order : std::uint8_t { members, cells, closeness, none };

  /// What to test one by one if no spatial index does better.
  struct Candidates {
    MemberRange range;
    /// If set, only these, which rise and are within the range.
    std::optional<std::span<const std::uint32_t>> listed;

    [[nodiscard]] std::uint32_t size() const;

    template <class Visit>
    void for_each(const Visit& visit) const;
  };

  struct Found {
    std::uint32_t count = 0;
    Order order = Order::members;
  };

  void prepare_groups();
  void prepare_space();
  void prepare_tree();
  [[nodiscard]] const NearTest* best_near() const;

  [[nodiscard]] Candidates candidates(Choice choice) const;
  /// The radius, unless the target's members have their own.
  [[nodiscard]] double reach_of(Choice choice) const;
  /// The asker itself, if it is in the target.
  [[nodiscard]] std::uint32_t own_member(Choice choice) const;
  /// Nothing if the asking side can match nothing.
  [[nodiscard]] std::optional<KdTree::Query> query(Choice choice, MemberRange range) const;

  /// Writes members among which are the nearest, from ever wider circles of the grid.
  std::uint32_t collect_nearest(Choice choice, std::uint32_t* out, SearchScratch& scratch) const;
  Found find_nearest(std::uint32_t* choice, std::uint32_t* out, SearchScratch& scratch) const;
  Found find_all(std::uint32_t* choice, std::uint32_t* out, SearchScratch& scratch) const;
  std::uint32_t keep_passing(const Criteria& criteria, std::uint32_t* choice,
                             std::span<std::uint32_t> members) const;
  void sort(std::uint32_t* choice, std::span<std::uint32_t> members, SearchScratch& scratch) const;

  Order wanted_order_ = Order::members;

  /// The `same` tests that `groups_` is for, each with the target as its second side.
  std::vector<SameTest> group_keys_;
  HashGroups groups_;

  /// The `near` test that the grid and the tree are for: its two sides, and its radius.
  Position position_;
  Position asker_;
  Operand radius_;
  bool has_grid_ = false;
  bool has_tree_ = false;
  Order grid_order_ = Order::none;
  /// Whether the grid applies all of the criteria.
  bool grid_decides_ = false;
  std::vector<Site> sites_;
  Grid grid_;
  KdTree tree_;
};

}  // namespace precept
