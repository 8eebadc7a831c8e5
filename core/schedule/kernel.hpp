#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/schedule/term.hpp"
#include "core/store/layout.hpp"
#include "core/store/page.hpp"

namespace precept {

class CommandBuffer;

/// The structural commands that a kernel gives for a whole block at a time.
enum class MaskCommand : std::uint8_t { destroy, remove, add_tag };

/// All that a kernel sees of the world during one call: the matches within one page. A rule with
/// no per-entity term gets one frame, whose only match is lane 0 of block 0 at slot 0.
///
/// A kernel updates fields in place. Every other command goes through `issue` and `reserve_record`
/// and is applied when the rule ends, so nothing that a frame points to moves during the rule.
struct Frame {
  /// Meaningful only for the blocks in `blocks`.
  std::array<LaneMask, blocks_per_page> matches{};
  /// The blocks with at least one match.
  BlockMask blocks = 0;
  /// Those of `blocks` in which every lane matches.
  BlockMask full_blocks = 0;
  /// By term: a component's `Page` (an empty one where it has none), a resource's `Cell`, or null.
  void* const* bindings = nullptr;
  /// The generation of each slot of the page.
  const std::uint32_t* generations = nullptr;
  CommandBuffer* commands = nullptr;
  Slot first_slot = 0;
  /// The same for every frame of one run of a rule: see `random_bits`.
  std::array<std::uint32_t, 2> random_key{};
};

/// Gives `command` to `lanes` of the frame's `block` (0 to 63).
void issue(Frame* frame, std::uint32_t command, std::uint32_t term, std::uint32_t block,
           LaneMask lanes);

/// A record adds a component that has fields, or spawns an entity. It is a run of doubles: this
/// header, then for each of the term's definitions 1 or 0 (present or left out) and its fields.
/// Records may be written in any order. They take effect by term, slot, segment and index, and one
/// with a negative index cancels its slot's whole segment.
enum RecordHeader : std::uint8_t { record_slot, record_segment, record_index, record_header_size };

/// Room for one record of `term`, valid until the next call with this frame.
double* reserve_record(Frame* frame, std::uint32_t term);

/// What `Kernel::run` returns. A positive value is a fault, and only the kernel's author knows
/// what each means.
using KernelStatus = std::int32_t;
inline constexpr KernelStatus kernel_done = 0;
/// The condition fails on resources alone, so the rule's other frames need not run.
inline constexpr KernelStatus kernel_idle = -1;

/// How a rule's matches are visited.
enum class Visit : std::uint8_t {
  /// No visit sees another's effects: any order, any thread.
  independent,
  /// The rule writes a resource: one at a time, in slot order.
  ordered,
  /// There is no per-entity term.
  once,
};

struct TermShape {
  Subject subject = Subject::component;
  bool optional = false;
  /// Whether updates that alter a value must be marked in `Page::touched`. Storing a NaN over a
  /// NaN alters nothing.
  bool tracked = false;
  /// One for each of the term's definitions; they outlive the kernel.
  std::vector<const Layout*> layouts;
  Access access = Access::read;

  bool operator==(const TermShape&) const = default;
};

struct KernelTraits {
  bool main_thread_only = false;
  bool vectorised = false;
  /// A rough time for one full block, from which the schedule decides whether to use threads.
  std::uint32_t nanoseconds_per_block = 64;
};

/// A rule's condition and body in runnable form: compiled, JavaScript or C++.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Called on the main thread before the first run, and again whenever a term's shape changes.
  virtual KernelTraits prepare(std::span<const TermShape> terms, Visit visit) = 0;

  /// Visits the frame's matches. `thread` is 0 for the caller of `tick`, and a worker's own number
  /// otherwise. Calls for different frames may overlap.
  virtual KernelStatus run(Frame& frame, std::uint32_t thread) = 0;
};

}  // namespace precept
