#include "rules.hpp"

namespace fountain {
namespace {

using namespace precept;

void fall(Velocity& velocity, const Gravity& gravity, const Time& time) {
  velocity.y -= gravity.strength * static_cast<float>(time.dt);
}

void bounce(const Position& position, Velocity& velocity, Emits<Splash>& splash) {
  velocity.y *= -0.5F;
  splash({position.x});
}

bool hits_floor(const Position& position, const Velocity& velocity) {
  return position.y < 0 && velocity.y < 0;
}

void swallow(Each<const Position&, Drain&>& drain,
             Each<Self&, const Position&, Has<Velocity>>& drop) {
  ++drain.get<Drain>().swallowed;
  drop.get<Self>().destroy();
}

std::vector<Runnable> make_rules() {
  const auto physics =
      workload("physics", {rule<fall>("fall"), rule<bounce>("bounce").when(hits_floor)})
          .when([](const Gravity& gravity) { return gravity.strength != 0; });
  const auto drains = rule<swallow>("drains")
                          .where(1, [](const Position& position) { return position.y <= 0; })
                          .near(arg<Position>(0), arg<Position>(1), arg(0, &Drain::radius));
  return {physics, drains};
}

}  // namespace
}  // namespace fountain

std::vector<precept::Runnable> precept::exported_rules() { return fountain::make_rules(); }
