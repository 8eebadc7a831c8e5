#pragma once

// A view joins one parameter to a frame, for one call of a kernel. For each block it gets `enter`,
// then `load` and `store` around each visit, then `leave`. A condition never stores or leaves.

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/kernel/kernel.hpp"
#include "core/rules/parameters.hpp"
#include "core/store/lanes.hpp"

namespace precept::detail {

enum class Mode : std::uint8_t {
  /// Every entity is reached through a column, as the target of a `Follow` always is.
  columns,
  pages,
  /// Pages, of which some must have their changes marked.
  tracked_pages,
};

/// A flag for each lane. Unlike the bits of a mask, these can be set in a vectorised loop.
using LaneFlags = std::array<bool, lanes_per_block>;

/// The lanes whose flags are set.
inline LaneMask mask_of(const LaneFlags& flags) {
  static_assert(std::endian::native == std::endian::little);
  LaneMask lanes = 0;
  std::uint32_t shift = 0;
  for (const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, 8>>(flags)) {
    // The product has each byte's low bit in its top byte.
    lanes |= ((word * 0x0102040810204080U) >> 56U) << shift;
    shift += 8;
  }
  return lanes;
}

/// One term of one frame.
struct Binding {
  Frame* frame;
  /// By term: the lanes that have changed or been destroyed. Only a body on pages has them.
  LaneFlags* flags;
  std::uint32_t term;

  template <class Held>
  [[nodiscard]] Held& held() const {
    return *static_cast<Held*>(frame->bindings[term]);
  }
  [[nodiscard]] const TermShape& shape() const { return frame->layout->terms[term]; }
  [[nodiscard]] Binding after(std::uint32_t terms) const { return {frame, flags, term + terms}; }
  void command(MaskCommand kind, std::uint32_t place, LaneMask lanes) const {
    issue(frame, static_cast<std::uint32_t>(kind), term, place, lanes);
  }
};

struct View {
  void enter(std::uint32_t /*place*/) {}
  template <class Value>
  void store(std::uint32_t /*lane*/, Value& /*value*/) {}
  void leave(std::uint32_t /*place*/, LaneMask /*lanes*/) {}
};

/// A value that no visit of the call can change. `read` gives it.
template <class Value, auto read>
class ConstantView : public View {
 public:
  explicit ConstantView(Binding binding) : value_(read(binding)) {}

  [[nodiscard]] Value load(std::uint32_t /*lane*/) const { return value_; }

 private:
  Value value_;
};

template <Data T>
T read_cell(Binding binding) {
  return load_lane<T>(binding.held<Cell>().row, 0);
}

template <Data T>
std::optional<T> read_optional_cell(Binding binding) {
  if (binding.held<Cell>().present == 0) return std::nullopt;
  return read_cell<T>(binding);
}

template <Data T>
class CellView : public View {
 public:
  explicit CellView(Binding binding) : cell_(&binding.held<Cell>()) {}

  T load(std::uint32_t /*lane*/) { return load_lane<T>(cell_->row, 0); }
  void store(std::uint32_t /*lane*/, const T& value) {
    if (store_lane(cell_->row, 0, value)) cell_->touched = 1;
  }

 protected:
  Cell* cell_;
};

template <Data T>
class OptionalCellView : public CellView<T> {
 public:
  using CellView<T>::CellView;

  std::optional<T> load(std::uint32_t lane) {
    if (this->cell_->present == 0) return std::nullopt;
    return CellView<T>::load(lane);
  }
  void store(std::uint32_t lane, const std::optional<T>& value) {
    Cell& cell = *this->cell_;
    if (value) CellView<T>::store(lane, *value);
    if (value.has_value() == (cell.present != 0)) return;
    cell.present = value ? 1 : 0;
    cell.touched = 1;
  }
};

/// It stores every field of every lane, so that a body's branches become selects.
template <Data T, bool writes, Mode mode>
class PageView {
 public:
  explicit PageView(Binding binding) : binding_(binding) {}

