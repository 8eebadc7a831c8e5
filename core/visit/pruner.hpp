#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/combine/spatial_index.hpp"
#include "core/visit/visitor.hpp"

namespace precept {

/// Cuts a long list down to the members that a constraint can pair with a far shorter one, before
/// anything is spent on listing, copying or indexing it. No combination is lost or moved.
class Pruner {
 public:
  /// The constraints must fit the query, and last.
  Pruner(RuleParts& rule, std::span<const Constraint> constraints);

  /// Once the lists have started. `source` is asked only about the shorter lists and resources.
  void prune(OperandSource& source);
  /// In the last run.
  [[nodiscard]] bool used_index() const { return used_index_; }

 private:
  /// A way to cut the list `target`.
  struct Cut {
    /// Null for a `same`.
    const Near* near = nullptr;
    /// The fields of the two sides.
    std::span<const FieldRef> own;
    std::span<const FieldRef> other;
    /// If not 0, each asker wants no more than this many of the closest.
    std::uint32_t nearest = 0;
    std::uint32_t target = no_list;
    /// `no_list` for a resource.
    std::uint32_t asking = no_list;
    /// After a run in which it kept too much, it sits some out.
    std::uint32_t runs_to_rest = 0;
    /// For a `near`, where no other rule's will do.
    std::shared_ptr<SpatialIndex> index = {};
  };

  void offer(Cut cut, std::span<const Constraint> constraints);
  /// An index that differs little from the target, or else the cut's own, brought up to date.
  SpatialIndex& find_index(const Cut& cut);
  void cut_by_near(const Cut& cut, std::uint32_t askers, OperandSource& source);
  void cut_by_same(const Cut& cut, std::uint32_t askers, OperandSource& source);

  RunContext& context_;
  const QueryPlan& plan_;
  std::span<const std::unique_ptr<MemberList>> lists_;
  std::vector<Cut> cuts_;
  bool used_index_ = false;

  std::vector<Site> askers_;
  /// By the target's block, the lanes that stay.
  std::vector<LaneMask> kept_;
  /// By hash, whether the short side of a `same` may have the value.
  std::vector<std::uint8_t> wanted_;
};

}  // namespace precept
