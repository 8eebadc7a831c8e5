#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <vector>

#include "core/store/entities.hpp"

namespace precept::test {

TEST_CASE("only a slot's present id leads to it", "[store]") {
  Entities entities({}, 0);
  constexpr Slot slot = (2 * slots_per_page) + 5;
  entities.make_page(block_of(slot));
  const auto finds = [&](double number, bool settled) {
    // Enough for the vectorised loops and for their tails.
    const std::vector<double> ids(7, number);
    std::vector<std::uintptr_t> slots(ids.size());
    entities.find_slots(ids, settled, slots.data());
    CHECK(slots == std::vector(ids.size(), slots.front()));
    return page_with(entities.alive().pages(), static_cast<Slot>(slots.front()))
        .has(static_cast<Slot>(slots.front()));
  };
  // From 2^22 on, an id has no bit to spare in a double.
  for (const std::uint32_t generation : {1U, (1U << 22U) - 1, 1U << 22U, last_generation}) {
    entities.adopt(make_id(slot, generation));
    const double id = id_as_field(make_id(slot, generation));
    CHECK(finds(id, false));
    CHECK(finds(id, true));
    CHECK_FALSE(finds(0, true));
    for (const double other : {0.0, -id, id + 1, std::nextafter(id, 0), id - 0x1p30, id + 0x1p26,
                               id * 0x1p32, double{NAN}, double{INFINITY}}) {
      INFO("generation " << generation << ", number " << other);
      CHECK_FALSE(finds(other, false));
    }
    entities.release(only(slot));
    CHECK_FALSE(finds(id, false));
  }
}

}  // namespace precept::test
