#include "tests/core/allocations.hpp"

#include <cstdlib>
#include <new>

namespace {

using precept::test::allocated_bytes;
using precept::test::allocations_until_failure;

void* allocate(std::size_t size) {
  if (allocations_until_failure != 0) {
    --allocations_until_failure;
    if (allocations_until_failure == 0) throw std::bad_alloc();
  }
  allocated_bytes += size;
  return std::malloc(size);
}

}  // namespace

void* operator new(std::size_t size) { return allocate(size); }
void* operator new(std::size_t size, const std::nothrow_t& /*unused*/) noexcept {
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

void* operator new(std::size_t size, std::align_val_t alignment) {
  std::free(allocate(size));
  const auto step = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(step, (size + step - 1) / step * step);
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
