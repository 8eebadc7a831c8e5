#include "core/compiler/emit_lines.hpp"

#include "core/compiler/maths.hpp"

namespace precept::compiler {
namespace {

/// In a listing's instructions. The test of a mask comes late, so much work is thrown away.
constexpr std::uint32_t misprediction_cost = 100;

}  // namespace

LineEmitter::LineEmitter(Group& group, const Steps& steps, const Listing& listing, Module& module)
    : group_(group),
      code_(group.code),
      listing_(listing),
      module_(module),
      values_(group, steps),
      memory_(group, values_, module),
      folds_(group, values_, memory_, listing),
      partial_(code_.new_local(ValueType::v128)),
      needed_(code_.new_local(ValueType::i32)) {}

void LineEmitter::emit_lines(const std::vector<Line>& lines) {
  for (auto line = lines.begin(); line != lines.end();) {
    if (!line->body.empty()) {
      emit_branch(*line++);
      continue;
    }
    // Each such store has a branch, and V8 would compute what they share again in each.
    const std::optional<StepId> mask = lone_store_mask(*line);
    if (mask) values_.any(*mask).open(Plain::if_then);
    do {
      emit_step(line++->step);
    } while (mask && line != lines.end() && lone_store_mask(*line) == mask);
    if (mask) code_.end();
  }
}

std::optional<StepId> LineEmitter::lone_store_mask(const Line& line) const {
  const Step& step = values_.step(line.step);
  if (group_.width() != 1 || !line.body.empty() || step.kind != Kind::store ||
      values_.step(step.operands[0]).kind == Kind::constant) {
    return std::nullopt;
  }
  return step.operands[0];
}

LineEmitter::BranchProfile LineEmitter::profile_of(const Line& branch) {
  for (const auto& [line, profile] : profiles_) {
    if (line == &branch) return profile;
  }
  const BranchProfile profile{code_.new_local(ValueType::i32), code_.new_local(ValueType::i32)};
  profiles_.emplace_back(&branch, profile);
  return profile;
}

void LineEmitter::update_branch_profiles() {
  const std::uint32_t most_needs = 2 * lanes_per_block / group_.width();
  for (const auto& [branch, profile] : profiles_) {
    code_.i32(most_needs * branch->cost / (branch->cost + misprediction_cost));
    code_.get(profile.needs).op(Plain::i32_lt_u).set(profile.enters_always);
    code_.get(profile.needs).i32(1).op(Plain::i32_shr_u).set(profile.needs);
  }
}

void LineEmitter::emit_branch(const Line& branch) {
  values_.any(branch.step, branch.negated);
  if (group_.width() > 1 && branch.cost < misprediction_cost) {
    const BranchProfile profile = profile_of(branch);
    code_.tee(needed_).get(profile.needs).op(Plain::i32_add).set(profile.needs);
    code_.get(needed_).get(profile.enters_always).op(Plain::i32_or);
  }
  code_.open(Plain::if_then);
  emit_lines(branch.body);
  code_.op(Plain::otherwise);
  for (const auto& [output, otherwise] : branch.outputs) {
    // Left alone, it would hold an earlier group's value, and a register with it.
    if (!otherwise) values_.zero(output);
    for (std::uint32_t half = 0; otherwise && half < values_.halves(output); ++half) {
      values_.get(*otherwise, half);
      values_.set(output, half);
    }
  }
  code_.end();
}

/// All at once, through the stack, since one carry's next value may be another carry.
void LineEmitter::assign_carries(const Step& loop, std::size_t source) {
  const auto carry_count = static_cast<std::size_t>(loop.immediate);
  for (std::size_t i = 0; i < carry_count; ++i) {
    for (std::uint32_t half = 0; half < values_.halves(loop.operands[i * 3]); ++half) {
      values_.get(loop.operands[(i * 3) + source], half);
    }
  }
  for (std::size_t i = carry_count; i-- > 0;) {
    const StepId carry = loop.operands[i * 3];
    for (std::uint32_t half = values_.halves(carry); half-- > 0;) values_.set(carry, half);
  }
}

void LineEmitter::emit_loop(const Step& loop) {
  const StepId running = loop.operands[0];
  const StepId pass = loop.operands[loop.immediate * 3];
  assign_carries(loop, 1);
  values_.zero(pass);
  values_.any(running).open(Plain::if_then).open(Plain::loop);
  emit_scope(values_.step(running).scope);
  assign_carries(loop, 2);
  values_.get(pass).i32(1).op(Plain::i32_add);
  values_.set(pass);
  if (loop.code == 0) {
    values_.any(running);
  } else {
    values_.get(pass).get(group_.lists.at(loop.term).length).op(Plain::i32_lt_u);
  }
  code_.op(Plain::branch_if, 0).end().end();
}

void LineEmitter::leave_if(KernelStatus status) {
  code_.open(Plain::if_then).i32(status).op(Plain::leave).end();
}

void LineEmitter::push_widened(StepId id, std::uint32_t half) {
  const Step& step = values_.step(id);
  const StepId operand = step.operands[0];
  const auto code = static_cast<Simd>(step.code);
  values_.get(operand);
  if (code == Simd::shuffle && !values_.is_uniform(id)) {
    values_.get(operand).shuffle(half == 0 ? Words{0, 4, 1, 5} : Words{2, 6, 3, 7});
  } else if (half == 1) {
    values_.get(operand).shuffle({2, 3, 6, 7});
  }
  if (code != Simd::shuffle) code_.op(code);
}

void LineEmitter::push_narrowed(const Step& step) {
  const auto code = static_cast<Simd>(step.code);
  for (std::uint32_t half = 0; half < 2; ++half) {
    values_.get(step.operands[0], half);
    if (code != Simd::shuffle) code_.op(code);
  }
  code_.shuffle(code == Simd::shuffle ? Words{0, 2, 4, 6} : Words{0, 1, 4, 5});
}

void LineEmitter::push_integer(const Step& step, std::uint32_t lane) {
  if (step.kind == Kind::member) return memory_.push_member(step, lane);
  for (const StepId operand : step.operands) values_.get_lane(operand, lane);
  if (step.kind == Kind::peek) {
    // A single travels as its bits.
    code_.load(step.lanes == Lanes::f32 ? Storage::u32 : static_cast<Storage>(step.code),
               static_cast<std::size_t>(step.immediate));
  } else {
    code_.op(static_cast<Plain>(step.code));
  }
}

void LineEmitter::push_integers(StepId id) {
  const Step& step = values_.step(id);
  if (step.kind == Kind::peek && bytes_of(static_cast<Storage>(step.code)) == 4 &&
      !values_.is_uniform(id)) {
    const auto offset = static_cast<std::size_t>(step.immediate);
    for (std::uint32_t lane = 4; lane-- > 0;) values_.get_lane(step.operands[0], lane);
    code_.access(Simd::load32_zero, offset);
    for (std::uint32_t lane = 1; lane < 4; ++lane)
      code_.access(Simd::load32_lane, offset).lane(lane);
    return;
  }
  push_integer(step, 0);
  if (values_.is_word(id)) return;
  code_.op(Simd::i32_splat);
  for (std::uint32_t lane = 1; lane < (values_.is_uniform(id) ? 1 : 4); ++lane) {
    push_integer(step, lane);
    code_.op(Simd::i32_replace).lane(lane);
  }
}

void LineEmitter::push_double(const Step& step, std::uint32_t lane) {
  if (step.kind != Kind::call) {
    values_.get_lane(step.operands[0], lane);
    code_.access(Plain::f64_load, static_cast<std::size_t>(step.immediate));
    return;
  }
  for (const StepId operand : {step.operands.front(), step.operands.back()}) {
    values_.get(operand, lane / 2).op(Simd::f64_extract).lane(lane % 2);
  }
  code_.op(Plain::call,
           module_.import(maths_function(static_cast<Op>(step.code)), Signature::maths));
}

void LineEmitter::push_doubles(StepId id, std::uint32_t half) {
  const Step& step = values_.step(id);
  if (step.kind == Kind::lookup && (values_.is_uniform(id) || values_.is_word(step.operands[0]))) {
    values_.get_lane(step.operands[0], 0);
    code_.access(Simd::load64_splat, static_cast<std::size_t>(step.immediate));
    return;
  }
  if (values_.is_uniform(id)) {
    push_double(step, 0);
    code_.op(Simd::f64_splat);
    return;
  }
  const bool skips_lanes = step.kind == Kind::call && group_.path == Path::masked;
  code_.splat(0).set(partial_);
  for (std::uint32_t lane = half * 2; lane < (half * 2) + 2; ++lane) {
    if (skips_lanes) {
      code_.get(group_.matches).i32(1U << (group_.lane_offset + lane));
      code_.op(Plain::i32_and).open(Plain::if_then);
    }
    code_.get(partial_);
    push_double(step, lane);
    code_.op(Simd::f64_replace).lane(lane % 2).set(partial_);
    if (skips_lanes) code_.end();
  }
  code_.get(partial_);
}

bool LineEmitter::push_masked(const Step& step, std::uint32_t half) {
  const auto push = [&](StepId value, StepId mask, Simd code) {
    values_.get(value, half);
    values_.get(mask, half).op(code);
    return true;
  };
  for (std::size_t side = 0; side < 2 && (step.is(Simd::select) || step.is(Simd::bit_and));
       ++side) {
    const Step& own = values_.step(step.operands[side]);
    const StepId other = step.operands[1 - side];
    if (step.is(Simd::select) && own.kind == Kind::constant && own.immediate == 0) {
      return push(other, step.operands[2], side == 0 ? Simd::bit_and_not : Simd::bit_and);
    }
    if (step.is(Simd::bit_and) && own.is(Simd::bit_not) && own.scope == step.scope) {
      return push(other, own.operands[0], Simd::bit_and_not);
    }
  }
  return false;
}

void LineEmitter::push_value(StepId id, std::uint32_t half) {
  const Step& step = values_.step(id);
  const auto low = static_cast<std::uint32_t>(step.immediate);
  const auto high = static_cast<std::uint32_t>(step.immediate >> 32U);
  switch (step.kind) {
    case Kind::constant:
      code_.vector({low, high, low, high});
      return;
    case Kind::result:
      values_.get(low, half);
      return;
    case Kind::lookup_two:
      values_.get_lane(step.operands[0], 0).access(Simd::load, low);
      return;
    case Kind::pair:
    case Kind::spread:
      values_.get(step.operands.front());
      values_.get(step.operands.back());
      code_.shuffle(step.kind == Kind::pair ? Words{0, 1, 4, 5}
                    : low == 0              ? Words{0, 1, 0, 1}
                                            : Words{2, 3, 2, 3});
      return;
    case Kind::swap:
      values_.get(step.operands[0]);
      values_.get(step.operands[0]).shuffle({2, 3, 0, 1});
      return;
    case Kind::widen:
      return push_widened(id, half);
    case Kind::narrow:
      return push_narrowed(step);
    case Kind::per_lane:
    case Kind::member:
      return push_integers(id);
    case Kind::peek:
      return is_wide(step.lanes) ? push_doubles(id, half) : push_integers(id);
    case Kind::call:
    case Kind::lookup:
      return push_doubles(id, half);
    default:
      if (push_masked(step, half)) return;
      for (const StepId operand : step.operands) values_.get(operand, half);
      if (step.kind == Kind::shift) code_.i32(low);
      code_.op(static_cast<Simd>(step.code));
  }
}

void LineEmitter::emit_step(StepId id) {
  const Step& step = values_.step(id);
  switch (step.kind) {
    case Kind::constant:
    case Kind::lanewise:
    case Kind::shift:
    case Kind::per_lane:
    case Kind::widen:
    case Kind::narrow:
    case Kind::call:
    case Kind::lookup:
    case Kind::lookup_two:
    case Kind::pair:
    case Kind::spread:
    case Kind::swap:
    case Kind::result:
    case Kind::broadcast:
    case Kind::member:
    case Kind::peek:
      for (std::uint32_t half = 0; half < values_.halves(id); ++half) {
        push_value(id, half);
        values_.set(id, half);
      }
      return;
    case Kind::carry:
    case Kind::pass:
      return;
    case Kind::loop:
      return emit_loop(step);
    case Kind::fold:
      return folds_.emit(id);
    case Kind::idle:
      values_.any(step.operands[0]).op(Plain::i32_eqz);
      return leave_if(kernel_idle);
    case Kind::spend:
      code_.get(group_.passes);
      values_.get(step.operands[0]).op(Simd::i32_sub).tee(group_.passes);
      code_.splat(loop_budget).op(Simd::i32_gt).op(Simd::any_true);
      return leave_if(static_cast<KernelStatus>(step.immediate));
    case Kind::fail:
      values_.any(step.operands[0]);
      return leave_if(static_cast<KernelStatus>(step.immediate));
    default:
      return memory_.emit(id);
  }
}

}  // namespace precept::compiler
