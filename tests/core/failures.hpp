#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <cstdint>
#include <new>

#include "core/world.hpp"
#include "tests/core/allocations.hpp"

namespace precept::test {

/// Makes each of the call's allocations fail in turn, in a scene of its own, which has a `world`.
/// `check` gets the scene and the hash that it had before.
template <class Scene, class SetUp, class Call, class Check>
void fail_each_allocation(const SetUp& set_up, const Call& call, const Check& check) {
  for (std::size_t failing = 1;; ++failing) {
    Scene scene;
    set_up(scene);
    const std::uint64_t before = scene.world.hash();
    bool failed = true;
    allocations_until_failure = failing;
    try {
      call(scene);
      failed = false;
    } catch (const RuleFailure& failure) {
      REQUIRE(failure.code() == ErrorCode::out_of_memory);
    } catch (const std::bad_alloc&) {
      REQUIRE(allocations_until_failure == 0);
    }
    allocations_until_failure = 0;
    if (!failed) {
      REQUIRE(failing > 1);
      return;
    }
    CAPTURE(failing);
    scene.world.validate();
    check(scene, before);
  }
}

template <class Scene>
void check_unchanged(Scene& scene, std::uint64_t before) {
  REQUIRE(scene.world.hash() == before);
}

}  // namespace precept::test
