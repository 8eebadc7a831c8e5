#include "core/store/lists.hpp"

#include <array>
#include <bit>

#include "core/error.hpp"

namespace precept {
namespace {

/// A list of up to this many code units is put together on the stack.
constexpr std::size_t most_stacked_units = 2048;

}  // namespace

void ListElements::append_to(std::vector<std::byte>& out) const {
  const std::size_t first = out.size();
  out.resize(first + (std::size_t{size()} * bytes_of(element_)));
  convert_values(list_storage(element_), bytes_.data(), size(), element_, out.data() + first);
}

Handle intern_list(Handles& handles, const void* numbers, Storage from, std::uint32_t count,
                   Storage element) {
  if (count > max_list_length) {
    throw_error(ErrorCode::too_large, "a list can have at most 65,536 elements");
  }
  const Storage kept = list_storage(element);
  const std::size_t size = count * bytes_of(kept) / sizeof(char16_t);
  std::array<char16_t, most_stacked_units> stacked;  // NOLINT(*-member-init): written first.
  std::vector<char16_t> allocated(size > stacked.size() ? size : 0);
  char16_t* const units = allocated.empty() ? stacked.data() : allocated.data();
  convert_values(from, static_cast<const std::byte*>(numbers), count, kept,
                 reinterpret_cast<std::byte*>(units));
  // Wrapping to 16 bits and then to 8 is wrapping to 8.
  for (std::size_t index = 0; kept != element && index < size; ++index) {
    const auto low = static_cast<std::uint8_t>(units[index]);
    units[index] =
        static_cast<char16_t>(element == Storage::i8 ? std::bit_cast<std::int8_t>(low) : low);
  }
  return handles.intern({units, size});
}

Handle filter_list(Handles& handles, Handle handle, Storage element,
                   const std::function<bool(double&)>& keep) {
  const ListElements list(handles, handle, element);
  std::vector<double> kept;
  bool differs = false;
  for (std::uint32_t index = 0; index < list.size(); ++index) {
    const double before = list[index];
    double value = before;
    const bool stays = keep(value);
    if (!differs && (!stays || value != before)) {
      differs = true;
      kept.reserve(list.size());
      for (std::uint32_t earlier = 0; earlier < index; ++earlier) kept.push_back(list[earlier]);
    }
    if (differs && stays) kept.push_back(value);
  }
  if (!differs) return handle;
  return intern_list(handles, kept.data(), Storage::f64, static_cast<std::uint32_t>(kept.size()),
                     element);
}

}  // namespace precept
