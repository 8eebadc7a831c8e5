#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/compiler/program.hpp"

namespace precept::compiler {

/// A program with no loop, which is right while each of `lists` has exactly one member. That is
/// usual for a list of players or cameras.
struct LoneMembers {
  Program program;
  /// The `all` term of each of those lists.
  std::vector<std::uint32_t> lists;
};

/// Nothing unless the program has loops, and each just walks a list and has no effect of its own.
std::optional<LoneMembers> assume_lone_members(const Program& program);

}  // namespace precept::compiler
