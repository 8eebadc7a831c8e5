#include "core/compiler/lower.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/compiler/accesses.hpp"
#include "core/compiler/byte_tests.hpp"
#include "core/compiler/fold_operands.hpp"
#include "core/compiler/formulas.hpp"
#include "core/compiler/inputs.hpp"
#include "core/compiler/lookups.hpp"
#include "core/compiler/numbers.hpp"

namespace precept::compiler {
namespace {

/// The visit, or a loop.
struct Region {
  Scope scope = visit_scope;
  /// The lanes that take part in this pass.
  StepId running = 0;
  /// For a loop: its step, the lanes that enter it and that go on, and its variables.
  StepId step = 0;
  StepId entering = 0;
  StepId continuing = 0;
  StepId pass = 0;
  std::vector<NodeId> carries = {};
  bool closed = false;
  std::vector<StepId> effects = {};
};

class Lowerer {
 public:
  Lowerer(const Program& program, std::span<const Facts> facts, const Folds& folds,
          const Target& target, Module& module)
      : program_(program),
        facts_(facts),
        folds_(folds),
        target_(target),
        module_(module),
        numbers_(program, facts, steps_, target.width() > 1),
        inputs_(program, target, steps_),
        made_(program.size()),
        next_(program.size()) {
    visit_.running = inputs_.resources_allow();
    if (target.path == Path::masked) visit_.running = steps_.both(active(), visit_.running);
  }

  Lowered run() && {
    for (NodeId id = 0; id < program_.size(); ++id) {
      const Node& node = program_[id];
      if (node.type == 'n') lower_number(node, id);
      if (node.type == 'n' && target_.sequential) numbers_.prefer_integer(id);
      if (node.type == 'b') made_[id] = lower_boolean(node, id);
      if (const auto fold = folds_.stores.find(id); fold != folds_.stores.end()) {
        lower_fold(node, fold->second.op);
      } else if (node.type == 'e') {
        lower_effect(node, id);
      }
      if (node.op == Op::loop) open_loop(node, id);
      if (node.op == Op::when && target_.phase == Phase::condition) {
        writes_ = {steps_.unique({.kind = Kind::keep,
                                  .scope = visit_scope,
                                  .operands = {steps_.fit(visit_.running, Lanes::mask32)}})};
        break;
      }
    }
    if (target_.sequential) commit();
    visit_.effects.insert(visit_.effects.end(), writes_.begin(), writes_.end());
    return {std::move(steps_), std::move(visit_.effects)};
  }

 private:
  StepId active() {
    return steps_.value({.kind = Kind::active, .lanes = Lanes::mask32, .scope = visit_scope});
  }

  /// The lanes of `region` in which `condition` holds, without those that repeat a tuple.
  StepId counted_lanes(const Region& region, NodeId condition) {
    const StepId mask = steps_.both(region.running, made_[condition]);
    return target_.path == Path::gathered ? steps_.both(active(), mask) : mask;
  }

  Region& region(NodeId scope) { return program_[scope].op == Op::loop ? loops_[scope] : visit_; }

  StepId index(NodeId id, std::size_t count) {
    return steps_.confine(numbers_.position(id), count);
  }

  StepId read(const Node& node) {
    const bool in_list = node.op == Op::item || node.op == Op::item_element;
    const bool in_array = node.immediates.size() == 3 && node.index(2) > 1;
    if (target_.in_lookup(node.index(0))) {
      return lookup_read(
          steps_, target_, {node.index(0), node.index(1)},
          inputs_.lanes_of(node.index(0), node.index(1)), numbers_.in(Lanes::f64, node.operands[0]),
          in_array ? std::optional(index(node.operands.back(), node.index(2))) : std::nullopt);
    }
    return inputs_.field(node.index(0), node.index(1),
                         in_list ? numbers_.in(Lanes::i32, node.operands[0]) : Inputs::none,
                         in_array ? index(node.operands.back(), node.index(2)) : Inputs::none);
  }

  StepId lookup(const Node& node, const Facts& facts) {
    const StepId entry = index(node.operands[0], node.immediates.size());
    if (target_.sequential && facts.fits_i32()) {
      return steps_.value({.kind = Kind::peek,
                           .lanes = Lanes::i32,
                           .code = static_cast<std::uint8_t>(Storage::i32),
                           .immediate = module_.integer_table(node.immediates),
                           .operands = {steps_.shift(Simd::i32_shl, entry, 2)}});
    }
    return steps_.value({.kind = Kind::lookup,
                         .lanes = Lanes::f64,
                         .immediate = module_.table(node.immediates),
                         .operands = {steps_.shift(Simd::i32_shl, entry, 3)}});
  }

