#include "core/compiler/lower.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/compiler/formulas.hpp"
#include "core/compiler/numbers.hpp"

namespace precept::compiler {
namespace {

Lanes lanes_of(Storage storage) {
  if (storage == Storage::f64) return Lanes::f64;
  return storage == Storage::f32 ? Lanes::f32 : Lanes::i32;
}

/// The visit, or a loop.
struct Region {
  Scope scope = visit_scope;
  /// The lanes that take part in this pass.
  StepId running = 0;
  /// For a loop: its step, the lanes that enter it, and its carries in their order.
  StepId step = 0;
  StepId entering = 0;
  std::vector<NodeId> carries = {};
  bool closed = false;
  std::vector<StepId> effects = {};
};

class Lowerer {
 public:
  Lowerer(const Program& program, std::span<const Facts> facts, std::span<const TermShape> terms,
          Path path, Module& module)
      : program_(program),
        terms_(terms),
        module_(module),
        numbers_(program, facts, steps_),
        made_(program.size()),
        next_(program.size()) {
    visit_.running =
        path == Path::masked
            ? steps_.value({.kind = Kind::active, .lanes = Lanes::mask32, .scope = visit_scope})
            : steps_.boolean(true);
    for (const Node& node : program) {
      if (node.op == Op::store || node.op == Op::attach || node.op == Op::detach) {
        written_.insert(terms[node.index(0)].layouts[0]);
      }
    }
    // An earlier visit may have removed a resource that the rule needs, or added one it excludes.
    for (const Node& node : program) {
      if (node.op != Op::attach && node.op != Op::detach) continue;
      for (std::uint32_t term = 0; term < terms.size(); ++term) {
        if (!is_resource(term) || terms[term].optional) continue;
        if (terms[term].layouts != terms[node.index(0)].layouts) continue;
        const StepId present = input(Kind::present, Lanes::mask32, term);
        const bool excluded = terms[term].access == Access::without;
        visit_.running = steps_.both(visit_.running, excluded ? steps_.invert(present) : present);
      }
    }
  }

  Lowered run() && {
    for (NodeId id = 0; id < program_.size(); ++id) {
      const Node& node = program_[id];
      if (node.type == 'n') lower_number(node, id);
      if (node.type == 'b') made_[id] = lower_boolean(node, id);
      if (node.type == 'e') lower_effect(node);
      if (node.op == Op::loop) open_loop(node, id);
    }
    visit_.effects.insert(visit_.effects.end(), writes_.begin(), writes_.end());
    return {std::move(steps_), std::move(visit_.effects)};
  }

 private:
  [[nodiscard]] bool is_resource(std::uint32_t term) const {
    return terms_[term].subject == Subject::resource;
  }

  [[nodiscard]] Lanes field_lanes(std::uint32_t term, std::uint32_t field) const {
    return lanes_of(terms_[term].layouts[0]->fields[field].storage);
  }

  Region& region(NodeId scope) { return program_[scope].op == Op::loop ? loops_[scope] : visit_; }

  StepId input(Kind kind, Lanes lanes, std::uint32_t term, std::uint32_t field = 0) {
    const bool fixed = is_resource(term) && !written_.contains(terms_[term].layouts[0]);
    return steps_.value({.kind = kind,
                         .lanes = lanes,
                         .term = term,
                         .immediate = field,
                         .scope = fixed ? frame_scope : visit_scope});
  }

  StepId lookup(const Node& node) {
    // The lanes of a branch that is not taken hold any index at all.
    const StepId last = steps_.integer(static_cast<std::uint32_t>(node.immediates.size() - 1));
    const StepId index =
        steps_.apply(Simd::i32_min_u, {numbers_.in(Lanes::i32, node.operands[0]), last});
    return steps_.value({.kind = Kind::lookup,
                         .lanes = Lanes::f64,
                         .immediate = module_.table(node.immediates),
                         .operands = {steps_.shift(Simd::i32_shl, index, 3)}});
  }

  void lower_number(const Node& node, NodeId id) {
    switch (node.op) {
      case Op::field:
        return numbers_.define(id, input(Kind::load, field_lanes(node.index(0), node.index(1)),
                                         node.index(0), node.index(1)));
      case Op::entity:
        return numbers_.define(id, entity_formula(steps_));
      case Op::random:
        return numbers_.define(id,
                               random_formula(steps_, numbers_.in(Lanes::i32, node.operands[0])));
      case Op::lookup:
        return numbers_.define(id, lookup(node));
      case Op::carry:
        return numbers_.define(id, carry(id, numbers_.narrowest(id)));
      case Op::result:
        return numbers_.define(id, result(node.operands[0]));
      case Op::select:
        return numbers_.select(id, made_[node.operands[0]]);
      default:
        return numbers_.compute(id);
    }
  }

