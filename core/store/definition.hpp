#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/store/layout.hpp"

namespace precept {

/// Components and resources are numbered apart, each from 0 in the order they were added.
using ComponentId = std::uint32_t;
using ResourceId = std::uint32_t;

struct FieldSpec {
  std::string name;
  Storage storage = Storage::f32;
  double initial = 0;
};

/// Keeps a row's size and offsets far inside 32 bits.
inline constexpr std::uint32_t max_fields = 65536;

/// What a component or resource is, apart from its values.
struct Definition {
  /// Lays the fields out in their order, with `lanes` values of each.
  Definition(std::string definition_name, std::span<const FieldSpec> fields, std::uint32_t lanes);

  std::string name;
  Layout layout;
  /// A digest of the name and of the fields' names and types: the same in every world.
  std::uint64_t fingerprint = 0;
};

}  // namespace precept
