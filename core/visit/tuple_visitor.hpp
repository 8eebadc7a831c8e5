#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/commands/lookup_writer.hpp"
#include "core/visit/matcher.hpp"
#include "core/visit/tuple_binder.hpp"

namespace precept {

/// Gives a kernel its matches as tuples. They are usually found, bound and visited a few hundred at
/// a time. Once a run finds that nothing which they depend on has changed, it keeps them all, and
/// later runs only visit them until something does.
class TupleVisitor final : public Visitor, private Committer {
 public:
  /// `overview` is for `Kernel::combine`, and may be null for a rule that has no use for that.
  TupleVisitor(RuleParts& rule, const RuleSpec& spec, Frame* overview);

  void start() override;
  [[nodiscard]] Workload estimate() const override;
  std::uint32_t cut(std::uint32_t wanted) override;
  void visit_part(std::uint32_t part, std::uint32_t thread) override;
  void describe(RuleReport& report) const override;

 private:
  /// How many starts of the matcher, or kept tuples, there are to share out.
  [[nodiscard]] std::uint32_t extent() const {
    return is_kept_ ? kept_count_ : matcher_.start_count();
  }
  /// Whether it cannot be cut, as that could part the kept tuples of one member.
  [[nodiscard]] bool is_whole() const { return is_kept_ && !rule_.mode.keyed_by_slot; }
  [[nodiscard]] Word* tile_of(Word* tiles, std::uint32_t place) const {
    return tiles + (std::size_t{place / lanes_per_block} * layout_.tile_words());
  }
  /// Writes combinations into tiles from `place` on, and binds them. `number` is the first's.
  void write(const Combinations& found, Word* tiles, std::uint32_t place,
             std::uint32_t number) const;
  void write_members(const Combinations& found, std::uint32_t first, TileRange tuples) const;

  /// Returns false if the rest of the run is not to be visited.
  bool visit_range(std::uint32_t first, std::uint32_t last, std::uint32_t thread);
  /// The same for tuples that are bound.
  bool visit_tuples(Word* tiles, std::uint32_t count, std::uint32_t thread);
  /// Has the matcher pass over the combinations of a member of the last tuple that is no match.
  void skip_spent(const Word* tile, std::uint32_t lane, std::uint32_t thread);
  void commit(Frame& frame, std::uint32_t place) override;

  RuleParts& rule_;
  const FrameLayout& layout_;
  Frame* overview_;
  Matcher matcher_;
  TupleBinder binder_;
  LookupWriter lookups_;
  /// For each thread, room for one batch.
  std::vector<std::vector<Word>> tiles_;
  /// Part `i` starts at `i * part_size_` of `extent()`. It is 0 for a run that is not cut.
  std::uint32_t part_size_ = 0;

  bool is_kept_ = false;
  std::vector<Word> kept_tiles_;
  std::uint32_t kept_count_ = 0;
  /// How many combinations the run has had, and how much of `extent()` it has finished.
  std::atomic<std::uint64_t> visited_ = 0;
  std::atomic<std::uint32_t> finished_ = 0;

  /// Whether tuples may be `spent`, as once a visit has changed the structure.
  bool altered_ = false;
  /// For `Visit::immediate`: the tuples at hand.
  LaneMask listed_ = 0;
};

}  // namespace precept
