#pragma once

#include <string>

#include "core/compiler/listing.hpp"
#include "core/compiler/program.hpp"

/// Text forms of the compiler's stages, for tests and for debugging.
namespace precept::compiler {

/// A node to a line: `%2 = add %0 %1`.
std::string print(const Program& program);

/// A step to a line, numbered in the order listed. What is not indented runs once for each frame.
std::string print(const Steps& steps, const Listing& listing);

}  // namespace precept::compiler
