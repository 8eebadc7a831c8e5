#pragma once

#include <bit>
#include <cstdint>

#include "core/store/geometry.hpp"

namespace precept {

/// `1 + slot + generation * 2^30`: positive, and exact in a JavaScript number.
using EntityId = std::uint64_t;

inline constexpr std::uint32_t slot_bits = 26;
inline constexpr std::uint32_t generation_shift = 30;
inline constexpr std::uint32_t max_entities = 1U << slot_bits;
/// A slot is retired for good when an entity of this generation is destroyed.
inline constexpr std::uint32_t last_generation = (1U << 23U) - 2;

/// It is in no page.
inline constexpr Slot no_slot = ~Slot{0};

/// A world spawns from slot `origin * slots_per_origin` on. Only origin 0 may outgrow its share.
inline constexpr std::uint32_t origin_count = 16;
inline constexpr std::uint32_t slots_per_origin = max_entities / origin_count;

constexpr EntityId make_id(Slot slot, std::uint32_t generation) {
  return (EntityId{generation} << generation_shift) + slot + 1;
}

constexpr Slot slot_of_id(EntityId id) { return static_cast<Slot>((id - 1) % max_entities); }
constexpr std::uint32_t generation_of_id(EntityId id) {
  return static_cast<std::uint32_t>(id >> generation_shift);
}

/// The id as an entity field holds it. A signed conversion is one instruction.
constexpr double id_as_field(EntityId id) {
  return static_cast<double>(static_cast<std::int64_t>(id));
}

/// `make_id` from the id of generation 0, through signed integers: the form that vectorises.
constexpr double id_in_doubles(std::int32_t first_id, std::uint32_t generation) {
  constexpr double generation_step = EntityId{1} << generation_shift;
  return (static_cast<std::int32_t>(generation) * generation_step) + first_id;
}

/// The id in an entity field, or 0 for a value that cannot be one.
constexpr EntityId id_in_field(double value) {
  if (!(value > 0 && value < 0x1p53)) return 0;
  const auto id = static_cast<std::int64_t>(value);
  return static_cast<double>(id) == value ? static_cast<EntityId>(id) : 0;
}

/// The slot in an entity field that is known to hold an id or 0. That of 0 is in no page.
constexpr Slot slot_in_settled(double id) {
  // From 2^52 on, the last bit of a double is worth 1.
  const double low = id < 0x1p52 ? id + 0x1p52 : id;
  const auto bits = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(low));
  return (bits - 1) % (1U << generation_shift);
}

}  // namespace precept
