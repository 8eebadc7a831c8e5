#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "core/store/aligned_bytes.hpp"
#include "core/store/page.hpp"
#include "core/threads/pool.hpp"
#include "core/threads/timeline.hpp"

namespace precept {

/// Work in numbered parts, which may be done in any order and at once.
class Task {
 public:
  virtual void perform(std::uint32_t part, std::uint32_t thread) = 0;

 protected:
  ~Task() = default;
};

struct Submission {
  Task* task = nullptr;
  std::uint32_t parts = 1;
  /// Whether it must run on the main thread. Such a task has one part.
  bool on_main = false;
  /// What the timeline calls it.
  SpanLabel label = {};
};

/// A world's share of the pool: it deals parts out to threads, which steal from one another.
class Executor final : private Job {
 public:
  /// Less work than this does not repay waking a thread and moving cache lines to it.
  static constexpr std::uint64_t min_nanoseconds_per_thread = 8000;

  /// What a part threw, if `exception` is set.
  struct Failure {
    std::uint32_t submission = 0;
    std::uint32_t part = 0;
    std::exception_ptr exception;
  };

  Executor(Pool* pool, std::uint32_t threads);

  [[nodiscard]] std::uint32_t threads() const { return static_cast<std::uint32_t>(queues_.size()); }
  [[nodiscard]] Pool::Burst start_burst() const { return Pool::Burst(pool_); }
  [[nodiscard]] Timeline& timeline() { return timeline_; }
  /// How many threads are worth using, and ready.
  [[nodiscard]] std::uint32_t threads_for(std::uint64_t nanoseconds, std::uint64_t parts) const;

  /// Returns the failure of the earliest submission's lowest part that fails. Later parts may be
  /// skipped.
  [[nodiscard]] Failure run(std::span<const Submission> submissions, std::uint32_t threads);

  /// Calls `perform(part, thread)` for each part, on the threads that the time is worth, and throws
  /// what the lowest part that fails has thrown.
  template <class Perform>
  void split(std::uint32_t parts, std::uint64_t nanoseconds, const Perform& perform) {
    struct Adapter final : Task {
      explicit Adapter(const Perform& adapted) : call(adapted) {}
      void perform(std::uint32_t part, std::uint32_t thread) override { call(part, thread); }
      const Perform& call;
    } adapter(perform);
    split_task(adapter, parts, nanoseconds);
  }

  /// Stands in for a page that a component lacks. Each thread has its own, since a kernel may store
  /// an unchanged mask to it.
  [[nodiscard]] Page& empty_page(std::uint32_t thread) { return queues_[thread]->empty_page; }

 private:
  /// The submission in the high half and the part in the low one, which is how failures are ranked.
  using PartId = std::uint64_t;

  /// One thread. It takes its parts from the front and others steal from the back, each after
  /// claiming one from `unclaimed`, so the two ends never cross.
  struct alignas(cache_line_bytes) WorkQueue {
    std::vector<PartId> parts;
    std::atomic<std::int32_t> unclaimed = 0;
    std::atomic<std::uint32_t> back = 0;
    /// The lowest-ranked failure on this thread.
    alignas(cache_line_bytes) Failure failure;
    Page empty_page;
  };

  static constexpr PartId no_failure = ~PartId{0};

  void split_task(Task& task, std::uint32_t parts, std::uint64_t nanoseconds);
  void deal_parts();
  void work(std::uint32_t thread) noexcept override;
  void perform(PartId id, std::uint32_t thread) noexcept;

  Pool* pool_;
  std::vector<std::unique_ptr<WorkQueue>> queues_;
  Timeline timeline_;
  std::span<const Submission> submissions_;
  std::uint32_t threads_in_use_ = 1;
  /// Parts above this are skipped. Lower ones still run, so that timing cannot decide which failure
  /// is reported.
  std::atomic<PartId> failed_part_ = no_failure;
};

}  // namespace precept
