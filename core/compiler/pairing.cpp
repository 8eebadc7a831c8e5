#include "core/compiler/pairing.hpp"

#include <algorithm>

namespace precept::compiler {
namespace {

/// These bound the time that the search takes.
constexpr std::size_t max_paired_steps = 2000;
constexpr std::size_t max_paired_carries = 24;
constexpr int max_likeness_depth = 6;
/// Less than this would not repay the shuffles.
constexpr int least_likeness = 3;

class Pairer {
 public:
  explicit Pairer(Steps& steps) : steps_(steps) {}

  void pair_carries(StepId loop) {
    for (std::size_t first = 0; first < carry_count(loop) && first < max_paired_carries; ++first) {
      int best = least_likeness - 1;
      std::size_t ends[2] = {};
      for (std::size_t second = first + 1; second < std::min(carry_count(loop), max_paired_carries);
           ++second) {
        for (const auto& [low, high] : {std::pair(first, second), std::pair(second, first)}) {
          const int found = carry_likeness(loop, low, high);
          if (found <= best) continue;
          best = found;
          ends[0] = low;
          ends[1] = high;
        }
      }
      if (best >= least_likeness) merge_carries(loop, ends[0], ends[1]);
    }
  }

  void pair_stores(StepId first, StepId second) {
    const auto stored = [&](StepId store) {
      const StepId value = steps_[store].operands[1];
      return steps_[value].kind == Kind::narrow ? steps_[value].operands[0] : value;
    };
    if (steps_[first].kind != Kind::store || steps_[second].kind != Kind::store) return;
    if (likeness(stored(first), stored(second), 0) >= least_likeness) {
      pack(stored(first), stored(second));
    }
  }

  /// Turns a sum such as `x * x + y * y` into that of a vector's lanes, once x and y share one.
  void pair_addends(StepId id) {
    if (!steps_[id].is(Simd::f64_add)) return;
    for (const std::size_t first : {0U, 1U}) {
      const StepId low = steps_[id].operands[first];
      const StepId high = steps_[id].operands[1 - first];
      if (!are_lanes_of_one(low, high) && !are_made_of_lanes(low, high)) continue;
      const StepId both = pack(low, high);
      Step sum = steps_[id];
      sum.operands = {both,
                      steps_.value({.kind = Kind::swap, .lanes = Lanes::f64, .operands = {both}})};
      return steps_.replace(id, std::move(sum));
    }
  }

 private:
  [[nodiscard]] bool are_made_of_lanes(StepId low, StepId high) const {
    return steps_[low].kind == Kind::lanewise && are_alike(low, high) &&
           std::ranges::equal(steps_[low].operands, steps_[high].operands,
                              [&](StepId a, StepId b) { return are_lanes_of_one(a, b); });
  }

  [[nodiscard]] std::size_t carry_count(StepId loop) const { return steps_[loop].immediate; }
  /// Part 0 is the carry, 1 its first value and 2 its next.
  [[nodiscard]] StepId part_of(StepId loop, std::size_t carry, std::size_t part) const {
    return steps_[loop].operands[(carry * 3) + part];
  }

  [[nodiscard]] bool are_lanes_of_one(StepId low, StepId high) const {
    const Step& a = steps_[low];
    const Step& b = steps_[high];
    return a.kind == Kind::spread && b.kind == Kind::spread && a.operands == b.operands &&
           a.immediate < b.immediate;
  }

  /// Whether one instruction can do the work of both.
  [[nodiscard]] bool are_alike(StepId low, StepId high) const {
    const Step& a = steps_[low];
    const Step& b = steps_[high];
    if (a.kind != b.kind || a.code != b.code || a.scope != b.scope || a.lanes != b.lanes)
      return false;
    if (a.kind == Kind::lookup) {
      return a.operands == b.operands && a.immediate + sizeof(double) == b.immediate;
    }
    return a.kind == Kind::lanewise && is_wide(a.lanes);
  }

  /// Roughly the instructions saved by packing the two.
  [[nodiscard]] int likeness(StepId low, StepId high, int depth) const {
    if (low == high) return 0;
    if (are_lanes_of_one(low, high) || (low == seed_.first && high == seed_.second)) return 1;
    if (!are_alike(low, high))
      return std::max(steps_[low].scope, steps_[high].scope) < scope_ ? 0 : -1;
    int sum = 1;
    for (std::size_t i = 0; depth < max_likeness_depth && i < steps_[low].operands.size(); ++i) {
      sum += likeness(steps_[low].operands[i], steps_[high].operands[i], depth + 1);
    }
    return sum;
  }

