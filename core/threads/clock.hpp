#pragma once

#include <cstdint>
#include <ctime>

namespace precept {

/// Nanoseconds since some moment. `std::chrono::steady_clock` reads the same clock, but its way of
/// failing would add `printf` and `strerror` to the download.
inline std::uint64_t monotonic_nanoseconds() noexcept {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000) + time.tv_nsec;
}

}  // namespace precept