  void lower_number(const Node& node, NodeId id) {
    switch (node.op) {
      case Op::field:
      case Op::element:
      case Op::item:
      case Op::item_element:
        return numbers_.define(id, read(node));
      case Op::length:
        return numbers_.define(id, inputs_.length(node.index(0)));
      case Op::spawned:
        return numbers_.define(
            id, inputs_.spawned(node.index(0), numbers_.in(Lanes::f64, node.operands[0])));
      case Op::random:
        return numbers_.define(id, random_formula(steps_, inputs_.stream(),
                                                  numbers_.in(Lanes::i32, node.operands[0])));
      case Op::lookup:
        return numbers_.define(id, lookup(node, facts_[id]));
      case Op::position:
        return numbers_.define(id, numbers_.position(node.operands[0]));
      case Op::list_start:
      case Op::list_units: {
        const Scope scope = target_.layout.visit == Visit::independent ? frame_scope : visit_scope;
        return numbers_.define(
            id, list_step(node.op, numbers_.in(Lanes::i32, node.operands[0]), scope, steps_));
      }
      case Op::peek: {
        Step step = access_step(node, facts_[id], numbers_, steps_);
        // An earlier visit may have changed the memory.
        step.scope = visit_scope;
        return numbers_.define(id, steps_.value(std::move(step)));
      }
      case Op::load:
      case Op::call:
        return numbers_.define(id,
                               add_ordered(node, access_step(node, facts_[id], numbers_, steps_)));
      case Op::pass:
        return numbers_.define(id, steps_.broadcast(region(node.operands[0]).pass));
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
      case Op::speculating:
        // `specialise` leaves none, so this is a condition that is run alone.
        return steps_.boolean(false);
      case Op::present:
        return inputs_.present(node.index(0), Inputs::none);
      case Op::item_present:
        if (target_.in_lookup(node.index(0))) {
          return lookup_has(steps_, target_, node.index(0),
                            numbers_.in(Lanes::f64, node.operands[0]));
        }
        return inputs_.present(node.index(0), numbers_.in(Lanes::i32, node.operands[0]));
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
        break;
    }
    const std::optional<StepId> bytes =
        target_.path == Path::bytes ? lower_byte_test(node, program_, target_, numbers_, steps_)
                                    : std::nullopt;
    return bytes ? *bytes : numbers_.test(node);
  }

  /// A number or boolean in `lanes`.
  StepId value_in(Lanes lanes, NodeId id) {
    return is_mask(lanes) ? steps_.fit(made_[id], lanes) : numbers_.in(lanes, id);
  }

  void open_loop(const Node& node, NodeId id) {
    Region& outer = region(node.operands[0]);
    Region loop{.scope = static_cast<Scope>(visit_scope + 1 + loops_.size())};
    loop.entering = steps_.both(outer.running, made_[node.operands[1]]);
    loop.continuing =
        steps_.unique({.kind = Kind::carry, .lanes = Lanes::mask32, .scope = loop.scope});
    loop.running = target_.width() == 1 ? steps_.boolean(true) : loop.continuing;
    loop.pass = steps_.unique({.kind = Kind::pass, .lanes = Lanes::word, .scope = loop.scope});
    if (node.index(0) != 0) {
      loop.effects = {steps_.unique({.kind = Kind::spend,
                                     .immediate = node.index(0),
                                     .scope = loop.scope,
                                     .operands = {loop.running}})};
    }
    loops_[id] = std::move(loop);
  }

  StepId carry(NodeId id, Lanes lanes) {
    Region& loop = region(program_[id].operands[0]);
    loop.carries.push_back(id);
    made_[id] = steps_.unique({.kind = Kind::carry, .lanes = lanes, .scope = loop.scope});
    return made_[id];
  }

  StepId result(NodeId carry) {
    const Region& loop = region(program_[carry].operands[0]);
    const Lanes lanes = steps_[made_[carry]].lanes;
    const StepId last = steps_.value(
        {.kind = Kind::result, .lanes = lanes, .immediate = made_[carry], .operands = {loop.step}});
    // A sequence sets the carries only of a loop that it enters.
    if (!target_.sequential) return last;
    return steps_.select(loop.entering, last, value_in(lanes, program_[carry].operands[1]));
  }

  /// The passes of a loop that walks a list are positions in the list, or else 0, which is always
  /// readable.
  void trust_positions(const Region& loop, std::uint32_t list) {
    for (StepId id = loop.pass; id < steps_.size(); ++id) {
      Step step = steps_[id];
      if (step.kind != Kind::member || step.term != list || step.operands[0] != loop.pass) continue;
      step.code = 1;
      steps_.replace(id, std::move(step));
    }
  }

