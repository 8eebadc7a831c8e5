#pragma once

#include <span>
#include <vector>

#include "core/store/aligned_bytes.hpp"
#include "core/world.hpp"

namespace precept {

/// A world as JavaScript holds it. A call's lists travel as doubles: in through `request`, and out
/// through `reply`. js/core/bindings.ts gives the format of each.
struct WorldHandle {
  explicit WorldHandle(const WorldOptions& options) : world(options) {}

  World world;
  /// Moves only when JavaScript resizes it, and is not cleared then.
  std::span<double> request;
  AlignedBytes request_bytes;
  /// Its own length, then the values. Valid until the next call.
  std::vector<double> reply;

  // Kept between calls so that small ones do not allocate.
  std::vector<ComponentId> components;
  std::vector<double> values;
  std::vector<FieldValue> updates;
  Filter filter;
  Packed matches;
};

}  // namespace precept
