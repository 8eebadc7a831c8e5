#include "core/compiler/sequence.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace precept::compiler {
namespace {

using Item = Sequence::Item;
using Test = Sequence::Test;
using BlockId = std::uint32_t;
/// Effects are numbered in order. A time is the moment before the effect of that number.
using Time = std::uint32_t;

/// These bound the time that sequencing takes, and the depth of its blocks.
constexpr std::size_t max_tests = 48;
constexpr std::size_t max_candidate_branches = 8;
constexpr std::uint32_t max_select_depth = 200;
/// An arm of a `select` with this much work of its own gets a branch.
constexpr std::uint32_t least_branched_work = 6;
/// The cost that is assumed for a loop, whose passes are unknown.
constexpr std::uint32_t unknown_cost = 4000;

bool is_ordered(const Step& step) {
  return step.lanes == Lanes::none || step.kind == Kind::fetch || step.kind == Kind::invoke;
}

class Sequencer {
 public:
  explicit Sequencer(const Lowered& lowered)
      : steps_(lowered.steps),
        uses_(steps_.size()),
        ready_(steps_.size()),
        homes_(steps_.size()),
        places_(steps_.size()) {
    count_uses(lowered.effects);
    add_effects(0, lowered.effects);
    for (StepId id = 0; id < steps_.size(); ++id) {
      if (is_ordered(steps_[id])) continue;
      for (const StepId operand : steps_[id].operands) {
        ready_[id] = std::max(ready_[id], ready_[operand]);
      }
    }
  }

  Sequence run() && {
    for (auto id = static_cast<StepId>(steps_.size()); id-- > 0;) {
      for (const Place at : gather_uses(id)) place(id, at);
    }
    for (const Draft& draft : drafts_) {
      Sequence::Block& block = sequence_.blocks.emplace_back(
          Sequence::Block{draft.test, draft.is_loop, {}, draft.repeating, draft.ending});
      for (const auto& [time, items] : draft.items) {
        block.items.insert(block.items.end(), items.rbegin(), items.rend());
      }
    }
    return std::move(sequence_);
  }

 private:
  struct Draft {
    Test test = {};
    bool is_loop = false;
    BlockId parent = 0;
    std::uint32_t depth = 0;
    /// The innermost loop that it is or lies in, or 0.
    BlockId loop = 0;
    Time start = 0;
    Time end = 0;
    /// At one time, the last runs first.
    std::map<Time, std::vector<Item>> items = {};
    Sequence::Assignments repeating = {};
    Sequence::Assignments ending = {};
  };

  struct Place {
    BlockId block = 0;
    Time time = 0;
  };

  /// `mask ? first : second`, where the mask is a conjunction of `tests`.
  struct Choice {
    std::vector<Test> tests;
    StepId first;
    StepId second;
  };

  void count_uses(std::span<const StepId> effects) {
    std::vector<StepId> pending(effects.begin(), effects.end());
    while (!pending.empty()) {
      const StepId id = pending.back();
      pending.pop_back();
      if (uses_[id]++ != 0) continue;
      if (steps_[id].kind == Kind::result)
        results_.insert(static_cast<StepId>(steps_[id].immediate));
      pending.insert(pending.end(), steps_[id].operands.begin(), steps_[id].operands.end());
    }
  }

  /// Tests that hold together just if `whole` does, in the order of the source.
  [[nodiscard]] std::vector<Test> tests_of(Test whole) const {
    std::vector<Test> tests;
    std::vector<Test> pending{whole};
    for (std::size_t opened = 0; !pending.empty();) {
      const auto [mask, negated] = pending.back();
      pending.pop_back();
      const Step& step = steps_[mask];
      if (step.kind == Kind::widen || step.kind == Kind::narrow || step.is(Simd::bit_not)) {
        pending.push_back({step.operands[0], negated != step.is(Simd::bit_not)});
      } else if (step.is(negated ? Simd::bit_or : Simd::bit_and) && ++opened < max_tests) {
        pending.insert(pending.end(), {{step.operands[1], negated}, {step.operands[0], negated}});
      } else if (!steps_.is_boolean(mask, !negated) &&
                 std::ranges::count(tests, Test{mask, negated}) == 0) {
        tests.push_back({mask, negated});
      }
    }
    return tests;
  }

