#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/feeds/view_context.hpp"
#include "core/feeds/where.hpp"
#include "core/query/sorter.hpp"

namespace precept {

/// The host's searches by place, and its sorted lists. Each result is valid until the next call.
class Searches {
 public:
  explicit Searches(ViewContext& context) : context_(context) {}

  /// The matches in the region: by slot, or nearest first to the bounds' minimum. Their spatial
  /// index, which feeds share, is kept for later calls. Throws as `View` does.
  std::span<const Slot> find(const Filter& filter, const Region& region, bool nearest_first);
  /// The matches, sorted by each key in turn. The filter must require the keys' components.
  std::span<const Slot> sorted(const Filter& filter, std::span<const SortKey> keys);

  /// Lets go of the indexes that no search has used for a while, since rules pay for marking their
  /// components. Returns whether there were any.
  bool end_tick() noexcept;

 private:
  struct KeptIndex {
    std::shared_ptr<RegionIndex> index;
    std::uint32_t idle_ticks = 0;
  };

  void keep(const std::shared_ptr<RegionIndex>& index);
  /// Calls `visit(key, value)` with the entry of `keys_` and the field's value for each of
  /// `slots_`.
  template <class Visit>
  void read_keys(ComponentId id, std::uint32_t field, const Visit& visit);

  ViewContext& context_;
  std::vector<KeptIndex> kept_;
  std::vector<Slot> slots_;
  std::vector<double> keys_;
  Sorter sorter_;
};

}  // namespace precept
