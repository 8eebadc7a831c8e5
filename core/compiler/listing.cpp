#include "core/compiler/listing.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace precept::compiler {
namespace {

/// A branch around less work than this would lose more to mispredictions than it saves.
constexpr std::uint32_t least_skipped_cost = 24;
/// Whether a term is there tends to be the same for visit after visit, and takes no vector to find.
constexpr std::uint32_t least_skipped_by_presence = 4;
constexpr std::uint32_t record_call_cost = 40;
constexpr std::uint32_t locate_cost = 30;
constexpr std::uint32_t max_guard_depth = 8;
/// How far a branch looks ahead for steps of its own.
constexpr std::size_t max_passed_over = 32;

std::uint32_t cost_of(const Step& step, std::uint32_t width) {
  const std::uint32_t registers = is_wide(step.lanes) && width > 1 ? 2 : 1;
  switch (step.kind) {
    case Kind::call:
    case Kind::loop:
      return 400;
    case Kind::record:
      return record_call_cost + (static_cast<std::uint32_t>(step.operands.size()) * width);
    case Kind::locate:
      return locate_cost * width;
    case Kind::lookup:
    case Kind::member:
    case Kind::peek:
    case Kind::per_lane:
      return width > 1 ? 8 : 1;
    case Kind::lanewise:
      for (const Simd slow : {Simd::f32_div, Simd::f64_div, Simd::f32_sqrt, Simd::f64_sqrt}) {
        if (step.is(slow)) return (width > 1 ? 12 : 6) * registers;
      }
      return step.is(Simd::select) ? 2 * registers : registers;
    default:
      return registers;
  }
}

/// Conditions, as a path in a tree. A step's value is needed only in lanes where all of its
/// guard's conditions hold.
struct Guard {
  std::uint32_t parent = 0;
  std::uint32_t depth = 0;
  StepId mask = 0;
  bool negated = false;
  /// The first position at which all of the conditions have been computed.
  std::uint32_t ready = 0;
  std::vector<std::uint32_t> children = {};
};

constexpr std::uint32_t unguarded = 0;
constexpr std::uint32_t unset = ~0U;

class Lister {
 public:
  Lister(const Lowered& lowered, std::uint32_t width)
      : steps_(lowered.steps),
        width_(width),
        positions_(steps_.size(), unset),
        uses_(steps_.size()),
        step_guards_(steps_.size(), unset) {
    const auto writes_memory = [&](StepId id) {
      return steps_[id].kind == Kind::store || steps_[id].kind == Kind::set_present;
    };
    for (const StepId effect : lowered.effects) {
      if (!writes_memory(effect)) place(effect);
      for (const StepId operand : steps_[effect].operands) place(operand);
    }
    for (const StepId effect : lowered.effects) place(effect);
  }

  Listing run() && {
    for (std::size_t position = order_.size(); position-- > 0;) guard_operands(order_[position]);
    Listing listing;
    std::vector<std::vector<StepId>> by_scope(visit_scope + 1);
    for (const StepId id : order_) {
      const Scope scope = steps_[id].scope;
      if (scope >= by_scope.size()) by_scope.resize(scope + 1);
      by_scope[scope].push_back(id);
      if (scope != frame_scope) listing.cost += cost_of(steps_[id], width_);
      if (steps_[id].kind == Kind::record) listing.record_cost += cost_of(steps_[id], width_);
    }
    for (const std::vector<StepId>& ids : by_scope) listing.lines.push_back(lines_of(ids, 0));
    listing.steps = std::move(order_);
    return listing;
  }

 private:
  /// Places `root` after all that it needs, depth first, which keeps few values live at a time.
  void place(StepId root) {
    struct Visiting {
      StepId id;
      std::size_t operands_done;
    };
    std::vector<Visiting> stack{{root, 0}};
    while (!stack.empty()) {
      auto& [id, done] = stack.back();
      const std::vector<StepId>& operands = steps_[id].operands;
      if (positions_[id] != unset) {
        stack.pop_back();
      } else if (done == operands.size()) {
        positions_[id] = static_cast<std::uint32_t>(order_.size());
        order_.push_back(id);
      } else {
        // A select's mask is its last operand, and must be known before its arms.
        const std::size_t next = steps_[id].is(Simd::select) ? (done + 2) % 3 : done;
        ++done;
        stack.push_back({operands[next], 0});
      }
    }
  }

