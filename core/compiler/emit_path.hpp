#pragma once

#include <span>

#include "core/compiler/listing.hpp"

namespace precept::compiler {

/// Adds to `module` the function that walks those of a frame's blocks that are `path`'s.
void emit_path(const Steps& steps, const Listing& listing, std::span<const TermShape> terms,
               Path path, Module& module);

}  // namespace precept::compiler