  void enter(std::uint32_t place) { row_ = binding_.held<Page>().rows[place]; }
  PRECEPT_INLINE T load(std::uint32_t lane) const { return load_lane<T>(row_, lane); }
  PRECEPT_INLINE void store([[maybe_unused]] std::uint32_t lane, [[maybe_unused]] const T& value) {
    if constexpr (tracks) {
      binding_.flags[binding_.term][lane] = store_lane(row_, lane, value);
    } else if constexpr (writes) {
      store_lane(row_, lane, value);
    }
  }
  void leave(std::uint32_t place, LaneMask lanes) {
    if (!tracks || binding_.frame->tracked[binding_.term] == 0) return;
    binding_.held<Page>().touched[place] |= mask_of(binding_.flags[binding_.term]) & lanes;
  }

 protected:
  Binding binding_;

 private:
  static constexpr bool tracks = writes && mode == Mode::tracked_pages;

  std::byte* row_ = nullptr;
};

template <Data T, bool writes, Mode mode>
class OptionalPageView : public PageView<T, writes, mode> {
  using Required = PageView<T, writes, mode>;

 public:
  using Required::Required;

  void enter(std::uint32_t place) {
    Required::enter(place);
    place_ = place;
    before_ = after_ = this->binding_.template held<Page>().lanes[place];
  }
  [[nodiscard]] std::optional<T> load(std::uint32_t lane) const {
    if ((before_ & bit(lane)) == 0) return std::nullopt;
    return Required::load(lane);
  }
  void store(std::uint32_t lane, const std::optional<T>& value) {
    if (!writes) return;
    if (!value) {
      after_ &= ~bit(lane);
    } else if ((before_ & bit(lane)) != 0) {
      Required::store(lane, *value);
    } else if (is_tag) {
      after_ |= bit(lane);
    } else {
      Frame& frame = *this->binding_.frame;
      RecordWriter(frame, this->binding_.term, frame.key(slot_at(place_, lane))).write(*value);
    }
  }
  void leave(std::uint32_t place, LaneMask lanes) {
    if (!writes) return;
    Required::leave(place, lanes & before_ & after_);
    this->binding_.command(MaskCommand::remove, place, before_ & ~after_);
    if (is_tag) this->binding_.command(MaskCommand::add_tag, place, after_ & ~before_);
  }

 private:
  static constexpr bool is_tag = field_count<T> == 0;

  std::uint32_t place_ = 0;
  LaneMask before_ = 0;
  LaneMask after_ = 0;
};

/// The base of views that need to know where a visit is in its frame.
class PlaceView : public View {
 public:
  explicit PlaceView(Binding binding) : binding_(binding) {}

  void enter(std::uint32_t block) { first_place_ = slot_at(block, 0); }

 protected:
  [[nodiscard]] Frame& frame() const { return *binding_.frame; }
  [[nodiscard]] std::uint32_t place(std::uint32_t lane) const { return first_place_ + lane; }
  [[nodiscard]] RecordWriter writer(std::uint32_t lane) const {
    return {frame(), binding_.term, frame().key(place(lane))};
  }
  /// For a term in a column.
  [[nodiscard]] bool is_present(std::uint32_t lane) const {
    return frame().word(binding_.shape().column, place(lane)) != absent_address;
  }
  /// For a term that is held as a member of a snapshot: its doubles. Otherwise null.
  [[nodiscard]] const double* in_snapshot(std::uint32_t lane) const {
    if (binding_.shape().holding != Holding::member) return nullptr;
    return frame().list(binding_.term, place(lane)).records + binding_.shape().record_offset;
  }

  Binding binding_;

 private:
  std::uint32_t first_place_ = 0;
};

/// A value that `read(binding, place)` gives anew for each visit.
template <class Value, auto read>
struct VisitView : PlaceView {
  using PlaceView::PlaceView;

  [[nodiscard]] Value load(std::uint32_t lane) const { return read(binding_, place(lane)); }
};

template <Data T, bool writes>
class ColumnView : public PlaceView {
 public:
  using PlaceView::PlaceView;

