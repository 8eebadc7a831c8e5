#include "core/compiler/numbers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/compiler/formulas.hpp"
#include "core/compiler/maths.hpp"
#include "core/compiler/series.hpp"
#include "core/store/values.hpp"

namespace precept::compiler {

Numbers::Numbers(const Program& program, std::span<const Facts> facts, Steps& steps,
                 bool vectorised)
    : program_(program),
      facts_(facts),
      steps_(steps),
      vectorised_(vectorised),
      forms_(program.size()),
      uses_(program.size()) {
  for (const Node& node : program) {
    for (const NodeId operand : node.operands) ++uses_[operand];
  }
}

bool Numbers::is_integer(NodeId id) const {
  return forms_[id].wrapped != absent && narrowest(id) == Lanes::i32;
}

bool Numbers::is_signed_integer(NodeId id) const { return is_integer(id) && facts_[id].fits_i32(); }

bool Numbers::is_exact(NodeId id) const {
  return is_integer(id) || (forms_[id].rounded != absent && facts_[id].single);
}

Lanes Numbers::narrowest(NodeId id) const {
  if (facts_[id].fits_i32() || facts_[id].fits_u32()) return Lanes::i32;
  return facts_[id].single ? Lanes::f32 : Lanes::f64;
}

void Numbers::define(NodeId id, StepId exact) {
  Forms& forms = forms_[id];
  const Lanes lanes = steps_[exact].lanes;
  if (lanes == Lanes::f64) forms.wide = exact;
  if (lanes == Lanes::f32) forms.rounded = exact;
  if (lanes == Lanes::i32) forms.wrapped = exact;
}

StepId Numbers::wide(NodeId id) {
  const Forms& forms = forms_[id];
  if (forms.wide != absent) return forms.wide;
  if (!is_integer(id)) return steps_.widen(Simd::f64_promote, forms.rounded);
  return steps_.widen(facts_[id].fits_i32() ? Simd::f64_from_i32 : Simd::f64_from_u32,
                      forms.wrapped);
}

StepId Numbers::in(Lanes lanes, NodeId id) {
  const Forms& forms = forms_[id];
  if (lanes == Lanes::f64) return wide(id);
  if (lanes == Lanes::i32) {
    if (forms.wrapped != absent) return forms.wrapped;
    const bool takes_four = vectorised_ && is_exact(id) && !facts_[id].bounded();
    return takes_four ? single_int32_formula(steps_, forms.rounded)
                      : int32_formula(steps_, wide(id), facts_[id]);
  }
  if (forms.rounded != absent) return forms.rounded;
  if (!is_signed_integer(id)) return steps_.narrow(Simd::f32_demote, wide(id));
  return steps_.value({.kind = Kind::lanewise,
                       .lanes = Lanes::f32,
                       .code = static_cast<std::uint8_t>(Simd::f32_from_i32),
                       .operands = {forms.wrapped}});
}

StepId Numbers::as_stored(Storage storage, NodeId id) {
  if (storage == Storage::f64) return wide(id);
  if (storage == Storage::f32) return steps_.widen(Simd::f64_promote, in(Lanes::f32, id));
  const bool is_signed = facts_of(storage).low < 0;
  StepId bits = in(Lanes::i32, id);
  if (const std::uint32_t spare = 32 - (8 * bytes_of(storage)); spare != 0) {
    bits = steps_.shift(is_signed ? Simd::i32_shr_s : Simd::i32_shr_u,
                        steps_.shift(Simd::i32_shl, bits, spare), spare);
  }
  return steps_.widen(storage == Storage::u32 ? Simd::f64_from_u32 : Simd::f64_from_i32, bits);
}

StepId Numbers::position(NodeId id) {
  if (forms_[id].wrapped != absent) return forms_[id].wrapped;
  return int32_formula(steps_, wide(id), facts_of(Storage::i32));
}

std::vector<StepId> Numbers::all_in(Lanes lanes, std::span<const NodeId> ids) {
  std::vector<StepId> steps;
  steps.reserve(ids.size());
  for (const NodeId id : ids) steps.push_back(in(lanes, id));
  return steps;
}

bool Numbers::computes_wrapped(const Node& node, NodeId id) const {
  switch (node.op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::negate:
      // Nothing was rounded, so wrapping first gives what wrapping last would.
      return facts_[id].whole && std::ranges::all_of(node.operands, [&](NodeId operand) {
               return facts_[operand].whole && forms_[operand].wrapped != absent;
             });
    case Op::abs:
    case Op::min:
    case Op::max:
      return std::ranges::all_of(node.operands,
                                 [&](NodeId operand) { return is_signed_integer(operand); });
    default:
      return node.op >= Op::bit_and && node.op <= Op::clz32;
  }
}

/// For an operation that only picks among its operands, or flips a sign, rounding the operands
/// equals rounding the result. It pays if no more values are rounded, and nothing is done twice.
bool Numbers::rounds_operands_first(std::span<const NodeId> operands, NodeId id) {
  std::uint32_t roundings = 0;
  for (const NodeId operand : operands) {
    const Forms& forms = forms_[operand];
    if (facts_[operand].single || steps_[in(Lanes::f32, operand)].scope == frame_scope) continue;
    roundings += forms.rounded == absent ? 1 : forms.roundings;
  }
  forms_[id].roundings = roundings;
  return roundings == 0 || (roundings == 1 && uses_[id] == 1);
}

bool Numbers::computes_rounded(const Node& node, NodeId id) {
  switch (node.op) {
    case Op::negate:
    case Op::abs:
    case Op::min:
    case Op::max:
      return rounds_operands_first(node.operands, id);
    default:
      // A double has over twice a single's digits, so for + - * / and sqrt on singles, rounding to
      // double and then to single gives what rounding once does (Figueroa, 1995).
      return maths_function(node.op) == nullptr &&
             std::ranges::all_of(node.operands,
                                 [&](NodeId operand) { return facts_[operand].single; });
  }
}

void Numbers::compute_constant(NodeId id) {
  const double value = program_[id].immediates[0];
  std::uint32_t wrapped = 0;
  write_field(reinterpret_cast<std::byte*>(&wrapped), {.storage = Storage::u32}, 0, value);
  forms_[id] = {.wide = steps_.real(Lanes::f64, value),
                .rounded = steps_.real(Lanes::f32, value),
                .wrapped = steps_.integer(wrapped)};
}

StepId Numbers::compute_wide(const Node& node) {
  std::vector<StepId> operands = all_in(Lanes::f64, node.operands);
  if (maths_function(node.op) == nullptr) return real_formula(steps_, node.op, operands);
  const StepId call = steps_.value({.kind = Kind::call,
                                    .lanes = Lanes::f64,
                                    .code = static_cast<std::uint8_t>(node.op),
                                    .operands = std::move(operands)});
  if (node.op != Op::remainder) return series_formula(steps_, node.op, call);
  return remainder_formula(steps_, call, facts_[node.operands[0]], facts_[node.operands[1]]);
}

bool Numbers::compute_by_bits(const Node& node, NodeId id) {
  const bool floors = node.op == Op::floor && program_[node.operands[0]].op == Op::divide;
  if (!floors && node.op != Op::remainder) return false;
  const std::vector<NodeId>& parts = (floors ? program_[node.operands[0]] : node).operands;
  const Facts& divisor = facts_[parts[1]];
  if (!is_signed_integer(parts[0]) || (!floors && facts_[parts[0]].low < 0) ||
      program_[parts[1]].op != Op::number || !divisor.is_integer_in(1, 0x1p30) ||
      !facts_[id].fits_i32()) {
    return false;
  }
  const auto by = static_cast<std::uint32_t>(divisor.low);
  if (!std::has_single_bit(by)) return false;
  const StepId value = in(Lanes::i32, parts[0]);
  forms_[id].wrapped = floors ? steps_.shift(Simd::i32_shr_s, value,
                                             static_cast<std::uint32_t>(std::countr_zero(by)))
                              : steps_.apply(Simd::bit_and, {value, steps_.integer(by - 1)});
  return true;
}

bool Numbers::compute_checked(const Node& node, NodeId id) {
  const bool checks_sign = facts_[id].check == Facts::Check::range_and_sign;
  const auto checked = [&](Op op, std::vector<StepId> operands) {
    return steps_.checked(static_cast<std::uint8_t>(op), std::move(operands), checks_sign);
  };
  const NodeId first = node.operands[0];
  StepId& result = forms_[id].wrapped;
  if (node.op == Op::negate || node.op == Op::abs) {
    const StepId value = in(Lanes::i32, first);
    result = checked(Op::multiply, {value, steps_.integer(~0U)});
    if (node.op == Op::abs) result = steps_.apply(Simd::i32_max_s, {value, result});
  } else if (node.op <= Op::remainder && is_signed_integer(first) &&
             is_signed_integer(node.operands[1])) {
    result = checked(node.op, all_in(Lanes::i32, node.operands));
  }
  return result != absent;
}

void Numbers::prefer_integer(NodeId id) {
  Forms& forms = forms_[id];
  const Facts::Check check = facts_[id].check;
  if (check == Facts::Check::none) {
    if (facts_[id].fits_i32()) forms.wrapped = in(Lanes::i32, id);
    return;
  }
  const bool computed =
      forms.wrapped != absent && program_[id].op >= Op::add && program_[id].op <= Op::trunc;
  if (computed) return;
  // The only integers that need a check are those of 32 bits with no sign.
  const StepId exact = forms.wide != absent      ? forms.wide
                       : forms.rounded != absent ? steps_.widen(Simd::f64_promote, forms.rounded)
                                                 : steps_.widen(Simd::f64_from_u32, forms.wrapped);
  forms = {.wrapped = steps_.checked(static_cast<std::uint8_t>(Op::trunc), {exact},
                                     check == Facts::Check::range_and_sign)};
}

void Numbers::compute(NodeId id) {
  Node node = program_[id];
  if (node.op == Op::number) return compute_constant(id);
  const NodeId first = node.operands[0];
  if (node.op == Op::pow && program_[node.operands[1]].op == Op::number &&
      program_[node.operands[1]].immediates[0] == 2) {
    node = {Op::multiply, 'n', {first, first}, {}};
  }
  if (compute_by_bits(node, id)) return;
  if (facts_[id].check != Facts::Check::none) {
    if (!compute_checked(node, id)) forms_[id].wide = compute_wide(node);
    return;
  }
  const bool rounds_whole = node.op >= Op::floor && node.op <= Op::trunc && facts_[first].whole;
  if (node.op == Op::wide || rounds_whole || (node.op == Op::fround && facts_[first].single)) {
    forms_[id] = forms_[first];
    if (!is_exact(id)) forms_[id].wide = wide(first);
    return;
  }
  if (node.op == Op::fround) return define(id, in(Lanes::f32, first));

  if (computes_wrapped(node, id)) {
    forms_[id].wrapped = integer_formula(steps_, node.op, all_in(Lanes::i32, node.operands));
  }
  if (!is_exact(id) && computes_rounded(node, id)) {
    forms_[id].rounded = real_formula(steps_, node.op, all_in(Lanes::f32, node.operands));
  }
  if (!is_exact(id)) forms_[id].wide = compute_wide(node);
}

void Numbers::select(NodeId id, StepId mask) {
  const auto arms = std::span(program_[id].operands).subspan(1);
  const auto select_in = [&](Lanes lanes) {
    const std::vector<StepId> steps = all_in(lanes, arms);
    return steps_.select(mask, steps[0], steps[1]);
  };
  if (forms_[arms[0]].wrapped != absent && forms_[arms[1]].wrapped != absent) {
    forms_[id].wrapped = select_in(Lanes::i32);
  }
  if (rounds_operands_first(arms, id)) forms_[id].rounded = select_in(Lanes::f32);
  if (!is_exact(id)) forms_[id].wide = select_in(Lanes::f64);
}

/// No single lies between a constant and its neighbouring singles, so one of them can stand in.
StepId Numbers::compare_to_constant(const Node& node, bool constant_is_left) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const double constant = program_[node.operands[constant_is_left ? 0 : 1]].immediates[0];
  const bool upwards = (node.op == Op::less) != constant_is_left;
  auto neighbour = static_cast<float>(constant);
  if (upwards ? neighbour < constant : neighbour > constant) {
    neighbour = std::nextafter(neighbour, upwards ? infinity : -infinity);
  }
  const StepId bound = steps_.real(Lanes::f32, neighbour);
  const StepId value = in(Lanes::f32, node.operands[constant_is_left ? 1 : 0]);
  return constant_is_left ? comparison_formula(steps_, node.op, bound, value)
                          : comparison_formula(steps_, node.op, value, bound);
}

