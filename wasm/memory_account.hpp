#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace precept {

/// The bytes that one world has taken through `operator new`, which this module replaces.
class MemoryAccount {
 public:
  explicit MemoryAccount(double max_bytes) : max_bytes_(max_bytes) {}

  [[nodiscard]] double bytes() const {
    return static_cast<double>(bytes_.load(std::memory_order_relaxed));
  }
  [[nodiscard]] bool has_room(std::size_t size) const {
    return bytes() + static_cast<double>(size) <= max_bytes_;
  }
  void add(std::int64_t size) { bytes_.fetch_add(size, std::memory_order_relaxed); }

 private:
  double max_bytes_;
  std::atomic<std::int64_t> bytes_ = 0;
};

/// Whether `maxMemory` may refuse an allocation.
enum class Cap : std::uint8_t { waived, enforced };

/// Why an allocation was refused.
enum class Shortage : std::uint8_t {
  none,
  max_memory,
  /// A large world may not take the last of the module's memory, so that one which grows without
  /// bound leaves room for the others, and for its own way back.
  share,
  exhausted,
};

/// While it lasts, what is allocated and freed goes on the account. Only the main thread makes
/// these. They nest when a JS rule calls another world; workers are under the one whose job it is.
class AccountScope {
 public:
  AccountScope(MemoryAccount& account, Cap cap) noexcept;
  AccountScope(const AccountScope&) = delete;
  AccountScope& operator=(const AccountScope&) = delete;
  ~AccountScope();

  /// The scope that the calling thread is in, if any.
  [[nodiscard]] static AccountScope* current() noexcept;
  /// The last refusal in that scope.
  [[nodiscard]] static Shortage last_shortage() noexcept;

  /// Throws `std::bad_alloc` if the world may not have `size` more bytes.
  void check_room(std::size_t size);
  void note(Shortage shortage) { shortage_ = shortage; }
  [[nodiscard]] MemoryAccount& account() const { return account_; }

 private:
  MemoryAccount& account_;
  Cap cap_;
  AccountScope* outer_;
  std::atomic<Shortage> shortage_ = Shortage::none;
};

}  // namespace precept
