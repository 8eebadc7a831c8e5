#pragma once

#include <span>

#include "core/compiler/program.hpp"

namespace precept::compiler {

/// Gives `program` the meaning of fast precision, by rounding the operands and the result of every
/// single operation with `fround`. Later stages know only exact arithmetic; they prove that such
/// operations fit four lanes.
Program round_singles(const Program& program, std::span<const TermShape> terms);

}  // namespace precept::compiler
