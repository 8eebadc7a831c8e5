#include "core/store/row_digest.hpp"

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

#include "core/store/digest.hpp"
#include "core/store/lanes.hpp"
#include "core/store/unaligned.hpp"
#include "core/store/vectors.hpp"

namespace precept {
namespace {

using WideWords = std::uint64_t __attribute__((vector_size(16)));

constexpr auto lane_keys = [] {
  std::array<std::uint32_t, lanes_per_block> keys{};
  for (std::uint32_t lane = 0; lane < lanes_per_block; ++lane) {
    keys[lane] = static_cast<std::uint32_t>(Digest().add(lane).value());
  }
  return keys;
}();

/// The whole products of the first two words of each, and of the last two.
std::array<WideWords, 2> wide_products(FourWords a, FourWords b) {
#ifdef __wasm_simd128__
  return {wasm_u64x2_extmul_low_u32x4(a, b), wasm_u64x2_extmul_high_u32x4(a, b)};
#else
  const auto product = [&](int word) { return std::uint64_t{a[word]} * b[word]; };
  return {WideWords{product(0), product(1)}, WideWords{product(2), product(3)}};
#endif
}

/// Hashes eight lanes, a field after another. A step multiplies pairs of keyed words, as UMAC's NH
/// does, and adds the words themselves so that a zero factor hides nothing.
class PartHash {
 public:
  PartHash(std::uint32_t first_lane, LaneMask members)
      : low_key_(load<FourWords>(std::as_bytes(std::span(lane_keys)).data(), first_lane / 4)),
        high_key_(
            load<FourWords>(std::as_bytes(std::span(lane_keys)).data(), (first_lane / 4) + 1)) {
    const FourWords bits = FourWords{} + static_cast<std::uint32_t>(members >> first_lane);
    const FourWords low{1, 2, 4, 8};
    const FourWords high{16, 32, 64, 128};
    low_used_ = reinterpret_cast<FourWords>((bits & low) == low);
    high_used_ = reinterpret_cast<FourWords>((bits & high) == high);
  }

  void add_words(FourWords low, FourWords high) { step(low & low_used_, high & high_used_); }

  /// Eight values of 64 bits.
  void add_wide_words(FourWords first, FourWords second, FourWords third, FourWords fourth) {
    step(first & __builtin_shufflevector(low_used_, low_used_, 0, 0, 1, 1),
         second & __builtin_shufflevector(low_used_, low_used_, 2, 2, 3, 3));
    step(third & __builtin_shufflevector(high_used_, high_used_, 0, 0, 1, 1),
         fourth & __builtin_shufflevector(high_used_, high_used_, 2, 2, 3, 3));
  }

  [[nodiscard]] std::uint64_t value() const {
    const WideWords sum = low_ + high_;
    return sum[0] + sum[1];
  }

 private:
  void step(FourWords low, FourWords high) {
    low = (low ^ reinterpret_cast<FourWords>(low_)) + low_key_;
    high = (high ^ reinterpret_cast<FourWords>(high_)) + high_key_;
    const auto products = wide_products(low, high);
    low_ = reinterpret_cast<WideWords>(low) + products[0];
    high_ = reinterpret_cast<WideWords>(high) + products[1];
  }

  FourWords low_key_;
  FourWords high_key_;
  FourWords low_used_{};
  FourWords high_used_{};
  WideWords low_{};
  WideWords high_{};
};

/// The bits of one vector of floats, in which a NaN has every bit set.
template <class Floats>
FourWords float_words(const std::byte* values, std::size_t index) {
  const auto numbers = load<Floats>(values, index);
  // NOLINTNEXTLINE(misc-redundant-expression)
  return reinterpret_cast<FourWords>(numbers) | reinterpret_cast<FourWords>(numbers != numbers);
}

template <class Unsigned>
FourWords widened_words(const std::byte* values, std::size_t index) {
  const auto at = [&](std::size_t lane) { return load<Unsigned>(values, (4 * index) + lane); };
  return FourWords{at(0), at(1), at(2), at(3)};
}

using TextDigests = std::array<FourWords, 4>;

/// The digests of eight strings or lists.
[[gnu::noinline]] TextDigests text_digests(const std::byte* values, LaneMask members,
                                           const Handles& handles) {
  std::array<std::uint64_t, RowDigest::lanes_per_part> digests{};
  for_each_bit(members % bit(digests.size()), [&](std::uint32_t lane) {
    digests[lane] = handles.digest(load<Handle>(values, lane));
  });
  return std::bit_cast<TextDigests>(digests);
}

std::uint64_t hash_part(const std::byte* row, std::span<const FieldLayout> fields,
                        std::uint32_t first_lane, LaneMask members, const Handles& handles) {
  PartHash hash(first_lane, members);
  const std::size_t quad = first_lane / 4;
  for (const FieldLayout& field : fields) {
    const std::byte* column = row + field.offset;
    if (field.storage == Storage::f32) [[likely]] {
      hash.add_words(float_words<FourFloats>(column, quad),
                     float_words<FourFloats>(column, quad + 1));
    } else if (field.storage == Storage::f64) {
      const auto pair = [&](std::size_t at) {
        return float_words<TwoDoubles>(column, 2 * quad + at);
      };
      hash.add_wide_words(pair(0), pair(1), pair(2), pair(3));
    } else if (bytes_of(field.storage) == 1) {
      hash.add_words(widened_words<std::uint8_t>(column, quad),
                     widened_words<std::uint8_t>(column, quad + 1));
    } else if (bytes_of(field.storage) == 2) {
      hash.add_words(widened_words<std::uint16_t>(column, quad),
                     widened_words<std::uint16_t>(column, quad + 1));
    } else if (field.meaning == Meaning::number) {
      hash.add_words(load<FourWords>(column, quad), load<FourWords>(column, quad + 1));
    } else if (field.meaning != Meaning::object) {
      const TextDigests texts =
          text_digests(column + (first_lane * sizeof(Handle)), members >> first_lane, handles);
      hash.add_wide_words(texts[0], texts[1], texts[2], texts[3]);
    }
  }
  return hash.value();
}

/// The first lane of each part that has any of `lanes`.
constexpr LaneMask parts_of(LaneMask lanes) {
  lanes |= lanes >> 4U;
  lanes |= lanes >> 2U;
  return (lanes | (lanes >> 1U)) & 0x0101010101010101U;
}

}  // namespace

std::uint64_t RowDigest::update(const std::byte* row, std::span<const FieldLayout> fields,
                                LaneMask members, LaneMask changed, const Handles& handles) {
  const LaneMask used = parts_of(members);
  for_each_bit(parts_of(changed), [&](std::uint32_t lane) {
    parts_[lane / lanes_per_part] =
        (used & bit(lane)) != 0 ? hash_part(row, fields, lane, members, handles) : 0;
  });
  std::uint64_t sum = 0;
  for (const std::uint64_t part : parts_) sum += part;
  return sum;
}

}  // namespace precept
