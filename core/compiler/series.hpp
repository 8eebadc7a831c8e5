#pragma once

#include "core/compiler/program.hpp"
#include "core/compiler/steps.hpp"

namespace precept::compiler {

/// `sin`, `cos` and `exp` of `f64` lanes by Taylor series, within a unit in the last place. A lane
/// whose argument is too large for that takes the value of `call`, as does every other operation.
StepId series_formula(Steps& steps, Op op, StepId call);

}  // namespace precept::compiler
