#include "core/codec/byte_writer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <new>
#include <utility>

#include "core/codec/checksum.hpp"

namespace precept {

[[gnu::noinline]] void ByteWriter::grow(std::size_t size) {
  constexpr std::size_t limit = std::numeric_limits<std::size_t>::max() / 2;
  if (size > limit - size_) throw std::bad_alloc();
  const std::size_t capacity = std::max(size_ + size, std::min(limit, 2 * capacity_));
  AlignedBytes larger = allocate_aligned(capacity);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
  capacity_ = capacity;
}

std::byte* ByteWriter::make_room(std::size_t size) {
  if (size > capacity_ - size_) grow(size);
  return bytes_.get() + size_;
}

std::byte* ByteWriter::extend(std::size_t size) {
  std::byte* added = make_room(size);
  size_ += size;
  return added;
}

void ByteWriter::raw(std::span<const std::byte> bytes) {
  std::copy_n(bytes.data(), bytes.size(), extend(bytes.size()));
}

void ByteWriter::varint(std::uint64_t value) {
  constexpr std::size_t most_bytes = 10;
  std::byte* out = make_room(most_bytes);
  for (; value >= 0x80; value >>= 7U) *out++ = static_cast<std::byte>(value | 0x80U);
  *out++ = static_cast<std::byte>(value);
  size_ = static_cast<std::size_t>(out - bytes_.get());
}

void ByteWriter::name(std::string_view text) {
  varint(text.size());
  raw(std::as_bytes(std::span(text)));
}

void ByteWriter::text(std::u16string_view text) {
  varint(text.size());
  for (const char16_t unit : text) varint(unit);
}

void ByteWriter::packed(std::span<const std::uint32_t> values) {
  packed_count_ += values.size();
  while (!values.empty()) {
    const auto group = values.first(std::min(values.size(), packed_group_size));
    values = values.subspan(group.size());
    std::uint32_t any = 0;
    for (const std::uint32_t value : group) any |= value;
    const auto width = static_cast<std::uint32_t>(std::bit_width(any));

    // Each value stores a whole word, so that the loop has no branch.
    std::uint64_t word = 0;
    std::byte* out = make_room(1 + group.size_bytes() + sizeof word);
    *out++ = static_cast<std::byte>(width);
    size_ += 1 + (((group.size() * width) + 7) / 8);
    if (width == 0) continue;
    std::uint32_t used_bits = 0;
    for (const std::uint32_t value : group) {
      word |= std::uint64_t{value} << used_bits;
      std::memcpy(out, &word, sizeof word);
      used_bits += width;
      out += used_bits / 8;
      word >>= used_bits & ~7U;
      used_bits %= 8;
    }
  }
}

void ByteWriter::ascending(std::span<const std::uint32_t> values) {
  varint(values.size());
  std::array<std::uint32_t, packed_group_size> gaps{};
  for (std::size_t start = 0; start < values.size(); start += gaps.size()) {
    const std::size_t count = std::min(values.size() - start, gaps.size());
    const std::uint32_t* group = &values[start];
    gaps[0] = start == 0 ? group[0] : group[0] - values[start - 1] - 1;
    if (gaps[0] == 0 && group[count - 1] - group[0] == count - 1) {
      // None is skipped, so the width is 0.
      *extend(1) = std::byte{0};
      packed_count_ += count;
      continue;
    }
    for (std::size_t index = 1; index < count; ++index) {
      gaps[index] = group[index] - group[index - 1] - 1;
    }
    packed({gaps.data(), count});
  }
}

void ByteWriter::padding(std::size_t count) {
  varint(count);
  std::fill_n(extend(count), count, std::byte{0});
}

void ByteWriter::seal() { fixed(checksum(bytes())); }

}  // namespace precept
