#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/visit/follow_table.hpp"
#include "core/visit/visitor.hpp"

namespace precept {

/// Gives a kernel all the matches of a page in one call. Where they would leave most lanes idle, it
/// packs them into tuples first.
class PageVisitor final : public Visitor {
 public:
  explicit PageVisitor(RuleParts& rule);

  void start() override;
  [[nodiscard]] Workload estimate() const override;
  std::uint32_t cut(std::uint32_t wanted) override;
  void visit_all(std::uint32_t thread) override;
  void visit_part(std::uint32_t part, std::uint32_t thread) override;
  void describe(RuleReport& report) const override;

 private:
  struct Worker {
    /// These two are for packed matches.
    BoundFrame frame;
    std::vector<Word> tiles;
    /// After a page in which most passed the condition, a few go unsifted.
    std::uint32_t pages_to_rest = 0;
    bool has_packed = false;
  };

  [[nodiscard]] std::uint32_t blocks_per_grain() const;
  void visit_blocks(Block first, Block end, std::uint32_t thread);
  /// Visits the matches in some of a page's blocks.
  void visit_page(PageIndex page, BlockMask blocks, std::uint32_t thread);
  [[nodiscard]] bool repays_packing(const PageLanes& lanes, MatchedBlocks matched,
                                    Phase phase) const;
  void visit_packed(PageIndex page, BlockMask blocks, std::uint32_t thread);

  RuleParts& rule_;
  const Selection& selection_;
  std::optional<FollowTable> follows_;
  std::optional<TupleBinder> packer_;
  std::vector<Worker> workers_;
  /// Whether a page's condition is tested before any of its visits, where it is not cached.
  bool sifts_;
  /// Part `i` has the blocks from `part_starts_[i]` up to the next start.
  std::vector<Block> part_starts_;
};

}  // namespace precept
