#include "core/visit/bound_kernel.hpp"

#include <algorithm>
#include <utility>

namespace precept {

[[gnu::cold]] BoundFrame BoundKernel::make_frame(const FrameLayout& layout) const {
  Store& store = context_.state.store;
  BoundFrame frame;
  std::vector<void*>& bindings = frame.own_bindings;
  // The padding keeps the next allocation, perhaps another thread's, off the lines written here.
  bindings.resize(layout.terms.size() + (cache_line_bytes / sizeof(void*)));
  for (std::size_t term = 0; term < layout.terms.size(); ++term) {
    const TermShape& shape = layout.terms[term];
    const std::vector<std::uint32_t>& ids = plan_.terms[term].definitions;
    if (shape.holding == Holding::cell) bindings[term] = &store.resource(ids.front()).cell;
    if (shape.holding == Holding::column && shape.subject == Subject::component) {
      bindings[term] = &store.component(ids.front()).set;
    }
    if (shape.holding != Holding::lookup) continue;
    const std::size_t own = shape.subject == Subject::lookup ? term : shape.parent;
    const Filter& wanted = std::ranges::find(plan_.lookups, own, &TermGroup::term)->filter;
    frame.lookups.push_back(std::make_unique<LookupBinding>(store, wanted, plan_.terms[term]));
    bindings[term] = frame.lookups.back().get();
  }
  frame.layout = &layout;
  frame.kind = layout.kind;
  frame.phase = layout.only_tests ? Phase::condition : Phase::whole;
  frame.bindings = bindings.data();
  frame.tracked = tracked_.data();
  frame.handles = &context_.state.handles;
  return frame;
}

void BoundFrame::hold_tuples(Word* first_tile, std::uint32_t count) {
  const std::uint32_t last = (count - 1) / lanes_per_block;
  std::fill_n(matches.begin(), last, all_lanes);
  matches[last] = bits_through((count - 1) % lanes_per_block);
  blocks = bits_through(last);
  tiles = first_tile;
}

[[gnu::cold]] BoundKernel::BoundKernel(RunContext& context, const QueryPlan& plan,
                                       std::unique_ptr<Kernel> kernel, FrameLayout layout,
                                       std::optional<FrameLayout> scattered,
                                       std::span<const TermUse> uses)
    : context_(context),
      plan_(plan),
      layout_(std::move(layout)),
      scattered_(std::move(scattered)),
      kernel_(std::move(kernel)),
      tracked_(plan.terms.size()) {
  if (!kernel_) plan.refuse("has no kernel");
  Store& store = context.state.store;
  while (frames_.size() < context.executor.threads()) frames_.push_back(make_frame(layout_));
  for (std::uint32_t term = 0; term < plan.terms.size(); ++term) {
    if (plan.terms[term].definitions.empty()) continue;
    const std::uint32_t id = plan.terms[term].definitions.front();
    const bool is_resource = plan.terms[term].subject == Subject::resource;
    if (layout_.terms[term].holding == Holding::page) {
      page_terms_.emplace_back(term, &store.component(id).set);
    }
    if (uses.empty() || (!uses[term].updates && !uses[term].restructures)) continue;
    updated_terms_.push_back({term, uses[term].redirects,
                              is_resource ? nullptr : &store.component(id),
                              is_resource ? &store.resource(id) : nullptr});
  }
  traits_ = kernel_->prepare(layout_, scattered_ ? &*scattered_ : nullptr);
  if (!traits_.takes_scattered) scattered_.reset();
  find_tracked();
}

void BoundKernel::find_tracked() noexcept {
  tracks_ = false;
  for (const auto [term, redirects, component, resource] : updated_terms_) {
    const bool watched = resource != nullptr ? resource->watched
                         : redirects         ? component->set.watched()
                                             : component->set.watches_values();
    tracked_[term] = watched ? 1 : 0;
    tracks_ |= watched;
  }
  edition_ = context_.watching_edition;
}

void BoundKernel::turn_to(BoundFrame& frame, std::uint32_t thread, PageIndex page,
                          MatchedBlocks blocks, Phase phase) {
  for (const auto& [term, set] : page_terms_) {
    Page* const found = set->page(page);
    frame.own_bindings[term] = found != nullptr ? found : &context_.executor.empty_page(thread);
  }
  frame.blocks = blocks.any;
  frame.full_blocks = blocks.full;
  frame.generations = context_.state.store.entities().generations(block_at(page, 0));
  frame.first_slot = page * slots_per_page;
  frame.layout = &layout_;
  frame.kind = FrameKind::page;
  frame.concurrent = false;
  frame.phase = phase;
}

void BoundKernel::turn_to_tuples(BoundFrame& frame, Phase phase, bool concurrent) const {
  for (const auto& [term, set] : page_terms_) frame.own_bindings[term] = set;
  frame.layout = &tuple_layout();
  frame.kind = FrameKind::tuples;
  frame.phase = phase;
  frame.full_blocks = 0;
  frame.concurrent = concurrent;
}

LaneMask BoundKernel::test_tuples(Word* tile, std::uint32_t count) {
  BoundFrame& frame = frames_.front();
  frame.hold_tuples(tile, count);
  return call(frame, 0) ? frame.matches[0] & bits_through(count - 1) : 0;
}

bool BoundKernel::call(Frame& frame, std::uint32_t thread) try {
  frame.tracks = tracks_;
  frame.random_key = random_key_;
  frame.lists = frame.handles->directory();
  frame.lists_made = 0;
  const KernelStatus status = kernel_->run(frame, thread);
  if (frame.lists_made != 0) lists_made_.fetch_add(frame.lists_made, std::memory_order_relaxed);
  if (check_status(status) == kernel_done) return true;
  is_idle_.store(true, std::memory_order_relaxed);
  return false;
} catch (...) {
  if (frame.phase != Phase::condition) mark_all(frame);
  throw;
}

[[gnu::cold]] void BoundKernel::mark_all(const Frame& frame) const {
  for (const auto [term, redirects, component, resource] : updated_terms_) {
    if (tracked_[term] == 0 || plan_.is_in_lookup(term)) continue;
    if (resource != nullptr) resource->cell.touched = 1;
    const bool is_shared = frame.layout->terms[term].holding == Holding::page || frame.concurrent;
    for_each_bit(component != nullptr ? frame.blocks : 0, [&](std::uint32_t block) {
      for_each_bit(frame.matches[block], [&](std::uint32_t lane) {
        const Slot slot = frame.slot(term, slot_at(block, lane));
        if (!component->set.contains(slot)) return;
        is_shared ? component->set.touch_shared(only(slot)) : component->set.touch(only(slot));
      });
    });
  }
}

void BoundKernel::note_updates(const Bitset* pages) noexcept {
  for (const UpdatedTerm& updated : updated_terms_) {
    if (updated.component == nullptr) continue;
    ++updated.component->updating_runs;
    if (pages != nullptr && tracked_[updated.term] != 0) {
      updated.component->set.note_touched(*pages);
    }
  }
}

}  // namespace precept
