#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/combine/search.hpp"

namespace precept {

/// How a run will take its combinations.
struct CombineHints {
  /// `CombineCursor::skip` is likely, and `Combiner::remove` may be called.
  bool lazy = false;
  /// The members of the first `each` may come in any order.
  bool any_order = false;
  /// Tables may be filled on several threads.
  bool parallel = false;
};

/// Which members of a rule's lists go together. The `each` lists are nested loops, and the `all`
/// lists come inside them. A constraint is applied at the deeper of its two lists.
///
/// It reuses its memory. Between builds it is only read, so any number of cursors may share it.
class Combiner {
 public:
  /// The lists are in the query's order, and may be empty. The constraints must last. Throws
  /// `Error` for one that joins two `all` lists or three lists, or a `near` with sides of the wrong
  /// sort.
  Combiner(std::span<const Members> lists, std::span<const Constraint> constraints,
           OperandSource& source);

  /// The `all` lists that a constraint names.
  [[nodiscard]] std::span<const std::uint32_t> narrowed() const { return narrowed_; }

  /// Indexes one run's lists. What they and the operands point to must last until it is over.
  void build(std::span<const Members> lists, OperandSource& source, Executor& executor,
             CombineHints hints);
  /// Not null if this run takes the first `each` cell by cell. The one narrowed list's members are
  /// then given by their places in this search's grid.
  [[nodiscard]] const Search* scan() const { return scan_; }
  /// Later combinations may leave out this entity. Returns whether they will.
  bool remove(std::uint32_t slot);

  void describe(Indexes& indexes) const;
  /// As `SearchScratch::work`, for what the first thread has tabulated.
  [[nodiscard]] std::uint64_t work() const { return scratches_.front().work; }

 private:
  friend class CombineCursor;

  struct List {
    /// Its loop, from 1. The resources have 0, and an `all` is deeper than every `each`.
    std::uint32_t depth = 0;
    /// The depth of the deepest list that its searches start from.
    std::uint32_t depends_on = 0;
    /// Its members must pass them all.
    std::vector<Search> searches = {};
  };

  /// The resources count as one more list, of one member.
  [[nodiscard]] std::uint32_t resources() const { return members_.size() - 1; }
  /// Checks a constraint, and gives the lists of its first and second sides.
  std::array<std::uint32_t, 2> sides_of(const Constraint& constraint, OperandSource& source) const;

  /// These two are by list.
  std::vector<Members> members_;
  std::vector<List> lists_;
  /// The `each` lists, or the resources if there is none.
  std::vector<std::uint32_t> loops_;
  std::vector<std::uint32_t> narrowed_;
  std::vector<std::uint32_t> positions_;
  std::vector<SearchScratch> scratches_;
  /// Whether there is no combination at all.
  bool barren_ = true;
  const Search* scan_ = nullptr;
};

}  // namespace precept