  StepId lower_boolean(const Node& node, NodeId id) {
    const auto operand = [&](std::size_t position) { return made_[node.operands[position]]; };
    switch (node.op) {
      case Op::boolean:
        return steps_.boolean(node.immediates[0] != 0);
      case Op::present:
        return input(Kind::present, Lanes::mask32, node.index(0));
      case Op::select:
        return steps_.select(operand(0), operand(1), operand(2));
      case Op::both:
        return steps_.both(operand(0), operand(1));
      case Op::either:
        return steps_.either(operand(0), operand(1));
      case Op::invert:
        return steps_.invert(operand(0));
      case Op::carry:
        return carry(id, Lanes::mask32);
      case Op::result:
        return result(node.operands[0]);
      default:
        return numbers_.test(node);
    }
  }

  /// A number or boolean in `lanes`.
  StepId value_in(Lanes lanes, NodeId id) {
    return is_mask(lanes) ? steps_.fit(made_[id], lanes) : numbers_.in(lanes, id);
  }

  void open_loop(const Node& node, NodeId id) {
    Region& outer = region(node.operands[0]);
    Region loop{.scope = static_cast<Scope>(visit_scope + 1 + loops_.size())};
    loop.entering = steps_.both(outer.running, made_[node.operands[1]]);
    loop.running =
        steps_.unique({.kind = Kind::carry, .lanes = Lanes::mask32, .scope = loop.scope});
    loop.effects = {steps_.unique({.kind = Kind::spend,
                                   .immediate = node.index(0),
                                   .scope = loop.scope,
                                   .operands = {loop.running}})};
    loops_[id] = std::move(loop);
  }

  StepId carry(NodeId id, Lanes lanes) {
    Region& loop = region(program_[id].operands[0]);
    loop.carries.push_back(id);
    made_[id] = steps_.unique({.kind = Kind::carry, .lanes = lanes, .scope = loop.scope});
    return made_[id];
  }

  StepId result(NodeId carry) {
    return steps_.value({.kind = Kind::result,
                         .lanes = steps_[made_[carry]].lanes,
                         .immediate = made_[carry],
                         .operands = {region(program_[carry].operands[0]).step}});
  }

  /// The first carry is the mask of running lanes. A lane that has left keeps its other carries.
  void close_loop(NodeId id, StepId again) {
    Region& loop = region(id);
    Region& outer = region(program_[id].operands[0]);
    std::vector<StepId> operands{loop.running, steps_.fit(loop.entering, Lanes::mask32),
                                 steps_.fit(steps_.both(loop.running, again), Lanes::mask32)};
    for (const NodeId carry : loop.carries) {
      const StepId held = made_[carry];
      const Lanes lanes = steps_[held].lanes;
      const StepId next = steps_.select(loop.running, value_in(lanes, next_[carry]), held);
      operands.insert(operands.end(), {held, value_in(lanes, program_[carry].operands[1]),
                                       is_mask(lanes) ? steps_.fit(next, lanes) : next});
    }
    operands.insert(operands.end(), loop.effects.begin(), loop.effects.end());
    loop.step = steps_.unique({.kind = Kind::loop,
                               .immediate = loop.carries.size() + 1,
                               .scope = outer.scope,
                               .operands = std::move(operands)});
    loop.closed = true;
    add_effect(outer, loop.step);
  }

  void add_effect(Region& region, StepId effect) {
    if (region.closed) return steps_.add_operand(region.step, effect);
    region.effects.push_back(effect);
  }

  /// Adds `step` as an effect of the lanes of `region` in which `condition` holds.
  void add_masked(Region& region, NodeId condition, Step step) {
    const StepId mask = steps_.both(region.running, made_[condition]);
    if (steps_.is_boolean(mask, false)) return;
    const Lanes lanes = step.kind == Kind::store ? steps_[step.operands[0]].lanes : Lanes::i32;
    const bool writes = step.kind == Kind::store || step.kind == Kind::set_present;
    may_fail_ = may_fail_ || step.kind == Kind::fail;
    step.operands.insert(step.operands.begin(), steps_.fit(mask, lanes));
    step.scope = region.scope;
    const StepId effect = steps_.unique(std::move(step));
    if (writes) return writes_.push_back(effect);
    add_effect(region, effect);
  }

