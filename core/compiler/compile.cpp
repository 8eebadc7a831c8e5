#include "core/compiler/compile.hpp"

#include <algorithm>

#include "core/compiler/emit_path.hpp"
#include "core/compiler/lone_members.hpp"
#include "core/compiler/pairing.hpp"
#include "core/compiler/precision.hpp"

namespace precept::compiler {
namespace {

/// A desktop core runs about this many of a listing's instructions in a nanosecond.
constexpr std::uint32_t cost_per_nanosecond = 8;

/// Whether four visits can share instructions. They cannot if one may see what another writes, or
/// if each may address a different element of an array.
bool can_vectorise(const Program& program, std::span<const TermShape> terms) {
  return std::ranges::none_of(program, [&](const Node& node) {
    return node.op == Op::element || node.op == Op::store_element ||
           (writes_term(node.op) && terms[node.index(0)].subject == Subject::resource);
  });
}

/// Whether there is a condition that four visits can share, and that cannot fail.
bool can_sift(const Program& program) {
  const auto end = std::ranges::find_if(program, [](const Node& node) {
    return node.op == Op::when || node.op == Op::element || node.op == Op::fail ||
           node.op == Op::loop;
  });
  return end != program.end() && end->op == Op::when;
}

/// Fills in what the traits say of the condition, from its listing.
void describe_condition(const Steps& steps, const Listing& listing, KernelTraits& traits) {
  traits.pure_condition = true;
  for (const StepId id : listing.steps) {
    const Kind kind = steps[id].kind;
    if (kind == Kind::frame_word || kind == Kind::member || kind == Kind::length) {
      traits.pure_condition = false;
    }
    const bool reads = kind == Kind::load || kind == Kind::present || kind == Kind::generation;
    if (reads && std::ranges::count(traits.condition_terms, steps[id].term) == 0) {
      traits.condition_terms.push_back(steps[id].term);
    }
  }
}

}  // namespace

Compiled compile(const Program& program, std::span<const TermShape> terms, Visit visit,
                 Precision precision) {
  check_terms(program, terms);
  const Program exact = precision == Precision::fast ? round_singles(program, terms) : program;
  const std::vector<Facts> facts = gather_facts(exact, terms);

  Compiled compiled;
  KernelTraits& traits = compiled.traits;
  traits.vectorised = visit != Visit::once && can_vectorise(program, terms);
  traits.follows_chains = visit == Visit::once;
  const std::optional<LoneMembers> lone =
      traits.vectorised ? assume_lone_members(exact) : std::nullopt;
  const std::vector<Facts> lone_facts = lone ? gather_facts(lone->program, terms) : facts;
  const auto add_path = [&](Phase phase, Path path, bool for_lone_members = false) {
    Target target{terms, visit, path, phase, {}, for_lone_members};
    if (lone && phase == Phase::whole) target.counted_lists = lone->lists;
    Lowered lowered = for_lone_members ? lower(lone->program, lone_facts, target, compiled.module)
                                       : lower(exact, facts, target, compiled.module);
    if (path == Path::scalar) pair_lanes(lowered);
    const Listing listing = list_steps(lowered, target.width());
    emit_path(lowered.steps, listing, target, compiled.module);
    if (phase == Phase::condition) describe_condition(lowered.steps, listing, traits);
    return 1 + (listing.cost * (lanes_per_block / target.width()) / cost_per_nanosecond);
  };
  const bool sifts = !traits.vectorised && visit != Visit::once && can_sift(program);
  const auto add_phase = [&](Phase phase) {
    const bool vectorised = traits.vectorised || (sifts && phase == Phase::condition);
    if (vectorised) add_path(phase, Path::masked);
    return add_path(phase, vectorised ? Path::full : Path::scalar);
  };

  traits.nanoseconds_per_block = add_phase(Phase::whole);
  if (lone) {
    for (const Path path : {Path::masked, Path::full}) add_path(Phase::whole, path, true);
  }
  if (std::ranges::count(program, Op::when, &Node::op) != 0) {
    traits.condition_nanoseconds_per_block = add_phase(Phase::condition);
    if (traits.pure_condition) add_phase(Phase::body);
    traits.sifts_faster = sifts && traits.pure_condition;
  }
  return compiled;
}

}  // namespace precept::compiler
