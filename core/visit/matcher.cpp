#include "core/visit/matcher.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <string>
#include <utility>

#include "core/error.hpp"

namespace precept {
namespace {

constexpr std::size_t copied_records_per_part = 4096;
/// Narrowed lists are gathered up to this length in all, so that they stay in the cache.
constexpr std::size_t most_gathered_members = 2048;
constexpr std::uint32_t spare_members = 4;

}  // namespace

[[gnu::cold]] Matcher::Matcher(RuleParts& rule, std::vector<Constraint> constraints,
                               std::unique_ptr<VisitOrder> order)
    : rule_(rule),
      plan_(rule.plan),
      constraints_(std::move(constraints)),
      threads_(rule.context.executor.threads()),
      combines_(!rule.mode.custom_combine &&
                (!constraints_.empty() || plan_.each_lists.size() > 1)),
      operands_(rule.context.state.store, plan_, rule.lists),
      members_(rule.lists.size()),
      order_(std::move(order)) {
  if (rule.mode.custom_combine && (!constraints_.empty() || order_ || plan_.each_lists.empty())) {
    plan_.refuse("chooses its own combinations, so it needs an each, and no constraint or order");
  }
  if (combines_) {
    // The lists are empty, so this does no more than check the constraints.
    try {
      combine();
    } catch (const Error& error) {
      plan_.refuse((std::string("has a constraint that does not fit. ") + error.what()).c_str());
    }
    for (std::uint32_t list = 0; list < rule.lists.size(); ++list) {
      if (combiner_.narrows(list)) narrowed_.push_back(list);
    }
    if (!order_ || !order_->needs_all_members()) {
      pruner_.emplace(rule.context, plan_, rule.lists, constraints_);
    }
  }
  views_.resize(narrowed_.size());
  constexpr std::size_t column = Combinations::capacity + spare_members;
  for (Progress& own : threads_) {
    own.members.resize(plan_.each_lists.size() * column);
    for (std::size_t each = 0; each < plan_.each_lists.size(); ++each) {
      own.found.members.push_back(&own.members[each * column]);
    }
    own.found.narrowed.resize(narrowed_.size());
    for (auto& lists : own.found.narrowed) lists.resize(column);
  }
}

void Matcher::combine() {
  for (std::size_t list = 0; list < members_.size(); ++list) {
    members_[list] = rule_.lists[list]->members();
  }
  // Skipped combinations still count towards the numbers that `Random` goes by.
  const bool lazy = rule_.mode.visit == Visit::immediate && !plan_.uses_random;
  combiner_.build(members_, constraints_, operands_, lazy);
}

bool Matcher::start() {
  const std::optional<std::uint64_t> last_edition = std::exchange(edition_, std::nullopt);
  operands_.start();
  if (pruner_) pruner_->prune(operands_);
  if (combines_ && std::ranges::any_of(plan_.each_lists, [&](std::uint32_t list) {
        return rule_.lists[list]->count() == 0;
      })) {
    rule_.take_snapshots();
    start_count_ = 0;
    return false;
  }
  std::uint64_t edition = 0;
  for (const std::uint32_t list : plan_.each_lists) {
    rule_.lists[list]->list_members();
    edition += rule_.lists[list]->edition();
  }
  rule_.take_snapshots();
  start_count_ = plan_.each_lists.empty() ? 1 : rule_.own_list().count();

  bool changed = edition != last_edition || !narrowed_.empty() || rule_.mode.custom_combine;
  if (order_) changed |= order_->update(rule_.own_list(), changed);
  if (combines_) changed |= operands_.take_changes();
  if (combines_ && changed) {
    combine();
    const bool in_any_order = rule_.mode.keyed_by_slot && rule_.mode.visit == Visit::independent &&
                              !rule_.kernel.traits().main_thread_only;
    scan_ = in_any_order ? combiner_.scan_in_any_order() : nullptr;
    if (scan_ == nullptr) combiner_.tabulate(rule_.context.executor, rule_.hints.parallel);
  }
  for (std::size_t index = 0; index < narrowed_.size(); ++index) {
    views_[index] = rule_.lists[narrowed_[index]]->view();
  }
  if (scan_ != nullptr) copy_in_scan_order();
  edition_ = edition;
  return !changed;
}

void Matcher::copy_in_scan_order() {
  const std::size_t width = plan_.lists[narrowed_.front()].record_width;
  const double* const records = views_.front().records;
  const std::span<const std::uint32_t> sites = scan_->sites();
  scanned_records_.resize(sites.size() * width);
  const auto parts = static_cast<std::uint32_t>(1 + (sites.size() / copied_records_per_part));
  rule_.context.executor.split(parts, sites.size() * width, [&](std::uint32_t part, std::uint32_t) {
    const std::size_t first = part * copied_records_per_part;
    double* out = scanned_records_.data() + (first * width);
    for (const std::uint32_t member :
         sites.subspan(first, std::min(copied_records_per_part, sites.size() - first))) {
      // A loop of single doubles would become a slow call.
      const double* const record = records + (member * width);
      for (std::size_t word = 0; word + 1 < width; word += 2) {
        std::memcpy(out + word, record + word, 2 * sizeof(double));
      }
      if (width % 2 != 0) out[width - 1] = record[width - 1];
      out += width;
    }
  });
  views_.front().records = scanned_records_.data();
}

void Matcher::choose(Frame& overview) {
  chosen_.clear();
  check_status(rule_.kernel.kernel().combine(overview, chosen_));
  const std::vector<std::uint32_t>& eaches = plan_.each_lists;
  bool fits = chosen_.size() % eaches.size() == 0;
  for (std::size_t index = 0; index < chosen_.size(); ++index) {
    fits &= chosen_[index] < rule_.lists[eaches[index % eaches.size()]]->count();
  }
  if (!fits) {
    throw Error(ErrorCode::rule_failed,
                "a combination does not have one member of every each list");
  }
  start_count_ = static_cast<std::uint32_t>(chosen_.size() / eaches.size());
}

void Matcher::open(std::uint32_t thread, std::uint32_t first, std::uint32_t last) {
  Progress& own = threads_[thread];
  own.next = first;
  own.last = last;
  own.scanned = {};
  if (combines_)
    own.cursor.start(combiner_, first, last, order_ ? order_->order().data() : nullptr);
}

Combinations& Matcher::next(std::uint32_t thread, std::uint32_t capacity) {
  Progress& own = threads_[thread];
  own.found.count = own.found.passed_over = 0;
  if (rule_.mode.custom_combine) {
    next_chosen(own, capacity);
  } else if (!combines_) {
    next_in_order(own, capacity);
  } else if (scan_ != nullptr) {
    next_scanned(own, capacity);
  } else if (narrowed_.empty() && !plan_.each_lists.empty()) {
    own.found.count = own.cursor.fill(own.found.members, capacity);
  } else {
    next_one_by_one(own, capacity);
  }
  return own.found;
}

void Matcher::next_in_order(Progress& own, std::uint32_t capacity) const {
  const std::uint32_t count = own.found.count = std::min(capacity, own.last - own.next);
  const std::uint32_t first = std::exchange(own.next, own.next + count);
  if (order_) {
    std::copy_n(order_->order().data() + first, count, own.members.data());
  } else if (!own.members.empty()) {
    std::iota(own.members.data(), own.members.data() + count, first);
  }
}

bool Matcher::repeats_entity(const std::uint32_t* members) const {
  const std::vector<std::uint32_t>& eaches = plan_.each_lists;
  const auto slot_in = [&](std::size_t each) -> std::optional<Slot> {
    if (plan_.lists[eaches[each]].source != Source::entities) return std::nullopt;
    return rule_.lists[eaches[each]]->keys()[members[each]];
  };
  for (std::size_t second = 1; second < eaches.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      if (slot_in(first) && slot_in(first) == slot_in(second)) return true;
    }
  }
  return false;
}

