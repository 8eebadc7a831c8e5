#include "core/combine/kd_tree.hpp"

#include <bit>

namespace precept {

void KdTree::build(std::span<const Site> sites) {
  sites_.assign(sites.begin(), sites.end());
  if (sites_.empty()) return;
  nodes_.resize(2 * std::bit_ceil((sites_.size() + leaf_size - 1) / leaf_size));
  split(0, sites_);
}

void KdTree::split(std::uint32_t index, std::span<Site> sites) {
  Node node{sites[0].at, sites[0].at, 0, no_member, 0};
  for (const Site& site : sites) {
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
      node.low[axis] = std::min(node.low[axis], site.at[axis]);
      node.high[axis] = std::max(node.high[axis], site.at[axis]);
    }
    node.squared_reach = std::max(node.squared_reach, site.squared_reach);
    node.lowest_member = std::min(node.lowest_member, site.member);
    node.highest_member = std::max(node.highest_member, site.member);
  }
  nodes_[index] = node;
  if (sites.size() <= leaf_size) return;

  const auto width = [&](std::uint32_t axis) { return node.high[axis] - node.low[axis]; };
  std::uint32_t widest = width(1) > width(0) ? 1 : 0;
  if (width(2) > width(widest)) widest = 2;

  const std::size_t half = sites.size() / 2;
  std::nth_element(sites.begin(), sites.begin() + static_cast<std::ptrdiff_t>(half), sites.end(),
                   [widest](const Site& a, const Site& b) {
                     return a.at[widest] < b.at[widest] ||
                            (a.at[widest] == b.at[widest] && a.member < b.member);
                   });
  split((2 * index) + 1, sites.first(half));
  split((2 * index) + 2, sites.subspan(half));
}

}  // namespace precept
