#include "core/combine/kd_tree.hpp"

#include <bit>
#include <utility>

namespace precept {

void KdTree::build(const Position& position, const Operand* radius, std::uint32_t count) {
  sites_.clear();
  sites_.reserve(count);
  for (std::uint32_t member = 0; member < count; ++member) {
    const double reach = radius != nullptr ? radius->of(member) : unbounded;
    const Point at = position.of(member);
    if (reach >= 0 && is_finite(at)) sites_.push_back({at, reach * reach, member});
  }
  places_.clear();
  if (sites_.empty()) return;
  nodes_.resize(2 * std::bit_ceil((sites_.size() + leaf_size - 1) / leaf_size));
  split(0, sites_);
}

void KdTree::remove(std::uint32_t member) {
  if (sites_.empty() || member > nodes_[0].highest_member) return;
  if (places_.empty()) {
    places_.assign(nodes_[0].highest_member + 1, no_member);
    for (std::uint32_t place = 0; place < sites_.size(); ++place) {
      places_[sites_[place].member] = place;
    }
  }
  if (places_[member] == no_member) return;
  sites_[places_[member]].member = no_member;
  update_lowest(0, sites_, places_[member]);
}

void KdTree::update_lowest(std::uint32_t index, std::span<const Site> sites, std::size_t changed) {
  std::uint32_t& lowest = nodes_[index].lowest_member;
  if (sites.size() <= leaf_size) {
    lowest = std::ranges::min(sites, {}, &Site::member).member;
    return;
  }
  const std::size_t half = sites.size() / 2;
  const std::uint32_t child = (2 * index) + 1;
  changed < half ? update_lowest(child, sites.first(half), changed)
                 : update_lowest(child + 1, sites.subspan(half), changed - half);
  lowest = std::min(nodes_[child].lowest_member, nodes_[child + 1].lowest_member);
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
                     return std::pair(a.at[widest], a.member) < std::pair(b.at[widest], b.member);
                   });
  split((2 * index) + 1, sites.first(half));
  split((2 * index) + 2, sites.subspan(half));
}

}  // namespace precept
