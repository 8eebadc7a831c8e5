#include "core/compiler/compile.hpp"

#include <algorithm>

#include "core/compiler/emit_path.hpp"
#include "core/compiler/precision.hpp"

namespace precept::compiler {
namespace {

/// A desktop core runs about this many of a listing's instructions in a nanosecond.
constexpr std::uint32_t cost_per_nanosecond = 8;

bool writes_resource(const Program& program, std::span<const TermShape> terms) {
  return std::ranges::any_of(program, [&](const Node& node) {
    const bool writes = node.op == Op::store || node.op == Op::attach || node.op == Op::detach;
    return writes && terms[node.index(0)].subject == Subject::resource;
  });
}

}  // namespace

Compiled compile(const Program& program, std::span<const TermShape> terms, Visit visit,
                 Precision precision) {
  check_terms(program, terms);
  const Program exact = precision == Precision::fast ? round_singles(program, terms) : program;
  const std::vector<Facts> facts = gather_facts(exact, terms);

  Compiled compiled;
  compiled.traits.vectorised = visit != Visit::once && !writes_resource(program, terms);
  const auto add = [&](Path path, std::uint32_t groups_per_block) {
    const Lowered lowered = lower(exact, facts, terms, path, compiled.module);
    const Listing listing = list_steps(lowered);
    emit_path(lowered.steps, listing, terms, path, compiled.module);
    return 1 + (listing.cost * groups_per_block / cost_per_nanosecond);
  };
  if (compiled.traits.vectorised) {
    compiled.traits.nanoseconds_per_block = add(Path::full, lanes_per_block / 4);
    add(Path::masked, lanes_per_block / 4);
  } else {
    compiled.traits.nanoseconds_per_block = add(Path::scalar, lanes_per_block);
  }
  return compiled;
}

}  // namespace precept::compiler