  [[nodiscard]] T load(std::uint32_t lane) const {
    if constexpr (!writes) {
      if (const double* values = in_snapshot(lane)) return from_doubles<T>(values);
    }
    return load_lane<T>(frame().row(binding_.term, place(lane)), lane_in_row(lane));
  }
  void store([[maybe_unused]] std::uint32_t lane, [[maybe_unused]] const T& value) {
    if constexpr (writes) {
      const bool changed =
          store_lane(frame().row(binding_.term, place(lane)), lane_in_row(lane), value);
      changed_ |= LaneMask{changed} << lane;
    }
  }
  void leave(std::uint32_t block, LaneMask /*lanes*/) {
    const LaneMask changed = std::exchange(changed_, 0);
    if (changed == 0 || frame().tracked[binding_.term] == 0) return;
    binding_.command(MaskCommand::touch, block, changed);
  }

 private:
  [[nodiscard]] std::uint32_t lane_in_row(std::uint32_t lane) const {
    return lane_of(frame().slot(binding_.term, place(lane)));
  }

  LaneMask changed_ = 0;
};

template <Data T, bool writes>
class OptionalColumnView : public ColumnView<T, writes> {
  using Required = ColumnView<T, writes>;

 public:
  using Required::Required;

  [[nodiscard]] std::optional<T> load(std::uint32_t lane) const {
    const double* const values = this->in_snapshot(lane);
    if (values != nullptr ? values[-1] == 0 : !this->is_present(lane)) return std::nullopt;
    return Required::load(lane);
  }
  void store(std::uint32_t lane, const std::optional<T>& value) {
    if (!writes) return;
    const std::uint32_t block = block_of(this->place(lane));
    if (this->is_present(lane)) {
      value ? Required::store(lane, *value)
            : this->binding_.command(MaskCommand::remove, block, bit(lane));
    } else if (value && field_count<T> == 0) {
      this->binding_.command(MaskCommand::add_tag, block, bit(lane));
    } else if (value) {
      this->writer(lane).write(*value);
    }
  }
};

/// `Value` is `Entity` or `Self`.
template <class Value, Mode mode>
class EntityView : public PlaceView {
 public:
  using PlaceView::PlaceView;

  [[nodiscard]] Value load(std::uint32_t lane) const {
    if constexpr (mode == Mode::columns) {
      const double* const id = in_snapshot(lane);
      return Value(
          std::bit_cast<Entity>(id != nullptr ? *id : frame().id(binding_.term, place(lane))));
    } else {
      const std::uint32_t generation = frame().generations[place(lane)];
      return Value(Entity(make_id(frame().first_slot + place(lane), generation)));
    }
  }
  void store([[maybe_unused]] std::uint32_t lane, [[maybe_unused]] const Value& value) {
    if constexpr (destroys && mode != Mode::columns) {
      binding_.flags[binding_.term][lane] = value.destroyed();
    } else if constexpr (destroys) {
      if (!value.destroyed()) return;
      binding_.command(MaskCommand::destroy, block_of(place(lane)), bit(lane));
    }
  }
  void leave(std::uint32_t block, LaneMask lanes) {
    if (!destroys || mode == Mode::columns) return;
    binding_.command(MaskCommand::destroy, block, mask_of(binding_.flags[binding_.term]) & lanes);
  }

 private:
  static constexpr bool destroys = std::is_same_v<Value, Self>;
};

template <Mode mode>
class RandomView : public PlaceView {
 public:
  explicit RandomView(Binding binding)
      : PlaceView(binding), key_(frame().random_key), first_slot_(frame().first_slot) {}

  [[nodiscard]] Random load(std::uint32_t lane) const {
    return {key_, mode == Mode::columns ? frame().stream(place(lane)) : first_slot_ + place(lane)};
  }

 private:
  std::array<std::uint32_t, 2> key_;
  Slot first_slot_;
};

template <class Value>
class SpawnsView : public PlaceView {
 public:
  explicit SpawnsView(Binding binding) : PlaceView(binding) {
    for (std::uint32_t term = 0; term < binding.term; ++term) {
      if (binding.frame->layout->terms[term].subject == Subject::spawns) ++ordinal_;
    }
  }

  [[nodiscard]] Value load(std::uint32_t lane) const { return {writer(lane), ordinal_}; }

 private:
  std::uint32_t ordinal_ = 0;
};

template <class Value>
struct EmitsView : PlaceView {
  using PlaceView::PlaceView;

  [[nodiscard]] Value load(std::uint32_t lane) const { return Value(writer(lane)); }
};

}  // namespace precept::detail
