#pragma once

#include "core/compiler/listing.hpp"

namespace precept::compiler {

/// Adds to `module` the function that walks those of a frame's blocks that are on the target's
/// path.
void emit_path(const Steps& steps, const Listing& listing, const Target& target, Module& module);

}  // namespace precept::compiler
