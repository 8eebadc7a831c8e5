#include "core/combine/combine_cursor.hpp"

#include <algorithm>

namespace precept {
namespace {

/// A lazy search lists this many members at first, and this many times as many in each window.
constexpr std::uint32_t window_growth = 8;
/// Narrowed lists are copied up to this length in all, so that they stay in the cache.
constexpr std::size_t most_copied_members = 2048;

}  // namespace

[[gnu::cold]] CombineCursor::CombineCursor(const Combiner& combiner)
    : combiner_(combiner), loops_(combiner.lists_.size()) {
  batch_.members.resize(combiner.loops_.size());
  batch_.narrowed.resize(combiner.narrowed_.size());
}

void CombineCursor::start(std::uint32_t first, std::uint32_t last, const std::uint32_t* order) {
  depth_ = combiner_.barren_ || first == last ? 0 : 1;
  if (depth_ == 0) return;
  for (Loop& loop : loops_) loop.is_stale = true;
  const std::uint32_t list = combiner_.loops_[0];
  loops_[list].rest = {(order != nullptr ? order : combiner_.positions_.data()) + first,
                       last - first};
}

CombineCursor::Loop& CombineCursor::search(std::uint32_t list, std::uint32_t window) {
  Loop& loop = loops_[list];
  const Members& members = combiner_.members_[list];
  const std::vector<Search>& searches = combiner_.lists_[list].searches;
  if (searches.empty()) loop.found = {members.positions, members.count};
  if (searches.empty() || (!loop.is_stale && window == 0)) return loop;

  const auto outer_of = [&](const Search& search) { return loops_[search.outer()].member; };
  const Search& cheapest = *std::ranges::min_element(
      searches, {}, [&](const Search& search) { return search.cost(outer_of(search)); });
  loop.is_stale = cheapest.finds_in_windows();
  loop.window = 0;
  if (cheapest.finds_in_windows()) {
    const std::uint32_t size = std::min(std::max(window, window_growth), members.count);
    const std::uint32_t from = window != 0 ? loop.resume : 0;
    loop.found = cheapest.find_first(outer_of(cheapest), from, size, loop.buffer, scratch_);
    if (loop.found.size() == size) loop.window = size;
    if (loop.found.size() == size) loop.resume = loop.found.back() + 1;
  } else {
    loop.found = cheapest.find(outer_of(cheapest), loop.buffer, scratch_);
  }
  if (searches.size() == 1) return loop;

  if (loop.buffer.size() < loop.found.size()) loop.buffer.resize(loop.found.size());
  std::size_t count = 0;
  for (const std::uint32_t member : loop.found) {
    loop.buffer[count] = member;
    count += std::ranges::all_of(searches, [&](const Search& other) {
      return &other == &cheapest || other.passes(outer_of(other), member);
    });
  }
  const std::span kept(loop.buffer.data(), count);
  const auto ordered = std::ranges::find_if(searches, &Search::has_own_order);
  if (ordered != searches.end() && !cheapest.has_own_order()) {
    ordered->sort(outer_of(*ordered), kept, scratch_);
  }
  loop.found = kept;
  return loop;
}

inline bool CombineCursor::may_take(std::uint32_t member) const {
  const std::uint32_t list = combiner_.loops_[depth_ - 1];
  if (depth_ == 1) {
    return std::ranges::all_of(combiner_.lists_[list].searches,
                               [&](const Search& search) { return search.passes(0, member); });
  }
  const Members& own = combiner_.members_[list];
  return own.kind != entity_members ||
         std::ranges::none_of(std::span(combiner_.loops_).first(depth_ - 1), [&](auto outer) {
           const Members& other = combiner_.members_[outer];
           return other.kind == own.kind && other.keys[loops_[outer].member] == own.keys[member];
         });
}

void CombineCursor::take(std::uint32_t member) {
  ++scratch_.work;
  loops_[combiner_.loops_[depth_ - 1]].member = member;
  for (std::size_t list = 0; list < loops_.size(); ++list) {
    loops_[list].is_stale |= combiner_.lists_[list].depends_on >= depth_;
  }
}

bool CombineCursor::reach_last_loop() {
  while (depth_ != 0) {
    const std::uint32_t list = combiner_.loops_[depth_ - 1];
    Loop& loop = loops_[list];
    if (loop.rest.empty() && loop.window != 0) {
      loop.rest = search(list, loop.window * window_growth).found;
    } else if (loop.rest.empty()) {
      --depth_;
    } else if (depth_ == combiner_.loops_.size()) {
      return true;
    } else {
      const std::uint32_t member = loop.rest.front();
      loop.rest = loop.rest.subspan(1);
      if (!may_take(member)) continue;
      take(member);
      const std::uint32_t next = combiner_.loops_[depth_];
      Loop& inner = search(next);
      inner.rest = inner.found;
      // An empty list stays so until a list that it depends on has moved.
      const bool is_empty = inner.found.empty() && inner.window == 0;
      depth_ = is_empty ? combiner_.lists_[next].depends_on : depth_ + 1;
    }
  }
  return false;
}

void CombineCursor::add_from_table(std::uint32_t capacity) {
  const std::vector<std::uint32_t>& lists = combiner_.loops_;
  if (lists.size() != 2 || !combiner_.lists_[lists[0]].searches.empty()) return;
  const std::vector<Search>& searches = combiner_.lists_[lists[1]].searches;
  if (searches.size() != 1 || searches[0].outer() != lists[0]) return;
  const Partners* const table = searches[0].table();
  if (table == nullptr) return;
  const auto [outers, inners] = std::array{batch_.members[0].data(), batch_.members[1].data()};
  Partners askers = loops_[lists[0]].rest;
  std::uint32_t count = batch_.count;
  for (; !askers.empty(); askers = askers.subspan(1)) {
    const std::uint32_t asker = askers.front();
    const Partners partners = table[asker];
    if (partners.size() > capacity - count) break;
    std::uint32_t copied = 0;
    do {
      store_vector(outers + count + copied, four_of(asker));
      store_vector(inners + count + copied, load_vector<FourInts>(partners.data() + copied));
      copied += 4;
    } while (copied < partners.size());
    count += partners.size();
  }
  loops_[lists[0]].rest = askers;
  batch_.count = count;
}

Combinations& CombineCursor::next(std::uint32_t capacity) {
  const std::vector<std::uint32_t>& lists = combiner_.loops_;
  const std::vector<std::uint32_t>& narrowed = combiner_.narrowed_;
  Loop& last = loops_[lists.back()];
  std::uint32_t* const column = batch_.members.back().data();
  batch_.count = 0;
  scratch_.kept.clear();
  for (std::size_t copied = 0;
       batch_.count < capacity && copied < most_copied_members && reach_last_loop();) {
    const std::uint32_t first = batch_.count;
    Partners taken = last.rest.first(std::min<std::size_t>(last.rest.size(), capacity - first));
    if (const Search* search = combiner_.scan_) {
      batch_.count = search->scan(taken.front(), {batch_.narrowed[0].data(), taken.size()},
                                  loops_[narrowed[0]].buffer);
      std::copy_n(search->scanned().members() + taken.front(), batch_.count, column);
      last.rest = last.rest.subspan(batch_.count);
      break;
    }
    if (!narrowed.empty()) taken = taken.first(1);
    last.rest = last.rest.subspan(taken.size());
    for (const std::uint32_t member : taken) {
      column[batch_.count] = member;
      batch_.count += may_take(member) ? 1 : 0;
    }
    if (batch_.count == first) continue;
    for (std::size_t each = 0; each + 1 < lists.size(); ++each) {
      std::fill_n(&batch_.members[each][first], batch_.count - first, loops_[lists[each]].member);
    }
    if (!narrowed.empty()) take(column[first]);
    for (std::size_t index = 0; index < narrowed.size(); ++index) {
      const Loop& list = search(narrowed[index]);
      const bool will_change = list.found.data() == list.buffer.data();
      batch_.narrowed[index][first] = will_change ? scratch_.kept.copy(list.found) : list.found;
      copied += will_change ? list.found.size() : 0;
    }
    // The visits may make the next window needless.
    if (last.window != 0) break;
    if (last.rest.empty() && narrowed.empty()) add_from_table(capacity);
  }
  return batch_;
}

std::uint32_t CombineCursor::skip(std::uint32_t kept) {
  if (depth_ != combiner_.loops_.size()) return 0;
  depth_ = kept;
  return loops_[combiner_.loops_.back()].rest.size();
}

}  // namespace precept
