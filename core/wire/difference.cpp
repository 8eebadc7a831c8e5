#include "core/wire/difference.hpp"

#include <algorithm>
#include <numeric>

#include "core/store/gather.hpp"
#include "core/store/unaligned.hpp"
#include "core/store/values.hpp"
#include "core/wire/quantiser.hpp"

namespace precept {
namespace {

template <class T>
void flag_unequal(const std::byte* __restrict before, const std::byte* __restrict after,
                  std::uint8_t* __restrict flags, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    flags[index] = load<T>(before, index) != load<T>(after, index) ? 1 : 0;
  }
}

/// Returns how many of `flags` are set.
std::uint32_t merge_flags(const std::uint8_t* __restrict flags, std::uint8_t* __restrict any,
                          std::size_t count) {
  std::uint32_t set = 0;
  for (std::size_t index = 0; index < count; ++index) {
    any[index] |= flags[index];
    set += flags[index];
  }
  return set;
}

/// Copies the values whose flags are set. `out` has room for all, and may be `values`.
template <class T>
void compact(const void* values, const std::uint8_t* flags, std::size_t count, void* out) {
  std::size_t kept = 0;
  for (std::size_t index = 0; index < count; ++index) {
    put(static_cast<std::byte*>(out), kept, load<T>(static_cast<const std::byte*>(values), index));
    kept += flags[index];
  }
}

}  // namespace

void Difference::find(const Mirror& mirror, const Packed& changed) {
  fields_.clear();
  counts_.clear();
  const std::size_t count = changed.size();
  if (count == 0) return;
  any_.assign(count, 0);
  has_outliers_ = false;
  const std::span<const std::uint32_t> places = mirror.locate(changed.slots(), places_);
  const Definition& definition = mirror.definition;
  std::size_t used_steps = 0;
  for (std::uint32_t field = 0; field < definition.layout.fields.size(); ++field) {
    const FieldLayout& layout = definition.layout.fields[field];
    if (layout.meaning == Meaning::object) continue;
    const std::size_t used_flags = fields_.size() * count;
    const std::size_t new_steps = definition.codings[field].step != 0 ? count : 0;
    std::uint8_t* flags = scratch_room(flags_, used_flags + count) + used_flags;
    mirror.gather(places, field, scratch_room(values_, count * bytes_of(layout.storage)));
    compare(definition, field, changed, flags,
            scratch_room(steps_, used_steps + new_steps) + used_steps);
    const std::uint32_t differing = merge_flags(flags, any_.data(), count);
    if (differing == 0) continue;
    fields_.push_back(field);
    counts_.push_back(differing);
    used_steps += new_steps;
  }
}

void Difference::compare(const Definition& definition, std::uint32_t field, const Packed& changed,
                         std::uint8_t* __restrict flags, std::uint32_t* __restrict steps) {
  const Storage storage = definition.layout.fields[field].storage;
  const std::uint32_t count = changed.size();
  const auto flag_exactly = [&] {
    with_width(storage, [&]<class T>(T) {
      flag_unequal<T>(values_.data(), changed.column(field), flags, count);
    });
  };
  if (definition.codings[field].step == 0) return flag_exactly();
  // Both values are rounded, not their difference, so one that creeps crosses a step in the end.
  std::uint32_t* before = scratch_room(numbers_, count);
  const bool had_outliers = quantise(definition, field, values_.data(), count, before);
  const bool has_outliers = quantise(definition, field, changed.column(field), count, steps);
  has_outliers_ |= has_outliers;
  for (std::size_t index = 0; index < count; ++index) {
    steps[index] = zigzag(steps[index] - before[index]);
    flags[index] = steps[index] != 0 ? 1 : 0;
  }
  if (!had_outliers && !has_outliers) return;
  flag_exactly();
  const Quantiser quantiser(definition.codings[field]);
  for (std::uint32_t index = 0; index < count; ++index) {
    if (steps[index] == 0 &&
        quantiser.is_within_range(read_field(values_.data(), {storage}, index)) &&
        quantiser.is_within_range(read_field(changed.column(field), {storage}, index))) {
      flags[index] = 0;
    }
  }
}

void Difference::write(ColumnWriter& out, const Definition& definition, const Packed& changed) {
  out.ascending(fields_);
  if (empty()) return;
  const std::uint32_t count = changed.size();
  const Slot* slots = changed.slots().data();
  const std::uint32_t listed =
      std::ranges::max(counts_) == count ? count : std::accumulate(any_.begin(), any_.end(), 0U);
  if (listed != count) {
    compact<Slot>(slots, any_.data(), count, scratch_room(numbers_, count));
    slots = numbers_.data();
  }
  out.ascending({slots, listed});

  std::uint32_t* steps = steps_.data();
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    const std::uint32_t field = fields_[index];
    const std::uint32_t differing = counts_[index];
    const std::uint8_t* flags = &flags_[index * count];
    // No positions stand for all.
    out.ascending(differing == listed ? std::span<const std::uint32_t>() : list_positions(flags));

    const bool is_quantised = definition.codings[field].step != 0;
    const std::byte* values = is_quantised && !has_outliers_ ? nullptr : changed.column(field);
    if (values != nullptr && differing != count) {
      with_width(definition.layout.fields[field].storage, [&]<class T>(T) {
        compact<T>(values, flags, count, scratch_room(values_, count * sizeof(T)));
      });
      values = values_.data();
    }
    if (!is_quantised) {
      out.column(definition, field, values, differing);
      continue;
    }
    if (differing != count) compact<std::uint32_t>(steps, flags, count, steps);
    out.packed({steps, differing});
    out.outliers(definition, field, values, differing);
    steps += count;
  }
}

std::span<const std::uint32_t> Difference::list_positions(const std::uint8_t* flags) {
  std::uint32_t* positions = scratch_room(numbers_, any_.size());
  const std::uint8_t* any = any_.data();
  std::uint32_t position = 0;
  std::size_t kept = 0;
  for (std::size_t index = 0, count = any_.size(); index < count; ++index) {
    positions[kept] = position;
    kept += flags[index];
    position += any[index];
  }
  return {positions, kept};
}

}  // namespace precept
