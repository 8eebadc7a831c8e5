#include "core/visit/matcher.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "core/store/values.hpp"

namespace precept {

[[gnu::cold]] Matcher::Matcher(RuleParts& rule, const RuleSpec& spec)
    : rule_(rule),
      plan_(rule.plan),
      constraints_(spec.constraints),
      members_(rule.lists.size()),
      threads_(rule.buffers.size()) {
  if (spec.parents_first || spec.sorted_by) order_.emplace(rule, spec);
  if (spec.custom_combine && (searches() || order_ || plan_.each_lists.empty())) {
    plan_.refuse("chooses its own combinations, so it needs an each, and no constraint or order");
  }
  for (Progress& own : threads_)
    own.batch.members.resize(std::max<std::size_t>(plan_.each_lists.size(), 1));
  if (spec.custom_combine || (!searches() && plan_.each_lists.size() < 2)) return;
  try {
    combiner_.emplace(members(), constraints_, static_cast<OperandSource&>(*this));
  } catch (const Error& error) {
    plan_.refuse((std::string("has a constraint that does not fit. ") + error.what()).c_str());
  }
  for (Progress& own : threads_) own.cursor.emplace(*combiner_);
  // A member that is in no combination may still be an ancestor of one that is.
  if (!spec.parents_first) pruner_.emplace(rule, constraints_);
}

Operand Matcher::operand(FieldRef field) {
  if (!plan_.gives_field(field) || plan_.is_in_follow(field.term)) {
    throw_error(ErrorCode::invalid_argument, "It names no field of a list or a resource.");
  }
  const std::uint32_t list = plan_.list_with(field);
  if (list != no_list) return rule_.lists[list]->operand(field);
  auto known = std::ranges::find(resources_, field, &std::pair<FieldRef, double>::first);
  if (known == resources_.end()) known = resources_.emplace(known, field, 0);
  return {&known->second};
}

bool Matcher::read_resources() {
  bool changed = false;
  for (auto& [field, value] : resources_) {
    const Resource& resource =
        rule_.context.state.store.resource(plan_.terms[field.term].definitions.front());
    const FieldLayout& layout = resource.definition.layout.fields[field.field];
    const double now = resource.cell.present != 0 ? read_field(resource.cell.row, layout, 0)
                                                  : std::numeric_limits<double>::quiet_NaN();
    changed |= std::exchange(value, now) != now;
  }
  return changed;
}

std::span<const Members> Matcher::members() {
  std::ranges::transform(rule_.lists, members_.begin(), &MemberList::members);
  return members_;
}

bool Matcher::start() {
  const std::optional<std::uint64_t> last_edition = std::exchange(edition_, std::nullopt);
  bool changed = read_resources() || !narrowed().empty() || rule_.mode.custom_combine;
  if (pruner_) pruner_->prune(*this);
  start_count_ = 0;
  const auto is_empty = [&](std::uint32_t list) { return rule_.lists[list]->count() == 0; };
  rule_.take_snapshots();
  if (std::ranges::any_of(plan_.each_lists, is_empty)) return false;
  std::uint64_t edition = 0;
  for (const std::uint32_t list : plan_.each_lists) {
    rule_.lists[list]->list_members();
    edition += rule_.lists[list]->edition();
  }
  changed |= edition != last_edition;
  if (order_) changed |= order_->update(changed);
  if (combiner_ && changed) {
    const RunMode& mode = rule_.mode;
    // Skipped combinations still count towards the numbers that `Random` goes by.
    combiner_->build(members(), *this, rule_.context.executor,
                     {.lazy = mode.visit == Visit::immediate && !plan_.uses_random,
                      .any_order = mode.keyed_by_slot && mode.visit == Visit::independent &&
                                   !rule_.kernel.traits().main_thread_only,
                      .parallel = mode.parallel});
    if (const Search* search = combiner_->scan()) copy_in_grid_order(search->grid());
  }
  start_count_ = plan_.each_lists.empty() ? 1 : rule_.own_list().count();
  edition_ = edition;
  return !changed;
}

void Matcher::copy_in_grid_order(const Grid& grid) {
  constexpr std::size_t records_per_part = 4096;
  const std::size_t width = plan_.lists[narrowed().front()].record_width;
  const std::size_t count = grid.site_count();
  const double*& records = rule_.lists[narrowed().front()]->view().records;
  sorted_records_.resize(count * width);
  const auto copy = [&, from = records](std::uint32_t part, std::uint32_t /*thread*/) {
    const std::size_t first = part * records_per_part;
    double* out = sorted_records_.data() + (first * width);
    for (const auto member :
         Partners(grid.members() + first, std::min(records_per_part, count - first))) {
      // A loop of single doubles would become a slow call.
      const double* const record = from + (member * width);
      for (std::size_t word = 0; word + 1 < width; word += 2) {
        std::memcpy(out + word, record + word, 2 * sizeof(double));
      }
      if (width % 2 != 0) out[width - 1] = record[width - 1];
      out += width;
    }
  };
  rule_.context.executor.split(1 + (count / records_per_part), count * width, copy);
  records = sorted_records_.data();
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
    throw_error(ErrorCode::rule_failed,
                "a combination does not have one member of every each list");
  }
  start_count_ = chosen_.size() / eaches.size();
}

void Matcher::open(std::uint32_t thread, std::uint32_t first, std::uint32_t last) {
  Progress& own = threads_[thread];
  own.next = first;
  own.last = last;
  if (own.cursor) own.cursor->start(first, last, order_ ? order_->order() : nullptr);
}

const Combinations& Matcher::next(std::uint32_t thread, std::uint32_t capacity) {
  Progress& own = threads_[thread];
  if (own.cursor) return own.cursor->next(capacity);
  auto& [count, members, narrowed] = own.batch;
  count = std::min(capacity, own.last - own.next);
  if (order_) std::copy_n(order_->order() + own.next, count, members[0].data());
  if (!order_) std::iota(members[0].data(), members[0].data() + count, own.next);
  for (std::uint32_t index = 0; rule_.mode.custom_combine && index < count; ++index) {
    const std::uint32_t* chosen = &chosen_[(own.next + index) * members.size()];
    for (auto& column : members) column[index] = *chosen++;
  }
  own.next += count;
  return own.batch;
}

void Matcher::describe(Indexes& indexes) const {
  if (combiner_ && start_count_ != 0) combiner_->describe(indexes);
  indexes.add(IndexKind::spatial_index, pruner_ && pruner_->used_index());
}

}  // namespace precept
