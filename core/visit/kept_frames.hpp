#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/visit/bound_kernel.hpp"
#include "core/visit/selection.hpp"

namespace precept {

/// A frame for each page of a rule whose kernel works `in_place`. A page is joined and bound again
/// only once one of the rule's components has gained or lost a member there.
class KeptFrames {
 public:
  KeptFrames(RunContext& context, const QueryPlan& plan, const Selection& selection,
             BoundKernel& kernel);

  /// Starts a run in which the selection is plain. Returns the pages that may have matches.
  const Bitset& start();
  /// Visits any page, and counts its matches. Calls for different pages may overlap.
  std::uint32_t visit(PageIndex page, std::uint32_t thread);

 private:
  struct Kept {
    BoundFrame frame;
    /// What `edition_of` gave when the frame was made.
    std::uint64_t edition = ~std::uint64_t{0};
    std::uint32_t matches = 0;
  };

  /// A sum of counts that only rise, so it differs whenever the frame could.
  [[nodiscard]] std::uint64_t edition_of(PageIndex page) const;
  void remake(Kept& kept, PageIndex page, std::uint32_t thread);
  /// Makes full blocks of those that are mostly matches, where the other lanes hold nothing that
  /// the rule writes. Results in those lanes are never read.
  void fill_gaps(Frame& frame) const;

  RunContext& context_;
  const Selection& selection_;
  BoundKernel& kernel_;
  std::vector<const BlockSet*> sets_;
  std::vector<std::uint32_t> written_terms_;
  std::vector<std::unique_ptr<Kept>> kept_;
  /// For the present run.
  const Bitset* pages_ = nullptr;
};

}  // namespace precept
