#pragma once

#include <cstdint>

#include "core/store/definition.hpp"

namespace precept {

/// The built-in `Time`, which only a tick changes. Its fields are all f64.
inline constexpr ResourceId time_resource = 0;
enum TimeField : std::uint8_t { time_dt, time_elapsed, time_tick, time_field_count };

}  // namespace precept
