#include "core/schedule/frame_runner.hpp"

namespace precept {

void FrameRunner::make_room(std::size_t term_count) {
  // The padding keeps the next allocation, perhaps another thread's, off the lines written here.
  const std::size_t padded = term_count + (cache_line_bytes / sizeof(void*));
  if (padded > bindings_.size()) bindings_.resize(padded);
}

KernelStatus FrameRunner::run_page(Rule& rule, PageIndex page) {
  const MatchedBlocks matched = join_page(store_, rule.filter, page, frame_.matches);
  if (matched.any == 0) return kernel_done;
  frame_.blocks = matched.any;
  frame_.full_blocks = matched.full;
  frame_.generations = store_.entities().generations(block_at(page, 0));
  return call(rule, page);
}

KernelStatus FrameRunner::run_whole(Rule& rule) {
  if (rule.visit == Visit::once) {
    frame_.matches[0] = 1;
    frame_.blocks = 1;
    frame_.full_blocks = 0;
    frame_.generations = no_generations_.data();
    return call(rule, 0);
  }
  const Bitset& pages = join_driver(store_, rule.filter).occupied_pages();
  for (PageIndex page = pages.next(0); page != Bitset::none; page = pages.next(page + 1)) {
    if (const KernelStatus status = run_page(rule, page); status != kernel_done) return status;
    // A visit may have removed a resource that the rule needs.
    if (rule.visit == Visit::ordered && !rule.resources_allow()) break;
  }
  return kernel_done;
}

KernelStatus FrameRunner::call(Rule& rule, PageIndex page) {
  void** next = bindings_.data();
  for (const Rule::Binding& binding : rule.bindings) {
    if (binding.set != nullptr) {
      Page* found = binding.set->page(page);
      *next++ = found != nullptr ? found : &empty_page_;
    } else {
      *next++ = binding.resource != nullptr ? &binding.resource->cell : nullptr;
    }
  }
  frame_.bindings = bindings_.data();
  frame_.commands = &rule.buffers[thread_];
  frame_.first_slot = page * slots_per_page;
  frame_.random_key = rule.random_key;
  try {
    const KernelStatus status = rule.kernel->run(frame_, thread_);
    if (status > 0) mark_unfinished_writes(rule);
    return status;
  } catch (...) {
    mark_unfinished_writes(rule);
    throw;
  }
}

void FrameRunner::mark_unfinished_writes(const Rule& rule) noexcept {
  for (std::size_t term = 0; term < rule.shapes.size(); ++term) {
    if (!rule.shapes[term].tracked) continue;
    if (Resource* resource = rule.bindings[term].resource) {
      resource->cell.touched = 1;
      continue;
    }
    Page& page = *static_cast<Page*>(bindings_[term]);
    for_each_bit(frame_.blocks, [&](std::uint32_t place) {
      page.touched[place] |= frame_.matches[place] & page.lanes[place];
    });
  }
}

}  // namespace precept
