#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "core/schedule/rule.hpp"
#include "core/threads/executor.hpp"

namespace precept {

/// Makes the visits of rules that `can_fuse`, all of them on one page before any on the next. No
/// visit of theirs depends on another page, so the order of the pages cannot show.
class Fusion final : private Task {
 public:
  explicit Fusion(Executor& executor) : executor_(executor) {}

  /// `rules` have begun, and are in an order that equals the list's. Returns false, with none
  /// visited, if they have too few pages for that many threads.
  [[nodiscard]] bool visit(std::span<Rule* const> rules, std::uint32_t threads);
  /// The rule that `visit` has thrown for. Fused kernels cannot fault, but memory may run out.
  [[nodiscard]] const Rule* culprit() const { return culprit_; }

  /// Call for each tick, so that it starts on the pages that the last one left in the cache.
  void reverse_direction() { backwards_ = !backwards_; }

 private:
  void perform(std::uint32_t part, std::uint32_t thread) override;

  Executor& executor_;
  std::span<Rule* const> rules_;
  Bitset page_set_;
  std::vector<PageIndex> pages_;
  std::uint32_t parts_per_thread_ = 1;
  std::uint32_t parts_ = 1;
  bool backwards_ = false;
  std::atomic<const Rule*> culprit_ = nullptr;
};

}  // namespace precept
