#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/kernel/frame.hpp"

namespace precept {

/// What `Kernel::run` returns. A positive value is a fault, and only the kernel's author knows
/// what each means.
using KernelStatus = std::int32_t;
inline constexpr KernelStatus kernel_done = 0;
/// The condition fails on resources alone, so the rule's other frames need not run.
inline constexpr KernelStatus kernel_idle = -1;

/// What a kernel may do with one term.
struct TermUse {
  /// It reads or commands the term, which must then be bound.
  bool binds = false;
  bool updates = false;
  /// It stores to an entity field.
  bool redirects = false;
  /// It adds, removes or destroys.
  bool restructures = false;
};

struct KernelTraits {
  bool main_thread_only = false;
  bool vectorised = false;
  /// A rough time for one full block, from which the schedule decides whether to use threads.
  std::uint32_t nanoseconds_per_block = 64;
  /// Whether the kernel has a condition whose result depends on `condition_terms` alone, so that
  /// it may be cached and the other two phases used.
  bool pure_condition = false;
  std::vector<std::uint32_t> condition_terms = {};
  /// The condition's share of `nanoseconds_per_block`.
  std::uint32_t condition_nanoseconds_per_block = 0;
  /// Whether a pure condition is vectorised and cannot fail, so that where few matches pass it, the
  /// two phases are quicker than the whole.
  bool sifts_faster = false;
  /// Whether `Phase::body` takes one match at a time, and so takes no tuples.
  bool scalar_body = false;
  /// Whether all that it does is to update fields: it gives no other command and never fails,
  /// whatever values it meets.
  bool only_updates = false;
  /// Whether it `only_updates` the fields of the entities that it matches, on pages. It may then be
  /// fused with other rules, and be given lanes that are no match if their results are never read.
  bool in_place = false;
  /// Whether it has taken up the `scattered` layout of `Kernel::prepare`.
  bool takes_scattered = false;
};

/// A rule's condition and body in runnable form: compiled, JavaScript or C++.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// `uses` has all that the query allows for each of `terms`, which are not held yet. Clearing
  /// what the kernel never does lets its visits run with less between them.
  virtual void narrow_uses(std::span<const TermShape> /*terms*/,
                           std::span<TermUse> /*uses*/) const {}

  /// Before `prepare`: a kernel, if there is one, for a part of the condition that reads only those
  /// of `terms` that are held. It never fails, and is false only where the whole condition is.
  [[nodiscard]] virtual std::unique_ptr<Kernel> push_down(
      std::span<const TermShape> /*terms*/) const {
    return nullptr;
  }

  /// Called once, on the main thread. For a rule on pages, `scattered` is the layout of tuples in
  /// which the kernel may take matches that lie far apart. The layouts outlive the kernel's runs.
  virtual KernelTraits prepare(const FrameLayout& layout, const FrameLayout* scattered) = 0;

  /// Visits the frame's matches. `thread` is 0 for the caller of `tick`, and a worker's own number
  /// otherwise. Calls for different frames may overlap.
  virtual KernelStatus run(Frame& frame, std::uint32_t thread) = 0;

  /// For a `main_thread_only` kernel, these bracket each run of the rule, even one with no match,
  /// and `close` follows a successful `open` whatever happens between. The frame binds the rule's
  /// resources and its `all` lists, not narrowed.
  virtual KernelStatus open(Frame& /*frame*/) { return kernel_done; }
  virtual KernelStatus close() { return kernel_done; }

  /// For a rule that chooses its own combinations: called after `open`, with a frame whose layout
  /// holds every list whole. Appends a member's position in every `each`, in the query's order,
  /// for one combination after another.
  virtual KernelStatus combine(Frame& /*frame*/, std::vector<std::uint32_t>& /*members*/) {
    return kernel_done;
  }
};

}  // namespace precept
