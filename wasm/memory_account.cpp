#include "wasm/memory_account.hpp"

#include <emscripten/emscripten.h>
#include <emscripten/heap.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "wasm/workers.hpp"

namespace precept {
namespace {

/// After a refusal, blocks up to this size are granted, so that the error itself can be made.
constexpr std::size_t error_bytes = 512;
/// Throwing takes memory from `malloc`, and aborts without it. This much is given back first.
constexpr std::size_t reserve_bytes = 1U << 16U;

/// As parts of the module's memory: see `Shortage::share`.
constexpr double large_world = 1.0 / 64;
constexpr double open_to_large_worlds = 15.0 / 16;

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
/// Null on a worker. Starting and ending a job order the workers' reads of `workers_scope`.
thread_local AccountScope* innermost_scope = nullptr;
AccountScope* workers_scope = nullptr;

std::atomic<std::size_t> held_bytes = 0;
std::atomic<void*> reserve = nullptr;

/// For the tests. The allocations fail that take the countdown from 0 to `-failing_allocations`.
std::atomic<std::int32_t> countdown = 0;
std::int32_t failing_allocations = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void enter_scope(AccountScope* scope) {
  innermost_scope = scope;
  if (!has_workers) return;
  // A call from a rule gets no workers while they are on a job of that rule's world.
  if (!shared_pool().is_running()) workers_scope = scope;
}

/// The threaded core's memory never grows.
double module_bytes() { return has_workers ? emscripten_get_heap_size() : 0x1p32; }

bool fails_on_purpose() {
  if (failing_allocations == 0) return false;
  const std::int32_t left = countdown--;
  return left <= 0 && left > -failing_allocations;
}

bool has_reserve() {
  if (reserve == nullptr) std::free(reserve.exchange(std::malloc(reserve_bytes)));
  return reserve != nullptr;
}

[[noreturn]] void refuse_allocation(AccountScope* scope, Shortage shortage) {
  if (scope != nullptr) scope->note(shortage);
  std::free(reserve.exchange(nullptr));
  throw std::bad_alloc();
}

void* allocate_charged(std::size_t size, std::size_t alignment) {
  AccountScope* scope = AccountScope::current();
  if (size > error_bytes || AccountScope::last_shortage() == Shortage::none) {
    if (scope != nullptr) scope->check_room(size);
    if (!has_reserve()) refuse_allocation(scope, Shortage::exhausted);
  }
  void* block = fails_on_purpose() ? nullptr : memalign(alignment, std::max<std::size_t>(size, 1));
  if (block == nullptr) refuse_allocation(scope, Shortage::exhausted);
  const std::size_t taken = malloc_usable_size(block);
  held_bytes += taken;
  if (scope != nullptr) scope->account().add(taken);
  return block;
}

void free_charged(void* block) noexcept {
  const std::size_t given = malloc_usable_size(block);
  held_bytes -= given;
  if (const AccountScope* scope = AccountScope::current()) {
    scope->account().add(-static_cast<std::int64_t>(given));
  }
  std::free(block);
}

}  // namespace

AccountScope::AccountScope(MemoryAccount& account, Cap cap) noexcept
    : account_(account), cap_(cap), outer_(innermost_scope) {
  enter_scope(this);
}

AccountScope::~AccountScope() { enter_scope(outer_); }

AccountScope* AccountScope::current() noexcept {
  if (innermost_scope != nullptr) return innermost_scope;
  return workers_scope;
}

Shortage AccountScope::last_shortage() noexcept {
  return current() != nullptr ? current()->shortage_.load() : Shortage::none;
}

void AccountScope::check_room(std::size_t size) {
  if (cap_ == Cap::waived) return;
  if (!account_.has_room(size)) refuse_allocation(this, Shortage::max_memory);
  const auto wanted = static_cast<double>(size);
  const bool takes_too_much = account_.bytes() + wanted > module_bytes() * large_world &&
                              held_bytes + wanted > module_bytes() * open_to_large_worlds;
  if (takes_too_much) refuse_allocation(this, Shortage::share);
}

// For tests/package/faults, and no part of the API.
extern "C" {

/// Makes `count` allocations fail, after `spared` more. Returns how many of those that the last
/// call spared have not been asked for, which is negative once one has failed.
EMSCRIPTEN_KEEPALIVE std::int32_t precept_fail_allocations(std::int32_t spared,
                                                           std::int32_t count) {
  failing_allocations = count;
  return countdown.exchange(spared);
}

EMSCRIPTEN_KEEPALIVE double precept_held_bytes() { return held_bytes; }

}  // extern "C"
}  // namespace precept

// The library's other forms, for arrays and with sizes, call these four.
void* operator new(std::size_t size) {
  return precept::allocate_charged(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return precept::allocate_charged(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { precept::free_charged(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  precept::free_charged(block);
}
