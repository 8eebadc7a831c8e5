#include "core/store/gather.hpp"

#include <cstring>

namespace precept {
namespace {

/// In WebAssembly, one longer `memcpy` is a call into the host.
template <std::size_t Bytes>
void copy_inline(std::byte* to, const std::byte* from) {
  constexpr std::size_t step = Bytes < 16 ? Bytes : 16;
  for (std::size_t done = 0; done < Bytes; done += step) std::memcpy(to + done, from + done, step);
}

}  // namespace

void gather_field(const BlockSet& set, std::span<const Slot> slots, const FieldLayout& field,
                  std::byte* out) noexcept {
  for_each_field_span(
      set, slots, field,
      [out]<class T, class Count>(T, const std::byte* in_row, std::size_t index, Count) {
        copy_inline<Count::value * sizeof(T)>(out + (index * sizeof(T)), in_row);
      });
}

void scatter_field(BlockSet& set, std::span<const Slot> slots, const FieldLayout& field,
                   const std::byte* values) noexcept {
  for_each_field_span(
      set, slots, field,
      [values]<class T, class Count>(T, std::byte* in_row, std::size_t index, Count) {
        copy_inline<Count::value * sizeof(T)>(in_row, values + (index * sizeof(T)));
      });
}

void scatter_field(BlockSet& set, std::span<const BlockLanes> runs, const FieldLayout& field,
                   const std::byte* values) noexcept {
  with_width(field.storage, [&set, runs, values, offset = field.offset]<class T>(T) {
    const std::byte* next = values;
    for (const auto [block, lanes] : runs) {
      std::byte* const column = set.row(block) + offset;
      if (lanes == all_lanes) {
        copy_inline<lanes_per_block * sizeof(T)>(column, next);
        next += lanes_per_block * sizeof(T);
        continue;
      }
      for_each_bit(lanes, [&](std::uint32_t lane) {
        copy_inline<sizeof(T)>(column + (lane * sizeof(T)), next);
        next += sizeof(T);
      });
    }
  });
}

}  // namespace precept
