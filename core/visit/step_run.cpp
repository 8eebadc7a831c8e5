#include "core/visit/step_run.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/visit/shapes.hpp"

namespace precept {
namespace {

/// A visit's key must stay below this.
constexpr std::uint32_t max_combinations = 1U << 30U;
/// What binding cells and calling a kernel adds to a visit.
constexpr std::uint64_t step_nanoseconds = 10;
/// An empty list's `order` must be readable.
constexpr std::uint32_t first_member = 0;

[[noreturn]] void refuse_combinations(const char* problem) {
  throw Error(ErrorCode::rule_failed, problem);
}

}  // namespace

StepRun::Walker::Walker(StepRun& run, std::uint32_t own_thread)
    : thread(own_thread),
      frame(run.kernel_.desk(thread).frame),
      cells(run.context_.state.store, run.plan_, run.lists_, run.kernel_.shapes(),
            run.kernel_.desk(thread),
            run.mode_.writes_own_entity ? &run.buffers_[thread] : nullptr),
      members(run.plan_.each_lists.size() + (cache_line_bytes / sizeof(std::uint32_t))) {
  if (!run.combinations_) return;
  const std::span<const std::uint32_t> lists = run.combinations_->narrowed();
  narrowed.reserve(lists.size() + (cache_line_bytes / sizeof(ListView)));
  for (const std::uint32_t list : lists) {
    run.kernel_.desk(thread).bind_list(run.plan_, run.kernel_.shapes(), list,
                                       narrowed.emplace_back());
  }
}

StepRun::StepRun(RunContext& context, const QueryPlan& plan, Cursors& cursors, RuleSpec& spec,
                 RunMode mode)
    : Run(context, plan, cursors, spec, mode), parent_field_(spec.parents_first) {
  if (parent_field_) check_order(*parent_field_);
  if (mode.custom_combine) {
    if (!spec.constraints.empty() || parent_field_ || plan.each_lists.empty()) {
      plan.refuse("chooses its own combinations, so it needs an each, and no constraint or order");
    }
    choosing_shapes_ = combine_shapes(plan);
    choosing_ = make_overview(choosing_shapes_);
  } else if (!spec.constraints.empty() || plan.each_lists.size() > 1) {
    combinations_ =
        std::make_unique<Combinations>(context, plan, lists_, std::move(spec.constraints));
  }
  for (std::uint32_t thread = 0; thread < context.crew.threads(); ++thread) {
    walkers_.push_back(std::make_unique<Walker>(*this, thread));
  }
}

void StepRun::check_order(FieldRef field) const {
  plan_.check_entity_field(field);
  if (!plan_.has_own_entity() || plan_.list_of[field.term] != plan_.each_lists.front() ||
      plan_.terms[field.term].subject != Subject::component || plan_.is_in_follow(field.term)) {
    plan_.refuse("can put parents first only by a component of its one each list");
  }
}

std::uint32_t StepRun::outer_count() const {
  return plan_.each_lists.empty() ? 1 : own_list().count();
}

bool StepRun::settle_members() {
  // A parent that is in no combination still bears on the order.
  if (combinations_ && !parent_field_) combinations_->prune(hints_.parallel);
  for (const std::uint32_t list : plan_.each_lists) lists_[list]->list_members();
  return std::ranges::none_of(plan_.each_lists,
                              [&](std::uint32_t list) { return lists_[list]->empty(); });
}

void StepRun::start() {
  if (plan_.has_own_entity()) own_slots_ = own_list().keys().data();
  found_ahead_ = {};
  if (combinations_) combinations_->build();
  sweeps_ = combinations_ && mode_.writes_own_entity && !plan_.writes_resource &&
            kernel_.traits().follows_chains && combinations_->prepare_sweep();
  if (sweeps_) return;
  if (parent_field_) {
    order_ = parents_first_.sort(context_.state.store.entities(), own_list().keys(),
                                 own_list().operand(*parent_field_, parents_));
  } else if (combinations_ && hints_.parallel && !may_split()) {
    found_ahead_ = combinations_->find_ahead();
  }
}

Workload StepRun::estimate() const {
  std::uint64_t listed = 0;
  for (std::uint32_t list = 0; list < lists_.size(); ++list) {
    const bool narrowed = combinations_ && std::ranges::count(combinations_->narrowed(), list) != 0;
    if (plan_.lists[list].subject == Subject::all && !narrowed) listed += lists_[list]->count();
  }
  const std::uint64_t each = step_nanoseconds + (nanoseconds_per_block(listed) / lanes_per_block) +
                             (combinations_ ? combinations_->nanoseconds_per_search() : 0);
  const std::uint32_t count = outer_count();
  return {count * each, 1 + ((std::max(count, 1U) - 1) / std::max(hints_.grain, lanes_per_block))};
}

std::uint32_t StepRun::cut(std::uint32_t wanted) {
  const std::uint32_t count = outer_count();
  const std::uint32_t size = hints_.grain != 0 ? hints_.grain : 1 + ((count - 1) / wanted);
  part_starts_.clear();
  for (std::uint32_t member = 0; member < count;) {
    part_starts_.push_back(member);
    member += std::min(size, count - member);
    // Threads that write to one row would slow each other.
    while (!sweeps_ && member < count &&
           block_of(own_slots_[member]) == block_of(own_slots_[member - 1])) {
      ++member;
    }
  }
  part_starts_.push_back(count);
  return static_cast<std::uint32_t>(part_starts_.size() - 1);
}

StepRun::Walker& StepRun::start_walk(std::uint32_t thread) {
  Walker& walker = *walkers_[thread];
  walker.cells.restart();
  walker.met = walker.visited = 0;
  for (std::size_t index = 0; index < walker.narrowed.size(); ++index) {
    walker.narrowed[index].records = lists_[combinations_->narrowed()[index]]->view().records;
  }
  return walker;
}

void StepRun::end_walk(const Walker& walker) {
  tallies_[walker.thread].matches += walker.met;
  tallies_[walker.thread].evaluations += walker.visited;
}

void StepRun::visit_part(std::uint32_t part, std::uint32_t thread) {
  Walker& walker = start_walk(thread);
  walk(walker, part_starts_[part], part_starts_[part + 1]);
  end_walk(walker);
}

void StepRun::visit_all(std::uint32_t thread) {
  Walker& walker = start_walk(thread);
  if (choosing_) {
    choose_combinations();
    replay(walker, chosen_);
  } else if (parent_field_) {
    for (const std::uint32_t member : order_) {
      if (!walk(walker, member, member + 1)) break;
    }
  } else if (found_ahead_.empty()) {
    walk(walker, 0, outer_count());
  } else {
    for (const Combinations::Stretch& stretch : found_ahead_) {
      const bool goes_on = stretch.listed ? replay(walker, stretch.words)
                                          : walk(walker, stretch.first, stretch.last);
      if (!goes_on) break;
    }
  }
  end_walk(walker);
}

void StepRun::choose_combinations() {
  chosen_.clear();
  check_status(kernel_.kernel().combine(choosing_->frame, choosing_shapes_, chosen_));
  const std::vector<std::uint32_t>& eaches = plan_.each_lists;
  bool fits = chosen_.size() % eaches.size() == 0;
  for (std::size_t index = 0; index < chosen_.size(); ++index) {
    fits &= chosen_[index] < lists_[eaches[index % eaches.size()]]->count();
  }
  if (!fits) refuse_combinations("a combination does not have one member of every each list");
}

bool StepRun::repeats_entity(const std::uint32_t* members) const {
  const std::vector<std::uint32_t>& eaches = plan_.each_lists;
  const auto slot_in = [&](std::size_t each) -> std::optional<Slot> {
    if (plan_.lists[eaches[each]].source != Source::entities) return std::nullopt;
    return lists_[eaches[each]]->keys()[members[each]];
  };
  for (std::size_t second = 1; second < eaches.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      if (slot_in(first) && slot_in(first) == slot_in(second)) return true;
    }
  }
  return false;
}

