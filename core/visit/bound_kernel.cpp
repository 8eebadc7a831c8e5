#include "core/visit/bound_kernel.hpp"

#include <utility>

namespace precept {
namespace {

alignas(16) constexpr std::array<std::uint32_t, lanes_per_block> no_generations{};

}  // namespace

// The padding keeps the next allocation, perhaps another thread's, off the lines written here.
Desk::Desk(Store& store, const QueryPlan& plan, std::span<const TermShape> shapes)
    : bindings(shapes.size() + (cache_line_bytes / sizeof(void*))) {
  for (std::size_t term = 0; term < shapes.size(); ++term) {
    if (shapes[term].subject != Subject::resource || shapes[term].holding != Holding::cell)
      continue;
    bindings[term] = &store.resource(plan.terms[term].definitions.front()).cell;
  }
  frame.matches[0] = 1;
  frame.blocks = 1;
  frame.bindings = bindings.data();
  frame.generations = no_generations.data();
}

void Desk::bind_list(const QueryPlan& plan, std::span<const TermShape> shapes, std::uint32_t list,
                     ListView& view) {
  for (std::size_t term = 0; term < shapes.size(); ++term) {
    if (plan.list_of[term] == list && shapes[term].holding == Holding::list) bindings[term] = &view;
  }
}

BoundKernel::BoundKernel(RunContext& context, const QueryPlan& plan, std::unique_ptr<Kernel> kernel,
                         std::vector<TermShape> shapes, Visit visit, Phase phase)
    : context_(context),
      plan_(plan),
      kernel_(std::move(kernel)),
      edition_(context.watching_edition),
      visit_(visit),
      writes_(phase != Phase::condition) {
  if (!kernel_) plan.refuse("has no kernel");
  Store& store = context.state.store;
  desks_.reserve(context.crew.threads());
  for (std::uint32_t thread = 0; thread < context.crew.threads(); ++thread) {
    desks_.emplace_back(store, plan, shapes).frame.phase = phase;
  }
  for (std::uint32_t term = 0; term < shapes.size(); ++term) {
    if (shapes[term].holding != Holding::page) continue;
    page_terms_.push_back({term, &store.component(plan.terms[term].definitions.front()).set});
  }
  prepare(std::move(shapes));
}

bool BoundKernel::is_watched(std::uint32_t term) const {
  const Term& described = plan_.terms[term];
  if (!writes_ || described.access != Access::write) return false;
  const Store& store = context_.state.store;
  if (described.subject == Subject::resource) {
    return store.resource(described.definitions.front()).watched;
  }
  return described.subject == Subject::component &&
         store.component(described.definitions.front()).set.watched();
}

void BoundKernel::check_tracking() {
  for (std::uint32_t term = 0; term < shapes_.size(); ++term) {
    if (shapes_[term].tracked != is_watched(term)) prepare(shapes_);
  }
  edition_ = context_.watching_edition;
}

void BoundKernel::prepare(std::vector<TermShape> shapes) {
  std::vector<BlockSet*> tracked;
  for (std::uint32_t term = 0; term < shapes.size(); ++term) {
    shapes[term].tracked = is_watched(term);
    if (!shapes[term].tracked || shapes[term].subject != Subject::component) continue;
    tracked.push_back(&context_.state.store.component(plan_.terms[term].definitions.front()).set);
  }
  traits_ = kernel_->prepare(shapes, visit_);
  shapes_ = std::move(shapes);
  tracked_sets_ = std::move(tracked);
}

void BoundKernel::set_random_key(RandomKey key) {
  for (Desk& desk : desks_) desk.frame.random_key = key;
}

void BoundKernel::turn_to(std::uint32_t thread, PageIndex page, MatchedBlocks blocks, Phase phase) {
  Desk& desk = desks_[thread];
  for (const PageTerm& term : page_terms_) {
    Page* found = term.set->page(page);
    desk.bindings[term.term] = found != nullptr ? found : &context_.crew.empty_page(thread);
  }
  Frame& frame = desk.frame;
  frame.blocks = blocks.any;
  frame.full_blocks = blocks.full;
  frame.generations = context_.state.store.entities().generations(block_at(page, 0));
  frame.first_slot = page * slots_per_page;
  frame.phase = phase;
}

bool BoundKernel::holds() {
  LaneMask& match = desks_.front().frame.matches[0];
  match = 1;
  return call(0) && (match & 1U) != 0;
}

bool BoundKernel::sift(std::uint32_t thread, PageIndex page, PageLanes& lanes, BlockMask blocks) {
  PageLanes& matches = desks_[thread].frame.matches;
  const MatchedBlocks tested = summarise(lanes, blocks);
  if (tested.any == 0) return true;
  for_each_bit(tested.any, [&](std::uint32_t place) { matches[place] = lanes[place]; });
  turn_to(thread, page, tested, Phase::condition);
  const LaneMask possible = call(thread) ? all_lanes : 0;
  for_each_bit(tested.any, [&](std::uint32_t place) { lanes[place] &= matches[place] & possible; });
  return possible != 0;
}

void BoundKernel::mark_unfinished_writes(std::uint32_t thread) noexcept {
  const Desk& desk = desks_[thread];
  for (std::size_t term = 0; term < shapes_.size(); ++term) {
    if (!shapes_[term].tracked) continue;
    if (shapes_[term].subject == Subject::resource) {
      static_cast<Cell*>(desk.bindings[term])->touched = 1;
    } else if (shapes_[term].holding == Holding::page) {
      Page& page = *static_cast<Page*>(desk.bindings[term]);
      for_each_bit(desk.frame.blocks, [&](std::uint32_t place) {
        page.touched[place] |= desk.frame.matches[place] & page.lanes[place];
      });
    }
  }
}

}  // namespace precept
