#pragma once

#include <span>
#include <vector>

#include "core/compiler/facts.hpp"
#include "core/compiler/steps.hpp"

namespace precept::compiler {

/// Chooses the lanes in which each number of a program is computed: the narrowest that provably
/// give the bits of double arithmetic. A number has up to three forms, and its users take the one
/// they need.
class Numbers {
 public:
  Numbers(const Program& program, std::span<const Facts> facts, Steps& steps, bool vectorised);

  /// Defines a node that is a constant or an operation on numbers already defined.
  void compute(NodeId id);
  /// Defines a `select` node, whose condition is `mask`.
  void select(NodeId id, StepId mask);
  /// Defines a node as a step that holds its exact value.
  void define(NodeId id, StepId exact);

  /// For one lane, where integers are much the quickest: gives a node that is defined the form of
  /// an integer if its facts allow, after any check that they call for.
  void prefer_integer(NodeId id);

  /// The narrowest lanes that hold every value of the node.
  [[nodiscard]] Lanes narrowest(NodeId id) const;

  /// The node as `f64`, rounded to `f32`, or wrapped to `i32` as by `| 0`.
  StepId in(Lanes lanes, NodeId id);

  /// As `f64`, what a field of this storage would hold for the node.
  StepId as_stored(Storage storage, NodeId id);

  /// The node as `i32` if it is such an integer, and otherwise anything. It is quicker than `in`.
  StepId position(NodeId id);

  /// The mask of a comparison, `truthy` or `is_index`.
  StepId test(const Node& node);

 private:
  static constexpr StepId absent = ~StepId{0};

  /// The forms that were computed directly. At least one of them is exact.
  struct Forms {
    StepId wide = absent;
    StepId rounded = absent;
    StepId wrapped = absent;
    /// How many values were rounded from double precision on the way to `rounded`.
    std::uint32_t roundings = 0;
  };

  [[nodiscard]] bool is_integer(NodeId id) const;
  [[nodiscard]] bool is_signed_integer(NodeId id) const;
  [[nodiscard]] bool is_exact(NodeId id) const;
  [[nodiscard]] bool computes_wrapped(const Node& node, NodeId id) const;
  [[nodiscard]] bool computes_rounded(const Node& node, NodeId id);
  [[nodiscard]] bool rounds_operands_first(std::span<const NodeId> operands, NodeId id);

  StepId wide(NodeId id);
  std::vector<StepId> all_in(Lanes lanes, std::span<const NodeId> ids);
  void compute_constant(NodeId id);
  /// Returns false unless it is an integer's floored quotient or remainder by a power of two.
  bool compute_by_bits(const Node& node, NodeId id);
  /// Returns false unless the node is one that a check on integers computes.
  bool compute_checked(const Node& node, NodeId id);
  StepId test_index(NodeId index, NodeId length);
  StepId compute_wide(const Node& node);
  StepId compare_to_constant(const Node& node, bool constant_is_left);
  StepId compare_to_uniform(const Node& node, bool uniform_is_left);

  const Program& program_;
  std::span<const Facts> facts_;
  Steps& steps_;
  bool vectorised_;
  std::vector<Forms> forms_;
  std::vector<std::uint32_t> uses_;
};

}  // namespace precept::compiler
