#include "core/compiler/program.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/compiler/core_calls.hpp"
#include "core/error.hpp"
#include "core/store/definition.hpp"

namespace precept::compiler {
namespace {

constexpr std::array signatures{
#define OP(name, result, operands, immediates) OpSignature{#name, result, operands, immediates},
#include "core/compiler/ops.def"
#undef OP
};

void require(bool condition, std::size_t node, const char* problem) {
  if (condition) return;
  throw_error(ErrorCode::invalid_program, "node {} of the rule's program {}", node, problem);
}

bool is_index(double value, std::size_t limit) {
  return value >= 0 && value < static_cast<double>(limit) && value == std::floor(value);
}

Node decode_node(std::span<const double>& words, std::size_t id) {
  require(id < max_program_nodes, id, "is past the limit of 200,000");
  require(words.size() >= 3 && is_index(words[0], signatures.size()), id, "has no operation");
  require(is_index(words[1], words.size()) && is_index(words[2], words.size()) &&
              3 + words[1] + words[2] <= static_cast<double>(words.size()),
          id, "is cut short");
  Node node;
  node.op = static_cast<Op>(static_cast<std::uint8_t>(words[0]));
  const auto operands = words.subspan(3, static_cast<std::size_t>(words[1]));
  const auto immediates = words.subspan(3 + operands.size(), static_cast<std::size_t>(words[2]));
  words = words.subspan(3 + operands.size() + immediates.size());
  for (const double operand : operands) {
    require(is_index(operand, id), id, "names no earlier node");
    node.operands.push_back(static_cast<NodeId>(operand));
  }
  node.immediates.assign(immediates.begin(), immediates.end());
  return node;
}

bool fits_function(const Node& node) {
  return node.index(0) < core_functions().size() &&
         node.operands.size() == 2 + core_functions()[node.index(0)].arguments().size();
}

void check_counts(const Node& node, std::size_t id) {
  const OpSignature& signature = signature_of(node.op);
  require(signature.operands.ends_with('*') ? node.operands.size() + 1 >= signature.operands.size()
                                            : node.operands.size() == signature.operands.size(),
          id, "has the wrong count of operands");
  require(signature.immediates < 0
              ? !node.immediates.empty()
              : static_cast<int>(node.immediates.size()) == signature.immediates,
          id, "has the wrong count of immediates");
  if (node.op == Op::number || node.op == Op::lookup) return;
  for (const double immediate : node.immediates) {
    require(is_index(immediate, std::numeric_limits<KernelStatus>::max()), id, "has a bad index");
  }
  require(node.op != Op::fail || node.index(0) > 0, id, "has no fault");
  require(node.op != Op::call || fits_function(node), id, "does not fit its function");
  if (node.op == Op::peek || node.op == Op::load || node.op == Op::put) {
    require(node.index(0) <= static_cast<std::uint32_t>(Storage::u32), id, "has no storage");
    require(node.op == Op::peek || node.index(2) < max_program_nodes, id, "has a bad column");
  }
}

char infer_type(const Program& program, const Node& node) {
  const OpSignature& signature = signature_of(node.op);
  char either = 0;
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const Node& operand = program[node.operands[i]];
    const char letter = signature.operand(i);
    bool fits = operand.type == letter;
    if (letter == 's') fits = operand.type == 'l';
    if (letter == 'l') fits = operand.op == Op::loop;
    if (letter == 'c' || letter == 't') {
      if (either == 0) either = operand.type;
      fits = operand.type == either && (either == 'n' || either == 'b') &&
             (letter == 't' || operand.op == Op::carry);
    }
    require(fits, program.size(), "has an operand of the wrong type");
  }
  return signature.result == 't' ? either : signature.result;
}

/// Checks that values stay inside their loops, and that every loop is closed.
class ScopeChecker {
 public:
  explicit ScopeChecker(const Program& program)
      : program_(program), scopes_(program.size(), outermost), open_(program.size()) {}

  void check() {
    for (NodeId id = 0; id < program_.size(); ++id) {
      scopes_[id] = scope_of(id);
      for (const NodeId operand : program_[id].operands) {
        if (program_[operand].type == 'l' || program_[id].op == Op::result) continue;
        const NodeId scope = program_[id].op == Op::carry ? parent(scopes_[id]) : scopes_[id];
        require(encloses(scopes_[operand], scope), id, "uses a value outside its loop");
      }
      pair_up(id);
    }
    for (NodeId id = 0; id < program_.size(); ++id) require(open_[id] == 0, id, "is never closed");
  }

