#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/visit/plain_cells.hpp"
#include "core/visit/visit_cells.hpp"

namespace precept {

/// One thread's frames for a rule that writes only its own entity and has one narrowed list. Many
/// visits are bound, then made in one call, so the processor overlaps one visit with the next.
class alignas(cache_line_bytes) VisitChain {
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
  static constexpr std::size_t length = PlainCells::max_visits;

  /// Makes the visits of the first links.
  bool run(std::size_t count);

  MemberList& own_;
  BoundKernel& kernel_;
  std::uint32_t thread_;
  /// These are by link.
  std::vector<Desk> desks_;
  std::array<ListView, length> narrowed_{};
  std::array<std::uint32_t, length> members_{};
  std::array<Slot, length> slots_{};
  /// It has one of these two.
  std::optional<PlainCells> plain_cells_;
  std::vector<std::unique_ptr<VisitCells>> cells_;
};

}  // namespace precept
