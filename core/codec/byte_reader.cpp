#include "core/codec/byte_reader.hpp"

#include <algorithm>

#include "core/codec/byte_writer.hpp"
#include "core/codec/checksum.hpp"
#include "core/codec/memory_budget.hpp"
#include "core/error.hpp"

namespace precept {
namespace {

constexpr const char* ends_early = "it ends early";
constexpr const char* out_of_range = "a number in it is out of range";

}  // namespace

ByteReader::ByteReader(std::span<const std::byte> bytes, const char* subject,
                       std::uint64_t budget_bytes)
    : bytes_(bytes), rest_(bytes), subject_(subject), budget_bytes_(budget_bytes) {
  spend(bytes.size());
}

void ByteReader::refuse(const char* problem) const {
  throw_error(ErrorCode::damaged_bytes, "{} cannot be read: {}", subject_, problem);
}

void ByteReader::spend(std::uint64_t bytes) {
  if (bytes > budget_bytes_ - spent_bytes_) {
    throw_error(ErrorCode::too_large, "{} needs more than its limit of {}{}", subject_,
                budget_bytes_, budget_advice);
  }
  spent_bytes_ += bytes;
}

void ByteReader::unseal() {
  std::uint32_t sum = 0;
  require(rest_.size() >= sizeof sum, ends_early);
  std::memcpy(&sum, bytes_.last(sizeof sum).data(), sizeof sum);
  require(sum == checksum(bytes_.first(bytes_.size() - sizeof sum)),
          "its checksum is wrong, so it has been cut short or altered");
  rest_ = rest_.first(rest_.size() - sizeof sum);
}

void ByteReader::finish() const { require(rest_.empty(), "it goes on after its end"); }

std::span<const std::byte> ByteReader::raw(std::uint64_t size) {
  require(size <= rest_.size(), ends_early);
  const auto taken = rest_.first(static_cast<std::size_t>(size));
  rest_ = rest_.subspan(taken.size());
  return taken;
}

std::uint64_t ByteReader::varint() {
  std::uint64_t value = 0;
  for (std::uint32_t shift = 0;; shift += 7) {
    const std::uint64_t byte = fixed<std::uint8_t>();
    require(shift < 63 || byte <= 1, out_of_range);
    value |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return value;
  }
}

std::uint32_t ByteReader::count(std::uint32_t most) {
  const std::uint64_t value = varint();
  require(value <= most, out_of_range);
  return static_cast<std::uint32_t>(value);
}

std::string_view ByteReader::name() {
  const auto bytes = raw(varint());
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void ByteReader::text(std::u16string& out) {
  std::uint64_t length = varint();
  require(length <= rest_.size(), ends_early);
  spend(length * sizeof(char16_t));
  for (; length > 0; --length) out.push_back(static_cast<char16_t>(count(0xffff)));
}

void ByteReader::packed(std::uint32_t count, std::vector<std::uint32_t>& out) {
  require(count / packed_group_size <= rest_.size(), ends_early);
  spend(std::uint64_t{count} * sizeof(std::uint32_t));
  out.resize(out.size() + count);
  for (auto values = std::span(out).last(count); !values.empty();) {
    const auto group = values.first(std::min(values.size(), packed_group_size));
    values = values.subspan(group.size());
    const std::uint32_t width = fixed<std::uint8_t>();
    require(width <= 32, out_of_range);
    const std::byte* next = raw(((group.size() * width) + 7) / 8).data();
    std::uint64_t word = 0;
    std::uint32_t bits = 0;
    for (std::uint32_t& value : group) {
      for (; bits < width; bits += 8) word |= std::to_integer<std::uint64_t>(*next++) << bits;
      value = static_cast<std::uint32_t>(word & ((std::uint64_t{1} << width) - 1));
      word >>= width;
      bits -= width;
    }
  }
}

std::uint32_t ByteReader::ascending(std::uint32_t limit, std::vector<std::uint32_t>& out) {
  const std::uint32_t size = count(limit);
  packed(size, out);
  std::uint64_t next = 0;
  for (std::uint32_t& value : std::span(out).last(size)) {
    next += value;
    value = static_cast<std::uint32_t>(next++);
  }
  require(next <= limit, out_of_range);
  return size;
}

}  // namespace precept
