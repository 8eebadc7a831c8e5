#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/compiler/assembler.hpp"

namespace precept::compiler {

/// What a step's lanes hold. A mask lane has every bit set, or none. A `word` is no vector:
/// it is one 32-bit integer that all lanes share.
enum class Lanes : std::uint8_t { i32, f32, mask32, f64, mask64, word, none };

constexpr bool is_wide(Lanes lanes) { return lanes == Lanes::f64 || lanes == Lanes::mask64; }
constexpr bool is_mask(Lanes lanes) { return lanes == Lanes::mask32 || lanes == Lanes::mask64; }
constexpr Lanes mask_for(Lanes lanes) { return is_wide(lanes) ? Lanes::mask64 : Lanes::mask32; }

/// STEP(name): what its `code`, `term`, `immediate` and operands mean.
#define PRECEPT_STEP_KINDS(STEP)                                                                  \
  STEP(constant)    /* the immediate's bits in every lane */                                      \
  STEP(lanewise)    /* a `Simd` code */                                                           \
  STEP(shift)       /* a `Simd` code, by the immediate */                                         \
  STEP(per_lane)    /* a `Plain` code on 32-bit integers, one lane at a time */                   \
  STEP(widen)       /* 32 to 64 bits by a `Simd` code; `shuffle` copies the bits */               \
  STEP(narrow)      /* 64 to 32 bits by a `Simd` code; `shuffle` keeps the low bits */            \
  STEP(broadcast)   /* a word in every lane */                                                    \
  STEP(call)        /* the maths function of an `Op` code */                                      \
  STEP(lookup)      /* the double at the sum of the operand and the immediate */                  \
  STEP(lookup_two)  /* that double in one lane, and the next in the other */                      \
  STEP(pair)        /* the low lane of one double and the high lane of another */                 \
  STEP(spread)      /* the immediate lane of a double, in both */                                 \
  STEP(swap)        /* a double's two lanes, exchanged */                                         \
  STEP(peek)        /* address: the number of a `Storage` code, at the immediate offset */        \
  STEP(checked)     /* an `Op` code on integers, or a double as one; retries unless it is an */   \
                    /* integer, or if it is -0 and the immediate is 1 */                          \
  STEP(fetch)       /* mask, address: as `peek`, but in the order of the effects */               \
  STEP(put)         /* mask, address, value: the reverse */                                       \
  STEP(invoke)      /* mask, arguments: the result of a `CoreCall` code, in that order too */     \
  STEP(retry)       /* mask: gives up the version that speculates */                              \
  STEP(commit)      /* mask: earlier steps come before it, if they are needed at all */           \
  STEP(load)        /* the term's field: the immediate, plus any operand; f32 may load as f64 */  \
  STEP(present)     /* whether the term is there */                                               \
  STEP(length)      /* the length of the term's list */                                           \
  STEP(member)      /* position: its address; the immediate is a size; code 1 if in range */      \
  STEP(locate)      /* id: `precept::locate` of the term */                                       \
  STEP(active)      /* the lanes being visited */                                                 \
  STEP(slot)        /* each lane's slot */                                                        \
  STEP(generation)  /* each lane's generation */                                                  \
  STEP(column)      /* each lane's word in the immediate column */                                \
  STEP(frame_word)  /* the word of the frame at the immediate offset */                           \
  STEP(carry)       /* a loop's variable */                                                       \
  STEP(pass)        /* a loop's count of passes */                                                \
  STEP(result)      /* loop: the last value of the carry that the immediate numbers */            \
  STEP(loop)        /* immediate triples of carry, first and next value; its pass; its effects */ \
                    /* with code 1, it ends after a pass for each member of the term's list */    \
  STEP(idle)        /* mask: where it is empty, the rule has nothing to do */                     \
  STEP(spend)       /* mask: counts a pass against the budget; the immediate is the fault */      \
  STEP(fail)        /* mask; the immediate is the fault */                                        \
  STEP(store)       /* mask, value, and any index: as `load` */                                   \
  STEP(fold)        /* mask, operand: combines it by an `Op` code with a resource's field */      \
  STEP(set_present) /* mask: adds or removes a cell's value, as the immediate says */             \
  STEP(command)     /* mask: a `MaskCommand` code for the term */                                 \
  STEP(keep)        /* mask: the matches that pass the condition */                               \
  STEP(record)      /* mask, then the doubles of one of the term's records */

enum class Kind : std::uint8_t {
#define STEP(name) name,
  PRECEPT_STEP_KINDS(STEP)
#undef STEP
};

using StepId = std::uint32_t;

/// How often a step runs. Loops take the numbers after these, an inner one higher than its outer
/// one, so the greatest of the operands' scopes is the outermost place where a step can run.
using Scope = std::uint32_t;
inline constexpr Scope frame_scope = 0;
inline constexpr Scope visit_scope = 1;

/// An operation on the lanes of one group of matches.
struct Step {
  Kind kind = Kind::constant;
  Lanes lanes = Lanes::none;
  std::uint8_t code = 0;
  std::uint32_t term = 0;
  std::uint64_t immediate = 0;
  Scope scope = frame_scope;
  std::vector<StepId> operands = {};

