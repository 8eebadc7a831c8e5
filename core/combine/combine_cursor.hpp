#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/combine/combiner.hpp"

namespace precept {

/// Some combinations of members, in the order of their visits.
struct Combinations {
  static constexpr std::uint32_t capacity = 256;

  std::uint32_t count = 0;
  /// For each `each`, the members' positions in their list. There is always one column.
  std::vector<std::array<std::uint32_t, capacity + overrun>> members;
  /// For each narrowed list, what each combination sees of it.
  std::vector<std::array<Partners, capacity>> narrowed;
};

/// Lists a combiner's combinations, a batch at a time. Keep one for each thread: its buffers grow
/// to fit, so `next` may throw `std::bad_alloc` at first, and allocates nothing afterwards.
class CombineCursor {
 public:
  explicit CombineCursor(const Combiner& combiner);

  /// Takes the first `each` from `first` up to `last`: of its members, or of the places in `order`,
  /// which has them all and must last.
  void start(std::uint32_t first, std::uint32_t last, const std::uint32_t* order = nullptr);
  /// At most `capacity`, and none only at the end. They are valid until the next call.
  Combinations& next(std::uint32_t capacity);
  /// Passes over the rest of the combinations that share their first `kept` members with the last
  /// one. Returns how many of those it had listed.
  std::uint32_t skip(std::uint32_t kept);

  [[nodiscard]] std::uint64_t work() const { return scratch_.work; }

 private:
  /// Where it is in one list.
  struct Loop {
    std::uint32_t member = 0;
    /// What goes with the members of the outer lists, and for an `each` what is left of that.
    Partners found;
    Partners rest;
    /// Whether a list that it depends on has moved since.
    bool is_stale = true;
    /// If not 0, `found` came from a full window of this size, and more may start at `resume`.
    std::uint32_t window = 0;
    std::uint32_t resume = 0;
    /// What `found` may point to.
    std::vector<std::uint32_t> buffer;
  };

  /// Finds a list's members, unless it has them. With a `window`, it takes the next so many.
  Loop& search(std::uint32_t list, std::uint32_t window = 0);
  /// Whether the innermost open loop may take the member: no outer one has taken its entity, and a
  /// member of the first loop, which is not searched, passes its constraints.
  [[nodiscard]] bool may_take(std::uint32_t member) const;
  void take(std::uint32_t member);
  /// Moves the outer loops until the last one has a member left. Returns false at the end.
  bool reach_last_loop();
  /// For two lists: adds the pairs of the next outer members from a table, for as long as they fit.
  void add_from_table(std::uint32_t capacity);

  const Combiner& combiner_;
  /// By list.
  std::vector<Loop> loops_;
  /// How many loops are open. The innermost of them moves next.
  std::uint32_t depth_ = 0;
  SearchScratch scratch_;
  Combinations batch_;
};

}  // namespace precept
