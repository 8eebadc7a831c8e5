#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/schedule/report.hpp"
#include "core/schedule/rule.hpp"

namespace precept {

/// The list with its sets unfolded, in stages. A rule's stage is the first after those of all
/// earlier rules that it conflicts with, so running the stages equals running the list. A set's
/// condition is evaluated as a stage starts, and its members may be in that same stage.
class Agenda {
 public:
  static constexpr std::uint32_t no_place = ~0U;

  struct Place {
    Rule* rule = nullptr;
    /// The place of the set that holds it.
    std::uint32_t set = no_place;
    std::uint32_t stage = 0;
    /// For a set, during a tick: whether its members run.
    bool open = false;
  };

  /// If it throws, the agenda is no longer of use.
  void append(Rule& rule, std::uint32_t set = no_place);

  /// In list order, each set before its members.
  [[nodiscard]] std::span<Place> places() { return places_; }
  /// Positions in `places()`: by stage, then sets before rules, then in list order.
  [[nodiscard]] std::span<const std::uint32_t> staged() const { return staged_; }

  [[nodiscard]] std::vector<RuleReport> explain() const;

 private:
  [[nodiscard]] std::uint32_t first_free_stage(const Rule& rule, std::uint32_t earliest) const;

  std::vector<Place> places_;
  std::vector<std::uint32_t> staged_;
};

}  // namespace precept
