#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/visit/tuple_binder.hpp"
#include "core/visit/visitor.hpp"

namespace precept {

/// Gives a kernel all the matches of a page in one call: as masks, or as tuples where masks would
/// leave most lanes idle. A page's frame is kept until a component of the list gains or loses a
/// member there. A lane's follows are bound when it first matches, and again only once its entity
/// field has been marked, or its target has gained or lost what the follow asks about.
class PageVisitor final : public Visitor {
 public:
  explicit PageVisitor(RuleParts& rule);

  /// Whether it only updates its matches' own fields, and sees nothing else but resources.
  [[nodiscard]] bool works_in_place() const { return in_place_; }

  void start() override;
  [[nodiscard]] Workload estimate() const override;
  std::uint32_t cut(std::uint32_t wanted) override;
  void visit_part(std::uint32_t part, std::uint32_t thread) override;
  /// Visits some blocks of one of the selection's pages.
  void visit_page(PageIndex page, BlockMask blocks, std::uint32_t thread);
  void describe(RuleReport& report) const override;

 private:
  struct KeptPage {
    BoundFrame frame;
    /// What `edition_of` gave when the frame was filled, and by which thread; and its matches.
    std::uint64_t edition = 0;
    std::uint32_t thread = 0;
    std::uint32_t count = 0;
    /// The frame's tuples; or else its follows' columns, and by block the lanes that are bound.
    std::vector<Word> tiles = {};
    std::vector<LaneMask> bound = {};
  };

  struct alignas(cache_line_bytes) Worker {
    /// For tuples that are not kept, or for the lanes whose follows are being bound.
    std::vector<Word> tiles;
    /// After a page in which most passed the condition, a few go unsifted.
    std::uint32_t pages_to_rest = 0;
    /// In this run.
    bool has_packed = false;
  };

  [[nodiscard]] std::uint32_t blocks_per_grain() const {
    return 1 + ((std::max(rule_.mode.grain, 1U) - 1) / lanes_per_block);
  }
  /// A sum of counts that only rise, so it differs whenever the page's frame could.
  [[nodiscard]] std::uint64_t edition_of(PageIndex page) const;
  /// Fills the frame of `kept`, or without it the thread's own. Returns how many match the list.
  std::uint32_t fill(KeptPage* kept, PageIndex page, BlockMask blocks, std::uint32_t thread);
  [[nodiscard]] bool repays_packing(const PageLanes& lanes, MatchedBlocks matched,
                                    Phase phase) const;
  void pack(BoundFrame& frame, PageIndex page, BlockMask blocks, std::vector<Word>& tiles) const;
  /// Binds the follows of those of the frame's matches that are not bound yet.
  void bind_targets(Frame& frame, PageIndex page, std::vector<Word>& scratch);
  /// Makes full blocks of those that are mostly matches, where the other lanes hold nothing that
  /// the rule writes. Results in those lanes are never read.
  void fill_gaps(Frame& frame) const;

  RuleParts& rule_;
  const Selection& selection_;
  /// Those that a page's frame depends on.
  std::vector<const BlockSet*> sets_;
  /// It binds the follows of a rule that has any, and otherwise packed matches.
  std::optional<TupleBinder> binder_;
  bool has_follows_;
  /// Whether a page's condition is tested before any of its visits, where it is not cached.
  bool sifts_ = false;
  bool in_place_ = false;
  std::vector<Worker> workers_;
  std::vector<std::unique_ptr<KeptPage>> pages_;

  /// The rest is for the present run.
  bool keeps_frames_ = false;
  /// Whether what earlier runs have bound still holds, but for the lanes that are `redirected_`.
  bool holds_ = false;
  LaneSet redirected_;
  /// Where each part starts. It is empty for a run that is not cut.
  std::vector<Block> part_starts_;
};

}  // namespace precept
