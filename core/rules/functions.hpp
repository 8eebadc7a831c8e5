#pragma once

// A user's body or condition, with the loops that call it.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/rules/list_parameters.hpp"
#include "core/rules/loop_budget.hpp"

namespace precept::detail {

/// Some of a frame's matches, to be visited.
struct Matches {
  Frame& frame;
  /// The first term of each of the function's parameters.
  const std::uint32_t* terms;
  BlockMask blocks;
  /// By block. A condition clears the lanes in which it fails.
  LaneMask* lanes;
};

class Function {
 public:
  struct Taken {
    const ParameterType* type;
    Access access;
  };

  virtual ~Function() = default;
  virtual void run(const Matches& matches) const = 0;

  std::vector<Taken> parameters;
  /// Whether nothing that it takes keeps the compiler from vectorising it.
  bool suits_lanes = false;
};

/// Calls `visit(lane)` for each of `lanes`. Neighbours share one loop, which can be vectorised.
template <class Visit>
PRECEPT_INLINE inline void for_each_lane(LaneMask lanes, const Visit& visit) {
  while (lanes != 0) {
    const std::uint32_t first = lowest_bit(lanes);
    const std::uint32_t end = first + static_cast<std::uint32_t>(std::countr_one(lanes >> first));
    PRECEPT_UNCOUNTED
    for (std::uint32_t lane = first; lane < end; ++lane) visit(lane);
    // The carry runs through the stretch and clears it.
    lanes &= lanes + bit(first);
  }
}

enum class Role : std::uint8_t { body, condition };

template <Role role, class Callable, class... Params>
class TypedFunction final : public Function {
 public:
  explicit TypedFunction(Callable callable) : callable_(std::move(callable)) {
    parameters = {Taken{&parameter_type<ValueOf<Params>>, access_of<Params>()}...};
    suits_lanes = (Parameter<ValueOf<Params>>::suits_lanes && ...);
  }

  void run(const Matches& matches) const override {
    constexpr auto indices = std::index_sequence_for<Params...>{};
    if constexpr (suits_pages) {
      if (matches.frame.kind == FrameKind::page) {
        if constexpr (writes) {
          if (matches.frame.tracks) return bind<Mode::tracked_pages>(matches, indices);
        }
        return bind<Mode::pages>(matches, indices);
      }
    }
    bind<Mode::columns>(matches, indices);
  }

 private:
  static constexpr bool writes = (is_written<Params> || ...);
  static constexpr bool suits_pages =
      (Parameter<ValueOf<Params>>::suits_pages && ...) && (0 + ... + is_each<ValueOf<Params>>) <= 1;
  static constexpr std::size_t term_count = (0 + ... + Parameter<ValueOf<Params>>::terms);

  static_assert(role == Role::body || !writes, "a condition takes values or const references");

  template <Mode mode, std::size_t... index>
  void bind(const Matches& matches, std::index_sequence<index...> /*indices*/) const {
    [[maybe_unused]] std::array<LaneFlags, role == Role::body && mode != Mode::columns ? term_count
                                                                                       : 0> flags{};
    run_views(matches,
              ViewOf<Params, mode>(Binding{&matches.frame, flags.data(), matches.terms[index]})...);
  }

  template <class... Views>
  PRECEPT_INLINE void run_views(const Matches& matches, Views... views) const {
    [[maybe_unused]] LaneFlags passed{};
    const auto visit = [&](std::uint32_t lane) PRECEPT_INLINE {
      [&](ValueOf<Params>... values) PRECEPT_INLINE {
        if constexpr (role == Role::condition) {
          passed[lane] = call(values...);
        } else {
          call(values...);
          (views.store(lane, values), ...);
        }
      }(views.load(lane)...);
    };

    for (BlockMask blocks = matches.blocks; blocks != 0; blocks &= blocks - 1) {
      const std::uint32_t place = lowest_bit(blocks);
      const LaneMask lanes = matches.lanes[place];
      renew_loop_budget();
      (views.enter(place), ...);
      for_each_lane(lanes, visit);
      if constexpr (role == Role::condition) {
        matches.lanes[place] = lanes & mask_of(passed);
      } else {
        (views.leave(place, lanes), ...);
      }
    }
  }

  /// The user's code must be inlined for the loop around it to be vectorised.
  PRECEPT_INLINE __attribute__((flatten)) auto call(ValueOf<Params>&... values) const {
    if constexpr (role == Role::condition) {
      return static_cast<bool>(callable_(values...));
    } else {
      static_assert(std::is_void_v<decltype(callable_(values...))>,
                    "a body returns nothing; it changes what it takes by reference");
      callable_(values...);
    }
  }

  Callable callable_;
};

template <class... Params>
struct Takes {};

// Only their types are used.
template <class Result, class... Params>
Takes<Params...> parameters_of(Result (*)(Params...));
template <class Result, class Class, class... Params>
Takes<Params...> parameters_of(Result (Class::*)(Params...) const);
template <class Callable>
auto parameters_of(const Callable&) -> decltype(parameters_of(&Callable::operator()));

template <Role role, class Callable>
std::shared_ptr<const Function> make_function(Callable callable) {
  static_assert(
      requires { parameters_of(callable); },
      "give a function or a lambda that is not mutable and has no auto parameter");
  return [&]<class... Params>(Takes<Params...>) {
    return std::shared_ptr<const Function>(
        static_cast<Function*>(new TypedFunction<role, Callable, Params...>(std::move(callable))));
  }(decltype(parameters_of(callable)){});
}

/// A lambda that calls `function`, which unlike a pointer to it can be inlined.
template <auto function>
constexpr auto calling() {
  return []<class... Params>(Takes<Params...>) {
    return [](Params... values) __attribute__((flatten)) { function(values...); };
  }(decltype(parameters_of(function)){});
}

}  // namespace precept::detail
