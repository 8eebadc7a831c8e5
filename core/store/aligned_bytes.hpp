#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace precept {

inline constexpr std::size_t cache_line_bytes = 64;

struct FreeAlignedBytes {
  void operator()(std::byte* bytes) const noexcept {
    ::operator delete(bytes, std::align_val_t{cache_line_bytes});
  }
};

using AlignedBytes = std::unique_ptr<std::byte, FreeAlignedBytes>;

/// Uninitialised memory that starts on a cache line.
inline AlignedBytes allocate_aligned(std::size_t size) {
  return AlignedBytes(
      static_cast<std::byte*>(::operator new(size, std::align_val_t{cache_line_bytes})));
}

}  // namespace precept
