#pragma once

#include "core/compiler/program.hpp"

namespace precept::compiler {

/// A unary function ignores its second argument, so that kernels import them all alike.
using MathsFunction = double (*)(double, double);

/// The core's own function for an operation that has no instruction, or null. WebAssembly's
/// arithmetic is the same everywhere, so these give the same bits on every engine.
MathsFunction maths_function(Op op);

}  // namespace precept::compiler
