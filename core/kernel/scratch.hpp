#pragma once

// The memory in which a compiled visit keeps its arrays and objects, and the calls that use it.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/store/aligned_bytes.hpp"

namespace precept {

/// What one visit may allocate in all, 256 MiB. Nothing is freed until the visit ends.
inline constexpr std::uint32_t max_scratch_bytes = 268'435'456;

/// One thread's scratch memory. It keeps its largest chunk, so visits soon stop allocating.
class Arena {
 public:
  /// Zeroed, and aligned for a double. Throws `out_of_memory` past `max_scratch_bytes`.
  std::byte* allocate(double bytes);
  /// Whether the next `bytes` would be allocated at `address`.
  [[nodiscard]] bool continues_at(const std::byte* address, double bytes) const;
  /// Takes back all that was allocated.
  void clear() noexcept;

 private:
  /// The last is the one in use, and the largest.
  std::vector<AlignedBytes> chunks_;
  std::size_t chunk_bytes_ = 0;
  std::size_t taken_from_chunk_ = 0;
  std::size_t taken_ = 0;
};

/// Does what a kernel leaves to JavaScript: joining strings, and printing.
class KernelHost {
 public:
  /// Takes a message, and returns a string's handle or 0.
  virtual std::uint32_t answer(std::span<const double> message) = 0;

  /// The message that `tell_host` is writing.
  std::vector<double> message;

 protected:
  ~KernelHost() = default;
};

/// Sets what the calls below use on the calling thread.
void use_scratch(Arena* arena, KernelHost* host) noexcept;

/// The header of an array. js/compiler/scratch/memory.ts reads its first three members.
struct ScratchArray {
  std::uint32_t length;
  std::byte* elements;
  /// Counted from `elements`, which `shift` moves on.
  std::uint32_t capacity;
  /// For `find_scratch_entry`: a hash table of positions plus 1, and its size less 1.
  std::uint32_t* buckets;
  std::uint32_t bucket_mask;
};

void clear_scratch();
std::byte* allocate_scratch(std::uint32_t bytes);
/// A new array of `length` zeroed elements of `stride` bytes. `length` is a whole number.
ScratchArray* new_scratch_array(double length, std::uint32_t stride);
/// Raises the capacity to at least `capacity`.
void grow_scratch_array(ScratchArray* array, std::uint32_t capacity, std::uint32_t stride);
/// In an array whose elements start with a double, the one that has `key` there. Zeros are alike,
/// and so are NaNs. If there is none, it gives null, or with `adds` appends a zeroed one.
std::byte* find_scratch_entry(ScratchArray* array, double key, std::uint32_t stride,
                              std::uint32_t adds);
/// Copies bytes between two ranges, which may overlap.
void move_bytes(std::byte* to, const std::byte* from, std::uint32_t bytes);
/// Fills `bytes` with copies of the first `stride` of them.
void repeat_bytes(std::byte* first, std::uint32_t stride, std::uint32_t bytes);

/// Adds a number to the host's message.
void tell_host(double number);
/// Sends the host its message, and returns the answer.
std::uint32_t ask_host();

}  // namespace precept
