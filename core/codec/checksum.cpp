#include "core/codec/checksum.hpp"

#include <bit>
#include <cstring>

namespace precept {
namespace {

constexpr std::uint32_t prime1 = 0x9e3779b1U;
constexpr std::uint32_t prime2 = 0x85ebca77U;
constexpr std::uint32_t prime3 = 0xc2b2ae3dU;
constexpr std::uint32_t prime4 = 0x27d4eb2fU;
constexpr std::uint32_t prime5 = 0x165667b1U;

std::uint32_t word_at(const std::byte* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

std::uint32_t absorb(std::uint32_t lane, const std::byte* bytes) {
  return std::rotl(lane + (word_at(bytes) * prime2), 13) * prime1;
}

}  // namespace

std::uint32_t checksum(std::span<const std::byte> bytes) {
  const std::byte* next = bytes.data();
  const std::byte* const end = next + bytes.size();
  std::uint32_t sum = prime5;
  if (bytes.size() >= 16) {
    std::uint32_t first = prime1 + prime2;
    std::uint32_t second = prime2;
    std::uint32_t third = 0;
    std::uint32_t fourth = 0 - prime1;
    for (; end - next >= 16; next += 16) {
      first = absorb(first, next);
      second = absorb(second, next + 4);
      third = absorb(third, next + 8);
      fourth = absorb(fourth, next + 12);
    }
    sum = std::rotl(first, 1) + std::rotl(second, 7) + std::rotl(third, 12) + std::rotl(fourth, 18);
  }
  sum += static_cast<std::uint32_t>(bytes.size());
  for (; end - next >= 4; next += 4) sum = std::rotl(sum + (word_at(next) * prime3), 17) * prime4;
  for (; next != end; ++next) {
    sum = std::rotl(sum + (std::to_integer<std::uint32_t>(*next) * prime5), 11) * prime1;
  }
  sum = (sum ^ (sum >> 15U)) * prime2;
  sum = (sum ^ (sum >> 13U)) * prime3;
  return sum ^ (sum >> 16U);
}

}  // namespace precept
