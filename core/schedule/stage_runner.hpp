#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "core/commands/command_applier.hpp"
#include "core/schedule/frame_runner.hpp"
#include "core/schedule/pool.hpp"
#include "core/schedule/rule.hpp"

namespace precept {

/// Runs rules that do not conflict, on as many threads as their work is worth, and then applies
/// their commands in list order.
class StageRunner final : private Job {
 public:
  StageRunner(Store& store, Pool* pool, std::uint32_t threads);

  [[nodiscard]] std::uint32_t threads() const {
    return static_cast<std::uint32_t>(thread_states_.size());
  }
  /// Must cover a rule's terms before that rule runs.
  void make_room(std::size_t term_count);

  /// `rules` are in list order. Throws `RuleFailure` for the earliest rule and lowest page that
  /// fails, having dropped the commands not yet applied.
  void run(std::span<Rule* const> rules);

 private:
  /// One page of a rule, or the whole of a rule that cannot be split.
  struct Task {
    Rule* rule = nullptr;
    PageIndex page = 0;

    /// Failures are ranked by this.
    [[nodiscard]] std::uint64_t rank() const { return (std::uint64_t{rule->id} << 32U) | page; }
  };

  struct Failure {
    Task task;
    KernelStatus status = kernel_done;
    std::exception_ptr exception;
  };

  /// The tasks that a thread starts on. It takes them from the front and others steal from the
  /// back, each after claiming one from `unclaimed`, so the two ends never cross.
  struct alignas(cache_line_bytes) Share {
    std::vector<Task> tasks;
    std::atomic<std::int32_t> unclaimed = 0;
    std::atomic<std::uint32_t> back = 0;
  };

  struct ThreadState {
    ThreadState(const Store& store, std::uint32_t thread) : frames(store, thread) {}

    Share share;
    FrameRunner frames;
    /// The lowest-ranked that this thread has met.
    Failure failure;
  };

  static constexpr std::uint64_t no_failure = ~std::uint64_t{0};

  [[nodiscard]] std::uint32_t threads_worth_using() const;
  void run_alone();
  void run_together();
  void deal_tasks();
  void work(std::uint32_t thread) noexcept override;
  void perform(Task task, ThreadState& state) noexcept;
  void apply_commands();

  Store& store_;
  Pool* pool_;
  CommandApplier applier_;
  std::vector<std::unique_ptr<ThreadState>> thread_states_;

  /// The current stage's rules, less those that their resources hold back.
  std::vector<Rule*> active_;
  std::uint32_t threads_in_use_ = 1;
  /// Tasks ranked above this are skipped. Lower ones still run, so that timing cannot decide which
  /// failure is reported.
  std::atomic<std::uint64_t> failure_rank_ = no_failure;
};

}  // namespace precept
