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

/// Compiles a rule's program for one shape of its terms. Throws `invalid_program`.
///
/// The stages: `round_singles` (fast precision only), `gather_facts`, and for each path `lower`,
/// `list_steps` and `emit_path`.
Compiled compile(const Program& program, std::span<const TermShape> terms, Visit visit,
                 Precision precision);

}  // namespace precept::compiler