/// A double lies on the same side of every single as it does once rounded, but for that very one.
StepId Numbers::compare_to_uniform(const Node& node, bool uniform_is_left) {
  const StepId exact = wide(node.operands[uniform_is_left ? 0 : 1]);
  const StepId value = in(Lanes::f32, node.operands[uniform_is_left ? 1 : 0]);
  const StepId bound = steps_.narrow(Simd::f32_demote, exact);
  const auto compare = [&](Op op, StepId uniform, StepId other) {
    return uniform_is_left ? comparison_formula(steps_, op, uniform, other)
                           : comparison_formula(steps_, op, other, uniform);
  };
  const StepId holds_at_bound = compare(node.op, exact, steps_.widen(Simd::f64_promote, bound));
  const StepId never = steps_.real(Lanes::f32, std::numeric_limits<double>::quiet_NaN());
  const StepId at_bound = compare(Op::equal, steps_.select(holds_at_bound, bound, never), value);
  return node.op == Op::equal ? at_bound : steps_.either(compare(Op::less, bound, value), at_bound);
}

StepId Numbers::test_index(NodeId index, NodeId length) {
  if (is_integer(index)) {
    return steps_.compare(Simd::i32_lt_u, in(Lanes::i32, index), in(Lanes::i32, length));
  }
  const StepId value = wide(index);
  const StepId in_range =
      steps_.both(steps_.compare(Simd::f64_le, steps_.real(Lanes::f64, 0), value),
                  steps_.compare(Simd::f64_lt, value, wide(length)));
  if (facts_[index].whole) return in_range;
  return steps_.both(in_range,
                     steps_.compare(Simd::f64_eq, steps_.apply(Simd::f64_trunc, {value}), value));
}

