#include "core/visit/cache_policy.hpp"

#include <algorithm>

namespace precept {
namespace {

/// A run that takes less has too little to save.
constexpr std::uint64_t least_cached_nanoseconds = 5000;
/// Caching stops once it has lost the time of this many plain runs.
constexpr std::uint64_t bearable_runs = 4;
constexpr std::uint32_t longest_rest = 16384;

}  // namespace

void CachePolicy::note_run(std::uint64_t plain_nanoseconds, std::uint64_t cached_nanoseconds) {
  switch (stance_) {
    case Stance::resting:
      if (plain_nanoseconds < least_cached_nanoseconds) break;
      if (--runs_to_rest_ == 0) stance_ = Stance::probing;
      break;
    case Stance::probing:
      stance_ = Stance::caching;
      lost_nanoseconds_ = 0;
      if (cached_nanoseconds * 3 > plain_nanoseconds * 2) back_off();
      break;
    case Stance::caching:
      // The extra quarter stands for what the inputs' writers spend on marking.
      lost_nanoseconds_ += cached_nanoseconds + (cached_nanoseconds / 4);
      lost_nanoseconds_ -= std::min(lost_nanoseconds_, plain_nanoseconds);
      if (lost_nanoseconds_ >
          bearable_runs * std::max(plain_nanoseconds, least_cached_nanoseconds)) {
        back_off();
      }
      break;
  }
}

void CachePolicy::back_off() {
  stance_ = Stance::resting;
  runs_to_rest_ = next_rest_;
  next_rest_ = std::min(next_rest_ * 4, longest_rest);
}

}  // namespace precept