  int carry_likeness(StepId loop, std::size_t low, std::size_t high) {
    seed_ = {part_of(loop, low, 0), part_of(loop, high, 0)};
    for (const StepId carry : {seed_.first, seed_.second}) {
      if (steps_[carry].lanes != Lanes::f64 || steps_[carry].code == packed) return 0;
    }
    scope_ = steps_[seed_.first].scope;
    const int found = likeness(part_of(loop, low, 2), part_of(loop, high, 2), 0);
    scope_ = visit_scope;
    return found;
  }

  [[nodiscard]] bool depends(StepId user, StepId used) const {
    std::vector<bool> seen(steps_.size());
    std::vector<StepId> open{user};
    while (!open.empty() && !seen[used]) {
      const StepId id = open.back();
      open.pop_back();
      for (const StepId operand : steps_[id].operands) {
        if (!seen[operand]) open.push_back(operand);
        seen[operand] = true;
      }
    }
    return seen[used];
  }

  void become_lane(StepId id, StepId vector, std::uint32_t lane) {
    steps_.replace(id, {.kind = Kind::spread,
                        .lanes = steps_[id].lanes,
                        .immediate = lane,
                        .scope = steps_[id].scope,
                        .operands = {vector}});
  }

  /// A step with `low` in one lane and `high` in the other.
  StepId pack(StepId low, StepId high) {
    if (low == high) return low;
    if (are_lanes_of_one(low, high)) return steps_[low].operands[0];
    if (!are_alike(low, high) || depends(low, high) || depends(high, low)) {
      return steps_.value(
          {.kind = Kind::pair, .lanes = steps_[low].lanes, .operands = {low, high}});
    }
    Step both = steps_[low];
    if (both.kind == Kind::lookup) both.kind = Kind::lookup_two;
    for (std::size_t i = 0; i < both.operands.size(); ++i) {
      both.operands[i] = pack(both.operands[i], steps_[high].operands[i]);
    }
    const StepId vector = steps_.unique(std::move(both));
    become_lane(low, vector, 0);
    become_lane(high, vector, 1);
    return vector;
  }

  void merge_carries(StepId loop, std::size_t low, std::size_t high) {
    const StepId carries[] = {part_of(loop, low, 0), part_of(loop, high, 0)};
    const StepId carry = steps_.unique({.kind = Kind::carry,
                                        .lanes = Lanes::f64,
                                        .code = packed,
                                        .scope = steps_[carries[0]].scope});
    const StepId result = steps_.value(
        {.kind = Kind::result, .lanes = Lanes::f64, .immediate = carry, .operands = {loop}});
    for (std::uint32_t lane = 0; lane < 2; ++lane) {
      become_lane(carries[lane], carry, lane);
      for (StepId id = 0; id < steps_.size(); ++id) {
        if (steps_[id].kind == Kind::result && steps_[id].immediate == carries[lane]) {
          become_lane(id, result, lane);
        }
      }
    }
    const StepId triple[] = {carry, pack(part_of(loop, low, 1), part_of(loop, high, 1)),
                             pack(part_of(loop, low, 2), part_of(loop, high, 2))};
    Step merged = steps_[loop];
    std::ranges::copy(triple, &merged.operands[std::min(low, high) * 3]);
    const auto dropped =
        merged.operands.begin() + static_cast<std::ptrdiff_t>(std::max(low, high) * 3);
    merged.operands.erase(dropped, dropped + 3);
    --merged.immediate;
    steps_.replace(loop, std::move(merged));
  }

  /// The code of a carry that holds two.
  static constexpr std::uint8_t packed = 1;

  Steps& steps_;
  /// The two carries being weighed, and the scope in which a shuffle then costs something.
  std::pair<StepId, StepId> seed_;
  Scope scope_ = visit_scope;
};

}  // namespace

void pair_lanes(Lowered& lowered) {
  Steps& steps = lowered.steps;
  if (steps.size() > max_paired_steps) return;
  Pairer pairer(steps);
  for (StepId id = 0; id < steps.size(); ++id) {
    if (steps[id].kind == Kind::loop) pairer.pair_carries(id);
  }
  for (std::size_t i = 1; i < lowered.effects.size(); ++i) {
    pairer.pair_stores(lowered.effects[i - 1], lowered.effects[i]);
  }
  for (StepId id = 0; id < steps.size(); ++id) pairer.pair_addends(id);
}

}  // namespace precept::compiler
