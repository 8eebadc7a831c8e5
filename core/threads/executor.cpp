#include "core/threads/executor.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

// The pool orders a job's start and end, so the atomics here need no ordering of their own.

namespace precept {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

constexpr std::uint64_t part_id(std::uint64_t submission, std::uint32_t part) {
  return (submission << 32U) | part;
}

}  // namespace

Executor::Executor(Pool* pool, std::uint32_t threads) : pool_(pool) {
  if (threads == 0 || threads > max_threads) {
    throw_error(ErrorCode::invalid_argument, "a world has from 1 to {} threads", max_threads);
  }
  if (threads > 1 && pool == nullptr) {
    throw_error(ErrorCode::invalid_argument, "a world with several threads needs a pool");
  }
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    queues_.push_back(std::make_unique<WorkQueue>());
  }
}

std::uint32_t Executor::threads_for(std::uint64_t nanoseconds, std::uint64_t parts) const {
  if (threads() == 1) return 1;
  const std::uint64_t available = std::min(threads(), 1 + pool_->ready_workers());
  const std::uint64_t useful = std::min(nanoseconds / min_nanoseconds_per_thread, parts);
  return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(useful, 1, available));
}

void Executor::split_task(Task& task, std::uint32_t parts, std::uint64_t nanoseconds) {
  const std::uint32_t threads = threads_for(nanoseconds, parts);
  if (threads == 1) {
    for (std::uint32_t part = 0; part < parts; ++part) task.perform(part, 0);
    return;
  }
  const Submission submission{&task, parts, false, timeline_.main_label()};
  const Failure failure = run({&submission, 1}, threads);
  if (failure.exception) std::rethrow_exception(failure.exception);
}

Executor::Failure Executor::run(std::span<const Submission> submissions, std::uint32_t threads) {
  submissions_ = submissions;
  threads_in_use_ = threads;
  deal_parts();
  failed_part_.store(no_failure, relaxed);
  pool_->run(threads, *this);

  Failure first;
  if (failed_part_.load(relaxed) == no_failure) return first;
  for (const auto& queue : queues_) {
    Failure failure = std::exchange(queue->failure, {});
    if (failure.exception &&
        part_id(failure.submission, failure.part) == failed_part_.load(relaxed)) {
      first = std::move(failure);
    }
  }
  return first;
}

void Executor::deal_parts() {
  const std::uint32_t threads = threads_in_use_;
  const auto parts_of = [&](std::uint64_t thread) -> std::vector<PartId>& {
    return queues_[static_cast<std::size_t>(thread % threads)]->parts;
  };
  for (std::uint32_t thread = 0; thread < threads; ++thread) parts_of(thread).clear();

  // Tasks that cannot be split go first, since they may be the longest parts.
  std::uint32_t turn = 1;
  for (std::uint32_t submission = 0; submission < submissions_.size(); ++submission) {
    if (submissions_[submission].parts != 1 || submissions_[submission].on_main) continue;
    parts_of(turn++).push_back(part_id(submission, 0));
  }
  // A thread gets the same stretch of every task, whose data its cache may still hold.
  for (std::uint32_t submission = 0; submission < submissions_.size(); ++submission) {
    const std::uint32_t parts = submissions_[submission].parts;
    for (std::uint32_t part = 0; part < parts && parts != 1; ++part) {
      parts_of(parts < threads ? turn++ : std::uint64_t{part} * threads / parts)
          .push_back(part_id(submission, part));
    }
  }

  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    WorkQueue& queue = *queues_[thread];
    queue.unclaimed.store(static_cast<std::int32_t>(queue.parts.size()), relaxed);
    queue.back.store(static_cast<std::uint32_t>(queue.parts.size()), relaxed);
  }
}

void Executor::work(std::uint32_t thread) noexcept {
  for (std::uint32_t submission = 0; thread == 0 && submission < submissions_.size();
       ++submission) {
    if (submissions_[submission].on_main) perform(part_id(submission, 0), thread);
  }
  WorkQueue& own = *queues_[thread];
  for (std::size_t front = 0; own.unclaimed.fetch_sub(1, relaxed) > 0; ++front) {
    perform(own.parts[front], thread);
  }
  for (std::uint32_t step = 1; step < threads_in_use_; ++step) {
    WorkQueue& other = *queues_[(thread + step) % threads_in_use_];
    while (other.unclaimed.fetch_sub(1, relaxed) > 0) {
      perform(other.parts[other.back.fetch_sub(1, relaxed) - 1], thread);
    }
  }
}

void Executor::perform(PartId id, std::uint32_t thread) noexcept {
  PartId lowest = failed_part_.load(relaxed);
  if (id > lowest) return;
  const auto submission = static_cast<std::uint32_t>(id >> 32U);
  const auto part = static_cast<std::uint32_t>(id);
  try {
    const Timeline::Entry entry(timeline_, thread, submissions_[submission].label);
    submissions_[submission].task->perform(part, thread);
    return;
  } catch (...) {
    queues_[thread]->failure = {submission, part, std::current_exception()};
  }
  while (id < lowest && !failed_part_.compare_exchange_weak(lowest, id, relaxed)) {
  }
}

}  // namespace precept
