#pragma once

// A list is kept as the string whose code units are the bytes of its elements. So it never changes,
// equal lists have one handle, and whatever copies, compares or hashes a string serves for it too.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/store/handles.hpp"
#include "core/store/unaligned.hpp"
#include "core/store/values.hpp"

namespace precept {

/// How a list keeps such elements: each takes at least one code unit.
constexpr Storage list_storage(Storage element) {
  if (element == Storage::i8) return Storage::i16;
  return element == Storage::u8 ? Storage::u16 : element;
}

/// A list's elements, valid while its handle is.
class ListElements {
 public:
  ListElements(const Handles& handles, Handle handle, Storage element)
      : bytes_(std::as_bytes(std::span(handles.text(handle)))), element_(element) {}

  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(bytes_.size() / bytes_of(list_storage(element_)));
  }
  [[nodiscard]] double operator[](std::uint32_t index) const {
    return read_field(bytes_.data(), {list_storage(element_)}, index);
  }
  /// Appends the elements' bytes, in their own storage and not in `list_storage`.
  void append_to(std::vector<std::byte>& out) const;

 private:
  std::span<const std::byte> bytes_;
  Storage element_;
};

/// The list of `count` numbers of storage `from`, each converted to `element`. Any thread may call
/// it. Throws `too_large` past `max_list_length`.
[[nodiscard]] Handle intern_list(Handles& handles, const void* numbers, Storage from,
                                 std::uint32_t count, Storage element);

/// The list of the elements for which `keep` returns true. `keep` may also alter each.
[[nodiscard]] Handle filter_list(Handles& handles, Handle handle, Storage element,
                                 const std::function<bool(double&)>& keep);

/// Calls `visit(double)` for each element of a list of entities.
template <class Visit>
void for_each_listed_id(const Handles& handles, Handle handle, const Visit& visit) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(handles.text(handle)));
  for (std::size_t index = 0; index < bytes.size() / sizeof(double); ++index) {
    visit(load<double>(bytes.data(), index));
  }
}

}  // namespace precept
