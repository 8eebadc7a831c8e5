#pragma once

// The suite's systems for EnTT, in single precision, under the names of Precept's rules.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <entt/entity/registry.hpp>
#include <map>
#include <string>
#include <vector>

namespace bench {

/// The default id has room for only a million entities.
enum class Entity : std::uint32_t {};

struct EntityTraits {
  using value_type = Entity;
  using entity_type = std::uint32_t;
  using version_type = std::uint16_t;
  static constexpr entity_type entity_mask = 0xFFFFFF;
  static constexpr entity_type version_mask = 0xFF;
};

}  // namespace bench

template <>
struct entt::entt_traits<bench::Entity> : entt::basic_entt_traits<bench::EntityTraits> {
  static constexpr std::size_t page_size = ENTT_SPARSE_PAGE;
};

namespace bench {

using Registry = entt::basic_registry<Entity>;

// clang-format off
struct Position { float x, y; };
struct Velocity { float x, y; };
struct Thrust { float x, y; };
struct Weight { float value; };
struct Drag { float value; };
struct Spin { float angle, rate; };
struct Heat { float value; };
struct Hull { float value, repair; };
struct Timer { float left, period; };
/// Unsigned, so that doubling wraps.
template <char Letter> struct Counter { std::uint32_t value; };
// clang-format on

using A = Counter<'a'>;
using B = Counter<'b'>;

constexpr float dt = 1.0F / 60;
constexpr float size = 1000;

struct World {
  Registry registry;
  /// Whether an owning group holds the positions and velocities.
  bool grouped = false;
  std::vector<Entity> spawned;

  template <class... Parts>
  void each(auto step) {
    registry.view<Parts...>().each(step);
  }

  void each_body(auto step) {
    if (grouped) {
      registry.group<Position, Velocity>().each(step);
    } else {
      each<Position, Velocity>(step);
    }
  }
};

inline void bounce(float& place, float& speed) {
  if (place < 0 || place > size) {
    speed = -speed;
    place = place < 0 ? 0 : size;
  }
}

inline void particles(World& world) {
  world.each_body([](Position& pos, Velocity& vel) {
    Velocity next{vel.x, vel.y - 98 * dt};
    const float squared = next.x * next.x + next.y * next.y;
    if (squared > 300 * 300) {
      const float scale = 300 / std::sqrt(squared);
      next = {next.x * scale, next.y * scale};
    }
    pos = {pos.x + next.x * dt, pos.y + next.y * dt};
    bounce(pos.x, next.x);
    bounce(pos.y, next.y);
    vel = next;
  });
}

inline void move(World& world) {
  world.each_body(
      [](Position& pos, const Velocity& vel) { pos = {pos.x + vel.x * dt, pos.y + vel.y * dt}; });
}

inline void push(World& world) {
  world.each<Velocity, Thrust>([](Velocity& vel, const Thrust& thrust) {
    vel = {vel.x + thrust.x * dt, vel.y + thrust.y * dt};
  });
}

inline void fall(World& world) {
  world.each<Velocity, Weight>([](Velocity& vel, const Weight& weight) {
    vel.y = std::max(vel.y - weight.value * dt, -300.0F);
  });
}

inline void brake(World& world) {
  world.each<Velocity, Drag>([](Velocity& vel, const Drag& drag) {
    const float kept = 1 - drag.value * dt;
    vel = {vel.x * kept, vel.y * kept};
  });
}

inline float wrapped(float place) {
  return place < 0 ? place + size : place >= size ? place - size : place;
}

inline void wrap(World& world) {
  world.each<Position>([](Position& pos) { pos = {wrapped(pos.x), wrapped(pos.y)}; });
}

inline void turn(World& world) {
  world.each<Spin>([](Spin& spin) {
    const float angle = spin.angle + spin.rate * dt;
    spin.angle = angle >= 360 ? angle - 360 : angle;
  });
}

inline void cool(World& world) {
  world.each<Heat>([](Heat& heat) { heat.value += (20 - heat.value) * dt; });
}

inline void scorch(World& world) {
  world.each<Hull, Heat>([](Hull& hull, const Heat& heat) { hull.value -= heat.value * dt; });
}

inline void mend(World& world) {
  world.each<Hull>(
      [](Hull& hull) { hull.value = std::min(hull.value + hull.repair * dt, 100.0F); });
}

inline void count_down(World& world) {
  world.each<Timer>([](Timer& timer) {
    const float left = timer.left - dt;
    timer.left = left <= 0 ? left + timer.period : left;
  });
}

template <char Letter>
void double_all(World& world) {
  world.each<Counter<Letter>>([](auto& counter) { counter.value *= 2; });
}

template <char One, char Other>
void swap_all(World& world) {
  world.each<Counter<One>, Counter<Other>>(
      [](auto& one, auto& other) { std::swap(one.value, other.value); });
}

inline void destroy_b(World& world) {
  const auto doomed = world.registry.view<B>();
  world.registry.destroy(doomed.begin(), doomed.end());
}

inline void spawn_b(World& world) {
  auto& made = world.registry.storage<B>();
  world.spawned.resize(world.registry.storage<A>().size());
  world.registry.create(world.spawned.begin(), world.spawned.end());
  auto next = world.spawned.begin();
  world.each<A>([&](const A& a) { made.emplace(*next++, a.value); });
}

inline void remove_b(World& world) { world.registry.clear<B>(); }

inline void add_b(World& world) {
  auto& made = world.registry.storage<B>();
  world.each<A>([&](Entity entity, const A& a) { made.emplace(entity, a.value); });
}

using System = void (*)(World&);

inline const std::map<std::string, System> systems{
    {"particles", particles},
    {"move", move},
    {"push", push},
    {"fall", fall},
    {"brake", brake},
    {"wrap", wrap},
    {"turn", turn},
    {"cool", cool},
    {"scorch", scorch},
    {"mend", mend},
    {"countDown", count_down},
    {"doubleA", double_all<'a'>},
    {"doubleB", double_all<'b'>},
    {"doubleC", double_all<'c'>},
    {"doubleD", double_all<'d'>},
    {"doubleE", double_all<'e'>},
    {"doubleZ", double_all<'z'>},
    {"doubleData", double_all<'*'>},
    {"swapAB", swap_all<'a', 'b'>},
    {"swapCD", swap_all<'c', 'd'>},
    {"swapCE", swap_all<'c', 'e'>},
    {"destroyB", destroy_b},
    {"spawnB", spawn_b},
    {"removeB", remove_b},
    {"addB", add_b},
};

}  // namespace bench
