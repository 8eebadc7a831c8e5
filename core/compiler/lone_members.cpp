#include "core/compiler/lone_members.hpp"

#include <algorithm>

namespace precept::compiler {
namespace {

bool is_number(const Node& node, double number) {
  return node.op == Op::number && node.immediates[0] == number;
}

/// Whether the test is that a list has a member.
bool tests_for_member(const Program& program, const Node& test) {
  return test.op == Op::less && is_number(program[test.operands[0]], 0) &&
         program[test.operands[1]].op == Op::length;
}

/// Whether `again` is false after a list's last member, if not sooner.
bool ends_with_list(const Program& program, NodeId loop, NodeId again) {
  const Node& test = program[again];
  return walked_list(program, loop, again) ||
         (test.op == Op::both && std::ranges::any_of(test.operands, [&](NodeId part) {
            return walked_list(program, loop, part).has_value();
          }));
}

}  // namespace

std::optional<LoneMembers> assume_lone_members(const Program& program) {
  if (std::ranges::count(program, Op::loop, &Node::op) == 0) return std::nullopt;
  LoneMembers lone;
  std::vector<NodeId> moved(program.size());
  // By carry.
  std::vector<NodeId> next(program.size());
  for (NodeId id = 0; id < program.size(); ++id) {
    Node node = program[id];
    if (signature_of(node.op).operand(0) == 's' && program[node.operands[0]].op == Op::loop) {
      return std::nullopt;
    }
    if (node.op == Op::repeat && !ends_with_list(program, node.operands[0], node.operands[1])) {
      return std::nullopt;
    }
    if (node.op == Op::next) next[node.operands[0]] = node.operands[1];
    if (node.op == Op::carry) moved[id] = moved[node.operands[1]];
    if (node.op == Op::loop || node.op == Op::repeat || node.op == Op::next ||
        node.op == Op::carry) {
      continue;
    }

    if (node.op == Op::result) {
      const NodeId carry = node.operands[0];
      const NodeId enter = program[program[carry].operands[0]].operands[1];
      if (tests_for_member(program, program[enter])) {
        moved[id] = moved[next[carry]];
        continue;
      }
      node = {Op::select, node.type, {enter, next[carry], carry}, {}};
    } else if (node.op == Op::length || node.op == Op::pass) {
      if (node.op == Op::length) lone.lists.push_back(node.index(0));
      node = {Op::number, 'n', {}, {node.op == Op::length ? 1.0 : 0.0}};
    }
    for (NodeId& operand : node.operands) operand = moved[operand];
    moved[id] = static_cast<NodeId>(lone.program.size());
    lone.program.push_back(std::move(node));
  }
  return lone;
}

}  // namespace precept::compiler