  /// Takes out the tests that hold throughout the block.
  void drop_known(std::vector<Test>& tests, BlockId block) const {
    for (; block != 0; block = drafts_[block].parent) std::erase(tests, drafts_[block].test);
  }

  void add(Place place, Item item) { drafts_[place.block].items[place.time].push_back(item); }

  BlockId open(Place place, Test test, bool is_loop = false) {
    const auto id = static_cast<BlockId>(drafts_.size());
    const Draft& parent = drafts_[place.block];
    drafts_.push_back({test, is_loop, place.block, parent.depth + 1, is_loop ? id : parent.loop,
                       place.time, place.time});
    add(place, {Item::What::block, id});
    if (!is_loop) use(test.mask, place);
    return id;
  }

  [[nodiscard]] Place before(BlockId block) const {
    return {drafts_[block].parent, drafts_[block].start};
  }

  /// The last place that comes before both on every path.
  [[nodiscard]] Place common(Place a, Place b) const {
    while (a.block != b.block) {
      Place& deeper = drafts_[a.block].depth > drafts_[b.block].depth ? a : b;
      deeper = before(deeper.block);
    }
    return {a.block, std::min(a.time, b.time)};
  }

  void use(StepId id, Place place) { places_[id].push_back(place); }

  /// Where to compute a value so that all its users have it. It is several places if one would come
  /// before an effect that the value needs, as when it is used both in a branch and after it.
  std::vector<Place> gather_uses(StepId id) {
    std::vector<Place> gathered;
    for (const Place place : std::exchange(places_[id], {})) {
      const auto sharer = std::ranges::find_if(gathered, [&](Place other) {
        return is_ordered(steps_[id]) || common(place, other).time >= ready_[id];
      });
      if (sharer == gathered.end()) {
        gathered.push_back(place);
      } else {
        *sharer = common(place, *sharer);
      }
    }
    return gathered;
  }

  /// Goes from the block of one effect to that of the next, within `scope`.
  BlockId enter(BlockId scope, BlockId last, std::vector<Test> tests) {
    drop_known(tests, scope);
    BlockId kept = last;
    for (BlockId block = last; block != scope; block = drafts_[block].parent) {
      if (std::ranges::count(tests, drafts_[block].test) == 0) kept = drafts_[block].parent;
    }
    drop_known(tests, kept);
    for (const Test test : tests) {
      kept = open({kept, now_}, test);
      branches_[test].push_back(kept);
    }
    return kept;
  }

  /// Goes on to the place of the next effect.
  Place advance(BlockId scope, BlockId last, std::vector<Test> tests) {
    const BlockId block = enter(scope, last, std::move(tests));
    return {block, now_++};
  }

  void extend_to_now(BlockId block, BlockId scope) {
    for (; block != scope; block = drafts_[block].parent) drafts_[block].end = now_;
  }

  /// An effect that leaves the visit gets a branch for each alternative of its last test, which is
  /// quicker than to compute whether any holds. Returns the last block.
  BlockId add_exit(BlockId scope, BlockId block, StepId id, std::vector<Test> tests) {
    const Test last = tests.back();
    for (const Test excluded : tests_of({last.mask, !last.negated})) {
      tests.back() = {excluded.mask, !excluded.negated};
      const Place place = advance(scope, block, tests);
      add(place, {Item::What::step, id});
      extend_to_now(block = place.block, scope);
    }
    return block;
  }