  /// The first carry is the mask of running lanes. A lane that has left keeps its other carries.
  void close_loop(NodeId id, NodeId again) {
    Region& loop = region(id);
    Region& outer = region(program_[id].operands[0]);
    const std::optional<std::uint32_t> list = walked_list(program_, id, again);
    const StepId going_on =
        list ? loop.continuing : steps_.fit(steps_.both(loop.running, made_[again]), Lanes::mask32);
    std::vector<StepId> operands{loop.continuing, steps_.fit(loop.entering, Lanes::mask32),
                                 going_on};
    if (list) trust_positions(loop, *list);
    // Lanes that enter together then leave together, and nothing reads the others' carries.
    const bool in_step = list && steps_[made_[program_[id].operands[1]]].scope == frame_scope;
    const StepId moving = in_step ? steps_.boolean(true) : loop.running;
    for (const NodeId carry : loop.carries) {
      const StepId held = made_[carry];
      const Lanes lanes = steps_[held].lanes;
      const StepId next = steps_.select(moving, value_in(lanes, next_[carry]), held);
      operands.insert(operands.end(), {held, value_in(lanes, program_[carry].operands[1]),
                                       is_mask(lanes) ? steps_.fit(next, lanes) : next});
    }
    operands.push_back(loop.pass);
    operands.insert(operands.end(), loop.effects.begin(), loop.effects.end());
    loop.step = steps_.unique({.kind = Kind::loop,
                               .code = list.has_value(),
                               .term = list.value_or(0),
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

  /// Adds `step` for a node whose first operands are a scope and a condition.
  StepId add_ordered(const Node& node, Step step) {
    Region& own = region(node.operands[0]);
    step.operands.insert(step.operands.begin(), steps_.both(own.running, made_[node.operands[1]]));
    step.scope = own.scope;
    may_fail_ = true;
    const StepId effect = steps_.unique(std::move(step));
    add_effect(own, effect);
    return effect;
  }

  void commit() {
    if (std::exchange(committed_, true)) return;
    add_effect(visit_, steps_.unique({.kind = Kind::commit,
                                      .scope = visit_scope,
                                      .operands = {steps_.boolean(true)}}));
  }

  [[nodiscard]] bool implies(StepId mask, StepId other, std::uint32_t depth = 0) const {
    const Step& step = steps_[mask];
    const bool passes_on =
        step.is(Simd::bit_and) || step.kind == Kind::widen || step.kind == Kind::narrow;
    return mask == other ||
           (passes_on && depth < 6 &&
            std::ranges::any_of(
                step.operands, [&](StepId part) { return implies(part, other, depth + 1); }));
  }

  /// A term in a `follow` that has no target takes no commands.
  StepId where_reached(StepId mask, std::uint32_t term) {
    const std::uint32_t parent = target_.terms[term].parent;
    if (parent == no_term || target_.terms[parent].subject != Subject::follow) return mask;
    const StepId reached = inputs_.present(parent, Inputs::none);
    return implies(mask, reached) ? mask : steps_.both(reached, mask);
  }

  /// Adds `step` as an effect of the lanes of `region` in which `condition` holds.
  void add_masked(Region& region, NodeId condition, Step step) {
    StepId mask = step.kind == Kind::record ? counted_lanes(region, condition)
                                            : steps_.both(region.running, made_[condition]);
    if (step.kind != Kind::fail) mask = where_reached(mask, step.term);
    if (steps_.is_boolean(mask, false)) return;
    const Lanes lanes = step.kind == Kind::store ? steps_[step.operands[0]].lanes : Lanes::i32;
    // A visit that starts again can take back its records, but no other command.
    const bool writes = step.kind == Kind::store || step.kind == Kind::set_present ||
                        (step.kind == Kind::command && target_.sequential);
    may_fail_ = may_fail_ || step.kind == Kind::fail;
    step.operands.insert(step.operands.begin(), steps_.fit(mask, lanes));
    step.scope = region.scope;
    const StepId effect = steps_.unique(std::move(step));
    if (writes && !committed_) return writes_.push_back(effect);
    add_effect(region, effect);
  }

  void store(NodeId condition, std::uint32_t term, std::uint32_t field, NodeId value,
             StepId element = Inputs::none, Region* within = nullptr) {
    Step step{.kind = Kind::store, .term = term, .immediate = field};
    step.operands = {numbers_.in(inputs_.lanes_of(term, field), value)};
    if (element != Inputs::none) step.operands.push_back(element);
    add_masked(within != nullptr ? *within : visit_, condition, std::move(step));
  }

  void lower_fold(const Node& store, Op op) {
    const Storage storage = field_of(target_.terms[store.index(0)], store.index(1)).storage;
    FoldOperands operands(folds_, facts_, made_, numbers_, steps_);
    const StepId nothing = operands.identity(store.operands[1], op, storage,
                                             inputs_.lanes_of(store.index(0), store.index(1)));
    const StepId mask = counted_lanes(visit_, store.operands[0]);
    if (steps_.is_boolean(mask, false)) return;
    const StepId operand =
        operands.operand(store.operands[1], fold_instruction(op, storage), nothing);
    add_effect(visit_, steps_.unique({.kind = Kind::fold,
                                      .code = static_cast<std::uint8_t>(op),
                                      .term = store.index(0),
                                      .immediate = store.index(1),
                                      .scope = visit_scope,
                                      .operands = {mask, steps_.select(mask, operand, nothing)}}));
  }

  void detach(NodeId condition, std::uint32_t term) {
    if (target_.in_cell(term)) {
      return add_masked(visit_, condition, {.kind = Kind::set_present, .term = term});
    }
    const bool destroys = target_.terms[term].subject == Subject::entity;
    command(condition, destroys ? MaskCommand::destroy : MaskCommand::remove, term);
  }

  void command(NodeId condition, MaskCommand command, std::uint32_t term) {
    add_masked(visit_, condition,
               {.kind = Kind::command, .code = static_cast<std::uint8_t>(command), .term = term});
  }

  /// `rest` follows the key in the record, and `values` follow that.
  void record(Region& region, NodeId condition, std::uint32_t term,
              std::initializer_list<double> rest, std::span<const NodeId> values) {
    Step step{.kind = Kind::record, .term = term};
    step.operands.push_back(steps_.widen(Simd::f64_from_i32, inputs_.key()));
    for (const double word : rest) step.operands.push_back(steps_.real(Lanes::f64, word));
    const bool emits = target_.terms[term].subject == Subject::emits;
    for (const NodeId value : values) {
      const std::size_t place = step.operands.size();
      const bool is_event_field = emits && place > record_header_size;
      step.operands.push_back(numbers_.as_stored(
          is_event_field ? field_of(target_.terms[term], place - record_header_size - 1).storage
                         : Storage::f64,
          value));
    }
    add_masked(region, condition, std::move(step));
  }

  void attach(NodeId condition, std::uint32_t term, std::span<const NodeId> fields) {
    if (target_.in_cell(term)) {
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

  void lower_effect(const Node& node, NodeId id) {
    const std::span<const NodeId> operands = node.operands;
    switch (node.op) {
      case Op::next:
        next_[operands[0]] = operands[1];
        return;
      case Op::repeat:
        return close_loop(operands[0], operands[1]);
      case Op::when:
        if (target_.phase != Phase::body) when(operands[0]);
        return;
      case Op::fail:
        return add_masked(region(operands[0]), operands[1],
                          {.kind = Kind::fail, .immediate = node.index(0)});
      case Op::store:
        return store(operands[0], node.index(0), node.index(1), operands[1]);
      case Op::attach:
        return attach(operands[0], node.index(0), operands.subspan(1));
      case Op::store_element:
        return store(operands[0], node.index(0), node.index(1), operands[2],
                     node.index(2) > 1 ? index(operands[1], node.index(2)) : Inputs::none);
      case Op::update_element:
        return store(operands[1], node.index(0), node.index(1), operands[3],
                     node.index(2) > 1 ? index(operands[2], node.index(2)) : Inputs::none,
                     &region(operands[0]));
      case Op::put:
        add_ordered(node, access_step(node, facts_[id], numbers_, steps_));
        return;
      case Op::retry:
        add_ordered(node, {.kind = Kind::retry});
        return;
      case Op::commit:
        return commit();
      case Op::detach:
        return detach(operands[0], node.index(0));
      case Op::spawn:
        return record(region(operands[0]), operands[1], node.index(0), {node.immediates[1]},
                      operands.subspan(2));
      default:
        return record(visit_, operands[0], node.index(0), {node.immediates[1], -1}, {});
    }
  }

  const Program& program_;
  std::span<const Facts> facts_;
  const Folds& folds_;
  const Target& target_;
  Module& module_;
  Steps steps_;
  Numbers numbers_;
  Inputs inputs_;
  /// By node: the step of a boolean or a carry.
  std::vector<StepId> made_;
  /// By carry: its next value.
  std::vector<NodeId> next_;
  Region visit_;
  std::map<NodeId, Region> loops_;
  std::vector<StepId> writes_;
  bool may_fail_ = false;
  bool committed_ = false;
};

}  // namespace

Lowered lower(const Program& program, std::span<const Facts> facts, const Folds& folds,
              const Target& target, Module& module) {
  return Lowerer(program, facts, folds, target, module).run();
}

}  // namespace precept::compiler