StepId Numbers::test(const Node& node) {
  const NodeId left = node.operands.front();
  const NodeId right = node.operands.back();
  if (node.op == Op::is_index) return test_index(left, right);
  Lanes lanes = facts_[left].single && facts_[right].single ? Lanes::f32 : Lanes::f64;
  if (is_signed_integer(left) && is_signed_integer(right)) lanes = Lanes::i32;

  if (node.op == Op::truthy) {
    if (is_integer(left))
      return steps_.compare(Simd::i32_ne, in(Lanes::i32, left), steps_.integer(0));
    const StepId size = real_formula(steps_, Op::abs, all_in(lanes, node.operands));
    return comparison_formula(steps_, Op::less, steps_.real(lanes, 0), size);
  }
  if (lanes == Lanes::f64 && node.op != Op::equal) {
    if (facts_[left].single && program_[right].op == Op::number) {
      return compare_to_constant(node, false);
    }
    if (facts_[right].single && program_[left].op == Op::number) {
      return compare_to_constant(node, true);
    }
  }
  // It pays where the single has no other use as a double.
  const auto suits = [&](NodeId single, NodeId uniform) {
    return lanes == Lanes::f64 && facts_[single].single && uses_[single] == 1 &&
           steps_[wide(uniform)].scope == frame_scope;
  };
  if (suits(left, right)) return compare_to_uniform(node, false);
  if (suits(right, left)) return compare_to_uniform(node, true);
  const std::vector<StepId> sides = all_in(lanes, node.operands);
  return comparison_formula(steps_, node.op, sides[0], sides[1]);
}

}  // namespace precept::compiler
