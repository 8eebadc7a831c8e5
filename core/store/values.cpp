#include "core/store/values.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/store/lanes.hpp"
#include "core/store/rounding.hpp"
#include "core/store/unaligned.hpp"

namespace precept {
namespace {

static_assert(std::numeric_limits<float>::is_iec559 && std::numeric_limits<double>::is_iec559);

/// Calls `visit` with a zero of the storage's own type.
template <class Visit>
auto with_type(Storage storage, const Visit& visit) {
  switch (storage) {
    case Storage::f32:
      return visit(float{});
    case Storage::f64:
      return visit(double{});
    case Storage::i8:
      return visit(std::int8_t{});
    case Storage::u8:
      return visit(std::uint8_t{});
    case Storage::i16:
      return visit(std::int16_t{});
    case Storage::u16:
      return visit(std::uint16_t{});
    case Storage::i32:
      return visit(std::int32_t{});
    case Storage::u32:
      break;
  }
  return visit(std::uint32_t{});
}

/// What is left modulo 2^32 of a number of any size.
[[gnu::noinline]] std::int64_t wrap_huge(double value) {
  return std::isfinite(value) ? static_cast<std::int64_t>(std::fmod(value, 0x1p32)) : 0;
}

template <class T>
T convert(double value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else {
    if (!(std::fabs(value) < 0x1p51)) return static_cast<T>(wrap_huge(value));
    return static_cast<T>(nearest_word(std::trunc(value)));
  }
}

template <class T>
T canonical(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
  } else {
    return value;
  }
}

template <class T>
auto bits_of(T value) {
  return std::bit_cast<std::array<std::byte, sizeof(T)>>(canonical(value));
}

template <class T>
void copy_canonical(const std::byte* __restrict from, std::byte* __restrict to,
                    std::uint32_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    put(to, index, canonical(load<T>(from, index)));
  }
}

template <class Word>
LaneMask unequal_words(const std::byte* one, const std::byte* two) {
  // A byte for each lane first, since that loop vectorises; multiplying gathers eight into bits.
  std::array<std::uint8_t, lanes_per_block> unequal{};
  for (std::size_t lane = 0; lane < lanes_per_block; ++lane) {
    unequal[lane] = static_cast<std::uint8_t>(load<Word>(one, lane) != load<Word>(two, lane));
  }
  LaneMask lanes = 0;
  for (std::uint32_t lane = 0; lane < lanes_per_block; lane += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &unequal[lane], sizeof eight);
    lanes |= ((eight * 0x0102040810204080U) >> 56U) << lane;
  }
  return lanes;
}

LaneMask unequal_lanes(Storage storage, const std::byte* one, const std::byte* two) {
  const std::uint32_t size = bytes_of(storage);
  auto* compare = size == 8   ? unequal_words<std::uint64_t>
                  : size == 4 ? unequal_words<std::uint32_t>
                  : size == 2 ? unequal_words<std::uint16_t>
                              : unequal_words<std::uint8_t>;
  return compare(one, two);
}

}  // namespace

double as_stored(Storage storage, double value) {
  return canonical(
      with_type(storage, [&]<class T>(T) { return static_cast<double>(convert<T>(value)); }));
}

double read_field(const std::byte* row, const FieldLayout& field, std::uint32_t lane) {
  return canonical(with_type(field.storage, [&]<class T>(T) {
    return static_cast<double>(load<T>(row + field.offset, lane));
  }));
}

void read_lanes(const std::byte* row, const FieldLayout& field, double* out) {
  with_type(field.storage, [&]<class T>(T) {
    for (std::size_t lane = 0; lane < lanes_per_block; ++lane) {
      out[lane] = static_cast<double>(load<T>(row + field.offset, lane));
    }
  });
}

bool write_field(std::byte* row, const FieldLayout& field, std::uint32_t lane, double value) {
  return with_type(field.storage, [&]<class T>(T) {
    const T before = load<T>(row + field.offset, lane);
    const T after = convert<T>(value);
    put(row + field.offset, lane, after);
    return bits_of(before) != bits_of(after);
  });
}

void read_fields(const std::byte* row, const Layout& layout, std::uint32_t lane,
                 std::span<double> values) {
  for (std::size_t field = 0; field < layout.fields.size(); ++field) {
    values[field] = read_field(row, layout.fields[field], lane);
  }
}

bool write_fields(std::byte* row, const Layout& layout, std::uint32_t lane,
                  std::span<const double> values) {
  bool changed = false;
  for (std::size_t field = 0; field < layout.fields.size(); ++field) {
    changed |= write_field(row, layout.fields[field], lane, values[field]);
  }
  return changed;
}

bool write_defaults(std::byte* row, const Layout& layout, std::uint32_t lane) {
  bool changed = false;
  for (const FieldLayout& field : layout.fields) {
    changed |= write_field(row, field, lane, field.initial);
  }
  return changed;
}

