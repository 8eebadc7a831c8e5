#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace precept {

/// A 64-bit hash of a sequence, equal on all little-endian platforms. It is not cryptographic.
class Digest {
 public:
  constexpr Digest& add(std::uint64_t word) {
    // SplitMix64's step: a bijection, so sequences that differ in one word never collide.
    std::uint64_t bits = (state_ ^ word) + 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    state_ = bits ^ (bits >> 31U);
    return *this;
  }

  Digest& add(std::span<const std::byte> bytes) {
    add(std::uint64_t{bytes.size()});
    std::uint64_t word = 0;
    for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
      std::memcpy(&word, bytes.data(), sizeof word);
      add(word);
    }
    word = 0;
    for (const std::byte rest : bytes) word = (word << 8U) | std::to_integer<std::uint64_t>(rest);
    return add(word);
  }

  Digest& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }

  [[nodiscard]] constexpr std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace precept
