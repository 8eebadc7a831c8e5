#include "core/visit/bound_kernel.hpp"

#include <algorithm>
#include <utility>

namespace precept {

// The padding keeps the next allocation, perhaps another thread's, off the lines written here.
[[gnu::cold]] BoundFrame::BoundFrame(Store& store, const QueryPlan& plan,
                                     const FrameLayout& frame_layout,
                                     const std::uint8_t* tracked_terms)
    : own_bindings(frame_layout.terms.size() + (cache_line_bytes / sizeof(void*))) {
  for (std::size_t term = 0; term < frame_layout.terms.size(); ++term) {
    const TermShape& shape = frame_layout.terms[term];
    const std::vector<std::uint32_t>& ids = plan.terms[term].definitions;
    if (shape.holding == Holding::cell) own_bindings[term] = &store.resource(ids.front()).cell;
    if (shape.holding == Holding::column && shape.subject == Subject::component) {
      own_bindings[term] = &store.component(ids.front()).set;
    }
    if (shape.holding == Holding::lookup) {
      lookups.push_back(std::make_unique<LookupBinding>(store, plan, term));
      own_bindings[term] = lookups.back().get();
    }
  }
  layout = &frame_layout;
  kind = frame_layout.kind;
  phase = frame_layout.only_tests ? Phase::condition : Phase::whole;
  bindings = own_bindings.data();
  tracked = tracked_terms;
}

void BoundFrame::bind_list(const QueryPlan& plan, std::uint32_t list, ListView& view) {
  for (std::size_t term = 0; term < layout->terms.size(); ++term) {
    if (plan.list_of[term] == list && is_snapshot(layout->terms[term].holding)) {
      own_bindings[term] = &view;
    }
  }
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
  frames_.reserve(context.executor.threads());
  for (std::uint32_t thread = 0; thread < context.executor.threads(); ++thread) {
    frames_.push_back(make_frame(layout_));
  }
  for (std::uint32_t term = 0; term < plan.terms.size(); ++term) {
    const Term& described = plan.terms[term];
    if (layout_.terms[term].holding == Holding::page) {
      page_terms_.push_back({term, &store.component(described.definitions.front()).set});
    }
    if (uses.empty() || described.definitions.empty()) continue;
    if (!uses[term].updates && !uses[term].restructures) continue;
    UpdatedTerm& updated = updated_terms_.emplace_back(UpdatedTerm{term, uses[term].redirects});
    if (described.subject == Subject::resource) {
      updated.resource = &store.resource(described.definitions.front());
    } else {
      updated.component = &store.component(described.definitions.front());
    }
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
  for (const PageTerm& term : page_terms_) {
    Page* found = term.set->page(page);
    frame.own_bindings[term.term] =
        found != nullptr ? found : &context_.executor.empty_page(thread);
  }
  frame.blocks = blocks.any;
  frame.full_blocks = blocks.full;
  frame.generations = context_.state.store.entities().generations(block_at(page, 0));
  frame.first_slot = page * slots_per_page;
  frame.phase = phase;
}

LaneMask BoundKernel::test_tuples(Word* tile, std::uint32_t count) {
  BoundFrame& frame = frames_.front();
  frame.hold_tuples(tile, count);
  return call(frame, 0) ? frame.matches[0] & bits_through(count - 1) : 0;
}

bool BoundKernel::sift(std::uint32_t thread, PageIndex page, MatchedBlocks blocks) {
  turn_to(frames_[thread], thread, page, blocks, Phase::condition);
  return call(frames_[thread], thread);
}

bool BoundKernel::call_marking_failure(Frame& frame, std::uint32_t thread) {
  try {
    return call(frame, thread);
  } catch (...) {
    for (const auto [term, redirects, component, resource] : updated_terms_) {
      if (tracked_[term] == 0 || plan_.is_in_lookup(term)) continue;
      if (resource != nullptr) resource->cell.touched = 1;
      for_each_bit(component != nullptr ? frame.blocks : 0, [&](std::uint32_t block) {
        for_each_bit(frame.matches[block], [&](std::uint32_t lane) {
          const Slot slot = frame.slot(term, slot_at(block, lane));
          if (!component->set.contains(slot)) return;
          const bool is_own = frame.layout->terms[term].holding == Holding::page;
          is_own || frame.concurrent ? component->set.touch_shared(only(slot))
                                     : component->set.touch(only(slot));
        });
      });
    }
    throw;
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
