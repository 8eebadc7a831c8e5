#pragma once

#include <cstdint>
#include <precept.hpp>

namespace fountain {

struct Position {
  float x = 0;
  float y = 0;
};
PRECEPT_COMPONENT(Position, x, y);

struct Velocity {
  float x = 0;
  float y = 0;
};
PRECEPT_COMPONENT(Velocity, x, y);

/// It swallows the drops that come within its radius.
struct Drain {
  float radius = 1;
  std::uint32_t swallowed = 0;
};
PRECEPT_COMPONENT(Drain, radius, swallowed);

struct Gravity {
  float strength = 10;
};
PRECEPT_UNIQUE(Gravity, strength);

struct Splash {
  float x = 0;
};
PRECEPT_EVENT(Splash, x);

}  // namespace fountain
