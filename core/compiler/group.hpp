#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/compiler/listing.hpp"

namespace precept::compiler {

/// Lanes that a block's groups gather for one purpose, to be acted on when the block ends.
struct Tally {
  /// Those of the group at hand, in the low bits of an `i32`.
  Local group;
  Local block;
};

/// What a tally's lanes are for.
struct TallyKey {
  /// `command`, `keep`, or `store` for the lanes to mark as touched.
  Kind kind;
  std::uint32_t term;
  std::uint8_t command;

  static TallyKey of(const Step& step) { return {step.kind, step.term, step.code}; }
  auto operator<=>(const TallyKey&) const = default;
};

/// A `ListView`, read once.
struct ListLocals {
  Local records;
  Local order;
  Local length;
};

/// The function being written, and the locals that say where in the frame it has got to. The walk
/// over blocks and groups sets them, and the code of steps reads them.
struct Group : Target {
  static constexpr Local frame = 0;

  explicit Group(const Target& target) : Target(target) {}

  Assembler code;

  /// 0 to 63, within the page.
  Local block = code.new_local(ValueType::i32);
  /// The group starts at this lane plus `lane_offset`, which is for unrolling.
  Local lane = code.new_local(ValueType::i32);
  std::uint32_t lane_offset = 0;
  /// On the masked path, the low four bits say which lanes of the group match.
  Local matches = code.new_local(ValueType::i32);
  /// For each lane, the loop passes of this visit.
  Local passes = code.new_local(ValueType::v128);

  /// By term: its binding, and its row for this block.
  std::map<std::uint32_t, Local> bindings = {};
  std::map<std::uint32_t, Local> rows = {};
  std::map<std::uint32_t, ListLocals> lists = {};
  std::map<TallyKey, Tally> tallies = {};

  /// These push a value.
  Assembler& first_lane() { return code.get(lane).i32(lane_offset).op(Plain::i32_add); }
  Assembler& slot_in_page() {
    return first_lane().get(block).i32(lanes_per_block).op(Plain::i32_mul).op(Plain::i32_add);
  }
  /// The address of this block's element in an array that starts at `base`.
  Assembler& block_element(Local base, std::uint32_t element_bytes) {
    return code.get(base).get(block).i32(element_bytes).op(Plain::i32_mul).op(Plain::i32_add);
  }
};

/// Where the values of steps are kept. Four 64-bit lanes take two vectors, the step's halves. A
/// value that is the same in every lane takes one, which serves as both.
class Values {
 public:
  Values(Group& group, const Steps& steps) : group_(group), steps_(steps), locals_(steps.size()) {}

  [[nodiscard]] const Step& step(StepId id) const { return steps_[id]; }

  [[nodiscard]] bool is_word(StepId id) const { return steps_[id].lanes == Lanes::word; }
  [[nodiscard]] bool is_uniform(StepId id) const {
    return group_.width() == 1 || steps_[id].scope == frame_scope;
  }
  [[nodiscard]] std::uint32_t halves(StepId id) const {
    return is_wide(steps_[id].lanes) && !is_uniform(id) ? 2 : 1;
  }

  Assembler& get(StepId id, std::uint32_t half = 0) { return group_.code.get(local(id, half)); }
  Assembler& set(StepId id, std::uint32_t half = 0) { return group_.code.set(local(id, half)); }

  /// Pushes one lane of an integer.
  Assembler& get_lane(StepId id, std::uint32_t lane) {
    return is_word(id) ? get(id) : get(id).op(Simd::i32_extract).lane(lane);
  }

  void zero(StepId id) {
    for (std::uint32_t half = 0; half < halves(id); ++half) {
      (is_word(id) ? group_.code.i32(0) : group_.code.splat(0)).set(local(id, half));
    }
  }

  /// Pushes whether any lane of the mask is set, or with `negated`, clear.
  Assembler& any(StepId mask, bool negated = false) {
    get(mask);
    if (halves(mask) == 2) get(mask, 1).op(negated ? Simd::bit_and : Simd::bit_or);
    if (negated) group_.code.op(Simd::bit_not);
    return group_.code.op(Simd::any_true);
  }

 private:
  Local local(StepId id, std::uint32_t half) {
    if (locals_[id] == Group::frame) {
      locals_[id] = group_.code.new_local(is_word(id) ? ValueType::i32 : ValueType::v128);
      if (halves(id) == 2) group_.code.new_local(ValueType::v128);
    }
    return locals_[id] + (half % halves(id));
  }

  Group& group_;
  const Steps& steps_;
  std::vector<Local> locals_;
};

}  // namespace precept::compiler