[[gnu::always_inline]] inline bool StepRun::visit(Walker& walker, std::uint32_t outer) {
  if (walker.met > max_combinations) {
    refuse_combinations("one run has more than 1,073,741,824 combinations; narrow them");
  }
  Frame& frame = walker.frame;
  const std::uint32_t number = walker.met - 1;
  frame.match = own_slots_ != nullptr ? own_slots_[outer] : number;
  frame.first_slot = mode_.writes_own_entity ? frame.match : number;
  ++walker.visited;
  try {
    if (!kernel_.call(walker.thread)) return false;
    walker.cells.commit();
  } catch (...) {
    walker.cells.mark_unfinished_writes();
    kernel_.mark_unfinished_writes(walker.thread);
    throw;
  }
  return !plan_.writes_resource || plan_.resources_allow();
}

bool StepRun::walk(Walker& walker, std::uint32_t first, std::uint32_t last) {
  if (!combinations_) {
    for (std::uint32_t member = first; member < last; ++member) {
      ++walker.met;
      if (walker.cells.bind(&member) && !visit(walker, member)) return false;
    }
    return true;
  }

  if (sweeps_) {
    if (!walker.chain) {
      walker.chain =
          std::make_unique<VisitChain>(context_.state.store, plan_, lists_,
                                       combinations_->narrowed().front(), kernel_, walker.thread);
    }
    walker.chain->restart(combinations_->swept_records());
    walker.met += last - first;
    walker.visited += last - first;
    while (first < last) {
      if (!walker.chain->visit(combinations_->sweep(walker.thread, first, last))) return false;
    }
    return true;
  }

  const std::span<const std::uint32_t> eaches = plan_.each_lists;
  const std::span<const std::uint32_t> narrowed = combinations_->narrowed();
  std::uint32_t* const members = walker.members.data();
  for (CombineCursor& cursor = combinations_->cursor(walker.thread, first, last); cursor.next();) {
    ++walker.met;
    for (std::size_t each = 0; each < eaches.size(); ++each) {
      members[each] = cursor.member(eaches[each]);
    }
    if (!walker.cells.bind(members)) continue;
    for (std::size_t index = 0; index < narrowed.size(); ++index) {
      const std::span<const std::uint32_t> order = cursor.order(narrowed[index]);
      walker.narrowed[index].order = order.data();
      walker.narrowed[index].length = static_cast<std::uint32_t>(order.size());
    }
    if (!visit(walker, *members)) return false;
  }
  return true;
}

bool StepRun::replay(Walker& walker, std::span<const std::uint32_t> words) {
  const std::uint32_t* const end = words.data() + words.size();
  for (const std::uint32_t* next = words.data(); next != end;) {
    const std::uint32_t* members = next;
    next += plan_.each_lists.size();
    for (ListView& view : walker.narrowed) {
      view.length = *next++;
      view.order = view.length != 0 ? next : &first_member;
      next += view.length;
    }
    ++walker.met;
    if (choosing_ && repeats_entity(members)) continue;
    if (walker.cells.bind(members) && !visit(walker, *members)) return false;
  }
  return true;
}

}  // namespace precept
