#include "wasm/memory_account.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace precept {
namespace {

/// After a refusal, blocks up to this size are granted, so that the error itself can be made.
constexpr std::size_t error_bytes = 512;

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
/// Null on a worker. Starting and ending a job order the workers' reads of `outermost_charge`.
thread_local Charge* innermost_charge = nullptr;
Charge* outermost_charge = nullptr;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void* allocate_charged(std::size_t size, std::size_t alignment) {
  Charge* charge = Charge::current();
  if (charge != nullptr) charge->check_room(size);
  void* block = memalign(alignment, std::max<std::size_t>(size, 1));
  if (block == nullptr) throw std::bad_alloc();
  if (charge != nullptr) charge->account().add(malloc_usable_size(block));
  return block;
}

void free_charged(void* block) noexcept {
  if (const Charge* charge = Charge::current()) {
    charge->account().add(-static_cast<std::int64_t>(malloc_usable_size(block)));
  }
  std::free(block);
}

}  // namespace

Charge::Charge(MemoryAccount& account, Cap cap) noexcept
    : account_(account), cap_(cap), outer_(innermost_charge) {
  innermost_charge = this;
  if (outer_ == nullptr) outermost_charge = this;
}

Charge::~Charge() {
  innermost_charge = outer_;
  if (outer_ == nullptr) outermost_charge = nullptr;
}

Charge* Charge::current() noexcept {
  if (innermost_charge != nullptr) return innermost_charge;
  return outermost_charge;
}

bool Charge::was_refused() noexcept { return current() != nullptr && current()->refused_; }

void Charge::check_room(std::size_t size) {
  if (cap_ == Cap::waived || account_.has_room(size)) return;
  if (!refused_.exchange(true) || size > error_bytes) throw std::bad_alloc();
}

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
