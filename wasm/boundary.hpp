#pragma once

#include <cstdint>

namespace precept {

/// What a call from JavaScript returns when it fails. Every other result is zero or more.
inline constexpr double call_failed = -1;

/// Call from a `catch` block: keeps the exception being handled for JavaScript's `lastFailure()`.
void record_failure() noexcept;

/// Runs `call` and returns its number, so that no C++ exception ever reaches JavaScript.
template <class Call>
double guarded(const Call& call) noexcept {
  try {
    return static_cast<double>(call());
  } catch (...) {
    record_failure();
    return call_failed;
  }
}

/// Addresses cross as doubles: as 32-bit integers, those above 2 GiB would arrive negative.
inline double address_of(const void* pointer) {
  return static_cast<double>(reinterpret_cast<std::uintptr_t>(pointer));
}

}  // namespace precept