  /// Returns the block of the last.
  BlockId add_effects(BlockId scope, std::span<const StepId> effects) {
    BlockId block = scope;
    for (const StepId id : effects) {
      const Step& step = steps_[id];
      const StepId mask = step.operands[step.kind == Kind::loop ? 1 : 0];
      const bool unused = step.kind == Kind::fetch && uses_[id] == 1;
      if (step.kind != Kind::idle && (unused || steps_.is_boolean(mask, false))) continue;
      list(id);
      std::vector<Test> tests = tests_of({mask, step.kind == Kind::idle});
      if ((step.kind == Kind::retry || step.kind == Kind::fail) && !tests.empty()) {
        block = add_exit(scope, block, id, std::move(tests));
        continue;
      }
      const Place place = advance(scope, block, std::move(tests));
      homes_[id] = place;
      if (step.kind == Kind::commit) commit_ = {id, place.time};
      if (step.kind == Kind::loop) {
        add_loop(id, place);
      } else {
        add(place, {Item::What::step, id});
        for (const StepId operand : std::span(step.operands).subspan(1)) use(operand, place);
      }
      ready_[id] = now_;
      extend_to_now(block = place.block, scope);
    }
    return block;
  }

  /// The arm of any `select`s that the block's tests choose.
  [[nodiscard]] StepId settled(StepId id, BlockId block) const {
    for (Choice& choice : choices_of(id)) {
      drop_known(choice.tests, block);
      if (choice.tests.empty()) return settled(choice.first, block);
    }
    return id;
  }

  /// The next pass starts from within a branch, so that its carries do not wait for the test.
  void add_loop(StepId id, Place place) {
    const std::span<const StepId> operands = steps_[id].operands;
    const auto carried = static_cast<std::size_t>(steps_[id].immediate * 3);
    const BlockId body = open(place, {id}, true);
    const BlockId last = add_effects(body, operands.subspan(carried + 1));
    const bool walks_list = steps_[id].code != 0;
    if (!walks_list) {
      const Place again = advance(body, last, tests_of({operands[2], false}));
      add(again, {Item::What::repeat, body});
      extend_to_now(again.block, body);
      for (std::size_t at = 3; at < carried; at += 3) {
        const StepId next = settled(operands[at + 2], again.block);
        drafts_[body].repeating.emplace_back(operands[at], next);
        use(next, again);
      }
    }
    const Place end{body, now_++};
    for (std::size_t at = 3; at < carried; at += 3) {
      use(operands[at + 1], place);
      if (!walks_list && !results_.contains(operands[at])) continue;
      drafts_[body].ending.emplace_back(operands[at], operands[at + 2]);
      use(operands[at + 2], end);
    }
  }

  void list(StepId id) {
    const Kind kind = steps_[id].kind;
    sequence_.steps.push_back(id);
    sequence_.cost += kind == Kind::loop ? unknown_cost : kind == Kind::invoke ? 40 : 1;
  }

  [[nodiscard]] std::vector<Choice> choices_of(StepId id) const {
    const Step& step = steps_[id];
    const std::vector<StepId>& parts = step.operands;
    if (step.is(Simd::select)) {
      return {{tests_of({parts[2], false}), parts[0], parts[1]},
              {tests_of({parts[2], true}), parts[1], parts[0]}};
    }
    // The second operand matters only where the first does not settle it.
    if (is_mask(step.lanes) && (step.is(Simd::bit_and) || step.is(Simd::bit_or))) {
      return {{tests_of({parts[0], step.is(Simd::bit_or)}), parts[1],
               step.is(Simd::bit_or) ? Steps::always : Steps::never}};
    }
    return {};
  }

  void move(StepId id, StepId from, Place place) {
    add(place, {Item::What::move, id, from});
    use(from, place);
  }

  /// Assigns one arm before a branch that effects have made, and the other within it.
  bool joins_branch(StepId id, const Choice& choice, Place place) {
    for (const Test test : choice.tests) {
      const auto found = branches_.find(test);
      if (found == branches_.end()) continue;
      const auto& all = found->second;
      for (const BlockId inner :
           std::span(all).last(std::min(all.size(), max_candidate_branches))) {
        BlockId outer = inner;
        const auto belongs = [&] {
          return outer != 0 && std::ranges::count(choice.tests, drafts_[outer].test) != 0;
        };
        std::size_t count = 1;
        for (; count < choice.tests.size() && belongs(); ++count) outer = drafts_[outer].parent;
        if (!belongs() || drafts_[outer].parent != place.block || drafts_[outer].end > place.time ||
            ready_[choice.first] > drafts_[inner].end ||
            ready_[choice.second] > drafts_[outer].start) {
          continue;
        }
        move(id, choice.first, {inner, drafts_[inner].end});
        move(id, choice.second, before(outer));
        return true;
      }
    }
    return false;
  }

