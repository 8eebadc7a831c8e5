#include "core/compiler/steps.hpp"

#include <algorithm>
#include <bit>

namespace precept::compiler {
namespace {

/// A constant's immediate is 64 bits of its vector, so 32-bit lanes appear in it twice.
std::uint64_t twice(std::uint32_t bits) { return (std::uint64_t{bits} << 32U) | bits; }

}  // namespace

std::size_t Steps::Hash::operator()(const Step& step) const {
  std::uint64_t hash = step.immediate;
  const auto add = [&](std::uint64_t word) { hash = std::rotl(hash + word, 29) * 0x100000001b3U; };
  add(static_cast<std::uint64_t>(step.kind));
  add(step.code);
  add(step.term);
  for (const StepId operand : step.operands) add(operand);
  return static_cast<std::size_t>(hash ^ (hash >> 32U));
}

StepId Steps::value(Step step) {
  for (const StepId operand : step.operands)
    step.scope = std::max(step.scope, steps_[operand].scope);
  const auto [found, added] = values_.try_emplace(step, static_cast<StepId>(steps_.size()));
  if (added) steps_.push_back(std::move(step));
  return found->second;
}

StepId Steps::unique(Step step) {
  steps_.push_back(std::move(step));
  return static_cast<StepId>(steps_.size() - 1);
}

StepId Steps::make(Kind kind, Lanes lanes, Simd code, std::vector<StepId> operands) {
  return value({.kind = kind,
                .lanes = lanes,
                .code = static_cast<std::uint8_t>(code),
                .operands = std::move(operands)});
}

StepId Steps::integer(std::uint32_t bits) {
  return value({.lanes = Lanes::i32, .immediate = twice(bits)});
}

StepId Steps::real(Lanes lanes, double number) {
  return value({.lanes = lanes,
                .immediate = lanes == Lanes::f64 ? std::bit_cast<std::uint64_t>(number)
                                                 : twice(std::bit_cast<std::uint32_t>(
                                                       static_cast<float>(number)))});
}

StepId Steps::boolean(bool truth, Lanes lanes) {
  return value({.lanes = lanes, .immediate = truth ? ~std::uint64_t{0} : 0});
}

std::optional<double> Steps::as_real(StepId id) const {
  const Step& step = steps_[id];
  if (step.kind != Kind::constant) return std::nullopt;
  if (step.lanes == Lanes::f64) return std::bit_cast<double>(step.immediate);
  return std::bit_cast<float>(static_cast<std::uint32_t>(step.immediate));
}

bool Steps::is_boolean(StepId id, bool truth) const {
  const Step& step = steps_[id];
  return step.kind == Kind::constant && is_mask(step.lanes) && (step.immediate != 0) == truth;
}

StepId Steps::apply(Simd code, std::vector<StepId> operands) {
  const Lanes lanes = steps_[operands[0]].lanes;
  for (std::size_t side = 0; code == Simd::i32_mul && side < 2; ++side) {
    const auto factor = static_cast<std::uint32_t>(steps_[operands[side]].immediate);
    if (steps_[operands[side]].kind != Kind::constant || !std::has_single_bit(factor)) continue;
    return shift(Simd::i32_shl, operands[1 - side],
                 static_cast<std::uint32_t>(std::countr_zero(factor)));
  }
  return make(Kind::lanewise, lanes, code, std::move(operands));
}

std::uint64_t Steps::most(StepId id, std::uint32_t depth) const {
  constexpr std::uint64_t any = UINT32_MAX;
  constexpr std::uint32_t deepest = 6;
  const Step& step = steps_[id];
  if (step.lanes != Lanes::i32 || depth == deepest) return any;
  const auto of = [&](std::size_t operand) { return most(step.operands[operand], depth + 1); };
  const auto is_shift = [&](Simd code) {
    return step.kind == Kind::shift && step.code == static_cast<std::uint8_t>(code);
  };
  if (step.kind == Kind::constant) return step.immediate & any;
  if (step.is(Simd::bit_and) || step.is(Simd::i32_min_u)) return std::min(of(0), of(1));
  if (step.is(Simd::i32_add)) return std::min(of(0) + of(1), any);
  if (step.is(Simd::i32_mul)) return std::min(of(0) * of(1), any);
  if (is_shift(Simd::i32_shl)) return std::min(of(0) << step.immediate, any);
  return is_shift(Simd::i32_shr_u) ? of(0) >> step.immediate : any;
}

StepId Steps::compare(Simd code, StepId left, StepId right) {
  if (code == Simd::i32_lt_u && steps_[right].kind == Kind::constant && most(left) < most(right)) {
    return always;
  }
  return make(Kind::lanewise, mask_for(steps_[left].lanes), code, {left, right});
}

StepId Steps::shift(Simd code, StepId operand, std::uint32_t bits) {
  if (bits == 0) return operand;
  return value({.kind = Kind::shift,
                .lanes = steps_[operand].lanes,
                .code = static_cast<std::uint8_t>(code),
                .immediate = bits,
                .operands = {operand}});
}

StepId Steps::widen(Simd code, StepId operand) {
  if (code == Simd::f64_promote && steps_[operand].kind == Kind::load) {
    // Converting straight from memory saves a shuffle.
    Step load = steps_[operand];
    load.lanes = Lanes::f64;
    return value(std::move(load));
  }
  return make(Kind::widen, code == Simd::shuffle ? Lanes::mask64 : Lanes::f64, code, {operand});
}

StepId Steps::narrow(Simd code, StepId operand) {
  if (code == Simd::f32_demote) return make(Kind::narrow, Lanes::f32, code, {operand});
  return make(Kind::narrow, is_mask(steps_[operand].lanes) ? Lanes::mask32 : Lanes::i32, code,
              {operand});
}

StepId Steps::broadcast(StepId word) {
  return make(Kind::broadcast, Lanes::i32, Simd::i32_splat, {word});
}

StepId Steps::checked(std::uint8_t op, std::vector<StepId> operands, bool checks_sign) {
  return value({.kind = Kind::checked,
                .lanes = Lanes::i32,
                .code = op,
                .immediate = checks_sign,
                .operands = std::move(operands)});
}

StepId Steps::confine(StepId index, std::size_t count) {
  return apply(Simd::i32_min_u, {index, integer(static_cast<std::uint32_t>(count - 1))});
}

StepId Steps::fit(StepId mask, Lanes lanes) {
  const Step& step = steps_[mask];
  if (step.lanes == mask_for(lanes)) return mask;
  if (step.kind == Kind::constant) return boolean(step.immediate != 0, mask_for(lanes));
  if (step.kind == Kind::widen || step.kind == Kind::narrow) return step.operands[0];
  // One inversion then serves both halves.
  if (!is_wide(lanes) && step.is(Simd::bit_not)) return invert(fit(step.operands[0], lanes));
  return is_wide(lanes) ? widen(Simd::shuffle, mask) : narrow(Simd::shuffle, mask);
}

Lanes Steps::common_mask(StepId left, StepId right) const {
  const auto allows_wide = [&](StepId id) {
    return is_wide(steps_[id].lanes) || steps_[id].scope == frame_scope;
  };
  const auto wants_wide = [&](StepId id) {
    return is_wide(steps_[id].lanes) && steps_[id].scope != frame_scope;
  };
  const bool wide =
      (wants_wide(left) && allows_wide(right)) || (wants_wide(right) && allows_wide(left));
  return wide ? Lanes::mask64 : Lanes::mask32;
}

StepId Steps::combine(Simd code, StepId left, StepId right) {
  const bool neutral = code == Simd::bit_and;
  if (left == right || is_boolean(right, neutral) || is_boolean(left, !neutral)) return left;
  if (is_boolean(left, neutral) || is_boolean(right, !neutral)) return right;
  const Lanes lanes = common_mask(left, right);
  return apply(code, {fit(left, lanes), fit(right, lanes)});
}

StepId Steps::both(StepId left, StepId right) { return combine(Simd::bit_and, left, right); }
StepId Steps::either(StepId left, StepId right) { return combine(Simd::bit_or, left, right); }

StepId Steps::invert(StepId mask) {
  const Step& step = steps_[mask];
  if (step.kind == Kind::constant) return boolean(step.immediate == 0);
  return step.is(Simd::bit_not) ? step.operands[0] : apply(Simd::bit_not, {mask});
}

StepId Steps::select(StepId mask, StepId when_true, StepId when_false) {
  if (steps_[mask].is(Simd::bit_not)) {
    mask = steps_[mask].operands[0];
    std::swap(when_true, when_false);
  }
  if (when_true == when_false || is_boolean(mask, true)) return when_true;
  if (is_boolean(mask, false)) return when_false;
  Lanes lanes = steps_[when_true].lanes;
  if (is_mask(lanes)) {
    if (is_boolean(when_false, false)) return both(mask, when_true);
    if (is_boolean(when_true, true)) return either(mask, when_false);
    lanes = common_mask(when_true, when_false);
    when_true = fit(when_true, lanes);
    when_false = fit(when_false, lanes);
  }
  if (const Step& arm = steps_[when_true]; arm.is(Simd::select) && arm.operands[1] == when_false) {
    // Such as a variable that a loop sets under a condition.
    const StepId set = arm.operands[0];
    return select(both(mask, arm.operands[2]), set, when_false);
  }
  if (const Step& arm = steps_[when_true]; arm.is(Simd::bit_xor) && arm.operands[0] == when_false) {
    // Such as a negation under a condition.
    const StepId flipped = arm.operands[1];
    return apply(Simd::bit_xor, {when_false, apply(Simd::bit_and, {flipped, fit(mask, lanes)})});
  }
  if (const Step& arm = steps_[when_true];
      (arm.is(Simd::f64_sub) || arm.is(Simd::f32_sub)) && arm.operands[0] == when_false) {
    // Subtracting 0 changes nothing, not even -0.
    const auto code = static_cast<Simd>(arm.code);
    const StepId taken = arm.operands[1];
    return apply(code, {when_false, apply(Simd::bit_and, {taken, fit(mask, lanes)})});
  }
  return apply(Simd::select, {when_true, when_false, fit(mask, lanes)});
}

}  // namespace precept::compiler
