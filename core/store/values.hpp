#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/store/geometry.hpp"
#include "core/store/layout.hpp"

namespace precept {

/// A new value for one field, which is numbered in its definition's order.
struct FieldValue {
  std::uint32_t field = 0;
  double value = 0;
};

/// One field's values in a bulk spawn: `constant` for all, unless there is a `column`.
struct FieldSource {
  double constant = 0;
  /// One value of type `storage` for each entity.
  const void* column = nullptr;
  Storage storage = Storage::f64;
};

// A number is stored as a JavaScript typed array would store it: integers are truncated and wrap,
// and NaN and the infinities become 0. Every NaN that is read out has the same bits.

/// What a field of this storage would hold.
[[nodiscard]] double as_stored(Storage storage, double value);

[[nodiscard]] double read_field(const std::byte* row, const FieldLayout& field, std::uint32_t lane);

/// Converts all 64 of a row's lanes, in use or not. NaNs keep their bits.
void read_lanes(const std::byte* row, const FieldLayout& field, double* out);

/// Stores one value, and returns whether that was a change: the same bits, or a NaN over a NaN, are
/// none.
bool write_field(std::byte* row, const FieldLayout& field, std::uint32_t lane, double value);

/// `read_field` and `write_field` for every field, with one of `values` for each.
void read_fields(const std::byte* row, const Layout& layout, std::uint32_t lane,
                 std::span<double> values);
bool write_fields(std::byte* row, const Layout& layout, std::uint32_t lane,
                  std::span<const double> values);

/// Stores every field's default in one lane, and returns whether that was a change.
bool write_defaults(std::byte* row, const Layout& layout, std::uint32_t lane);

/// Writes `lanes`, lowest first, with the source's values from index `first` on.
void fill_field(std::byte* row, const FieldLayout& field, LaneMask lanes, const FieldSource& source,
                std::uint32_t first);

/// Writes `lanes`, lowest first, from values of the field's own storage. Returns those that
/// changed.
LaneMask update_field(std::byte* row, const FieldLayout& field, LaneMask lanes,
                      const std::byte* values);

/// Writes every field of `lanes`, lowest first, each from its own record's doubles at `first`.
void scatter_fields(std::byte* row, const Layout& layout, LaneMask lanes,
                    const double* const* records, std::size_t first);

/// Writes the values of `lanes` to `out`, `stride` doubles apart. A NaN keeps its own bits.
void read_lanes(const std::byte* row, const FieldLayout& field, LaneMask lanes, double* out,
                std::size_t stride);

/// Copies the values of `lanes` side by side to `out`.
void pack_field(const std::byte* row, const FieldLayout& field, LaneMask lanes, std::byte* out);
/// The same for one lane.
void pack_value(const std::byte* row, const FieldLayout& field, std::uint32_t lane, std::byte* out);
/// Converts `count` numbers from one storage to another. Every NaN gets the same bits.
void convert_values(Storage from, const std::byte* values, std::uint32_t count, Storage to,
                    std::byte* out);
/// Gives every NaN among `count` values the same bits.
void unify_nans(Storage storage, std::byte* values, std::uint32_t count);

/// Those of `lanes` in which any field's bits differ between two of a component's rows.
[[nodiscard]] LaneMask changed_lanes(const Layout& layout, const std::byte* one,
                                     const std::byte* two, LaneMask lanes);

}  // namespace precept