  std::uint32_t child(std::uint32_t parent, StepId mask, bool negated) {
    const auto is_same = [&](std::uint32_t guard) {
      return guards_[guard].mask == mask && guards_[guard].negated == negated;
    };
    if (guards_[parent].depth == max_guard_depth) return parent;
    for (std::uint32_t above = parent; above != unguarded; above = guards_[above].parent) {
      if (is_same(above)) return parent;
    }
    for (const std::uint32_t sibling : guards_[parent].children) {
      if (is_same(sibling)) return sibling;
    }
    const auto guard = static_cast<std::uint32_t>(guards_.size());
    guards_[parent].children.push_back(guard);
    guards_.push_back({parent, guards_[parent].depth + 1, mask, negated,
                       std::max(guards_[parent].ready, positions_[mask] + 1)});
    return guard;
  }

  /// `guard`, and `mask` or its negation too.
  std::uint32_t narrowed(std::uint32_t guard, StepId mask, bool negated, std::uint32_t depth = 0) {
    const Step& step = steps_[mask];
    if (depth < max_guard_depth) {
      if (step.kind == Kind::widen || step.kind == Kind::narrow || step.is(Simd::bit_not)) {
        return narrowed(guard, step.operands[0], negated != step.is(Simd::bit_not), depth + 1);
      }
      if (step.is(negated ? Simd::bit_or : Simd::bit_and)) {
        return narrowed(narrowed(guard, step.operands[0], negated, depth + 1), step.operands[1],
                        negated, depth + 1);
      }
    }
    // The masks of a group and of a loop's running lanes are never empty.
    const bool no_use =
        step.kind == Kind::active || step.kind == Kind::carry || step.kind == Kind::constant;
    return no_use ? guard : child(guard, mask, negated);
  }

  [[nodiscard]] std::uint32_t common(std::uint32_t a, std::uint32_t b) const {
    while (a != b) {
      std::uint32_t& deeper = guards_[a].depth > guards_[b].depth ? a : b;
      deeper = guards_[deeper].parent;
    }
    return a;
  }

  std::uint32_t guard_of_operand(const Step& step, std::uint32_t guard, std::size_t operand) {
    if (step.is(Simd::select) && operand < 2)
      return narrowed(guard, step.operands[2], operand == 1);
    if (is_mask(step.lanes) && operand == 1 && (step.is(Simd::bit_and) || step.is(Simd::bit_or))) {
      return narrowed(guard, step.operands[0], step.is(Simd::bit_or));
    }
    // An effect may run without its branch, so its mask must be right in every lane.
    return step.lanes == Lanes::none && operand == 0 ? unguarded : guard;
  }

  /// All of the step's users have been seen, so its own guard is settled.
  void guard_operands(StepId id) {
    const Step& step = steps_[id];
    std::uint32_t guard = step_guards_[id];
    if (step.lanes == Lanes::none) {
      const bool masked = step.kind == Kind::store || step.kind == Kind::record;
      guard = masked ? narrowed(unguarded, step.operands[0], false) : unguarded;
    }
    while (guards_[guard].ready > positions_[id]) guard = guards_[guard].parent;
    step_guards_[id] = guard;
    for (std::size_t i = 0; i < step.operands.size(); ++i) {
      const StepId operand = step.operands[i];
      const bool nearby = steps_[operand].scope == step.scope && step.scope != frame_scope;
      const std::uint32_t wanted = nearby ? guard_of_operand(step, guard, i) : unguarded;
      std::uint32_t& found = step_guards_[operand];
      found = found == unset ? wanted : common(found, wanted);
      ++uses_[operand];
    }
  }

  /// The first `depth` conditions of a guard, if it has as many.
  [[nodiscard]] std::uint32_t prefix(std::uint32_t guard, std::uint32_t depth) const {
    while (guards_[guard].depth > depth) guard = guards_[guard].parent;
    return guards_[guard].depth == depth ? guard : unguarded;
  }