void fill_field(std::byte* row, const FieldLayout& field, LaneMask lanes, const FieldSource& source,
                std::uint32_t first) {
  // Going through doubles, which hold every type exactly, needs 16 loops in place of 64.
  std::array<double, lanes_per_block> values{};
  if (source.column == nullptr) {
    values.fill(source.constant);
  } else {
    with_type(source.storage, [&]<class T>(T) {
      const auto* column = static_cast<const std::byte*>(source.column);
      for (std::size_t index = 0, count = count_bits(lanes); index < count; ++index) {
        values[index] = static_cast<double>(load<T>(column, first + index));
      }
    });
  }
  with_type(field.storage, [&]<class T>(T) {
    std::byte* out = row + field.offset;
    std::size_t next = 0;
    for_each_bit(lanes, [&](std::uint32_t lane) { put(out, lane, convert<T>(values[next++])); });
  });
}

void scatter_fields(std::byte* row, const Layout& layout, LaneMask lanes,
                    const double* const* records, std::size_t first) {
  for (const FieldLayout& field : layout.fields) {
    with_type(field.storage, [=, out = row + field.offset]<class T>(T) {
      const double* const* next = records;
      for_each_stretch(lanes, [&](std::uint32_t start, std::uint32_t length) {
        for (std::uint32_t lane = start; lane < start + length; ++lane) {
          put(out, lane, convert<T>((*next++)[first]));
        }
      });
    });
    ++first;
  }
}

void read_lanes(const std::byte* row, const FieldLayout& field, LaneMask lanes, double* out,
                std::size_t stride) {
  with_type(field.storage, [=, values = row + field.offset]<class T>(T) {
    std::size_t next = 0;
    for_each_stretch(lanes, [&](std::uint32_t first, std::uint32_t length) {
      for (std::uint32_t lane = first; lane < first + length; ++lane, next += stride) {
        out[next] = static_cast<double>(load<T>(values, lane));
      }
    });
  });
}

void pack_field(const std::byte* row, const FieldLayout& field, LaneMask lanes, std::byte* out) {
  with_type(field.storage, [&]<class T>(T) {
    const std::byte* values = row + field.offset;
    for_each_stretch(lanes, [&](std::uint32_t first, std::uint32_t length) {
      copy_canonical<T>(values + (first * sizeof(T)), out, length);
      out += length * sizeof(T);
    });
  });
}

LaneMask update_field(std::byte* row, const FieldLayout& field, LaneMask lanes,
                      const std::byte* values) {
  constexpr std::uint32_t least_compared_whole = 16;
  std::byte* const column = row + field.offset;
  const std::uint32_t first = lowest_bit(lanes);
  const std::uint32_t count = count_bits(lanes);
  if (count >= least_compared_whole && (lanes >> first) == bits_through(count - 1)) {
    // NOLINTNEXTLINE(*-member-init): written before it is read.
    std::array<std::byte, lanes_per_block * sizeof(double)> before;
    const Storage storage = field.storage;
    convert_values(storage, column, lanes_per_block, storage, before.data());
    convert_values(storage, values, count, storage,
                   column + (std::size_t{first} * bytes_of(storage)));
    return lanes & unequal_lanes(storage, before.data(), column);
  }
  return with_type(field.storage, [&]<class T>(T) {
    LaneMask changed = 0;
    std::size_t next = 0;
    for_each_bit(lanes, [&](std::uint32_t lane) {
      const T value = canonical(load<T>(values, next++));
      changed |= LaneMask{bits_of(value) != bits_of(load<T>(column, lane))} << lane;
      put(column, lane, value);
    });
    return changed;
  });
}

void pack_value(const std::byte* row, const FieldLayout& field, std::uint32_t lane,
                std::byte* out) {
  with_type(field.storage,
            [&]<class T>(T) { put(out, 0, canonical(load<T>(row + field.offset, lane))); });
}

void convert_values(Storage from, const std::byte* values, std::uint32_t count, Storage to,
                    std::byte* out) {
  if (from == to) {
    return with_type(to, [=]<class T>(T) { copy_canonical<T>(values, out, count); });
  }
  // Going through doubles needs 16 loops in place of 64.
  std::array<double, lanes_per_block> numbers;  // NOLINT(*-member-init): written before it is read.
  for (std::size_t first = 0; first < count; first += numbers.size()) {
    const std::size_t size = std::min(numbers.size(), count - first);
    with_type(from, [&]<class T>(T) {
      for (std::size_t at = 0; at < size; ++at) numbers[at] = load<T>(values, first + at);
    });
    with_type(to, [&]<class T>(T) {
      for (std::size_t at = 0; at < size; ++at)
        put(out, first + at, canonical(convert<T>(numbers[at])));
    });
  }
}

void unify_nans(Storage storage, std::byte* values, std::uint32_t count) {
  with_type(storage, [=]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      for (std::size_t index = 0; index < count; ++index) {
        put(values, index, canonical(load<T>(values, index)));
      }
    }
  });
}

LaneMask changed_lanes(const Layout& layout, const std::byte* one, const std::byte* two,
                       LaneMask lanes) {
  LaneMask same = lanes;
  for (const FieldLayout& field : layout.fields) {
    if (same == 0) break;
    same &= ~unequal_lanes(field.storage, one + field.offset, two + field.offset);
  }
  return lanes & ~same;
}

}  // namespace precept
