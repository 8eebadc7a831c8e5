#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/codec/byte_reader.hpp"
#include "core/codec/byte_writer.hpp"
#include "core/state/state.hpp"

namespace precept {

/// The definitions that a feed watches, in its order, under one world's ids.
struct Schema {
  enum Kind : std::uint8_t { components, resources, events, kind_count };

  /// Finds a full state's definitions by name. Throws `schema_mismatch` if one is not the same.
  [[nodiscard]] static Schema read(ByteReader& in, const State& state);
  void write(ByteWriter& out, const State& state) const;
  /// The same in every world that has these definitions.
  [[nodiscard]] std::uint32_t hash(const State& state) const;
  /// Whether the two are equal or have a definition in common.
  [[nodiscard]] bool overlaps(const Schema& other) const;

  std::array<std::vector<std::uint32_t>, kind_count> ids;
};

}  // namespace precept
