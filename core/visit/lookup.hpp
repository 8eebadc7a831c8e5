#pragma once

// How a kernel reads and commands entities that it names by their ids.

#include <cstdint>
#include <span>
#include <vector>

#include "core/commands/record_order.hpp"
#include "core/visit/query_plan.hpp"

namespace precept {

/// The binding of a term with `Holding::lookup`.
struct LookupBinding {
  LookupBinding(const Store& world, const QueryPlan& plan, std::uint32_t term);

  const Store* store;
  /// The term's component, or the living.
  const BlockSet* set;
  /// Null if being in the set is all that the lookup asks.
  const Filter* filter = nullptr;
};

/// The entity's row of the term plus its lane, which can be told apart since rows are aligned to 64
/// bytes. It is 0 unless `id` names an entity that matches the lookup and has the term.
Word locate(const Frame* frame, std::uint32_t term, double id);

/// Carries out the commands that a visit has given to its rule's lookups.
class LookupWriter {
 public:
  /// An entity that has gained or lost a component.
  struct Altered {
    Slot slot = 0;
    bool destroyed = false;
  };

  LookupWriter(Store& store, const QueryPlan& plan) : store_(store), plan_(plan) {}

  /// Takes the lookups' records out of `commands`. The result is valid until the next call.
  std::span<const Altered> apply(CommandBuffer& commands);

 private:
  /// The records of one command.
  void apply_command(const Filter& filter, std::span<const double* const> records);

  Store& store_;
  const QueryPlan& plan_;
  RecordOrder order_;
  std::vector<Altered> altered_;
};

}  // namespace precept
