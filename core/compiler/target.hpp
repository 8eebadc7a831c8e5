#pragma once

#include <cstdint>
#include <span>

#include "core/kernel/frame.hpp"

namespace precept::compiler {

/// The ways in which a kernel walks a block.
enum class Path : std::uint8_t {
  /// Blocks of a page in which every lane matches, four lanes at a time.
  full,
  /// The other blocks, four lanes at a time under a mask. Groups with no match are jumped over, so
  /// a thin block costs by its matches.
  masked,
  /// Tuples, four at a time. A lane past the last tuple repeats it, so only what would be counted
  /// twice needs a mask.
  gathered,
  /// One match at a time, in order. Every lane of a value holds the same.
  scalar,
  /// Any block of a page, sixteen lanes at a time, for a condition of byte tests alone. Each byte
  /// of a mask then stands for a lane.
  bytes,
};

/// What one of a kernel's functions is compiled for.
struct Target {
  const FrameLayout& layout;
  Path path = Path::full;
  Phase phase = Phase::whole;
  /// Whether it heeds `Frame::tracked`.
  bool tracks = true;
  /// Whether the path has two functions: one for frames that track, and one for those that do not.
  bool is_split_by_tracking = false;
  /// Whether the masked path takes full blocks too, so that all are visited in order.
  bool takes_all_blocks = false;
  /// See `LoneMembers`. If there are any such lists, the path has two functions. The one
  /// `for_lone_members` runs while each list has exactly one member, and the other runs otherwise.
  std::span<const std::uint32_t> counted_lists = {};
  bool for_lone_members = false;
  /// Whether the program is sequential and the path scalar. Values are then no vectors.
  bool sequential = false;
  std::span<const TermShape> terms = layout.terms;

  [[nodiscard]] std::uint32_t width() const {
    if (path == Path::bytes) return 16;
    return path == Path::scalar ? 1 : 4;
  }
  [[nodiscard]] bool in_cell(std::uint32_t term) const {
    return terms[term].holding == Holding::cell;
  }
  [[nodiscard]] bool in_column(std::uint32_t term) const {
    return terms[term].holding == Holding::column;
  }
  [[nodiscard]] bool in_lookup(std::uint32_t term) const {
    return terms[term].holding == Holding::lookup;
  }
  /// Whether the term's records are for `commit_visit`, in a rule that calls it.
  [[nodiscard]] bool commits_records(std::uint32_t term) const {
    return terms[term].subject == Subject::component || terms[term].subject == Subject::lookup;
  }
};

/// A field of the term's one definition, or the id of an entity term.
inline FieldLayout field_of(const TermShape& term, std::uint32_t field) {
  if (term.subject == Subject::entity) return {.storage = Storage::f64};
  return term.layouts[0]->fields[field];
}

}  // namespace precept::compiler
