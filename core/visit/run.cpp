#include "core/visit/run.hpp"

#include <algorithm>
#include <utility>

#include "core/threads/clock.hpp"
#include "core/visit/frame_layouts.hpp"

namespace precept {
namespace {

/// Enough for threads that fall behind to be relieved. A cut costs less where it splits no page.
constexpr std::uint32_t page_parts_per_thread = 4;
constexpr std::uint32_t tuple_parts_per_thread = 12;
/// Matches are scattered once their blocks have fewer than this on average, and until they have a
/// quarter more. Pages that keep targets pay for every lane.
constexpr std::uint32_t scattered_lanes = 8;
constexpr std::uint32_t scattered_lanes_with_follows = 16;
/// Fewer blocks cost little, however thin they are.
constexpr std::uint32_t least_scattered_blocks = 8;
/// What the main thread loses on each double of a record that another core wrote, merging included.
constexpr std::uint64_t nanoseconds_per_moved_double = 3;
/// Lists are made under one lock, which threads fight over unless each takes longer than this.
constexpr std::uint64_t nanoseconds_per_list = 2000;
constexpr std::uint64_t least_contended_lists = 64;

/// Adds its lifetime to a total, if it is on. Reading the clock is a call to the host.
struct Stopwatch {
  Stopwatch(bool on, std::uint64_t& nanoseconds) : total(on ? &nanoseconds : nullptr) {
    if (on) *total -= monotonic_nanoseconds();
  }
  Stopwatch(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (total != nullptr) *total += monotonic_nanoseconds();
  }

