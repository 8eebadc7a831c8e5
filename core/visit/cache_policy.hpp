#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace precept {

/// Decides, from estimated times, whether a condition's results are kept between runs. Starting
/// tests every match anew, and alters which rules are fused, so it changes its mind seldom.
class CachePolicy {
 public:
  /// While probing, the condition is tested apart from the body, to learn how often it holds.
  enum class Stance : std::uint8_t { resting, probing, caching };

  /// With a value for `impure` the stance is fixed.
  explicit CachePolicy(std::optional<bool> impure)
      : stance_(impure == false ? Stance::caching : Stance::resting), adapts_(!impure) {}

  [[nodiscard]] Stance stance() const { return stance_; }
  [[nodiscard]] bool adapts() const { return adapts_; }

  /// For a policy that adapts: a run's nanoseconds without the cache and with it. While probing,
  /// the latter supposes that no input has changed.
  void note_run(std::uint64_t plain, std::uint64_t cached) {
    if (stance_ == Stance::resting) {
      if (plain >= least_cached_nanoseconds && --runs_to_rest_ == 0) stance_ = Stance::probing;
      return;
    }
    // The extra quarter stands for what the inputs' writers spend on marking.
    lost_nanoseconds_ += cached + (cached / 4);
    lost_nanoseconds_ -= std::min(lost_nanoseconds_, plain);
    const std::uint64_t bearable = bearable_runs * std::max(plain, least_cached_nanoseconds);
    const bool pays =
        stance_ == Stance::probing ? cached * 3 <= plain * 2 : lost_nanoseconds_ <= bearable;
    stance_ = pays ? Stance::caching : Stance::resting;
    if (pays) return;
    lost_nanoseconds_ = 0;
    runs_to_rest_ = next_rest_;
    next_rest_ = std::min(next_rest_ * 4, longest_rest);
  }

 private:
  /// A run that takes less has too little to save.
  static constexpr std::uint64_t least_cached_nanoseconds = 5000;
  /// Caching stops once it has lost the time of this many plain runs.
  static constexpr std::uint64_t bearable_runs = 4;
  static constexpr std::uint32_t longest_rest = 16384;

  Stance stance_;
  bool adapts_;
  std::uint32_t runs_to_rest_ = 2;
  std::uint32_t next_rest_ = 256;
  /// What caching has cost, beyond what it saved, since it last broke even.
  std::uint64_t lost_nanoseconds_ = 0;
};

}  // namespace precept
