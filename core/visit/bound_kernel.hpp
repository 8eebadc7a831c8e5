#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/kernel/kernel.hpp"
#include "core/kernel/lookup.hpp"
#include "core/kernel/rule_failure.hpp"
#include "core/visit/query_plan.hpp"
#include "core/visit/run_context.hpp"

namespace precept {

using RandomKey = std::array<std::uint32_t, 2>;

/// A frame that owns its bindings. Those that never change are made at once, apart from lists.
struct alignas(cache_line_bytes) BoundFrame : Frame {
  /// Makes the first `count` places, of which there is at least one, the matches.
  void hold_tuples(Word* first_tile, std::uint32_t count);

  std::vector<void*> own_bindings;
  std::vector<std::unique_ptr<LookupBinding>> lookups;
};

/// A prepared kernel, with a frame for each thread. A fault is thrown as a `KernelFault`.
class BoundKernel {
 public:
  /// `uses` is by term, and empty for a kernel that only tests.
  BoundKernel(RunContext& context, const QueryPlan& plan, std::unique_ptr<Kernel> kernel,
              FrameLayout layout, std::optional<FrameLayout> scattered = {},
              std::span<const TermUse> uses = {});
  BoundKernel(const BoundKernel&) = delete;
  BoundKernel& operator=(const BoundKernel&) = delete;

  [[nodiscard]] Kernel& kernel() { return *kernel_; }
  [[nodiscard]] const KernelTraits& traits() const { return traits_; }
  [[nodiscard]] const FrameLayout& layout() const { return layout_; }
  /// The layout in which it takes tuples, if it does.
  [[nodiscard]] const FrameLayout& tuple_layout() const {
    return scattered_ ? *scattered_ : layout_;
  }
  [[nodiscard]] BoundFrame& frame(std::uint32_t thread) { return frames_[thread]; }
  [[nodiscard]] BoundFrame make_frame(const FrameLayout& layout) const;

  /// Call before a run, as what it writes may have become watched or unwatched.
  void update_tracking() {
    if (edition_ != context_.watching_edition) find_tracked();
  }
  void set_random_key(RandomKey key) { random_key_ = key; }

  /// Runs a frame as it stands. Returns false if the kernel is idle. If it fails, all that it could
  /// have stored is marked.
  bool call(Frame& frame, std::uint32_t thread);
  /// Whether a call in this run has found the kernel idle, so that no other need be made.
  [[nodiscard]] bool is_idle() const { return is_idle_.load(std::memory_order_relaxed); }
  void start_run() { is_idle_.store(false, std::memory_order_relaxed); }
  /// Since this was last called.
  [[nodiscard]] std::uint32_t take_lists_made() {
    return lists_made_.load(std::memory_order_relaxed) != 0 ? lists_made_.exchange(0) : 0;
  }
  /// Makes a frame, whose `matches` are filled in, one for this page.
  void turn_to(BoundFrame& frame, std::uint32_t thread, PageIndex page, MatchedBlocks blocks,
               Phase phase);
  /// Makes a frame one for tuples, which for a rule on pages are its scattered matches.
  void turn_to_tuples(BoundFrame& frame, Phase phase, bool concurrent) const;

  /// Those of the first `count` tuples of a tile for which the condition holds.
  [[nodiscard]] LaneMask test_tuples(Word* tile, std::uint32_t count);
  /// Clears the matches of the thread's frame in which the condition fails, or returns false if the
  /// kernel is idle.
  bool sift(std::uint32_t thread, PageIndex page, MatchedBlocks blocks) {
    turn_to(frames_[thread], thread, page, blocks, Phase::condition);
    return call(frames_[thread], thread);
  }

  /// After a run, finished or not: tells the components that it may have updated them, and marked
  /// these pages.
  void note_updates(const Bitset* pages) noexcept;

 private:
  struct UpdatedTerm {
    std::uint32_t term = 0;
    bool redirects = false;
    /// It has one of these two.
    Component* component = nullptr;
    Resource* resource = nullptr;
  };

  void find_tracked() noexcept;
  void mark_all(const Frame& frame) const;

  RunContext& context_;
  const QueryPlan& plan_;
  FrameLayout layout_;
  std::optional<FrameLayout> scattered_;
  std::unique_ptr<Kernel> kernel_;
  KernelTraits traits_;
  std::vector<BoundFrame> frames_;
  /// The terms that are held in pages, and their sets.
  std::vector<std::pair<std::uint32_t, BlockSet*>> page_terms_;
  std::vector<UpdatedTerm> updated_terms_;
  /// By term, as of `edition_`.
  std::vector<std::uint8_t> tracked_;
  bool tracks_ = false;
  std::uint64_t edition_ = 0;
  RandomKey random_key_{};
  std::atomic<std::uint32_t> lists_made_ = 0;
  std::atomic<bool> is_idle_ = false;
};

}  // namespace precept