  [[nodiscard]] bool is(Simd simd) const {
    return kind == Kind::lanewise && code == static_cast<std::uint8_t>(simd);
  }
  bool operator==(const Step&) const = default;
};

/// A graph of steps under construction. Equal values share a step, each value lies in the outermost
/// scope that it can, and logic on constant masks folds away. Steps that no effect needs cost
/// nothing later, so it is fine to make one in case it is wanted.
class Steps {
 public:
  /// The constant masks of 32 bits.
  static constexpr StepId never = 0;
  static constexpr StepId always = 1;

  Steps() {
    boolean(false);
    boolean(true);
  }

  [[nodiscard]] const Step& operator[](StepId id) const { return steps_[id]; }
  [[nodiscard]] std::size_t size() const { return steps_.size(); }

  /// Adds a pure step, or finds its equal.
  StepId value(Step step);
  /// Adds a step that is never shared with an equal one, in the scope that it names.
  StepId unique(Step step);
  /// Puts an equal value in the place of one, for all of its users.
  void replace(StepId id, Step step) { steps_[id] = std::move(step); }
  void add_operand(StepId id, StepId operand) { steps_[id].operands.push_back(operand); }

  StepId integer(std::uint32_t bits);
  /// `number` in `f32` or `f64` lanes.
  StepId real(Lanes lanes, double number);
  StepId boolean(bool truth, Lanes lanes = Lanes::mask32);
  [[nodiscard]] std::optional<double> as_real(StepId id) const;
  [[nodiscard]] bool is_boolean(StepId id, bool truth) const;
  /// Whether it tests that a column's word differs from a constant, as presence in a tuple does.
  [[nodiscard]] bool tests_column(StepId id) const {
    const Step& test = steps_[id];
    return test.is(Simd::i32_ne) && steps_[test.operands[0]].kind == Kind::column &&
           steps_[test.operands[1]].kind == Kind::constant;
  }

  /// The result has the lanes of the first operand.
  StepId apply(Simd code, std::vector<StepId> operands);
  StepId compare(Simd code, StepId left, StepId right);
  StepId shift(Simd code, StepId operand, std::uint32_t bits);
  StepId widen(Simd code, StepId operand);
  StepId narrow(Simd code, StepId operand);
  StepId broadcast(StepId word);
  /// As `Kind::checked`. `Op::trunc` converts.
  StepId checked(std::uint8_t op, std::vector<StepId> operands, bool checks_sign);
  /// An index that may be anything, as in lanes that do not use it, brought below `count`.
  StepId confine(StepId index, std::size_t count);

  /// `mask`, at the width of `lanes`.
  StepId fit(StepId mask, Lanes lanes);
  StepId both(StepId left, StepId right);
  StepId either(StepId left, StepId right);
  StepId invert(StepId mask);
  /// The operands of the step are the two arms, then the mask.
  StepId select(StepId mask, StepId when_true, StepId when_false);

 private:
  struct Hash {
    std::size_t operator()(const Step& step) const;
  };

  /// A bound on its bits as an unsigned integer. Unlike `Facts`, it holds in meaningless lanes too.
  [[nodiscard]] std::uint64_t most(StepId id, std::uint32_t depth = 0) const;
  StepId make(Kind kind, Lanes lanes, Simd code, std::vector<StepId> operands);
  StepId combine(Simd code, StepId left, StepId right);
  [[nodiscard]] Lanes common_mask(StepId left, StepId right) const;

  std::vector<Step> steps_;
  std::unordered_map<Step, StepId, Hash> values_;
};

}  // namespace precept::compiler
