#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/store/aligned_bytes.hpp"

namespace precept {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they lie");

/// `ByteWriter::packed` gives this many numbers one width.
inline constexpr std::size_t packed_group_size = 32;

/// Builds bytes for a `ByteReader`. Clearing keeps the memory.
class ByteWriter {
 public:
  /// Valid until the next write.
  [[nodiscard]] std::span<const std::byte> bytes() const { return {bytes_.get(), size_}; }
  void clear() noexcept { size_ = packed_count_ = 0; }
  /// How many numbers have been packed. They can take far more memory to read than bytes to write.
  [[nodiscard]] std::size_t packed_count() const { return packed_count_; }
  /// Makes room for `size` more bytes.
  void reserve(std::size_t size) { make_room(size); }

  /// Adds `size` bytes, which the caller must write before any other call.
  [[nodiscard]] std::byte* extend(std::size_t size);
  void raw(std::span<const std::byte> bytes);
  /// A number's own bytes, least significant first.
  template <class Number>
  void fixed(Number value) {
    raw(std::as_bytes(std::span(&value, 1)));
  }
  /// Seven bits to a byte, least significant first. The top bit says that another byte follows.
  void varint(std::uint64_t value);
  /// A varint of the size, and the bytes.
  void name(std::string_view text);
  /// A varint of the length, and one for each code unit.
  void text(std::u16string_view text);

  /// In groups: a byte with the width of the group's greatest number, then that many bits of each,
  /// least significant first, padded to a whole byte. The count is not written.
  void packed(std::span<const std::uint32_t> values);
  /// For numbers that rise strictly: a varint of the count, and `packed` of how many numbers are
  /// skipped before each.
  void ascending(std::span<const std::uint32_t> values);

  /// A varint of `count`, and that many zeros.
  void padding(std::size_t count);
  /// Appends the checksum of all that has been written.
  void seal();

 private:
  /// Where the next bytes go, with room for `size` of them.
  std::byte* make_room(std::size_t size);
  /// Moves to a buffer with room for `size` more bytes.
  void grow(std::size_t size);

  AlignedBytes bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::size_t packed_count_ = 0;
};

}  // namespace precept
