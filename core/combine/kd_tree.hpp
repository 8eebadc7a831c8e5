#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/combine/site.hpp"

namespace precept {

/// The best few of the members that it is given: the closest, or else the lowest.
class Shortlist {
 public:
  void reset(std::uint32_t limit, bool by_distance) {
    limit_ = limit;
    by_distance_ = by_distance;
    heap_.clear();
  }
  [[nodiscard]] bool wants(Closeness found) const {
    return heap_.size() < limit_ || rank(found) < heap_.front();
  }
  void offer(Closeness found) {
    if (!wants(found)) return;
    heap_.push_back(rank(found));
    std::push_heap(heap_.begin(), heap_.end());
    if (heap_.size() <= limit_) return;
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.pop_back();
  }
  /// In no order.
  std::span<std::uint32_t> write(std::uint32_t* out) const {
    return {out, std::ranges::transform(heap_, out, &Closeness::member).out};
  }

 private:
  [[nodiscard]] Closeness rank(Closeness found) const {
    return {by_distance_ ? found.squared_distance : 0, found.member};
  }

  std::uint32_t limit_ = 0;
  bool by_distance_ = false;
  /// The worst is on top.
  std::vector<Closeness> heap_;
};

/// Finds the sites near a point, however they are spread. Each node halves its sites, and halves
/// coincident ones by member, so that ties can be pruned as distances are.
class KdTree {
 public:
  /// If `radius` is not null, a site is found only within its own.
  void build(const Position& position, const Operand* radius, std::uint32_t count);
  /// Leaves out of later searches the site of this member, if there is one.
  void remove(std::uint32_t member);

  /// Gives `best` the sites of `members` that are within the asker's reach and for which
  /// `passes(member)`. It gives up once it has looked at more than `budget` nodes and sites.
  /// Returns how many it has looked at.
  template <class Passes>
  std::uint32_t search(const Site& asker, MemberRange members, const Passes& passes,
                       Shortlist& best, std::uint32_t budget) const;

 private:
  static constexpr std::uint32_t leaf_size = 8;

  /// Node `n` has the children `2n + 1` and `2n + 2`, unless it has few enough sites for a leaf.
  struct Node {
    Point low{};
    Point high{};
    double squared_reach = 0;
    std::uint32_t lowest_member = 0;
    std::uint32_t highest_member = 0;
  };

  void split(std::uint32_t index, std::span<Site> sites);
  void update_lowest(std::uint32_t index, std::span<const Site> sites, std::size_t changed);

  std::vector<Site> sites_;
  std::vector<Node> nodes_;
  /// By member, once one has been removed: its position in `sites_`, or `no_member`.
  std::vector<std::uint32_t> places_;
};

template <class Passes>
std::uint32_t KdTree::search(const Site& asker, MemberRange members, const Passes& passes,
                             Shortlist& best, std::uint32_t budget) const {
  // No site of the node comes before this. Rounding never reverses an order, so that is exact.
  const auto bound = [&](std::uint32_t index) {
    const Node& node = nodes_[index];
    return Closeness{squared_distance(asker.at, closest_in_box(asker.at, node.low, node.high)),
                     std::max(node.lowest_member, members.first)};
  };
  const auto admits = [&](Closeness found, double squared_reach) {
    return found.squared_distance <= std::min(squared_reach, asker.squared_reach) &&
           found.member >= members.first && found.member < members.last && best.wants(found);
  };
  std::uint32_t looked_at = 0;
  const auto visit = [&](const auto& again, std::uint32_t index, Closeness least,
                         std::span<const Site> sites) -> void {
    const Node& node = nodes_[index];
    if (!admits(least, node.squared_reach) || node.highest_member < least.member) return;
    if (++looked_at > budget) return;
    if (sites.size() <= leaf_size) {
      looked_at += sites.size();
      for (const Site& site : sites) {
        const Closeness found{squared_distance(asker.at, site.at), site.member};
        if (admits(found, site.squared_reach) && passes(site.member)) best.offer(found);
      }
      return;
    }
    const std::uint32_t child = (2 * index) + 1;
    const std::array bounds{bound(child), bound(child + 1)};
    const std::array halves{sites.first(sites.size() / 2), sites.subspan(sites.size() / 2)};
    const std::uint32_t nearer = bounds[1] < bounds[0] ? 1 : 0;
    for (const std::uint32_t half : {nearer, 1 - nearer}) {
      again(again, child + half, bounds[half], halves[half]);
    }
  };
  if (!sites_.empty()) visit(visit, 0, bound(0), sites_);
  return looked_at;
}

}  // namespace precept