  void store(NodeId condition, std::uint32_t term, std::uint32_t field, NodeId value) {
    add_masked(visit_, condition,
               {.kind = Kind::store,
                .term = term,
                .immediate = field,
                .operands = {numbers_.in(field_lanes(term, field), value)}});
  }

  void command(NodeId condition, MaskCommand command, std::uint32_t term) {
    add_masked(visit_, condition,
               {.kind = Kind::command, .code = static_cast<std::uint8_t>(command), .term = term});
  }

  /// `rest` follows the slot in the record, and `values` follow that.
  void record(Region& region, NodeId condition, std::uint32_t term,
              std::initializer_list<double> rest, std::span<const NodeId> values) {
    Step step{.kind = Kind::record, .term = term};
    step.operands.push_back(steps_.widen(Simd::f64_from_i32, slot_step(steps_)));
    for (const double word : rest) step.operands.push_back(steps_.real(Lanes::f64, word));
    for (const NodeId value : values) step.operands.push_back(numbers_.in(Lanes::f64, value));
    add_masked(region, condition, std::move(step));
  }

  void attach(NodeId condition, std::uint32_t term, std::span<const NodeId> fields) {
    if (is_resource(term)) {
      for (std::uint32_t field = 0; field < fields.size(); ++field) {
        store(condition, term, field, fields[field]);
      }
      add_masked(visit_, condition, {.kind = Kind::set_present, .term = term, .immediate = 1});
    } else if (fields.empty()) {
      command(condition, MaskCommand::add_tag, term);
    } else {
      record(visit_, condition, term, {0, 0, 1}, fields);
    }
  }

  /// The parts of the condition that depend on resources alone are tested once, before any visit.
  void when(NodeId condition) {
    std::vector<NodeId> parts{condition};
    std::vector<bool> seen(program_.size());
    const bool may_skip = !may_fail_ && loops_.empty();
    while (!parts.empty()) {
      const NodeId part = parts.back();
      parts.pop_back();
      if (seen[part]) continue;
      seen[part] = true;
      const Node& node = program_[part];
      if (may_skip && steps_[made_[part]].scope == frame_scope) {
        if (steps_.is_boolean(made_[part], true)) continue;
        add_effect(visit_, steps_.unique({.kind = Kind::idle, .operands = {made_[part]}}));
      } else if (node.op == Op::both) {
        parts.insert(parts.end(), node.operands.rbegin(), node.operands.rend());
      } else {
        visit_.running = steps_.both(visit_.running, made_[part]);
      }
    }
  }

  void lower_effect(const Node& node) {
    const std::span<const NodeId> operands = node.operands;
    switch (node.op) {
      case Op::next:
        next_[operands[0]] = operands[1];
        return;
      case Op::repeat:
        return close_loop(operands[0], made_[operands[1]]);
      case Op::when:
        return when(operands[0]);
      case Op::fail:
        return add_masked(region(operands[0]), operands[1],
                          {.kind = Kind::fail, .immediate = node.index(0)});
      case Op::store:
        return store(operands[0], node.index(0), node.index(1), operands[1]);
      case Op::attach:
        return attach(operands[0], node.index(0), operands.subspan(1));
      case Op::detach:
        if (!is_resource(node.index(0))) {
          return command(operands[0], MaskCommand::remove, node.index(0));
        }
        return add_masked(visit_, operands[0], {.kind = Kind::set_present, .term = node.index(0)});
      case Op::destroy:
        return command(operands[0], MaskCommand::destroy, 0);
      case Op::spawn:
        return record(region(operands[0]), operands[1], node.index(0), {node.immediates[1]},
                      operands.subspan(2));
      default:
        return record(visit_, operands[0], node.index(0), {node.immediates[1], -1}, {});
    }
  }

  const Program& program_;
  std::span<const TermShape> terms_;
  Module& module_;
  Steps steps_;
  Numbers numbers_;
  /// By node: the step of a boolean or a carry.
  std::vector<StepId> made_;
  /// By carry: its next value.
  std::vector<NodeId> next_;
  /// Two terms may name one definition, and its layout tells.
  std::set<const Layout*> written_;
  Region visit_;
  std::map<NodeId, Region> loops_;
  std::vector<StepId> writes_;
  bool may_fail_ = false;
};

}  // namespace

Lowered lower(const Program& program, std::span<const Facts> facts,
              std::span<const TermShape> terms, Path path, Module& module) {
  return Lowerer(program, facts, terms, path, module).run();
}

}  // namespace precept::compiler
