#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/kernel/kernel.hpp"
#include "core/kernel/rule_failure.hpp"
#include "core/query/join.hpp"
#include "core/visit/lookup.hpp"
#include "core/visit/query_plan.hpp"
#include "core/visit/run_context.hpp"

namespace precept {

using RandomKey = std::array<std::uint32_t, 2>;

/// A frame that owns its bindings. Those that never change are made at once, apart from lists.
struct alignas(cache_line_bytes) BoundFrame : Frame {
  BoundFrame(Store& store, const QueryPlan& plan, const FrameLayout& frame_layout,
             const std::uint8_t* tracked_terms);
  BoundFrame(const BoundFrame&) = delete;
  BoundFrame(BoundFrame&&) = default;

  void bind_list(const QueryPlan& plan, std::uint32_t list, ListView& view);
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
  [[nodiscard]] BoundFrame make_frame(const FrameLayout& layout) const {
    return {context_.state.store, plan_, layout, tracked_.data()};
  }

  /// Call before a run, as what it writes may have become watched or unwatched.
  void update_tracking() {
    if (edition_ != context_.watching_edition) find_tracked();
  }
  [[nodiscard]] bool is_tracked(std::uint32_t term) const { return tracked_[term] != 0; }
  void set_random_key(RandomKey key) { random_key_ = key; }

  /// Runs a frame as it stands. Returns false if the kernel is idle.
  bool call(Frame& frame, std::uint32_t thread) {
    frame.tracks = tracks_;
    frame.random_key = random_key_;
    frame.handles = &context_.state.handles;
    frame.lists = frame.handles->directory();
    frame.lists_made = 0;
    const KernelStatus status = kernel_->run(frame, thread);
    if (frame.lists_made != 0) lists_made_.fetch_add(frame.lists_made, std::memory_order_relaxed);
    if (check_status(status) == kernel_done) return true;
    is_idle_.store(true, std::memory_order_relaxed);
    return false;
  }
  /// Whether a call in this run has found the kernel idle, so that no other need be made.
  [[nodiscard]] bool is_idle() const { return is_idle_.load(std::memory_order_relaxed); }
  void start_run() { is_idle_.store(false, std::memory_order_relaxed); }
  /// Since this was last called.
  [[nodiscard]] std::uint32_t take_lists_made() {
    const std::uint32_t count = lists_made_.load(std::memory_order_relaxed);
    lists_made_.store(0, std::memory_order_relaxed);
    return count;
  }
  /// The same for a kernel that may fail part-way, having stored values without marking them.
  bool call_marking_failure(Frame& frame, std::uint32_t thread);
  /// Makes a frame, whose `matches` are filled in, one for this page.
  void turn_to(BoundFrame& frame, std::uint32_t thread, PageIndex page, MatchedBlocks blocks,
               Phase phase);

  /// Those of the first `count` tuples of a tile for which the condition holds.
  [[nodiscard]] LaneMask test_tuples(Word* tile, std::uint32_t count);
  /// Clears the matches of the thread's frame in which the condition fails, or returns false if the
  /// kernel is idle.
  bool sift(std::uint32_t thread, PageIndex page, MatchedBlocks blocks);

  /// After a run, finished or not: tells the components that it may have updated them, and marked
  /// these pages.
  void note_updates(const Bitset* pages) noexcept;

 private:
  struct PageTerm {
    std::uint32_t term = 0;
    BlockSet* set = nullptr;
  };

  struct UpdatedTerm {
    std::uint32_t term = 0;
    bool redirects = false;
    /// It has one of these two.
    Component* component = nullptr;
    Resource* resource = nullptr;
  };

  void find_tracked() noexcept;

  RunContext& context_;
  const QueryPlan& plan_;
  FrameLayout layout_;
  std::optional<FrameLayout> scattered_;
  std::unique_ptr<Kernel> kernel_;
  KernelTraits traits_;
  std::vector<BoundFrame> frames_;
  std::vector<PageTerm> page_terms_;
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
