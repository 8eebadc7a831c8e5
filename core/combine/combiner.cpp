#include "core/combine/combiner.hpp"

#include <algorithm>

#include "core/combine/join_plan.hpp"

namespace precept {

Combiner::Combiner() : plan_(std::make_unique<JoinPlan>()) {}
Combiner::Combiner(Combiner&&) noexcept = default;
Combiner& Combiner::operator=(Combiner&&) noexcept = default;
Combiner::~Combiner() = default;

void Combiner::build(std::span<const Members> lists, std::span<const Constraint> constraints,
                     OperandSource& source) {
  plan_->build(lists, constraints, source);
}

std::uint32_t Combiner::outer_count() const {
  return plan_->loops.size() > 1 ? plan_->lists[plan_->loops[1]].members.count : 1;
}

bool Combiner::narrows(std::uint32_t list) const {
  return plan_->lists[list].narrowed && !plan_->lists[list].members.each;
}

bool Combiner::prepare_sweep(Sweep& sweep) const {
  const std::vector<JoinPlan::List>& lists = plan_->lists;
  if (plan_->barren || plan_->loops.size() != 2 ||
      std::ranges::count(lists, true, &JoinPlan::List::narrowed) != 1) {
    return false;
  }
  const JoinPlan::List& narrowed = *std::ranges::find(lists, true, &JoinPlan::List::narrowed);
  return !narrowed.members.each &&
         narrowed.search.prepare_sweep(plan_->loops[1], outer_count(), sweep);
}

std::uint64_t Combiner::work() const { return plan_->work(); }

/// Where a cursor is in a plan's loops.
struct alignas(64) JoinState {
  struct List {
    /// The last search's result, if the list is narrowed, and the clock when it was made.
    std::vector<std::uint32_t> found;
    std::uint32_t count = 0;
    std::uint64_t found_at = 0;
    /// For an `each`, the places still to visit, in `found` or else in the whole list, and the
    /// clock when it last moved.
    std::uint32_t next = 0;
    std::uint32_t end = 0;
    std::uint64_t moved_at = 0;
  };

  const JoinPlan* plan = nullptr;
  std::uint64_t edition = 0;
  std::vector<List> lists;
  std::vector<std::uint32_t> choice;
  SearchScratch scratch;
  std::uint64_t clock = 0;
  /// The part of the first `each` to visit.
  MemberRange outer;
  /// How many loops are open. The innermost of them moves next.
  std::uint32_t open_loops = 0;

  /// Brings a narrowed list's `found` up to date with the lists that it depends on.
  List& search(std::uint32_t index) {
    const JoinPlan::List& planned = plan->lists[index];
    List& list = lists[index];
    if (list.found_at < lists[plan->loops[planned.depends_on]].moved_at) {
      list.count = planned.search.find(choice.data(), list.found, scratch);
      list.found_at = clock;
    }
    return list;
  }

  /// Opens the next loop. If that is empty whatever some open ones choose, closes those instead.
  void open() {
    const std::uint32_t index = plan->loops[open_loops];
    const JoinPlan::List& planned = plan->lists[index];
    List& list = planned.narrowed ? search(index) : lists[index];
    if (!planned.narrowed) list.count = planned.members.count;
    if (list.count == 0) {
      open_loops = planned.depends_on + 1;
      return;
    }

    const auto place_of = [&](std::uint32_t member) {
      if (!planned.narrowed) return std::min(member, list.count);
      const std::uint32_t* found = list.found.data();
      return static_cast<std::uint32_t>(std::lower_bound(found, found + list.count, member) -
                                        found);
    };
    list.next = open_loops == 1 ? place_of(outer.first) : 0;
    list.end = open_loops == 1 ? place_of(outer.last) : list.count;
    ++open_loops;
  }

  /// Whether an outer loop has already chosen the entity that the innermost has.
  [[nodiscard]] bool repeats_entity() const {
    const std::uint32_t index = plan->loops[open_loops - 1];
    const Members& own = plan->lists[index].members;
    if (own.kind != entity_members) return false;
    for (std::uint32_t depth = 1; depth + 1 < open_loops; ++depth) {
      const std::uint32_t other = plan->loops[depth];
      const Members& members = plan->lists[other].members;
      if (members.kind == entity_members &&
          members.keys[choice[other]] == own.keys[choice[index]]) {
        return true;
      }
    }
    return false;
  }

  bool advance() {
    while (open_loops != 0) {
      const std::uint32_t index = plan->loops[open_loops - 1];
      List& list = lists[index];
      if (list.next >= list.end) {
        --open_loops;
        continue;
      }
      const std::uint32_t place = list.next++;
      if (open_loops > 1) {
        choice[index] = plan->lists[index].narrowed ? list.found[place] : place;
        list.moved_at = ++clock;
        ++scratch.work;
        if (open_loops > 2 && repeats_entity()) continue;
      }
      if (open_loops == plan->loops.size()) return true;
      open();
    }
    return false;
  }
};

CombineCursor::CombineCursor() : state_(std::make_unique<JoinState>()) {}
CombineCursor::CombineCursor(CombineCursor&&) noexcept = default;
CombineCursor& CombineCursor::operator=(CombineCursor&&) noexcept = default;
CombineCursor::~CombineCursor() = default;

void CombineCursor::start(const Combiner& combiner, std::uint32_t first, std::uint32_t last) {
  JoinState& state = *state_;
  const JoinPlan& plan = *combiner.plan_;
  state.open_loops = 0;
  if (plan.barren || first >= std::min(last, combiner.outer_count())) return;

  const std::uint32_t resources = plan.resources();
  if (state.edition != plan.edition) {
    state.edition = 0;
    if (state.lists.size() < plan.lists.size()) state.lists.resize(plan.lists.size());
    state.choice.assign(plan.lists.size(), 0);
    members_ = state.choice.data();
    // Every result so far is now out of date.
    state.lists[resources].moved_at = ++state.clock;
    state.plan = &plan;
    state.edition = plan.edition;
  }
  state.outer = {first, last};
  state.lists[resources].next = 0;
  state.lists[resources].end = plan.lists[resources].narrowed ? state.search(resources).count : 1;
  state.open_loops = 1;
}

bool CombineCursor::next() { return state_->advance(); }

std::span<const std::uint32_t> CombineCursor::order(std::uint32_t list) {
  JoinState::List& searched = state_->search(list);
  if (searched.count == 0) searched.found[0] = 0;
  return {searched.found.data(), searched.count};
}

std::uint64_t CombineCursor::work() const { return state_->scratch.work; }

}  // namespace precept
