#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/visit/combinations.hpp"
#include "core/visit/parents_first.hpp"
#include "core/visit/run.hpp"
#include "core/visit/visit_cells.hpp"
#include "core/visit/visit_chain.hpp"

namespace precept {

/// Runs a rule whose kernel takes one visit in each call.
class StepRun final : public Run {
 public:
  StepRun(RunContext& context, const QueryPlan& plan, Cursors& cursors, RuleSpec& spec,
          RunMode mode);

 private:
  /// One thread's place in a series of visits.
  struct alignas(cache_line_bytes) Walker {
    Walker(StepRun& run, std::uint32_t own_thread);

    std::uint32_t thread;
    Frame& frame;
    VisitCells cells;
    /// The present member of each `each`, and the present members of each narrowed list.
    std::vector<std::uint32_t> members;
    std::vector<ListView> narrowed;
    /// Made for the first sweep.
    std::unique_ptr<VisitChain> chain;
    /// The combinations met so far, skipped ones included.
    std::uint32_t met = 0;
    std::uint32_t visited = 0;
  };

  bool settle_members() override;
  void start() override;
  [[nodiscard]] Workload estimate() const override;
  std::uint32_t cut(std::uint32_t wanted) override;
  void visit_all(std::uint32_t thread) override;
  void visit_part(std::uint32_t part, std::uint32_t thread) override;

  void check_order(FieldRef field) const;
  [[nodiscard]] std::uint32_t outer_count() const;
  Walker& start_walk(std::uint32_t thread);
  void end_walk(const Walker& walker);
  void choose_combinations();
  [[nodiscard]] bool repeats_entity(const std::uint32_t* members) const;

  /// These return false once the rest of the run is not to be visited. The first takes the
  /// combinations of a range of outer members, and the second some as `Combinations::Stretch` has.
  bool walk(Walker& walker, std::uint32_t first, std::uint32_t last);
  bool replay(Walker& walker, std::span<const std::uint32_t> words);
  /// Calls the kernel on the bound cells, for the combination whose first member is `outer`.
  bool visit(Walker& walker, std::uint32_t outer);

  std::vector<std::unique_ptr<Walker>> walkers_;
  /// For a rule with one `each` of entities: their slots, in this run.
  const Slot* own_slots_ = nullptr;
  /// Only if there are constraints, or several `each` lists to combine.
  std::unique_ptr<Combinations> combinations_;
  std::span<const Combinations::Stretch> found_ahead_;
  /// Whether this run takes the members in a sweep's order, which then numbers them for `walk`.
  bool sweeps_ = false;
  /// Part `i` has the members from `part_starts_[i]` up to the next start.
  std::vector<std::uint32_t> part_starts_;

  std::optional<FieldRef> parent_field_;
  std::vector<double> parents_;
  ParentsFirst parents_first_;
  std::span<const std::uint32_t> order_;

  /// For `Kernel::combine`.
  std::vector<TermShape> choosing_shapes_;
  std::unique_ptr<Desk> choosing_;
  std::vector<std::uint32_t> chosen_;
};

}  // namespace precept
