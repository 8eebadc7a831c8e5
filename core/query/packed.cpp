#include "core/query/packed.hpp"

#include <limits>
#include <new>

#include "core/store/entity_id.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

std::uint64_t array_bytes(std::uint32_t count, std::uint32_t value_bytes) {
  constexpr std::uint64_t alignment = 16;
  return ((std::uint64_t{count} * value_bytes) + alignment - 1) / alignment * alignment;
}

double* as_ids(std::byte* bytes) { return reinterpret_cast<double*>(bytes); }

}  // namespace

void write_ids(BlockLanes entities, const std::uint32_t* generations, double* out) noexcept {
  // `make_id` in doubles, from signed integers: the form that vectorises.
  constexpr double generation_step = EntityId{1} << generation_shift;
  const auto first_id = static_cast<std::int32_t>(make_id(slot_at(entities.block, 0), 0));
  for_each_stretch(entities.lanes, [&](std::uint32_t first, std::uint32_t length) {
    const std::uint32_t* from = generations + first;
    const std::int32_t start = first_id + static_cast<std::int32_t>(first);
    for (std::int32_t index = 0; index < static_cast<std::int32_t>(length); ++index) {
      out[index] = (static_cast<std::int32_t>(from[index]) * generation_step) + (start + index);
    }
    out += length;
  });
}

std::span<const double> Packed::ids() const { return {as_ids(bytes_.get()), size_}; }

void Packed::reset(std::uint32_t count, const Layout* layout) {
  size_ = 0;
  fields_ = layout != nullptr ? std::span(layout->fields) : std::span<const FieldLayout>();
  columns_.resize(fields_.size());

  std::uint64_t needed = array_bytes(count, sizeof(double));
  for (const FieldLayout& field : fields_) needed += array_bytes(count, bytes_of(field.storage));
  if (needed > capacity_bytes_) {
    // The margin spares a list that creeps upwards from moving every time.
    const std::uint64_t capacity = needed + (needed / 4);
    if (capacity > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
    bytes_.reset();
    capacity_bytes_ = 0;
    bytes_ = allocate_aligned(static_cast<std::size_t>(capacity));
    capacity_bytes_ = static_cast<std::size_t>(capacity);
  }

  std::byte* next = bytes_.get() + array_bytes(count, sizeof(double));
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    columns_[field] = next;
    next += array_bytes(count, bytes_of(fields_[field].storage));
  }
}

void Packed::append(BlockLanes entities, const std::uint32_t* generations,
                    const std::byte* row) noexcept {
  // For a few lanes, one loop over them beats one for each field, whose end is mispredicted.
  constexpr std::uint32_t few_lanes = 4;
  if (count_bits(entities.lanes) <= few_lanes) {
    for_each_bit(entities.lanes, [&](std::uint32_t lane) {
      const EntityId id = make_id(slot_at(entities.block, lane), generations[lane]);
      as_ids(bytes_.get())[size_] = static_cast<double>(static_cast<std::int64_t>(id));
      for (std::size_t field = 0; field < fields_.size(); ++field) {
        const std::size_t used_bytes = std::size_t{size_} * bytes_of(fields_[field].storage);
        pack_value(row, fields_[field], lane, columns_[field] + used_bytes);
      }
      ++size_;
    });
    return;
  }
  write_ids(entities, generations, as_ids(bytes_.get()) + size_);
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    const std::size_t used_bytes = std::size_t{size_} * bytes_of(fields_[field].storage);
    pack_field(row, fields_[field], entities.lanes, columns_[field] + used_bytes);
  }
  size_ += count_bits(entities.lanes);
}

}  // namespace precept
