#include "core/schedule/stage_runner.hpp"

#include <algorithm>
#include <string>
#include <utility>

// The pool orders a job's start and end, so the atomics here need no ordering of their own.

namespace precept {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// Less work than this does not repay waking a thread and moving cache lines to it.
constexpr std::uint64_t min_nanoseconds_per_thread = 8000;

bool is_split(const Rule& rule) {
  return rule.visit == Visit::independent && !rule.traits.main_thread_only;
}

[[noreturn]] void throw_fault(const Rule& rule, KernelStatus status) {
  throw RuleFailure(ErrorCode::rule_failed, "fault " + std::to_string(status), rule.id, status);
}

}  // namespace

StageRunner::StageRunner(Store& store, Pool* pool, std::uint32_t threads)
    : store_(store), pool_(pool), applier_(store) {
  if (threads == 0 || threads > max_threads) {
    throw Error(ErrorCode::invalid_argument,
                "a world has from 1 to " + std::to_string(max_threads) + " threads");
  }
  if (threads > 1 && pool == nullptr) {
    throw Error(ErrorCode::invalid_argument, "a world with several threads needs a pool");
  }
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    thread_states_.push_back(std::make_unique<ThreadState>(store, thread));
  }
}

void StageRunner::make_room(std::size_t term_count) {
  for (const auto& state : thread_states_) state->frames.make_room(term_count);
}

void StageRunner::run(std::span<Rule* const> rules) {
  active_.clear();
  for (Rule* rule : rules) {
    if (rule->resources_allow()) active_.push_back(rule);
  }
  threads_in_use_ = threads_worth_using();
  try {
    if (threads_in_use_ == 1) {
      run_alone();
    } else {
      run_together();
    }
    apply_commands();
  } catch (...) {
    for (Rule* rule : active_) {
      for (CommandBuffer& buffer : rule->buffers) buffer.clear();
    }
    throw;
  }
}

std::uint32_t StageRunner::threads_worth_using() const {
  if (threads() == 1) return 1;
  std::uint64_t shared_nanoseconds = 0;
  std::uint64_t main_nanoseconds = 0;
  std::uint64_t tasks = 0;
  for (const Rule* rule : active_) {
    const BlockSet& driver = join_driver(store_, rule->filter);
    const std::uint64_t nanoseconds =
        rule->visit == Visit::once
            ? rule->traits.nanoseconds_per_block / lanes_per_block
            : std::uint64_t{rule->traits.nanoseconds_per_block} * driver.block_count();
    (rule->traits.main_thread_only ? main_nanoseconds : shared_nanoseconds) += nanoseconds;
    tasks += is_split(*rule) ? driver.occupied_pages().size() : 1;
  }
  // The main thread's own work is a reason for one more thread, and no more than one.
  const std::uint64_t useful = (shared_nanoseconds / min_nanoseconds_per_thread) +
                               (main_nanoseconds >= min_nanoseconds_per_thread ? 1 : 0);
  const std::uint64_t available = std::min(threads(), 1 + pool_->ready_workers());
  return static_cast<std::uint32_t>(
      std::max<std::uint64_t>(1, std::min({useful, tasks, available})));
}

void StageRunner::run_alone() {
  FrameRunner& frames = thread_states_.front()->frames;
  for (Rule* rule : active_) {
    KernelStatus status = kernel_done;
    try {
      status = frames.run_whole(*rule);
    } catch (...) {
      blame_rule(rule->id);
    }
    if (status > 0) throw_fault(*rule, status);
  }
}

void StageRunner::run_together() {
  deal_tasks();
  failure_rank_.store(no_failure, relaxed);
  pool_->run(threads_in_use_, *this);
  if (failure_rank_.load(relaxed) == no_failure) return;

  Failure first;
  for (const auto& state : thread_states_) {
    Failure failure = std::exchange(state->failure, {});
    if (failure.task.rule != nullptr && failure.task.rank() == failure_rank_.load(relaxed)) {
      first = std::move(failure);
    }
  }
  if (!first.exception) throw_fault(*first.task.rule, first.status);
  try {
    std::rethrow_exception(first.exception);
  } catch (...) {
    blame_rule(first.task.rule->id);
  }
}

void StageRunner::deal_tasks() {
  const std::uint32_t threads = threads_in_use_;
  const auto tasks_of = [&](std::uint32_t thread) -> std::vector<Task>& {
    return thread_states_[thread % threads]->share.tasks;
  };
  for (std::uint32_t thread = 0; thread < threads; ++thread) tasks_of(thread).clear();

  // Rules that cannot be split go first, since they may be the longest tasks.
  std::uint32_t turn = 1;
  for (Rule* rule : active_) {
    rule->idle.store(false, relaxed);
    if (!is_split(*rule) && !rule->traits.main_thread_only) tasks_of(turn++).push_back({rule, 0});
  }
  // A thread gets the same stretch of every rule's pages, which its cache may still hold.
  for (Rule* rule : active_) {
    if (!is_split(*rule)) continue;
    const Bitset& pages = join_driver(store_, rule->filter).occupied_pages();
    const std::uint32_t count = pages.size();
    std::uint32_t dealt = 0;
    pages.for_each([&](PageIndex page) {
      tasks_of(count < threads ? turn++ : dealt++ * threads / count).push_back({rule, page});
    });
  }

  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    Share& share = thread_states_[thread]->share;
    share.unclaimed.store(static_cast<std::int32_t>(share.tasks.size()), relaxed);
    share.back.store(static_cast<std::uint32_t>(share.tasks.size()), relaxed);
  }
}

void StageRunner::work(std::uint32_t thread) noexcept {
  ThreadState& state = *thread_states_[thread];
  if (thread == 0) {
    for (Rule* rule : active_) {
      if (rule->traits.main_thread_only) perform({rule, 0}, state);
    }
  }
  for (std::size_t front = 0; state.share.unclaimed.fetch_sub(1, relaxed) > 0; ++front) {
    perform(state.share.tasks[front], state);
  }
  for (std::uint32_t step = 1; step < threads_in_use_; ++step) {
    Share& other = thread_states_[(thread + step) % threads_in_use_]->share;
    while (other.unclaimed.fetch_sub(1, relaxed) > 0) {
      perform(other.tasks[other.back.fetch_sub(1, relaxed) - 1], state);
    }
  }
}

void StageRunner::perform(Task task, ThreadState& state) noexcept {
  Rule& rule = *task.rule;
  std::uint64_t lowest = failure_rank_.load(relaxed);
  if (task.rank() > lowest || rule.idle.load(relaxed)) return;
  try {
    const KernelStatus status =
        is_split(rule) ? state.frames.run_page(rule, task.page) : state.frames.run_whole(rule);
    if (status == kernel_idle) rule.idle.store(true, relaxed);
    if (status <= 0) return;
    state.failure = {task, status, nullptr};
  } catch (...) {
    state.failure = {task, kernel_done, std::current_exception()};
  }
  while (task.rank() < lowest &&
         !failure_rank_.compare_exchange_weak(lowest, task.rank(), relaxed)) {
  }
}

void StageRunner::apply_commands() {
  for (Rule* rule : active_) {
    const std::span buffers = std::span(rule->buffers).first(threads_in_use_);
    if (std::ranges::all_of(buffers, &CommandBuffer::empty)) continue;
    try {
      applier_.apply(rule->terms, buffers);
    } catch (...) {
      blame_rule(rule->id);
    }
    for (CommandBuffer& buffer : buffers) buffer.clear();
  }
}

}  // namespace precept
