#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/commands/command_buffer.hpp"
#include "core/visit/member_list.hpp"

namespace precept {

/// With a member's own entry in its list, a kept tuple then takes at most 32 bytes.
inline constexpr std::uint32_t most_kept_columns = 7;

/// The visits of one run, as a guess at their time and the most parts that they can be cut into.
struct Workload {
  std::uint64_t nanoseconds = 0;
  std::uint32_t parts = 1;
};

/// One thread's share of a run.
struct alignas(cache_line_bytes) RunCounts {
  std::uint64_t matches = 0;
  /// Of the rule's condition, if it has one.
  std::uint64_t evaluations = 0;
  std::uint64_t nanoseconds = 0;
};

/// What a rule's runs work with, however its matches reach its kernel.
struct RuleParts {
  /// Takes the kernels out of `spec`, and prepares them.
  RuleParts(RunContext& run_context, const QueryPlan& query, const Cursors& cursors,
            RuleSpec& spec);

  /// The first `each`.
  [[nodiscard]] MemberList& own_list() const { return *lists[plan.each_lists.front()]; }
  /// Binds each list in full, and the thread's commands.
  void bind(BoundFrame& frame, std::uint32_t thread);
  void take_snapshots() const {
    for (MemberList* list : all_lists) list->take_snapshot();
  }
  /// The kernel's own guess for a block, raised for walking the lists that are not narrowed.
  [[nodiscard]] std::uint64_t nanoseconds_per_block() const;

  RunContext& context;
  const QueryPlan& plan;
  const RunMode mode;
  /// See `RunMode::pushes_down`. It may be null.
  std::unique_ptr<BoundKernel> pushed_down;
  BoundKernel kernel;
  std::vector<std::unique_ptr<MemberList>> lists;
  std::vector<MemberList*> all_lists;
  /// One of each for every thread. The buffers are empty between stages.
  std::vector<CommandBuffer> buffers;
  std::vector<RunCounts> counts;
};

/// Hands one run's matches to a rule's kernel, as frames of one kind.
class Visitor {
 public:
  virtual ~Visitor() = default;

  /// Once the lists have started, and every `each` has a member. The run has one part.
  virtual void start() = 0;
  /// With the most parts that are worth having, if the rule may be split.
  [[nodiscard]] virtual Workload estimate() const = 0;
  /// Only for a rule that may be split. Cuts it into about `wanted` parts, unless `grain` decides.
  virtual std::uint32_t cut(std::uint32_t wanted) = 0;
  virtual void visit_part(std::uint32_t part, std::uint32_t thread) = 0;
  /// Fills in what the last run kept and used.
  virtual void describe(RuleReport& report) const = 0;
};

}  // namespace precept