  /// For a `select` that takes one arm in every lane when `guard`'s branch is skipped, that arm.
  std::optional<StepId> arm_outside(StepId id, std::uint32_t guard) {
    const Step& step = steps_[id];
    const std::uint32_t depth = guards_[guard].depth;
    if (!step.is(Simd::select) || guards_[step_guards_[id]].depth >= depth) return std::nullopt;
    for (const std::size_t arm : {0U, 1U}) {
      if (prefix(guard_of_operand(step, step_guards_[id], arm), depth) == guard) {
        return step.operands[1 - arm];
      }
    }
    return std::nullopt;
  }

  /// Takes the branch of `guard` that starts at `ids[0]`: the values that it guards and the selects
  /// that end it, as far as nothing else has to come between. Returns their places in `ids`.
  std::vector<std::size_t> gather_branch(std::span<const StepId> ids, std::uint32_t guard) {
    std::vector<std::size_t> places;
    std::set<StepId> taken;
    std::set<StepId> passed_over;
    for (std::size_t place = 0; place < ids.size() && passed_over.size() < max_passed_over;
         ++place) {
      const StepId id = ids[place];
      const Step& step = steps_[id];
      const std::optional<StepId> outside = arm_outside(id, guard);
      const bool belongs = outside ? !taken.contains(*outside)
                                   : prefix(step_guards_[id], guards_[guard].depth) == guard;
      const auto is_passed_over = [&](StepId operand) { return passed_over.contains(operand); };
      // Effects keep their order, and a step's guard may test a mask that is not its operand.
      const bool can_move =
          passed_over.empty() ||
          (step.lanes != Lanes::none && std::ranges::none_of(step.operands, is_passed_over) &&
           guards_[step_guards_[id]].ready <= positions_[ids[0]]);
      (belongs && can_move ? taken : passed_over).insert(id);
      if (belongs && can_move) places.push_back(place);
    }
    return places;
  }

  Line branch_of(const std::vector<StepId>& ids, std::uint32_t guard) {
    Line branch{guards_[guard].mask, guards_[guard].negated, lines_of(ids, guards_[guard].depth)};
    std::map<StepId, std::uint32_t> uses_inside;
    for (const StepId id : ids) {
      for (const StepId operand : steps_[id].operands) ++uses_inside[operand];
    }
    for (const StepId id : ids) {
      if (uses_inside[id] < uses_[id]) branch.outputs.push_back({id, arm_outside(id, guard)});
    }
    return branch;
  }

  /// The guards of `ids` agree in their first `depth` conditions.
  std::vector<Line> lines_of(std::vector<StepId> ids, std::uint32_t depth) {
    std::vector<Line> lines;
    for (std::span<StepId> rest = ids; !rest.empty();) {
      const std::uint32_t guard = prefix(step_guards_[rest[0]], depth + 1);
      std::vector<StepId> members;
      std::uint32_t cost = 0;
      const auto places =
          guard == unguarded ? std::vector<std::size_t>{} : gather_branch(rest, guard);
      for (const std::size_t place : places) {
        members.push_back(rest[place]);
        cost += cost_of(steps_[rest[place]], width_);
      }
      const bool is_cheap = width_ == 1 && steps_.tests_column(guards_[guard].mask);
      if (cost < (is_cheap ? least_skipped_by_presence : least_skipped_cost)) {
        lines.push_back({rest[0]});
        rest = rest.subspan(1);
        continue;
      }
      for (std::size_t member = 0; member < places.size(); ++member) {
        const auto found = rest.begin() + static_cast<std::ptrdiff_t>(places[member]);
        std::rotate(rest.begin() + static_cast<std::ptrdiff_t>(member), found, found + 1);
      }
      rest = rest.subspan(members.size());
      lines.emplace_back(branch_of(members, guard)).cost = cost;
    }
    return lines;
  }

  const Steps& steps_;
  std::uint32_t width_;
  std::vector<StepId> order_;
  /// These three are by step.
  std::vector<std::uint32_t> positions_;
  std::vector<std::uint32_t> uses_;
  std::vector<std::uint32_t> step_guards_;
  std::vector<Guard> guards_{Guard{}};
};

}  // namespace

Listing list_steps(const Lowered& lowered, std::uint32_t width) {
  return Lister(lowered, width).run();
}

}  // namespace precept::compiler
