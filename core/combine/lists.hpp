#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/kernel/term.hpp"

namespace precept {

inline constexpr std::uint32_t no_list = ~0U;
inline constexpr std::uint32_t no_member = ~0U;

/// The `Members::kind` of entities, and of records that no other list can share.
inline constexpr std::uint32_t entity_members = ~0U;
inline constexpr std::uint32_t unrelated_members = ~1U;

/// The members of one list that go with a member of another.
using Partners = std::span<const std::uint32_t>;
/// Arrays of members are read and written up to eight at a time, so they have this many to spare.
inline constexpr std::uint32_t overrun = 8;

/// One of a rule's lists, as the rule starts. A member is known by its position in the list.
struct Members {
  /// The list's term, by which `Distinct` names it.
  std::uint32_t term = no_term;
  /// An `each`, or else an `all`.
  bool each = true;
  std::uint32_t count = 1;
  /// `entity_members`, `unrelated_members`, or the number of the event whose records these are.
  std::uint32_t kind = unrelated_members;
  /// One for each member, strictly rising: its slot, or its place in the event's emission order.
  const std::uint32_t* keys = nullptr;
  /// 0, 1, 2 and so on. `Combiner` fills it in.
  const std::uint32_t* positions = nullptr;
};

/// Makes `numbers` start with 0, 1, 2 and so on, for at least `count`.
inline const std::uint32_t* count_up_to(std::vector<std::uint32_t>& numbers, std::size_t count) {
  if (numbers.size() < count + overrun) {
    numbers.resize(count + (count / 4) + overrun);
    std::iota(numbers.begin(), numbers.end(), 0U);
  }
  return numbers.data();
}

/// A field's value for every member of a list: `values[member * stride]`, and NaN where absent.
/// A resource's has `no_list` and one value.
struct Operand {
  const double* values = nullptr;
  std::uint32_t stride = 0;
  std::uint32_t list = no_list;
  /// Two operands with one origin, if that is not null, give an entity the same value.
  const void* origin = nullptr;

  [[nodiscard]] double of(std::uint32_t member) const {
    return values[std::size_t{member} * stride];
  }
};

/// Supplies the fields that constraints name. The values must last until the run is over.
class OperandSource {
 public:
  virtual Operand operand(FieldRef field) = 0;

 protected:
  ~OperandSource() = default;
};

}  // namespace precept
