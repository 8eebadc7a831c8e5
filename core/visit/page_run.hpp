#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/visit/run.hpp"

namespace precept {

/// Runs a rule whose kernel takes all the matches of a page in one call.
class PageRun final : public Run {
 public:
  PageRun(RunContext& context, const QueryPlan& plan, Cursors& cursors, RuleSpec& spec,
          RunMode mode);

 private:
  void start() override { idle_.store(false, std::memory_order_relaxed); }
  [[nodiscard]] Workload estimate() const override;
  std::uint32_t cut(std::uint32_t wanted) override;
  void visit_all(std::uint32_t thread) override;
  void visit_part(std::uint32_t part, std::uint32_t thread) override;

  [[nodiscard]] std::uint32_t blocks_per_grain() const;
  /// Visits the matches in some of a page's blocks. Returns false if the kernel is idle.
  bool visit_page(PageIndex page, BlockMask blocks, std::uint32_t thread);

  const Selection& selection_;
  /// Whether a page's condition is tested before any of its visits, where it is not cached.
  bool sifts_;
  /// Part `i` has the blocks from `part_starts_[i]` up to the next start.
  std::vector<Block> part_starts_;
  /// While it is divided: a frame has returned `kernel_idle`.
  std::atomic<bool> idle_ = false;
};

}  // namespace precept
