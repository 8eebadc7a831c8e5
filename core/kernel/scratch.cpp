#include "core/kernel/scratch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <new>

#include "core/error.hpp"

namespace precept {
namespace {

constexpr std::size_t least_chunk_bytes = 1U << 14U;
constexpr std::uint32_t least_scratch_capacity = 8;
/// In WebAssembly, starting a bulk operation takes longer than a loop over this many bytes.
constexpr std::size_t most_looped_bytes = 1024;

using Zeros [[gnu::vector_size(16), gnu::aligned(8), gnu::may_alias]] = std::uint64_t;

thread_local Arena* thread_arena = nullptr;
thread_local KernelHost* thread_host = nullptr;

std::byte* entry_at(const ScratchArray& array, std::uint32_t position, std::uint32_t stride) {
  return array.elements + (std::size_t{position} * stride);
}

std::uint64_t key_at(const ScratchArray& array, std::uint32_t position, std::uint32_t stride) {
  std::uint64_t key = 0;
  std::memcpy(&key, entry_at(array, position, stride), sizeof key);
  return key;
}

/// The bucket that has the key, or else the empty one in which it belongs.
std::uint32_t& bucket_of(const ScratchArray& array, std::uint64_t key, std::uint32_t stride) {
  auto at = static_cast<std::uint32_t>(((key ^ (key >> 32U)) * 0x9e3779b97f4a7c15U) >> 32U);
  for (;; ++at) {
    std::uint32_t& bucket = array.buckets[at & array.bucket_mask];
    if (bucket == 0 || key_at(array, bucket - 1, stride) == key) return bucket;
  }
}

void grow_buckets(ScratchArray& array, std::uint32_t stride) {
  const std::uint32_t count = 4 * std::max(array.bucket_mask + 1, least_scratch_capacity);
  array.buckets = reinterpret_cast<std::uint32_t*>(
      thread_arena->allocate(static_cast<double>(count) * sizeof(std::uint32_t)));
  array.bucket_mask = count - 1;
  for (std::uint32_t position = 0; position < array.length; ++position) {
    bucket_of(array, key_at(array, position, stride), stride) = position + 1;
  }
}

}  // namespace

std::byte* Arena::allocate(double bytes) {
  if (bytes > static_cast<double>(max_scratch_bytes - taken_)) {
    throw_error(
        ErrorCode::out_of_memory,
        "one visit made more than 256 MiB of arrays and objects, counting those that it no longer "
        "used. Make them once, outside its loops, or spread the work over several ticks");
  }
  const std::size_t size = (static_cast<std::size_t>(bytes) + 7) & ~std::size_t{7};
  if (chunks_.empty() || size > chunk_bytes_ - taken_from_chunk_) {
    const std::size_t wanted = std::max({least_chunk_bytes, 2 * chunk_bytes_, taken_ + size});
    const std::size_t granted = std::min<std::size_t>(wanted, max_scratch_bytes);
    chunks_.push_back(allocate_aligned(granted + (4 * sizeof(Zeros))));
    chunk_bytes_ = granted;
    taken_from_chunk_ = 0;
  }
  std::byte* first = chunks_.back().get() + taken_from_chunk_;
  taken_from_chunk_ += size;
  taken_ += size;
  if (size > most_looped_bytes) return static_cast<std::byte*>(std::memset(first, 0, size));
  // `volatile` keeps it a loop. What it zeroes past the end is not allocated yet.
  for (std::size_t at = 0; at < size; at += 4 * sizeof(Zeros)) {
    for (std::size_t part = 0; part < 4; ++part) {
      reinterpret_cast<volatile Zeros*>(first + at)[part] = Zeros{};
    }
  }
  return first;
}

bool Arena::continues_at(const std::byte* address, double bytes) const {
  return !chunks_.empty() && address == chunks_.back().get() + taken_from_chunk_ &&
         bytes <= static_cast<double>(chunk_bytes_ - taken_from_chunk_);
}

void Arena::clear() noexcept {
  if (chunks_.size() > 1) chunks_.erase(chunks_.begin(), chunks_.end() - 1);
  taken_from_chunk_ = 0;
  taken_ = 0;
}

void use_scratch(Arena* arena, KernelHost* host) noexcept {
  thread_arena = arena;
  thread_host = host;
  if (host != nullptr) host->message.clear();
}

void clear_scratch() { thread_arena->clear(); }

std::byte* allocate_scratch(std::uint32_t bytes) { return thread_arena->allocate(bytes); }

ScratchArray* new_scratch_array(double length, std::uint32_t stride) {
  constexpr std::size_t header_bytes = (sizeof(ScratchArray) + 7) / 8 * 8;
  std::byte* header = thread_arena->allocate(header_bytes + (length * stride));
  const auto count = static_cast<std::uint32_t>(length);
  return new (header) ScratchArray{count, header + header_bytes, count, nullptr, 0};
}

void grow_scratch_array(ScratchArray* array, std::uint32_t capacity, std::uint32_t stride) {
  capacity = std::max({capacity, 2 * array->length, least_scratch_capacity});
  const double added = static_cast<double>(capacity - array->capacity) * stride;
  if (thread_arena->continues_at(entry_at(*array, array->capacity, stride), added)) {
    thread_arena->allocate(added);
  } else {
    std::byte* elements = thread_arena->allocate(static_cast<double>(capacity) * stride);
    move_bytes(elements, array->elements, array->length * stride);
    array->elements = elements;
  }
  array->capacity = capacity;
}

std::byte* find_scratch_entry(ScratchArray* array, double key, std::uint32_t stride,
                              std::uint32_t adds) {
  // Adding 0 turns -0 into 0.
  const auto bits = std::bit_cast<std::uint64_t>(std::isnan(key) ? std::nan("") : key + 0.0);
  if (2 * array->length >= array->bucket_mask) grow_buckets(*array, stride);
  std::uint32_t& bucket = bucket_of(*array, bits, stride);
  if (bucket == 0) {
    if (adds == 0) return nullptr;
    if (array->length == array->capacity) grow_scratch_array(array, array->length + 1, stride);
    std::memcpy(entry_at(*array, array->length, stride), &bits, sizeof bits);
    bucket = ++array->length;
  }
  return entry_at(*array, bucket - 1, stride);
}

void move_bytes(std::byte* to, const std::byte* from, std::uint32_t bytes) {
  if (bytes != 0) std::memmove(to, from, bytes);
}

void repeat_bytes(std::byte* first, std::uint32_t stride, std::uint32_t bytes) {
  for (std::uint32_t filled = stride; filled < bytes; filled *= 2) {
    std::memcpy(first + filled, first, std::min(filled, bytes - filled));
  }
}

void tell_host(double number) {
  if (thread_host->message.size() * sizeof(double) == max_scratch_bytes) throw std::bad_alloc();
  thread_host->message.push_back(number);
}

std::uint32_t ask_host() {
  const std::uint32_t handle = thread_host->answer(thread_host->message);
  thread_host->message.clear();
  return handle;
}

}  // namespace precept
