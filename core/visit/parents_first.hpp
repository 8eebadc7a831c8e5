#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/combine/lists.hpp"
#include "core/store/entities.hpp"
#include "core/store/slot_table.hpp"

namespace precept {

/// Orders a list of entities so that each comes after the member that it names.
class ParentsFirst {
 public:
  /// `parents` has an id for each of `slots`. Returns the members by depth and then by slot, valid
  /// until the next call. Throws `rule_failed` for a cycle.
  std::span<const std::uint32_t> sort(const Entities& entities, std::span<const Slot> slots,
                                      const Operand& parents);

 private:
  /// Returns the greatest.
  std::uint32_t find_depths(const Entities& entities, std::span<const Slot> slots,
                            const Operand& parents);

  /// Entries from earlier calls stay, so each is checked against the list.
  SlotTable<std::uint32_t> member_of_slot_;
  std::vector<std::uint32_t> depths_;
  std::vector<std::uint32_t> path_;
  std::vector<std::uint32_t> depth_starts_;
  std::vector<std::uint32_t> order_;
};

}  // namespace precept
