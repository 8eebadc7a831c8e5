#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/kernel/report.hpp"
#include "core/schedule/conflicts.hpp"
#include "core/schedule/rule.hpp"

namespace precept {

/// The list with its sets unfolded, in stages. A rule's stage is the first after those of all
/// earlier rules that it conflicts with, so running the stages equals running the list. A set's
/// condition is evaluated as a stage starts, and its members may be in that same stage.
class TickPlan {
 public:
  static constexpr std::uint32_t no_place = ~0U;

  /// One entry of the list. A rule that is listed twice has two.
  struct Place {
    Rule* rule = nullptr;
    /// The place of the set that holds it.
    std::uint32_t set = no_place;
    std::uint32_t stage = 0;
    /// For a set, during a tick: whether its members run.
    bool open = false;

    /// The earliest stage that can hold a later rule that conflicts with it.
    [[nodiscard]] std::uint32_t next_stage() const { return stage + (rule->is_set() ? 0 : 1); }
  };

  /// A place's turn within a tick. The rules of one round are run together: side by side, or fused.
  struct Turn {
    std::uint32_t place = 0;
    std::uint32_t round = 0;
    bool fused = false;
  };

  /// Adds a rule, or a set and its members, at the end of the list. If it throws, the plan is no
  /// longer of use.
  void append(Rule& rule, std::uint32_t set = no_place);

  /// In list order, each set before its members.
  [[nodiscard]] std::span<Place> places() { return places_; }
  /// The order of a tick: by stage, sets first. It is worked out again for a new `edition`, which
  /// must change whenever a rule's `can_fuse` may have.
  [[nodiscard]] std::span<const Turn> turns(std::uint64_t edition) {
    if (arranged_edition_ != edition) arrange(turns_);
    arranged_edition_ = edition;
    return turns_;
  }

  /// A report for each listed rule, without its `conflicts` and `fused_with`.
  [[nodiscard]] std::vector<RuleReport> explain() const;

 private:
  /// The earliest stage that can hold `rule`, whose claims were appended last.
  [[nodiscard]] std::uint32_t first_free_stage(const Rule& rule, std::uint32_t earliest) const;
  /// `index` has every place, in the group of its `next_stage`.
  [[nodiscard]] std::vector<Wait> waits_of(std::uint32_t position, const ClaimIndex& index) const;
  /// Fuses the rules that can be, across stages, until another rule must come between them.
  void arrange(std::vector<Turn>& turns) const;

  std::vector<Place> places_;
  ClaimTable claims_;
  /// Positions in `places_`: by stage, then sets before rules, then in list order.
  std::vector<std::uint32_t> staged_;
  std::vector<Turn> turns_;
  std::optional<std::uint64_t> arranged_edition_;
};

}  // namespace precept
