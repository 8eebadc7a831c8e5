#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/combine/near_sieve.hpp"
#include "core/visit/member_list.hpp"

namespace precept {

/// Cuts a long list down to the members that a constraint can pair with a far shorter one, before
/// anything is spent on listing, copying or indexing it. No combination is lost or moved.
class Pruner {
 public:
  /// The constraints must fit the query, and last.
  Pruner(RunContext& context, const QueryPlan& plan,
         std::span<const std::unique_ptr<MemberList>> lists,
         std::span<const Constraint> constraints);

  /// Once the lists have started. `source` is asked only about the shorter lists and resources.
  void prune(OperandSource& source, bool parallel);

 private:
  /// A way to cut the list `target`.
  struct Cut {
    /// Null for a `same`.
    const Near* near = nullptr;
    /// The fields of the two sides.
    std::span<const FieldRef> own;
    std::span<const FieldRef> other;
    std::uint32_t target = no_list;
    /// `no_list` for a resource.
    std::uint32_t asking = no_list;
    /// As `Askers::nearest`.
    std::uint32_t nearest = 0;
    /// After a run in which it kept too much, it sits some out.
    std::uint32_t runs_to_rest = 0;
  };

  [[nodiscard]] std::uint32_t list_of(FieldRef field) const;
  void offer(Cut cut, std::span<const Constraint> constraints);
  [[nodiscard]] LaneColumn column(FieldRef field, Block block) const;
  /// Drops the members that lack one of the fields.
  void keep_holders(const Cut& cut);
  [[nodiscard]] double widest_radius(const Cut& cut, FieldRef radius) const;
  void find_askers(const Cut& cut, std::uint32_t askers, OperandSource& source);
  void cut_by_near(const Cut& cut, bool parallel);
  void cut_by_same(const Cut& cut, std::uint32_t askers, OperandSource& source);

  RunContext& context_;
  const QueryPlan& plan_;
  std::span<const std::unique_ptr<MemberList>> lists_;
  std::vector<Cut> cuts_;

  Askers askers_;
  /// One for each thread, and whether it has started on `askers_`.
  std::vector<NearSieve> sieves_;
  std::vector<std::uint8_t> started_;
  /// By hash, whether the short side of a `same` may have the value.
  std::vector<std::uint8_t> wanted_;
};

}  // namespace precept
