#include "core/query/packed.hpp"

#include <bit>
#include <limits>
#include <new>

#include "core/store/entity_id.hpp"
#include "core/store/gather.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

std::uint64_t array_bytes(std::uint32_t count, std::uint32_t value_bytes) {
  constexpr std::uint64_t alignment = 16;
  return ((std::uint64_t{count} * value_bytes) + alignment - 1) / alignment * alignment;
}

double* as_ids(std::byte* bytes) { return reinterpret_cast<double*>(bytes); }

/// A feed's first batch has the whole state, and its later ones may need this many times less.
constexpr std::size_t spare_factor = 16;

}  // namespace

void write_ids(BlockLanes entities, const std::uint32_t* generations, double* out) noexcept {
  const auto first_id = static_cast<std::int32_t>(make_id(slot_at(entities.block, 0), 0));
  for_each_stretch(entities.lanes, [&](std::uint32_t first, std::uint32_t length) {
    const std::uint32_t* from = generations + first;
    const std::int32_t start = first_id + static_cast<std::int32_t>(first);
    for (std::int32_t index = 0; index < static_cast<std::int32_t>(length); ++index) {
      out[index] = id_in_doubles(start + index, from[index]);
    }
    out += length;
  });
}

std::uint32_t count_ids_from(Slot first, const std::uint32_t* generations,
                             std::span<const double> ids) noexcept {
  const auto first_id = static_cast<std::int32_t>(make_id(first, 0));
  const auto difference = [&](std::int32_t index) {
    return std::bit_cast<std::uint64_t>(id_in_doubles(first_id + index, generations[index])) ^
           std::bit_cast<std::uint64_t>(ids[static_cast<std::size_t>(index)]);
  };
  const auto count = static_cast<std::int32_t>(ids.size());
  // If the last is right, the others most likely are, and a loop with no exit vectorises.
  if (count > 0 && difference(count - 1) == 0) {
    std::uint64_t differences = 0;
    for (std::int32_t index = 0; index < count; ++index) differences |= difference(index);
    if (differences == 0) return static_cast<std::uint32_t>(count);
  }
  std::int32_t right = 0;
  while (right < count && difference(right) == 0) ++right;
  return static_cast<std::uint32_t>(right);
}

std::span<const double> Packed::ids() const {
  double* ids = as_ids(bytes_.get());
  if (generations_ != nullptr) {
    const SlotTable<std::uint32_t>& generations = *generations_;
    for (std::uint32_t index = 0; index < size_; ++index) {
      ids[index] = id_as_field(make_id(slots_[index], generations[slots_[index]]));
    }
    generations_ = nullptr;
  }
  return {ids, size_};
}

void Packed::free() noexcept {
  size_ = 0;
  bytes_.reset();
  capacity_bytes_ = 0;
  slots_ = std::vector<Slot>();
}

void Packed::reset(std::uint32_t count, const Layout* layout) {
  size_ = 0;
  generations_ = nullptr;
  fields_ = layout != nullptr ? std::span(layout->fields) : std::span<const FieldLayout>();
  columns_.resize(fields_.size());

  std::uint64_t needed = array_bytes(count, sizeof(double));
  for (const FieldLayout& field : fields_) needed += array_bytes(count, bytes_of(field.storage));
  if (needed < capacity_bytes_ / spare_factor) trim();
  if (needed > capacity_bytes_) {
    // The margin spares a list that creeps upwards from moving every time.
    const std::uint64_t capacity = needed + (needed / 4);
    if (capacity > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
    free();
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
      as_ids(bytes_.get())[size_] = id_as_field(id);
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

void Packed::reset_to_gather(std::uint32_t count, const Layout& layout) {
  reset(count, &layout);
  if (count == 0 || count + spare_slots <= slots_.size()) return;
  // As many as `bytes_` could ever hold, so that the two grow together.
  std::size_t entity_bytes = sizeof(double);
  for (const FieldLayout& field : fields_) entity_bytes += bytes_of(field.storage);
  slots_.resize((capacity_bytes_ / entity_bytes) + spare_slots);
}

void Packed::gather(std::span<const BlockLanes> members, const BlockSet& set,
                    const SlotTable<std::uint32_t>& generations) noexcept {
  if (members.empty()) return;
  Slot* end = slots_.data();
  for (const BlockLanes lanes : members) end = append_slots(end, lanes);
  size_ = static_cast<std::uint32_t>(end - slots_.data());
  generations_ = &generations;
  gather_columns(set);
}

void Packed::gather(std::span<const Slot> members, const BlockSet& set,
                    const Entities& entities) noexcept {
  if (members.empty()) return;
  for (const Slot slot : members) {
    slots_[size_] = slot;
    append(entities.id(slot));
  }
  gather_columns(set);
}

void Packed::append(EntityId id) noexcept { as_ids(bytes_.get())[size_++] = id_as_field(id); }

void Packed::gather_columns(const BlockSet& set) noexcept {
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    gather_field(set, slots(), fields_[field], columns_[field]);
    unify_nans(fields_[field].storage, columns_[field], size_);
  }
}

}  // namespace precept