 private:
  static constexpr NodeId outermost = ~NodeId{0};

  [[nodiscard]] NodeId parent(NodeId loop) const { return scopes_[loop]; }

  [[nodiscard]] bool encloses(NodeId outer, NodeId inner) const {
    while (inner != outer && inner != outermost) inner = parent(inner);
    return inner == outer;
  }

  [[nodiscard]] NodeId scope_of(NodeId id) const {
    const Node& node = program_[id];
    if (node.operands.empty()) return outermost;
    const NodeId first = node.operands[0];
    if (program_[first].type == 'l') return program_[first].op == Op::loop ? first : outermost;
    if (node.op == Op::next) return scopes_[first];
    if (node.op == Op::result) return parent(scopes_[first]);
    NodeId innermost = outermost;
    if (node.type == 'e') return innermost;
    for (const NodeId operand : node.operands) {
      if (encloses(innermost, scopes_[operand])) innermost = scopes_[operand];
    }
    return innermost;
  }

  void pair_up(NodeId id) {
    const Node& node = program_[id];
    const NodeId first = node.operands.empty() ? id : node.operands[0];
    switch (node.op) {
      case Op::loop:
        open_[id] = 1;
        break;
      case Op::carry:
        require(open_[first] > 0, id, "joins a closed loop");
        open_[id] = 1;
        ++open_[first];
        break;
      case Op::next:
        require(open_[first]-- == 1, id, "sets a carry twice");
        --open_[scopes_[first]];
        break;
      case Op::repeat:
        require(open_[first]-- == 1, id, "closes a loop twice, or before its carries");
        break;
      case Op::result:
        require(open_[scopes_[first]] == 0, id, "reads an open loop");
        break;
      default:
        break;
    }
  }

  const Program& program_;
  std::vector<NodeId> scopes_;
  /// How many `next` and `repeat` nodes a carry or loop still waits for.
  std::vector<std::uint32_t> open_;
};

std::size_t count_fields(const TermShape& term) {
  std::size_t count = term.subject == Subject::entity ? 1 : 0;
  for (const Layout* layout : term.layouts) count += layout->fields.size();
  return count;
}

bool has_fields(const Node& node, const TermShape& term) {
  const std::size_t count = node.immediates.size() == 3 ? node.index(2) : 1;
  return count > 0 && node.index(1) + count <= count_fields(term) && term.layouts.size() <= 1;
}

bool fits_lookup(const Program& program, const Node& node, std::span<const TermShape> terms) {
  const TermShape& term = terms[node.index(0)];
  if (node.op == Op::item_present) return true;
  if (node.op == Op::item || node.op == Op::item_element) {
    return term.subject == Subject::component && has_fields(node, term);
  }
  if (term.subject != Subject::lookup || node.op != Op::spawn) {
    return term.subject == Subject::lookup && node.op == Op::cancel;
  }
  // A record's operands stand where its doubles do.
  if (node.operands.size() != lookup_record_size) return false;
  const Node& written = program[node.operands[lookup_term]];
  return written.op == Op::number && is_index(written.immediates[0], terms.size()) &&
         terms[written.index(0)].parent == node.index(0) &&
         terms[written.index(0)].access == Access::write;
}

bool fits_term(const Node& node, const TermShape& term) {
  const bool listed = is_snapshot(term.holding);
  const bool is_list = listed && term.holding != Holding::member;
  const bool bound = term.holding != Holding::unbound;
  const bool is_entity = term.subject == Subject::entity;
  const bool writable =
      bound && !listed && (term.subject == Subject::component || term.subject == Subject::resource);
  const bool takes_records = term.subject == Subject::spawns || term.subject == Subject::emits;
  switch (node.op) {
    case Op::field:
      return (bound || is_entity) && has_fields(node, term);
    case Op::element:
      return bound && !is_entity && has_fields(node, term);
    case Op::present:
      return bound || is_entity;
    case Op::item:
    case Op::item_element:
      return is_list && has_fields(node, term);
    case Op::item_present:
    case Op::length:
      return is_list;
    case Op::store:
    case Op::store_element:
    case Op::update_element:
      return writable && has_fields(node, term);
    case Op::attach:
      return writable && node.operands.size() == 1 + count_fields(term);
    case Op::detach:
      return writable || (is_entity && !listed);
    case Op::spawn:
      return takes_records && node.operands.size() == 3 + term.layouts.size() + count_fields(term);
    default:
      return takes_records;
  }
}

}  // namespace

