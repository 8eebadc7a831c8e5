#include "core/error.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#include <cstdint>
#include <limits>
#include <string>

namespace precept::test {

TEST_CASE("a message has its parts in order, and braces in a name stay text") {
  const std::string name = "a{}b";
  CHECK_THROWS_WITH(throw_error(ErrorCode::too_large, "\"{}\" has {}{}.", name,
                                std::numeric_limits<std::uint64_t>::max(), " fields"),
                    "\"a{}b\" has 18446744073709551615 fields.");
}

}  // namespace precept::test
