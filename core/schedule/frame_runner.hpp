#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/schedule/rule.hpp"

namespace precept {

/// One thread's means of running kernels: it joins a page, fills a frame and makes the call.
class FrameRunner {
 public:
  FrameRunner(const Store& store, std::uint32_t thread) : store_(store), thread_(thread) {}

  /// Must cover a rule's terms before that rule runs.
  void make_room(std::size_t term_count);

  /// Visits the matches in one page.
  KernelStatus run_page(Rule& rule, PageIndex page);
  /// Visits all matches, in slot order, until a frame gives something other than `kernel_done`.
  KernelStatus run_whole(Rule& rule);

 private:
  KernelStatus call(Rule& rule, PageIndex page);
  /// A kernel that fails may have stored values without marking them, so all that it could have
  /// written counts as changed.
  void mark_unfinished_writes(const Rule& rule) noexcept;

  const Store& store_;
  std::uint32_t thread_;
  Frame frame_;
  std::vector<void*> bindings_;
  /// Stands in for a page that a component lacks. Each thread has its own, since a kernel may
  /// store an unchanged mask to it.
  Page empty_page_;
  alignas(16) std::array<std::uint32_t, lanes_per_block> no_generations_{};
};

}  // namespace precept
