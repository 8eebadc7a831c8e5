#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/visit/visit_cells.hpp"

namespace precept {

/// One thread's frames for a rule that writes only its own entity and has one narrowed list. Many
/// visits are bound, then made in one call, so the processor overlaps one visit with the next.
class VisitChain {
 public:
  VisitChain(Store& store, const QueryPlan& plan,
             std::span<const std::unique_ptr<MemberList>> lists, std::uint32_t narrowed,
             BoundKernel& kernel, std::uint32_t thread);

  /// Call before each series of visits, with the narrowed list's records.
  void restart(const double* records) noexcept;
  /// `words` has for each visit its member, a count, and that many members of the narrowed list.
  /// Returns false if the kernel is idle.
  bool visit(std::span<const std::uint32_t> words);

 private:
  struct Link {
    Desk desk;
    std::unique_ptr<VisitCells> cells;
    ListView narrowed;
  };

  MemberList& own_;
  BoundKernel& kernel_;
  std::uint32_t thread_;
  std::vector<Link> links_;
};

}  // namespace precept
