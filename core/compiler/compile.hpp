#pragma once

#include <span>

#include "core/compiler/module.hpp"
#include "core/compiler/program.hpp"

namespace precept::compiler {

enum class Precision : std::uint8_t { exact, fast };

struct Compiled {
  Module module;
  KernelTraits traits;
};

/// Compiles a rule's program as `Kernel::prepare` asks. Throws `invalid_program`.
///
/// The stages: `round_singles` (fast precision only), `gather_facts`, `find_folds`, and for each
/// path `lower`, `pair_lanes` (the scalar path only), `list_steps` and `emit_path`. A sequential
/// program has `sequence_steps` in place of the pairing and the listing.
Compiled compile(const Program& program, const FrameLayout& layout, const FrameLayout* scattered,
                 Precision precision);

}  // namespace precept::compiler