  std::uint64_t* total;
};

}  // namespace

[[gnu::cold]] Run::Run(RunContext& context, const QueryPlan& plan, Cursors& cursors, RuleSpec& spec)
    : rule_(context, plan, cursors, spec), cursors_(cursors) {
  const KernelTraits& traits = rule_.kernel.traits();
  if (traits.main_thread_only || rule_.mode.custom_combine) {
    overview_layout_ = overview_layout(plan);
    overview_ = std::make_unique<BoundFrame>(rule_.kernel.make_frame(overview_layout_));
    rule_.bind(*overview_, 0);
  }
  if (rule_.mode.frames == FrameKind::page) {
    page_visitor_ = std::make_unique<PageVisitor>(rule_);
  } else {
    tuple_visitor_ = std::make_unique<TupleVisitor>(rule_, spec, overview_.get());
  }
  visitor_ = page_visitor_ ? static_cast<Visitor*>(page_visitor_.get()) : tuple_visitor_.get();
  for (std::uint32_t term = 0; term < plan.terms.size(); ++term) {
    const TermUse use = rule_.mode.uses[term];
    const bool adds = use.restructures || plan.terms[term].subject == Subject::spawns;
    // No follow goes through a list, so writing one does not redirect, but it may name the dead.
    const bool relists = use.updates && !plan.terms[term].definitions.empty() &&
                         !plan.definition(term).entity_list_fields.empty();
    unsettles_ |= use.redirects || relists || (adds && (plan.destroys || plan.stores_entities));
  }
  may_ever_fuse_ = page_visitor_ && page_visitor_->works_in_place() && may_split() &&
                   rule_.mode.grain == 0 && cursors.empty() && !unsettles_;
}

void Run::set_random_key(RandomKey key) {
  rule_.kernel.set_random_key(key);
  for (const auto& list : rule_.lists) list->set_random_key(key);
}

void Run::begin(bool timed, bool fused) {
  has_matches_ = divided_ = false;
  timed_ = timed || !nanoseconds_ || lists_made_ >= least_contended_lists;
  list_evaluations_ = 0;
  rule_.kernel.start_run();
  rule_.counts.front() = {};
  const Stopwatch stopwatch(timed_, rule_.counts.front().nanoseconds);

  bool has_matches = false;
  try {
    has_matches = start_lists(fused);
  } catch (...) {
    // Otherwise a condition that fails on one record would fail every later tick too.
    cursors_.advance();
    throw;
  }
  if (!cursors_.empty()) cursors_.advance();
  // The lists may have begun to watch what the rule writes.
  rule_.kernel.update_tracking();
  if (has_matches) visitor_->start();
  has_matches_ = has_matches;
}

void Run::choose_visitor(bool fused) {
  const Selection& selection = rule_.own_list().selection();
  const bool has_follows = rule_.kernel.layout().columns != 0;
  const std::uint32_t lanes = has_follows ? scattered_lanes_with_follows : scattered_lanes;
  const std::uint32_t blocks = selection.block_count();
  const bool scattered =
      rule_.kernel.traits().takes_scattered && blocks >= least_scattered_blocks &&
      selection.is_thinner_than(lanes + (scattered_ ? lanes / 4 : 0)) && !selection.tests_rule();
  if (std::exchange(scattered_, scattered) != scattered) ++rule_.context.watching_edition;
  // Tuples for the whole run pay if they can be kept.
  const std::uint64_t edition = scattered ? selection.edition() : 0;
  const bool is_steady = std::exchange(members_edition_, edition) == edition && edition != 0;
  visitor_ = page_visitor_.get();
  if (!scattered || fused || !(is_steady || has_follows)) return;
  if (!tuple_visitor_) tuple_visitor_ = std::make_unique<TupleVisitor>(rule_, RuleSpec{}, nullptr);
  visitor_ = tuple_visitor_.get();
}

bool Run::start_lists(bool fused) {
  const QueryPlan& plan = rule_.plan;
  const bool resources_changed = cursors_.empty() || cursors_.collect();
  const auto is_empty = [&](std::uint32_t list) {
    // A single list is its own quickest test.
    return rule_.lists.size() > 1 && !rule_.lists[list]->may_have_members();
  };
  // A kernel that opens, or chooses its combinations, sees the lists even if it matches nothing.
  if (!overview_ && (!resources_changed || std::ranges::any_of(plan.each_lists, is_empty))) {
    return false;
  }
  bool has_members = true;
  for (const std::uint32_t index : plan.each_lists) {
    MemberList& list = *rule_.lists[index];
    list.start();
    if (page_visitor_) choose_visitor(fused);
    if (!is_on_pages()) list.find_members();
    if (rule_.mode.custom_combine) list.take_snapshot();
    has_members &= is_on_pages() ? !list.selection().pages().empty()
                                 : rule_.mode.custom_combine || list.count() != 0;
    list_evaluations_ += list.evaluations();
  }
  if (plan.has_own_entity() && resources_changed) {
    rule_.counts.front().matches = rule_.own_list().selection().rejected();
  }
  if (!has_members && !overview_) return false;
  for (MemberList* list : rule_.all_lists) {
    list->start();
    list->find_members();
    list_evaluations_ += list->evaluations();
  }
  if (!(has_members && resources_changed)) rule_.take_snapshots();
  return has_members && resources_changed;
}

bool Run::mostly_shares() const {
  if (!has_matches_ || rule_.mode.grain != 0) return false;
  // A kernel's guess says nothing of loops, so this goes by the clock.
  if (lists_made_ >= least_contended_lists && nanoseconds_ < lists_made_ * nanoseconds_per_list) {
    return true;
  }
  return recorded_doubles_ != 0 &&
         visitor_->estimate().nanoseconds < recorded_doubles_ * nanoseconds_per_moved_double;
}

bool Run::stays_on_main() const {
  // Only one thread at a time may change the store's structure.
  return rule_.kernel.traits().main_thread_only || rule_.mode.visit == Visit::immediate ||
         mostly_shares();
}

Workload Run::workload() const {
  if (!has_matches_ || mostly_shares()) return {};
  const Workload load = visitor_->estimate();
  if (!may_split()) return {load.nanoseconds, 1};
  if (rule_.mode.grain == 0) return load;
  return {std::max(load.nanoseconds, load.parts * Executor::min_nanoseconds_per_thread),
          load.parts};
}

std::uint32_t Run::divide(std::uint32_t threads) {
  divided_ = has_matches_ && may_split() && !mostly_shares();
  if (!divided_) return 1;
  const auto most = threads * (is_on_pages() ? page_parts_per_thread : tuple_parts_per_thread);
  const auto worthwhile = visitor_->estimate().nanoseconds / Executor::min_nanoseconds_per_thread;
  return visitor_->cut(std::clamp<std::uint64_t>(worthwhile, 1, most));
}

void Run::perform(std::uint32_t part, std::uint32_t thread) {
  const Stopwatch stopwatch(timed_, rule_.counts[thread].nanoseconds);
  if (!rule_.kernel.traits().main_thread_only) {
    if (has_matches_) visitor_->visit_part(part, thread);
    return;
  }
  Kernel& kernel = rule_.kernel.kernel();
  check_status(kernel.open(*overview_));
  try {
    if (has_matches_) visitor_->visit_part(0, 0);
  } catch (...) {
    // The first failure is the one to report.
    try {
      kernel.close();
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
    throw;
  }
  check_status(kernel.close());
}

void Run::start_fused(Bitset& pages) {
  if (!has_matches_) return;
  rule_.own_list().selection().pages().for_each([&](PageIndex page) {
    pages.make_room(page);
    pages.insert(page);
  });
}

void Run::visit_fused(PageIndex page, std::uint32_t thread) {
  if (!has_matches_ || !rule_.own_list().selection().pages().contains(page)) return;
  const Stopwatch stopwatch(timed_, rule_.counts[thread].nanoseconds);
  page_visitor_->visit_page(page, all_lanes, thread);
}

void Run::note_updates() noexcept {
  if (!has_matches_) return;
  const bool marks_pages = is_on_pages() || divided_;
  rule_.kernel.note_updates(marks_pages ? &rule_.own_list().selection().pages() : nullptr);
}

void Run::finish(CommandApplier& applier, std::uint32_t threads) {
  RunCounts& total = rule_.counts.front();
  for (std::uint32_t thread = 1; thread < threads; ++thread) {
    const RunCounts counts = std::exchange(rule_.counts[thread], {});
    total.matches += counts.matches;
    total.evaluations += counts.evaluations;
    total.nanoseconds += counts.nanoseconds;
  }
  if (has_matches_) {
    // An idle kernel ends the run early. Counting combinations would cost as much as finding them.
    if (rule_.kernel.is_idle() && rule_.plan.each_lists.size() == 1) {
      MemberList& list = rule_.own_list();
      if (is_on_pages()) list.find_members();
      total.matches =
          list.count() + (rule_.plan.has_own_entity() ? list.selection().rejected() : 0);
    }
    const Stopwatch stopwatch(timed_, total.nanoseconds);
    const std::span buffers = std::span(rule_.buffers).first(threads);
    recorded_doubles_ = 0;
    lists_made_ = rule_.kernel.take_lists_made();
    // A pending id may have been stored with no spawn to answer it.
    if ((rule_.plan.spawns && rule_.plan.stores_entities) ||
        !std::ranges::all_of(buffers, &CommandBuffer::empty)) {
      applier.apply(rule_.plan.terms, buffers);
      for (CommandBuffer& buffer : buffers) {
        recorded_doubles_ += buffer.recorded_doubles();
        buffer.clear();
      }
    }
    if (!cursors_.empty()) cursors_.forget_own_updates();
  }
  if (timed_) nanoseconds_ = total.nanoseconds;
}

void Run::abandon() noexcept {
  for (CommandBuffer& buffer : rule_.buffers) buffer.discard();
  std::fill(rule_.counts.begin() + 1, rule_.counts.end(), RunCounts{});
}

void Run::describe(RuleReport& report) const {
  const KernelTraits& traits = rule_.kernel.traits();
  const auto obstacle = [&](Obstacle described, Obstacle otherwise) {
    if (traits.main_thread_only) return Obstacle::main_thread_only;
    return described != Obstacle::none ? described : otherwise;
  };
  if (!traits.vectorised) {
    report.not_vectorised = obstacle(rule_.mode.lane_obstacle, Obstacle::scalar_kernel);
  }
  report.not_parallel =
      obstacle(rule_.mode.thread_obstacle,
               rule_.context.executor.threads() == 1 ? Obstacle::one_thread : Obstacle::none);
  report.visit = rule_.mode.visit;
  report.frames = is_on_pages() ? FrameKind::page : FrameKind::tuples;
  visitor_->describe(report);
}

void Run::describe(RuleStats& stats) const {
  const KernelTraits& traits = rule_.kernel.traits();
  const bool has_condition = traits.pure_condition || traits.condition_nanoseconds_per_block != 0;
  stats.matches = rule_.counts.front().matches;
  stats.evaluations = list_evaluations_ + (has_condition ? rule_.counts.front().evaluations : 0);
  stats.milliseconds = static_cast<double>(nanoseconds_.value_or(0)) / 1e6;
}

void Run::validate() const {
  check_invariant(std::ranges::all_of(rule_.buffers, &CommandBuffer::empty),
                  "no command outlives its stage");
}

}  // namespace precept
