#pragma once

#include <cstddef>
#include <cstring>

namespace precept {

/// Element `index` of an array of `T` that is known only as bytes.
template <class T>
T load(const std::byte* values, std::size_t index) {
  T value;
  std::memcpy(&value, values + (index * sizeof(T)), sizeof(T));
  return value;
}

template <class T>
void put(std::byte* values, std::size_t index, T value) {
  std::memcpy(values + (index * sizeof(T)), &value, sizeof(T));
}

}  // namespace precept
