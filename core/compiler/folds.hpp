#pragma once

#include <map>
#include <optional>
#include <span>

#include "core/compiler/facts.hpp"

namespace precept::compiler {

/// A store to a resource that only combines the field with an operand of the visit's own. Lanes
/// can then gather their operands apart, and the field be stored once.
struct Fold {
  /// `add`, `min`, `max` or `bit_or`.
  Op op = Op::add;
  /// A sum of floats rounds at each step, so its operands must be added in the order of visits.
  bool keeps_order = false;
};

/// One node on the way from a fold's field to the value that is stored.
struct FoldNode {
  /// The nodes that it is made of and that lead to the field: none for the field itself, and two
  /// for a `select`, whose condition is then `operand`.
  std::vector<NodeId> inner = {};
  /// What it combines with the inner value, if anything.
  std::optional<NodeId> operand = {};
  bool subtracts = false;
};

struct Folds {
  /// By `store` node.
  std::map<NodeId, Fold> stores;
  std::map<NodeId, FoldNode> nodes;
};

/// The program's folds. There is no result unless every write to a resource is a fold, and no visit
/// has any other use for the fields that are written.
std::optional<Folds> find_folds(const Program& program, std::span<const Facts> facts,
                                std::span<const TermShape> terms);

}  // namespace precept::compiler
