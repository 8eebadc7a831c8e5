#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

#include "core/store/geometry.hpp"
#include "core/store/rounding.hpp"

namespace precept {

using TwoDoubles = double __attribute__((vector_size(16)));
using TwoMasks = LaneMask __attribute__((vector_size(16)));
using FourFloats = float __attribute__((vector_size(16)));
using FourWords = std::uint32_t __attribute__((vector_size(16)));
using FourInts = std::int32_t __attribute__((vector_size(16)));

template <class Vector, class Element>
Vector load_vector(const Element* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector, class Element>
void store_vector(Element* to, Vector vector) {
  std::memcpy(to, &vector, sizeof vector);
}

inline TwoDoubles floor_of(TwoDoubles values) {
#ifdef __wasm_simd128__
  return reinterpret_cast<TwoDoubles>(wasm_f64x2_floor(reinterpret_cast<v128_t>(values)));
#else
  return TwoDoubles{std::floor(values[0]), std::floor(values[1])};
#endif
}

/// Each gives `first` if either is NaN.
inline TwoDoubles lower_of(TwoDoubles first, TwoDoubles second) {
  return second < first ? second : first;
}
inline TwoDoubles higher_of(TwoDoubles first, TwoDoubles second) {
  return first < second ? second : first;
}

/// The nearest whole numbers, wrapped to 32 bits. Each must be less than 2^51 from 0.
inline FourWords whole_numbers(TwoDoubles first, TwoDoubles second) {
  return __builtin_shufflevector(reinterpret_cast<FourWords>(first + whole_rounder),
                                 reinterpret_cast<FourWords>(second + whole_rounder), 0, 2, 4, 6);
}

inline FourInts four_of(std::uint32_t value) {
  return FourInts{} + static_cast<std::int32_t>(value);
}

/// Each lane holds two 16-bit numbers. This is the sum of the squares of their wrapped differences.
inline FourWords squared_differences(const std::uint32_t* four, FourInts second) {
  const auto first = load_vector<FourInts>(four);
#ifdef __wasm_simd128__
  const v128_t differences = wasm_i16x8_sub(first, second);
  return reinterpret_cast<FourWords>(wasm_i32x4_dot_i16x8(differences, differences));
#else
  const auto square = [&](int shift) {
    const auto whole = ((first >> shift) & 0xffff) - ((second >> shift) & 0xffff);
    const FourInts wrapped = ((whole + 0x8000) & 0xffff) - 0x8000;
    return reinterpret_cast<FourWords>(wrapped * wrapped);
  };
  return square(0) + square(16);
#endif
}

/// A bit for each lane that is negative, as those of a mask are.
inline std::uint32_t lanes_set(FourInts mask) {
#ifdef __wasm_simd128__
  return wasm_i32x4_bitmask(mask);
#else
  const FourInts bits = (mask < 0) & FourInts{1, 2, 4, 8};
  return static_cast<std::uint32_t>(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

/// The same for four masks in a row.
inline std::uint32_t lanes_set(FourInts a, FourInts b, FourInts c, FourInts d) {
#ifdef __wasm_simd128__
  return wasm_i8x16_bitmask(
      wasm_i8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(a, b), wasm_i16x8_narrow_i32x4(c, d)));
#else
  return lanes_set(a) | (lanes_set(b) << 4U) | (lanes_set(c) << 8U) | (lanes_set(d) << 12U);
#endif
}

/// A bit for each of 64 masks that is `wanted`.
inline std::uint64_t masks_equal_to(const LaneMask* masks, LaneMask wanted) {
  const auto four = [&](std::uint32_t first) {
    const auto [low, high] =
        std::array{reinterpret_cast<FourInts>(load_vector<TwoMasks>(masks + first) == wanted),
                   reinterpret_cast<FourInts>(load_vector<TwoMasks>(masks + first + 2) == wanted)};
    return __builtin_shufflevector(low, high, 0, 2, 4, 6);
  };
  std::uint64_t equal = 0;
  for (std::uint32_t at = 0; at < 64; at += 16) {
    equal |= std::uint64_t{lanes_set(four(at), four(at + 4), four(at + 8), four(at + 12))} << at;
  }
  return equal;
}

/// Lowest first, by a sorting network.
inline FourInts sorted_lanes(FourInts values) {
  const auto ordered = [&](FourInts others) {
    return std::array{others < values ? others : values, others < values ? values : others};
  };
  auto ends = ordered(__builtin_shufflevector(values, values, 1, 0, 3, 2));
  values = __builtin_shufflevector(ends[0], ends[1], 0, 2, 5, 7);
  ends = ordered(__builtin_shufflevector(values, values, 1, 0, 3, 2));
  values = __builtin_shufflevector(ends[0], ends[1], 0, 5, 2, 7);
  ends = ordered(__builtin_shufflevector(values, values, 0, 2, 1, 3));
  return __builtin_shufflevector(ends[0], ends[1], 0, 1, 6, 7);
}

/// For each byte, the positions of its bits, lowest first.
alignas(32) inline constexpr auto bit_positions = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table{};
  for (std::uint32_t bits = 0; bits < table.size(); ++bits) {
    for_each_bit(bits, [next = table[bits].data()](auto position) mutable { *next++ = position; });
  }
  return table;
}();

/// Writes eight numbers, of which the first are `first` plus each of 8 `bits`, and steps past
/// these.
inline std::uint32_t* append_numbers(std::uint32_t* out, std::uint32_t first, std::uint32_t bits) {
  store_vector(out, load_vector<FourWords>(&bit_positions[bits][0]) + first);
  store_vector(out + 4, load_vector<FourWords>(&bit_positions[bits][4]) + first);
  return out + std::popcount(bits);
}

}  // namespace precept