  /// Roughly the instructions that only this value needs. A check that may fail counts for much,
  /// since on a path that has no use for it, it would fail for nothing.
  [[nodiscard]] std::uint32_t own_work(StepId id, std::uint32_t depth = 0) const {
    const Step& step = steps_[id];
    if (uses_[id] > 1 || step.operands.empty() || is_ordered(step) || step.kind == Kind::result) {
      return 0;
    }
    const bool is_slow = step.kind == Kind::call || step.is(Simd::f64_div) ||
                         step.is(Simd::f64_sqrt) ||
                         (step.kind == Kind::checked && step.code > static_cast<int>(Op::multiply));
    std::uint32_t work = is_slow ? least_branched_work : 1;
    for (const StepId operand : step.operands) {
      if (depth < least_branched_work) work += own_work(operand, depth + 1);
    }
    return work;
  }

  void move_within(StepId id, const Choice& choice, Place place) {
    for (const Test test : choice.tests) place.block = open(place, test);
    move(id, choice.first, place);
  }

  bool assigns(StepId id, Place place) {
    std::vector<Choice> choices = choices_of(id);
    for (Choice& choice : choices) {
      drop_known(choice.tests, place.block);
      if (choice.tests.empty()) {
        move(id, choice.first, place);
        return true;
      }
      if (joins_branch(id, choice, place)) return true;
    }
    std::erase_if(choices, [&](const Choice& choice) {
      return own_work(choice.first) < least_branched_work;
    });
    if (choices.empty() || drafts_[place.block].depth > max_select_depth) return false;
    for (const Choice& choice : choices) move_within(id, choice, place);
    if (choices.size() == 1) move(id, choices[0].second, place);
    if (choices.size() == 2) add(place, {Item::What::zero, id});
    return true;
  }

  void place(StepId id, Place place) {
    const Step& step = steps_[id];
    if (step.kind == Kind::constant || step.kind == Kind::carry || step.kind == Kind::pass ||
        step.kind == Kind::loop) {
      return;
    }
    if (is_ordered(step)) {
      // Left alone, it would keep its value from an earlier pass, and a register with it.
      const Place home = homes_[id].value_or(place);
      const Place shared = common(place, home);
      if (!homes_[id] || shared.block != home.block) add(shared, {Item::What::zero, id});
      return;
    }
    for (BlockId loop = drafts_[place.block].loop; loop != 0; loop = drafts_[place.block].loop) {
      if (steps_[steps_[drafts_[loop].test.mask].operands[0]].scope <= step.scope) break;
      place = before(loop);
    }
    const bool is_early = id < commit_.first || (step.kind == Kind::load && step.operands.empty());
    if (is_early && place.time > commit_.second) place = {0, commit_.second};
    list(id);
    if (assigns(id, place)) return;
    add(place, {Item::What::step, id});
    for (const StepId operand : step.operands) use(operand, place);
  }

  const Steps& steps_;
  /// These four are by step: its users, when the effects that it needs are over, where it is if it
  /// is an effect, and where its users are.
  std::vector<std::uint32_t> uses_;
  std::vector<Time> ready_;
  std::vector<std::optional<Place>> homes_;
  std::vector<std::vector<Place>> places_;
  /// The carries that are read after their loops.
  std::set<StepId> results_;
  std::vector<Draft> drafts_{Draft{}};
  /// The blocks that effects have made, by their own test.
  std::map<Test, std::vector<BlockId>> branches_;
  std::pair<StepId, Time> commit_;
  Time now_ = 0;
  Sequence sequence_;
};

}  // namespace

Sequence sequence_steps(const Lowered& lowered) { return Sequencer(lowered).run(); }

}  // namespace precept::compiler
