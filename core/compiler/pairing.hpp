#pragma once

#include "core/compiler/lower.hpp"

namespace precept::compiler {

/// On the scalar path both lanes of a vector of doubles hold the same value. Where two of a loop's
/// variables or two stored values are computed alike, as x and y often are, this gives each a lane
/// of one vector.
void pair_lanes(Lowered& lowered);

}  // namespace precept::compiler