const OpSignature& signature_of(Op op) { return signatures[static_cast<std::size_t>(op)]; }

bool names_term(const Node& node) {
  constexpr std::array without_term{Op::number, Op::boolean, Op::lookup, Op::loop, Op::fail,
                                    Op::peek,   Op::load,    Op::put,    Op::call};
  return !node.immediates.empty() && std::ranges::count(without_term, node.op) == 0;
}

Program read_program(std::span<const double> words) {
  Program program;
  while (!words.empty()) {
    Node node = decode_node(words, program.size());
    check_counts(node, program.size());
    node.type = infer_type(program, node);
    program.push_back(std::move(node));
  }
  ScopeChecker(program).check();
  return program;
}

void narrow_uses(const Program& program, std::span<const TermShape> terms,
                 std::span<TermUse> uses) {
  std::vector<TermUse> found(terms.size());
  for (const Node& node : program) {
    if (node.op == Op::call && node.index(1) - 1 < terms.size()) {
      found[node.index(1) - 1].binds = found[node.index(1) - 1].updates = true;
    }
    if (!names_term(node) || node.index(0) >= terms.size()) continue;
    const TermShape& term = terms[node.index(0)];
    TermUse& use = found[node.index(0)];
    use.binds = true;
    // A command to a lookup may do all that the terms in it allow.
    for (std::size_t inner = 0; node.op == Op::spawn && inner < terms.size(); ++inner) {
      if (terms[inner].parent == node.index(0)) found[inner] = uses[inner];
    }
    use.restructures |= node.op == Op::attach || node.op == Op::detach;
    use.redirects |= node.op == Op::attach;
    if (node.op < Op::store || node.op > Op::update_element) continue;
    use.updates = true;
    use.redirects |= term.layouts.size() != 1 || !has_fields(node, term) ||
                     is_entity(term.layouts[0]->fields[node.index(1)].meaning);
  }
  for (std::size_t term = 0; term < terms.size(); ++term) {
    uses[term].binds &= found[term].binds;
    uses[term].updates &= found[term].updates;
    uses[term].redirects &= found[term].redirects;
    uses[term].restructures &= found[term].restructures;
  }
}

void check_terms(const Program& program, std::span<const TermShape> terms) {
  for (NodeId id = 0; id < program.size(); ++id) {
    const Node& node = program[id];
    if (!names_term(node)) continue;
    require(node.index(0) < terms.size() && (terms[node.index(0)].holding == Holding::lookup
                                                 ? fits_lookup(program, node, terms)
                                                 : fits_term(node, terms[node.index(0)])),
            id, "does not fit the rule's query");
  }
}

bool is_sequential(const Program& program) {
  return std::ranges::any_of(program, [](const Node& node) {
    return is_sequential(node.op) || node.op == Op::update_element;
  });
}

bool calls_host(const Program& program) {
  return std::ranges::any_of(program, [](const Node& node) {
    return node.op == Op::call && node.index(0) >= static_cast<std::uint32_t>(CoreCall::tell_host);
  });
}

std::optional<std::uint32_t> walked_list(const Program& program, NodeId loop, NodeId again) {
  const Node& test = program[again];
  if (test.op != Op::less) return std::nullopt;
  const Node& next = program[test.operands[0]];
  const Node& limit = program[test.operands[1]];
  if (next.op != Op::add || limit.op != Op::length) return std::nullopt;
  const auto has = [&](auto is_wanted) {
    return std::ranges::any_of(next.operands, [&](NodeId id) { return is_wanted(program[id]); });
  };
  const bool counts =
      has([&](const Node& node) { return node.op == Op::pass && node.operands[0] == loop; }) &&
      has([](const Node& node) { return node.op == Op::number && node.immediates[0] == 1; });
  return counts ? std::optional(limit.index(0)) : std::nullopt;
}

}  // namespace precept::compiler
