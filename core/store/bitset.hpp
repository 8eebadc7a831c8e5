#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/store/geometry.hpp"

namespace precept {

/// A set of small integers. Only `make_room` allocates.
class Bitset {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  void make_room(std::uint32_t index) {
    if (index / word_bits >= words_.size()) words_.resize((index / word_bits) + 1);
  }

  /// `insert`, `erase` and `assign` need an earlier `make_room(index)`.
  void insert(std::uint32_t index) noexcept {
    words_[index / word_bits] |= bit(index % word_bits);
    first_word_ = std::min(first_word_, index / word_bits);
  }

  void erase(std::uint32_t index) noexcept {
    words_[index / word_bits] &= ~bit(index % word_bits);
    while (first_word_ < words_.size() && words_[first_word_] == 0) ++first_word_;
  }

  void assign(std::uint32_t index, bool member) noexcept {
    if (contains(index) != member) member ? insert(index) : erase(index);
  }

  /// Inserts those of the other's members for which there is room.
  void merge(const Bitset& other) noexcept {
    const std::size_t end = std::min(words_.size(), other.words_.size());
    for (std::uint32_t word = other.first_word_; word < end; ++word) {
      words_[word] |= other.words_[word];
    }
    first_word_ = std::min(first_word_, other.first_word_);
  }

  void clear() noexcept {
    for (; first_word_ < words_.size(); ++first_word_) words_[first_word_] = 0;
  }

  [[nodiscard]] bool empty() const { return next(0) == none; }

  [[nodiscard]] bool contains(std::uint32_t index) const {
    return index / word_bits < words_.size() &&
           (words_[index / word_bits] & bit(index % word_bits)) != 0;
  }

  [[nodiscard]] std::uint32_t size() const {
    std::uint32_t size = 0;
    for (const std::uint64_t word : words_) size += static_cast<std::uint32_t>(std::popcount(word));
    return size;
  }

  /// The lowest member that is at least `from`, or `none`.
  [[nodiscard]] std::uint32_t next(std::uint32_t from) const {
    for (std::uint32_t word = std::max(from / word_bits, first_word_); word < words_.size();
         ++word) {
      std::uint64_t bits = words_[word];
      if (word == from / word_bits) bits &= ~(bit(from % word_bits) - 1);
      if (bits != 0) return (word * word_bits) + static_cast<std::uint32_t>(std::countr_zero(bits));
    }
    return none;
  }

  /// Calls `visit(index)` for each member, lowest first.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::uint32_t index = next(0); index != none; index = next(index + 1)) visit(index);
  }

  /// The same for each number below `end` that is no member. There must be room for them all.
  template <class Visit>
  void for_each_absent(std::uint32_t end, const Visit& visit) const {
    for (std::uint32_t first = 0; first < end; first += word_bits) {
      const std::uint64_t numbers = bits_through(std::min(end - first, word_bits) - 1);
      for_each_bit(numbers & ~words_[first / word_bits], [&](auto place) { visit(first + place); });
    }
  }

 private:
  static constexpr std::uint32_t word_bits = 64;

  std::vector<std::uint64_t> words_;
  /// Every word before this one is zero.
  std::uint32_t first_word_ = 0;
};

}  // namespace precept
