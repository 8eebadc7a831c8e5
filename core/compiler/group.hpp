#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/compiler/listing.hpp"

namespace precept::compiler {

/// A tally is a lane mask that builds up over a block's groups, and is acted on when the block
/// ends. Its key says what is then done with those lanes.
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

/// Room for all the records of one term that a block's visits may write.
struct BlockRoom {
  /// Stands for `RecordRoom::next` until the block ends.
  Local next = 0;
  std::uint32_t records_per_visit = 0;
};

/// The function being written, and the locals that say where in the frame it has got to. The walk
/// over blocks and groups sets them, and the code of steps reads them.
struct Group : Target {
  static constexpr Local frame = 0;

  explicit Group(const Target& target) : Target(target) {}

  Assembler code;

  /// 0 to 63, within the frame.
  Local block = code.new_local(ValueType::i32);
  /// The group starts at this lane plus `lane_offset`, which is for unrolling.
  Local lane = code.new_local(ValueType::i32);
  std::uint32_t lane_offset = 0;
  /// On the masked path, a bit for each lane from `lane` on says whether it matches.
  Local matches = code.new_local(ValueType::i32);
  /// For each lane, the loop passes of this visit.
  Local passes = code.new_local(ValueType::v128);

  /// Where the group's words start in the first column of its tile.
  Local tuple = code.new_local(ValueType::i32);
  /// Whether this visit has given a command for `commit_visit`.
  Local uncommitted = code.new_local(ValueType::i32);

  /// By term: its binding, its flag of `Frame::tracked`, and its row for this block. On the scalar
  /// path, the row of a term in a column is this visit's address.
  std::map<std::uint32_t, Local> bindings = {};
  std::map<std::uint32_t, Local> tracked = {};
  std::map<std::uint32_t, Local> rows = {};
  std::map<std::uint32_t, ListLocals> lists = {};
  std::map<TallyKey, Local> tallies = {};
  /// By term, where room is made for a block at a time.
  std::map<std::uint32_t, BlockRoom> rooms = {};

  /// From `tuple` to the group's first word in a column.
  [[nodiscard]] std::size_t word_offset(std::uint64_t column) const {
    return static_cast<std::size_t>(((column * lanes_per_block) + lane_offset) * sizeof(Word));
  }

  /// These push a value.
  Assembler& word(std::uint32_t column, std::uint32_t group_lane = 0) {
    return code.get(tuple).access(Plain::i32_load,
                                  word_offset(column) + (group_lane * sizeof(Word)));
  }
  /// On the scalar path, a column's word, from its local if it has one.
  Assembler& own_word(std::uint64_t column) {
    for (const auto& [term, row] : rows) {
      if (in_column(term) && terms[term].column == column) return code.get(row);
    }
    return word(static_cast<std::uint32_t>(column));
  }
  Assembler& first_lane() { return code.get(lane).i32(lane_offset).op(Plain::i32_add); }
  Assembler& place() {
    return first_lane().get(block).i32(lanes_per_block).op(Plain::i32_mul).op(Plain::i32_add);
  }
  /// The address of this block's element in an array that starts at `base`.
  Assembler& block_element(Local base, std::uint32_t element_bytes) {
    return code.get(base).get(block).i32(element_bytes).op(Plain::i32_mul).op(Plain::i32_add);
  }
};

/// Where the values of steps are kept. Four 64-bit lanes take two vectors, the step's halves. A
/// value that is the same in every lane takes one, which serves as both. In a sequence,
/// each is a plain number, and a mask 1 or 0; `get` and `set` convert.
class Values {
 public:
  Values(Group& group, const Steps& steps) : group_(group), steps_(steps), locals_(steps.size()) {}

  [[nodiscard]] const Step& step(StepId id) const { return steps_[id]; }

  [[nodiscard]] bool is_true(StepId mask) const { return steps_.is_boolean(mask, true); }
  [[nodiscard]] bool is_word(StepId id) const { return steps_[id].lanes == Lanes::word; }
  [[nodiscard]] bool is_uniform(StepId id) const {
    return group_.width() == 1 || steps_[id].scope == frame_scope;
  }
  [[nodiscard]] std::uint32_t halves(StepId id) const {
    return is_wide(steps_[id].lanes) && !is_uniform(id) ? 2 : 1;
  }

  /// `get` pushes one half of a step's value, and `set` pops it.
  Assembler& get(StepId id, std::uint32_t half = 0);
  Assembler& set(StepId id, std::uint32_t half = 0);
  /// These are for a sequence, and do not convert.
  Assembler& get_plain(StepId id);
  Assembler& set_plain(StepId id) { return group_.code.set(local(id, 0)); }
  Assembler& push_plain(Lanes lanes, std::uint64_t bits);

  /// Pushes one lane of an integer.
  Assembler& get_lane(StepId id, std::uint32_t lane) {
    if (group_.sequential) return get_plain(id);
    return is_word(id) ? get(id) : get(id).op(Simd::i32_extract).lane(lane);
  }

  void zero(StepId id) {
    for (std::uint32_t half = 0; half < halves(id); ++half) {
      (is_word(id) ? group_.code.i32(0) : group_.code.splat(0)).set(local(id, half));
    }
  }

  /// Pushes whether any lane of the mask is set, or with `negated`, clear.
  Assembler& any(StepId mask, bool negated = false) {
    if (group_.sequential) return negated ? get_plain(mask).op(Plain::i32_eqz) : get_plain(mask);
    const Step& test = steps_[mask];
    if (group_.width() == 1 && steps_.tests_column(mask)) {
      // Whether a term in a column is present takes no vector to find.
      group_.own_word(steps_[test.operands[0]].immediate);
      group_.code.i32(static_cast<std::int32_t>(steps_[test.operands[1]].immediate));
      return group_.code.op(negated ? Plain::i32_eq : Plain::i32_ne);
    }
    // Even with one visit at a time, the lanes of a mask that is paired may differ.
    get(mask);
    if (halves(mask) == 2) get(mask, 1).op(negated ? Simd::bit_and : Simd::bit_or);
    if (negated) group_.code.op(Simd::bit_not);
    return group_.code.op(Simd::any_true);
  }

 private:
  Local local(StepId id, std::uint32_t half);

  Group& group_;
  const Steps& steps_;
  std::vector<Local> locals_;
};

}  // namespace precept::compiler