void Matcher::next_chosen(Progress& own, std::uint32_t capacity) const {
  Combinations& found = own.found;
  const std::size_t width = plan_.each_lists.size();
  for (; own.next < own.last && found.count < capacity; ++own.next) {
    const std::uint32_t* const members = &chosen_[own.next * width];
    if (repeats_entity(members)) {
      if (found.count != 0) return;
      ++found.passed_over;
      continue;
    }
    for (std::size_t each = 0; each < width; ++each) {
      found.members[each][found.count] = members[each];
    }
    ++found.count;
  }
}

void Matcher::next_scanned(Progress& own, std::uint32_t capacity) const {
  if (own.scanned.empty() && own.next < own.last) {
    own.scanned = scan_->list(own.next, own.last, own.scan);
  }
  std::uint32_t* const members = own.found.members.front();
  std::span<const std::uint32_t>* const lists = own.found.narrowed.front().data();
  std::span<const std::uint32_t> words = own.scanned;
  std::uint32_t count = 0;
  for (; !words.empty() && count < capacity; words = words.subspan(2 + words[1]), ++count) {
    members[count] = words[0];
    lists[count] = words.subspan(2, words[1]);
  }
  own.scanned = words;
  own.found.count = count;
}

void Matcher::next_one_by_one(Progress& own, std::uint32_t capacity) const {
  Combinations& found = own.found;
  own.orders.clear();
  while (found.count < capacity && own.orders.size() < most_gathered_members && own.cursor.next()) {
    for (std::size_t each = 0; each < found.members.size(); ++each) {
      found.members[each][found.count] = own.cursor.member(plan_.each_lists[each]);
    }
    for (std::size_t index = 0; index < narrowed_.size(); ++index) {
      const std::span<const std::uint32_t> order = own.cursor.order(narrowed_[index]);
      own.orders.insert(own.orders.end(), order.begin(), order.end());
      found.narrowed[index][found.count] = order;
    }
    ++found.count;
  }
  // The copies have stopped moving.
  const std::uint32_t* next = own.orders.data();
  for (std::uint32_t combination = 0; combination < found.count; ++combination) {
    for (auto& lists : found.narrowed) {
      lists[combination] = {next, lists[combination].size()};
      next += lists[combination].size();
    }
  }
}

std::uint32_t Matcher::skip(std::uint32_t thread, std::uint32_t kept) {
  return combines_ && !plan_.uses_random ? threads_[thread].cursor.skip(kept) : 0;
}

void Matcher::remove(Slot slot) {
  if (!combines_) return;
  for (const std::uint32_t list : plan_.each_lists) {
    if (!combiner_.is_lazy(list) || plan_.lists[list].source != Source::entities) continue;
    const std::span<const Slot> slots = rule_.lists[list]->keys();
    const auto found = std::ranges::lower_bound(slots, slot);
    if (found == slots.end() || *found != slot) continue;
    combiner_.remove(list, static_cast<std::uint32_t>(found - slots.begin()));
    edition_.reset();
  }
}

void Matcher::describe(Indexes& indexes) const {
  if (combines_ && start_count_ != 0) combiner_.describe(indexes);
  indexes.add(IndexKind::spatial_index, pruner_ && pruner_->used_index());
  indexes.add(IndexKind::neighbour_scan, scan_ != nullptr);
}

}  // namespace precept
