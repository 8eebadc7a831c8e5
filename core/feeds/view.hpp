#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/feeds/view_context.hpp"
#include "core/feeds/where.hpp"

namespace precept {

/// Finds the entities that a `Where` admits, at a cost that goes by their count.
class View {
 public:
  /// These two throw `invalid_argument` for a region that makes no sense.
  View(ViewContext& context, Where where);
  void move(const Bounds& bounds);

  [[nodiscard]] bool admits_all() const { return !where_.region && !filters(); }
  /// For a view with no region: it has the same entities for as long as this is the same.
  [[nodiscard]] std::optional<std::uint64_t> edition() const;
  /// For a view with a region.
  [[nodiscard]] const std::shared_ptr<RegionIndex>& index() const { return index_; }
  /// Replaces what `slots` holds with the slots of the view's entities, in rising order.
  void find(std::vector<Slot>& slots);

 private:
  [[nodiscard]] bool filters() const {
    const Filter& filter = where_.filter;
    return !filter.required.empty() || !filter.excluded.empty() || !filter.any_of.empty();
  }
  /// Finds the region's axes again by name, if its component has changed its fields. Throws if an
  /// axis has gone.
  void find_axes();
  /// Appends candidates, which include every slot in the region.
  void propose(const Component& placed, std::vector<Slot>& slots);
  void keep_within_bounds(const Component& placed, std::vector<Slot>& slots);

  ViewContext& context_;
  const Store& store_;
  Where where_;
  /// The fields that the region's axes are, and the fingerprint that their numbers hold for.
  std::vector<std::string> axis_names_;
  std::uint64_t fingerprint_ = 0;
  std::shared_ptr<RegionIndex> index_;
};

}  // namespace precept
