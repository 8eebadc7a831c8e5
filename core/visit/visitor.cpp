#include "core/visit/visitor.hpp"

#include <algorithm>
#include <utility>

#include "core/visit/frame_layouts.hpp"

namespace precept {
namespace {

/// A kernel's guess allows for about this many passes of a loop.
constexpr std::uint64_t guessed_passes = 8;

std::unique_ptr<BoundKernel> push_down(RunContext& context, const QueryPlan& plan,
                                       const RunMode& mode, const Kernel& kernel) {
  if (!mode.pushes_down) return nullptr;
  FrameLayout layout = pushdown_layout(plan, mode);
  std::unique_ptr<Kernel> part = kernel.push_down(layout.terms);
  if (!part) return nullptr;
  return std::make_unique<BoundKernel>(context, plan, std::move(part), std::move(layout));
}

}  // namespace

RuleParts::RuleParts(RunContext& run_context, const QueryPlan& query, const Cursors& cursors,
                     RuleSpec& spec)
    : context(run_context),
      plan(query),
      mode(choose_mode(plan, spec)),
      pushed_down(push_down(context, plan, mode, *spec.kernel)),
      kernel(context, plan, std::move(spec.kernel),
             rule_layout(plan, mode, mode.frames, spec.constraints),
             mode.frames == FrameKind::page
                 ? std::optional(rule_layout(plan, mode, FrameKind::tuples, {}))
                 : std::nullopt,
             mode.uses),
      buffers(context.executor.threads(), CommandBuffer(kernel.layout().terms)),
      counts(context.executor.threads()) {
  for (std::uint32_t list = 0; list < plan.lists.size(); ++list) {
    const TermGroup& group = plan.lists[list];
    const auto condition = std::ranges::find(spec.conditions, group.term, &ListCondition::list);
    std::unique_ptr<Kernel> test;
    if (condition != spec.conditions.end()) {
      test = std::move(condition->kernel);
      if (!test) plan.refuse("has a list's condition with no kernel");
      spec.conditions.erase(condition);
    }
    const bool may_cache = mode.frames == FrameKind::page && mode.visit <= Visit::accumulating;
    BoundKernel* rule_test = may_cache ? &kernel : pushed_down.get();
    if (group.subject != Subject::each) rule_test = nullptr;
    lists.push_back(std::make_unique<MemberList>(context, plan, list, cursors, mode,
                                                 std::move(test), rule_test));
    if (group.subject == Subject::all) all_lists.push_back(lists.back().get());
  }
  if (!spec.conditions.empty()) plan.refuse("has a condition for no list, or two for one");
  for (std::uint32_t thread = 0; thread < buffers.size(); ++thread) {
    bind(kernel.frame(thread), thread);
  }
}

void RuleParts::bind(BoundFrame& frame, std::uint32_t thread) {
  frame.commands = &buffers[thread];
  frame.rooms = buffers[thread].rooms();
  frame.masks = buffers[thread].mask_room();
  for (std::size_t term = 0; term < plan.terms.size(); ++term) {
    if (!is_snapshot(frame.layout->terms[term].holding)) continue;
    frame.own_bindings[term] = &lists[plan.list_of[term]]->view();
  }
}

std::uint64_t RuleParts::nanoseconds_per_block() const {
  constexpr std::uint64_t plenty = 1U << 30U;
  std::uint64_t listed = 0;
  for (const MemberList* list : all_lists) {
    const Members members = list->members();
    if (kernel.layout().terms[members.term].holding == Holding::list) listed += members.count;
  }
  return std::min(plenty, kernel.traits().nanoseconds_per_block * (1 + (listed / guessed_passes)));
}

}  // namespace precept
