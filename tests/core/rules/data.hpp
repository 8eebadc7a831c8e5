#pragma once

#include <array>
#include <cstdint>

#include "core/include/precept.hpp"

namespace precept::test::rules {

struct Position {
  float x = 0;
  float y = 0;
  bool operator==(const Position&) const = default;
};
PRECEPT_COMPONENT(Position, x, y);

struct Health {
  std::int32_t value = 10;
};
PRECEPT_COMPONENT(Health, value);

struct Frozen {};
PRECEPT_COMPONENT(Frozen);

struct Target {
  Entity entity;
};
PRECEPT_COMPONENT(Target, entity);

struct Score {
  std::int32_t points = 0;
};
PRECEPT_UNIQUE(Score, points);

struct Hit {
  Entity victim;
  std::int32_t damage = 0;
};
PRECEPT_EVENT(Hit, victim, damage);

/// -1 for an entity without any.
inline std::int32_t health_of(TypedWorld& world, Entity entity) {
  return world.get<Health>(entity).value_or(Health{-1}).value;
}

inline std::int32_t score_of(TypedWorld& world) {
  return world.get<Score>().value_or(Score{-1}).points;
}

}  // namespace precept::test::rules
