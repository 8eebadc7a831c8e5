#include "core/combine/combiner.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace precept {
namespace {

void demand(bool holds, const char* message) {
  if (!holds) throw_error(ErrorCode::invalid_argument, message);
}

}  // namespace

[[gnu::cold]] Combiner::Combiner(std::span<const Members> lists,
                                 std::span<const Constraint> constraints, OperandSource& source)
    : members_(lists.begin(), lists.end()), lists_(lists.size() + 1) {
  members_.emplace_back();
  for (std::uint32_t list = 0; list < lists.size(); ++list) {
    if (lists[list].each) loops_.push_back(list);
    lists_[list].depth = lists[list].each ? loops_.size() : lists.size() + 1;
  }
  if (loops_.empty()) loops_.push_back(resources());

  // Each `nearest` gets a search of its own, and so does each other pair of lists. A search has all
  // the constraints between its two lists.
  for (const Constraint& constraint : constraints) {
    const auto [first, second] = sides_of(constraint, source);
    demand(first == second || lists_[first].depth != lists_[second].depth,
           "Two `all` lists cannot be combined with each other.");
    const auto ranking_of = [&](const Constraint& some) {
      const auto* near = std::get_if<Near>(&some);
      return near != nullptr && near->nearest != 0 && first != second ? near : nullptr;
    };
    const Near* const ranking = ranking_of(constraint);
    const bool first_is_inner = lists_[first].depth > lists_[second].depth;
    const bool second_asks = first_is_inner && ranking == nullptr;
    Criteria criteria{second_asks ? second : first, second_asks ? first : second, first == second};
    bool is_covered = false;
    for (const Constraint& other : constraints) {
      const std::array sides = sides_of(other, source);
      if (sides != std::array{first, second} && sides != std::array{second, first}) continue;
      criteria.add(other, sides[0] != criteria.asking);
      is_covered |= &other < &constraint || ranking_of(other) != nullptr;
    }
    if (is_covered && ranking == nullptr) continue;
    if (criteria.is_unary) criteria.asking = resources();
    List& inner = lists_[first_is_inner ? first : second];
    inner.searches.emplace_back(std::move(criteria), ranking, first_is_inner && !second_asks);
    inner.depends_on = std::max(inner.depends_on, lists_[inner.searches.back().outer()].depth);
  }

  // An `all` list is in the order of the first `near` that names it.
  for (std::uint32_t list = 0; list < lists.size(); ++list) {
    if (lists[list].each || lists_[list].searches.empty()) continue;
    narrowed_.push_back(list);
    const auto ordering = std::ranges::find_if(constraints, [&](const Constraint& constraint) {
      return std::holds_alternative<Near>(constraint) && sides_of(constraint, source)[1] == list;
    });
    if (ordering == constraints.end()) continue;
    for (Search& search : lists_[list].searches) search.order_by(std::get<Near>(*ordering));
  }
}

[[gnu::cold]] std::array<std::uint32_t, 2> Combiner::sides_of(const Constraint& constraint,
                                                              OperandSource& source) const {
  const auto list_of = [&](FieldRef field) {
    return std::min(source.operand(field).list, resources());
  };
  if (const auto* same = std::get_if<Same>(&constraint)) {
    return {list_of(same->first), list_of(same->second)};
  }
  if (const auto* pair = std::get_if<Distinct>(&constraint)) {
    const auto list_named = [&](std::uint32_t term) -> std::uint32_t {
      const auto end = members_.end() - 1;
      return std::ranges::find(members_.begin(), end, term, &Members::term) - members_.begin();
    };
    const std::uint32_t first = list_named(pair->first);
    const std::uint32_t second = list_named(pair->second);
    demand(first != second && first != resources() && second != resources(),
           "`distinct` must name two different lists.");
    const std::uint32_t kind = members_[first].kind;
    demand(kind == members_[second].kind && kind != unrelated_members,
           "`distinct` must name two lists of entities, or two of one event.");
    return {first, second};
  }
  const Near& near = std::get<Near>(constraint);
  const std::size_t axes = near.first.size();
  demand((axes == 2 || axes == 3) && near.second.size() == axes,
         "Both sides of `near` must have two coordinates, or both three.");
  const std::uint32_t first = list_of(near.first[0]);
  const std::uint32_t second = list_of(near.second[0]);
  for (std::size_t axis = 1; axis < axes; ++axis) {
    demand(list_of(near.first[axis]) == first && list_of(near.second[axis]) == second,
           "The coordinates of one side of `near` must be in one list.");
  }
  const auto* field = std::get_if<FieldRef>(&near.radius);
  const std::uint32_t radius = field != nullptr ? list_of(*field) : resources();
  demand(second != resources(), "The second side of `near` must be in a list.");
  demand(members_[first].each || first == second,
         "An `all` list can only be the second side of `near`.");
  demand(radius == first || radius == second || radius == resources(),
         "The radius of `near` must be on one of its sides, or in a resource.");
  return {first, second};
}

void Combiner::build(std::span<const Members> lists, OperandSource& source, Executor& executor,
                     CombineHints hints) {
  barren_ = true;
  scan_ = nullptr;
  scratches_.resize(executor.threads());
  for (SearchScratch& scratch : scratches_) scratch.kept.clear();
  std::ranges::copy(lists, members_.begin());
  count_up_to(positions_, std::ranges::max(members_, {}, &Members::count).count);
  for (Members& members : members_) {
    if (members.each && members.count == 0) return;
    members.positions = positions_.data();
  }
  for (std::uint32_t index = 0; index < lists_.size(); ++index) {
    List& list = lists_[index];
    double searches = 1;
    for (const std::uint32_t outer : std::span(loops_).first(list.depends_on)) {
      searches *= members_[outer].count;
    }
    const bool may_scan = hints.any_order && loops_.size() == 1 && narrowed_.size() == 1 &&
                          list.searches.size() == 1 && lists_[loops_[0]].searches.empty();
    for (Search& search : list.searches) {
      search.build(members_, source, searches, hints.lazy && members_[index].each);
      if (index == resources() && !search.passes(0, 0)) return;
      if (may_scan && index == narrowed_[0] && search.scan_by_place()) scan_ = &search;
      const bool will_test = list.searches.size() > 1 || index == loops_[0];
      if (scan_ == nullptr) search.tabulate(executor, scratches_, hints.parallel, will_test);
    }
  }
  barren_ = false;
}

bool Combiner::remove(std::uint32_t slot) {
  bool removed = false;
  for (const std::uint32_t list : loops_) {
    for (Search& search : lists_[list].searches) {
      if (!search.finds_in_windows() || members_[list].kind != entity_members) continue;
      const std::span slots(members_[list].keys, members_[list].count);
      const auto found = std::ranges::lower_bound(slots, slot);
      if (found == slots.end() || *found != slot) continue;
      search.remove(found - slots.begin());
      removed = true;
    }
  }
  return removed;
}

void Combiner::describe(Indexes& indexes) const {
  if (barren_) return;
  indexes.add(IndexKind::neighbour_scan, scan_ != nullptr);
  for (const List& list : lists_) {
    for (const Search& search : list.searches) search.describe(indexes);
  }
}

}  // namespace precept
