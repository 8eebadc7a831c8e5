#include "core/compiler/lookups.hpp"

#include <bit>

namespace precept::compiler {
namespace {

/// An earlier visit may have changed the answer, so it is never found once for a whole frame.
StepId located(Steps& steps, std::uint32_t term, StepId id) {
  return steps.value({.kind = Kind::locate,
                      .lanes = Lanes::i32,
                      .term = term,
                      .scope = visit_scope,
                      .operands = {id}});
}

/// A term that every match of the lookup has. Asking for that one saves a call if it is read too.
std::uint32_t required_term_of(const Target& target, std::uint32_t lookup) {
  for (std::uint32_t term = lookup + 1; term < target.terms.size(); ++term) {
    const TermShape& shape = target.terms[term];
    if (shape.parent == lookup && shape.subject == Subject::component && !shape.optional &&
        shape.access <= Access::check) {
      return term;
    }
  }
  return lookup;
}

}  // namespace

StepId lookup_has(Steps& steps, const Target& target, std::uint32_t term, StepId id) {
  if (target.terms[term].subject == Subject::lookup) term = required_term_of(target, term);
  return steps.compare(Simd::i32_ne, located(steps, term, id), steps.integer(0));
}

// Where there is no entity, this reads the start of memory, and means nothing.
StepId lookup_read(Steps& steps, const Target& target, FieldRef field, Lanes lanes, StepId id,
                   std::optional<StepId> element) {
  const FieldLayout layout = field_of(target.terms[field.term], field.field);
  const std::uint32_t bytes = bytes_of(layout.storage);
  const StepId place = located(steps, field.term, id);
  StepId index = steps.apply(Simd::bit_and, {place, steps.integer(lanes_per_block - 1)});
  const StepId row = steps.apply(Simd::i32_sub, {place, index});
  if (element) {
    const StepId skipped = steps.shift(Simd::i32_shl, *element, std::countr_zero(lanes_per_block));
    index = steps.apply(Simd::i32_add, {index, skipped});
  }
  const StepId address =
      steps.apply(Simd::i32_add, {row, steps.shift(Simd::i32_shl, index, std::countr_zero(bytes))});
  return steps.value({.kind = Kind::peek,
                      .lanes = lanes,
                      .code = static_cast<std::uint8_t>(layout.storage),
                      .immediate = layout.offset,
                      .operands = {address}});
}

}  // namespace precept::compiler
