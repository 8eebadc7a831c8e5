#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/compiler/emit_folds.hpp"
#include "core/compiler/group.hpp"

namespace precept::compiler {

/// How many loop passes one visit may make, over all of its loops.
inline constexpr std::uint32_t loop_budget = 10'000'000;

/// Writes the code of a listing: its arithmetic, branches and loops.
class LineEmitter {
 public:
  LineEmitter(Group& group, const Steps& steps, const Listing& listing, Module& module);

  /// The lines of one scope, for the group at hand.
  void emit_scope(Scope scope) { emit_lines(listing_.lines[scope]); }
  /// After a block's groups: decides which branches the next block enters without asking.
  void update_branch_profiles();
  [[nodiscard]] MemoryEmitter& memory() { return memory_; }
  [[nodiscard]] FoldEmitter& folds() { return folds_; }

 private:
  /// How often a branch has been needed lately. A cheap one that groups often need is quicker to
  /// enter always than to mispredict.
  struct BranchProfile {
    /// The groups that needed it, halved after each block.
    Local needs;
    Local enters_always;
  };

  void emit_lines(const std::vector<Line>& lines);
  void emit_branch(const Line& branch);
  BranchProfile profile_of(const Line& branch);
  /// The mask of a line that stores one lane, and only sometimes.
  [[nodiscard]] std::optional<StepId> lone_store_mask(const Line& line) const;
  void emit_step(StepId id);
  void emit_loop(const Step& loop);
  void assign_carries(const Step& loop, std::size_t source);
  void leave_if(KernelStatus status);

  /// Pushes a `select` of 0, or an `and` with an inverse, as one instruction, if it is either.
  bool push_masked(const Step& step, std::uint32_t half);
  /// These leave one half of a step's value on the stack.
  void push_value(StepId id, std::uint32_t half);
  void push_widened(StepId id, std::uint32_t half);
  void push_narrowed(const Step& step);
  void push_integers(StepId id);
  void push_integer(const Step& step, std::uint32_t lane);
  void push_doubles(StepId id, std::uint32_t half);
  void push_double(const Step& step, std::uint32_t lane);

  Group& group_;
  Assembler& code_;
  const Listing& listing_;
  Module& module_;
  Values values_;
  MemoryEmitter memory_;
  FoldEmitter folds_;
  Local partial_;
  Local needed_;
  std::vector<std::pair<const Line*, BranchProfile>> profiles_;
};

}  // namespace precept::compiler
