#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/store/geometry.hpp"
#include "core/store/handles.hpp"
#include "core/store/layout.hpp"

namespace precept {

/// A digest of the values in a component's row, kept in parts so that a change to a few lanes costs
/// only theirs. Unused lanes count as zeros, and all NaNs alike. Zero bytes are an empty row's.
class RowDigest {
 public:
  static constexpr std::uint32_t lanes_per_part = 8;

  /// Takes in the row's `members`, of which only the `changed` lanes differ from the last time.
  /// Returns the digest, which is a plain sum and so must be mixed before it is added to others.
  std::uint64_t update(const std::byte* row, std::span<const FieldLayout> fields, LaneMask members,
                       LaneMask changed, const Handles& handles);

 private:
  std::array<std::uint64_t, lanes_per_block / lanes_per_part> parts_{};
};

}  // namespace precept
