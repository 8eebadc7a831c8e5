#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace precept {

/// The most threads that can work on one job, the caller's included.
inline constexpr uint32_t max_threads = 64;

/// Work that threads share out among themselves.
struct Job {
  /// Called at most once per thread and run. Thread 0 is the caller's, and must be able to finish
  /// everything alone: a worker may never turn up.
  virtual void work(uint32_t thread) noexcept = 0;

 protected:
  ~Job() = default;
};

/// How an idle worker sleeps. `wait` may return early, and must if `word` is no longer `value`.
struct Parking {
  using Word = std::atomic<uint32_t>;
  void (*wait)(Word& word, uint32_t value) = [](Word& word, uint32_t value) { word.wait(value); };
  void (*wake)(Word& word) = [](Word& word) { word.notify_one(); };
  /// Called now and then while the pool's owner waits for a worker.
  void (*attend)() = [] {};
};

/// Persistent workers. After a job they spin for some tens of microseconds, then park.
/// One thread owns the pool and makes every call on it.
class Pool {
 public:
  /// While one lasts, more jobs are likely, so workers spin for up to a millisecond or so. Waking
  /// one takes longer than many a job does.
  class Burst {
   public:
    /// `pool` may be null.
    explicit Burst(Pool* pool) : pool_(pool) {
      if (pool_ != nullptr) ++pool_->bursts_;
    }
    Burst(const Burst&) = delete;
    Burst& operator=(const Burst&) = delete;
    ~Burst() {
      if (pool_ == nullptr || --pool_->bursts_ != 0) return;
      if (pool_->stay_awake_.load(std::memory_order_relaxed)) pool_->stay_awake_.store(false);
    }

   private:
    Pool* pool_;
  };

  explicit Pool(Parking parking = {});
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// Starts workers until there are `workers`, or `max_threads - 1`. It does not wait for them.
  /// Throws std::system_error if a thread cannot be made; those made so far stay.
  void grow(uint32_t workers);

  /// How many workers have begun to run.
  [[nodiscard]] uint32_t ready_workers() const { return ready_.load(std::memory_order_relaxed); }

  /// Whether the workers have a job.
  [[nodiscard]] bool is_running() const { return running_; }

  /// Offers `job` to threads 1 to `threads - 1` and calls `job.work(0)`. It then withdraws the
  /// offer and spins until those that took it are done, so it never blocks and never allocates. A
  /// run started from inside `work(0)` gets no workers.
  void run(uint32_t threads, Job& job);

 private:
  struct Worker;

  void serve(Worker& worker, uint32_t thread);

  Parking parking_;
  std::array<std::unique_ptr<Worker>, max_threads - 1> workers_;
  uint32_t worker_count_ = 0;
  bool running_ = false;
  std::atomic<uint32_t> ready_ = 0;
  uint32_t bursts_ = 0;
  /// Set from a burst's first job to its end.
  std::atomic<bool> stay_awake_ = false;
};

}  // namespace precept
