#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/commands/command_buffer.hpp"
#include "core/visit/bound_kernel.hpp"

namespace precept {

/// One thread's cells for a chain of visits, where `VisitCells` would do more than is needed: the
/// rule has one `each`, that gives only needed components, and its commands wait. It works a term
/// at a time, so the visits' cache misses overlap.
class PlainCells {
 public:
  static constexpr std::size_t max_visits = 32;

  [[nodiscard]] static bool suit(const QueryPlan& plan);

  PlainCells(Store& store, const QueryPlan& plan, CommandBuffer& commands);

  /// Binds the cells of one place in the chain.
  void bind_on(Desk& desk, std::size_t visit);
  void aim(std::span<const Slot> slots);
  /// Carries out what the kernel has asked for in the cells.
  void commit(std::span<const Slot> slots);
  /// In place of `commit`, after the kernel has failed: marks all that it could have updated.
  void mark_unfinished_writes(std::span<const Slot> slots) noexcept;

 private:
  struct Fetched {
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
  };

  struct alignas(cache_line_bytes) Column {
    std::array<Cell, max_visits> cells{};
    BlockSet* set = nullptr;
    /// The first fields, which are brought into the cache ahead of the kernel.
    std::array<Fetched, 2> fetched{};
    std::uint32_t term = no_term;
    bool written = false;
  };

  CommandBuffer& commands_;
  std::vector<Column> columns_;
};

}  // namespace precept
