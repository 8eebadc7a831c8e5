#include "core/compiler/precision.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/compiler/target.hpp"

namespace precept::compiler {
namespace {

/// The precision that a number calls for. An operation takes the greatest of its operands'. A
/// `constant` stays one under any operation, because a minifier may have folded it, and the result
/// must not depend on that.
enum class Grade : std::uint8_t { constant, neutral, single, wide };

bool gives_integer(Op op) {
  return (op >= Op::bit_and && op <= Op::clz32) || (op >= Op::floor && op <= Op::trunc);
}

class Grader {
 public:
  Grader(const Program& program, std::span<const TermShape> terms)
      : program_(program), terms_(terms), grades_(program.size(), Grade::constant) {
    for (const Node& node : program) {
      if (!writes_term(node.op) || node.op == Op::detach) continue;
      const std::uint32_t first = node.op == Op::attach ? 0 : node.index(1);
      auto count = static_cast<std::uint32_t>(node.operands.size() - 1);
      if (node.immediates.size() == 3) count = node.index(2);
      for (std::uint32_t field = first; field < first + count; ++field) {
        written_.emplace(terms[node.index(0)].layouts[0], field);
      }
    }
    while (raise_grades()) {
    }
  }

  [[nodiscard]] Grade of(NodeId id) const { return grades_[id]; }

  /// The grade that the node's arithmetic is done in.
  [[nodiscard]] Grade of_operation(const Node& node) const {
    if (node.type == 'e' && node.op != Op::next) return Grade::neutral;
    if (node.op == Op::is_index || node.op == Op::position) return Grade::neutral;
    Grade grade = Grade::constant;
    for (const NodeId operand : node.operands) grade = std::max(grade, grades_[operand]);
    if (grade == Grade::constant) return grade;
    // An operation with immediates is a read, and its operands only say of what.
    if (!node.immediates.empty() || node.op == Op::random) return Grade::neutral;
    return gives_integer(node.op) ? Grade::wide : grade;
  }

 private:
  [[nodiscard]] Grade of_field(const Node& node) const {
    const TermShape& term = terms_[node.index(0)];
    if (term.subject == Subject::resource) {
      return written_.contains({term.layouts[0], node.index(1)}) ? Grade::wide : Grade::neutral;
    }
    const Storage storage = field_of(term, node.index(1)).storage;
    if (storage == Storage::f32) return Grade::single;
    return bytes_of(storage) >= 4 ? Grade::wide : Grade::neutral;
  }

  [[nodiscard]] Grade of_value(const Node& node) const {
    switch (node.op) {
      case Op::field:
      case Op::element:
      case Op::item:
      case Op::item_element:
        return of_field(node);
      case Op::spawned:
      case Op::wide:
      case Op::position:
      case Op::peek:
      case Op::list_start:
      case Op::list_units:
      case Op::load:
      case Op::call:
        return Grade::wide;
      case Op::present:
      case Op::item_present:
      case Op::length:
      case Op::random:
      case Op::loop:
        return Grade::neutral;
      default:
        return node.type == 'n' ? of_operation(node) : std::min(of_operation(node), Grade::neutral);
    }
  }

  /// One pass. A carry merges its first and next values, so loops need several.
  bool raise_grades() {
    bool raised = false;
    for (NodeId id = 0; id < program_.size(); ++id) {
      const Node& node = program_[id];
      grades_[id] = std::max(grades_[id], of_value(node));
      if (node.op == Op::next && grades_[node.operands[1]] > grades_[node.operands[0]]) {
        grades_[node.operands[0]] = grades_[node.operands[1]];
        raised = true;
      }
    }
    return raised;
  }

  const Program& program_;
  std::span<const TermShape> terms_;
  std::vector<Grade> grades_;
  std::set<std::pair<const Layout*, std::uint32_t>> written_;
};

NodeId append(Program& program, Node node) {
  program.push_back(std::move(node));
  return static_cast<NodeId>(program.size() - 1);
}

NodeId append_rounded(Program& program, NodeId value) {
  if (program[value].op != Op::number) return append(program, {Op::fround, 'n', {value}, {}});
  return append(program, {Op::number, 'n', {}, {static_cast<float>(program[value].immediates[0])}});
}

}  // namespace

Program round_singles(const Program& program, std::span<const TermShape> terms) {
  const Grader grades(program, terms);
  Program rounded;
  std::vector<NodeId> moved(program.size());
  for (NodeId id = 0; id < program.size(); ++id) {
    Node node = program[id];
    const Grade grade = node.op == Op::carry ? grades.of(id) : grades.of_operation(node);
    const bool single = grade == Grade::single && node.op != Op::wide;
    for (NodeId& operand : node.operands) {
      const bool round = single && program[operand].type == 'n' && grades.of(operand) != grade;
      operand = round ? append_rounded(rounded, moved[operand]) : moved[operand];
    }
    const bool round = single && signature_of(node.op).result == 'n';
    moved[id] = append(rounded, std::move(node));
    if (round) moved[id] = append_rounded(rounded, moved[id]);
  }
  return rounded;
}

}  // namespace precept::compiler
