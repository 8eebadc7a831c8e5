#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/commands/record_order.hpp"
#include "core/query/join.hpp"

namespace precept {

/// Carries out the commands that a visit has given to its rule's lookups.
class LookupWriter {
 public:
  /// An entity that has gained or lost a component.
  struct Altered {
    Slot slot = 0;
    bool destroyed = false;
  };

  LookupWriter(Store& store, std::span<const Term> terms) : store_(store), terms_(terms) {}

  /// Takes the records of one lookup, which asks `filter` of an entity, out of `commands`. The
  /// result is valid until the next call.
  std::span<const Altered> apply(std::uint32_t term, const Filter& filter, CommandBuffer& commands);

 private:
  /// Carries out one command, given its records.
  void apply_command(const Filter& filter, std::span<const double* const> records);

  Store& store_;
  std::span<const Term> terms_;
  RecordOrder order_;
  std::vector<Altered> altered_;
};

}  // namespace precept
