#include "core/compiler/compile.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/compiler/byte_tests.hpp"
#include "core/compiler/emit_path.hpp"
#include "core/compiler/lone_members.hpp"
#include "core/compiler/pairing.hpp"
#include "core/compiler/precision.hpp"
#include "core/compiler/pushdown.hpp"

namespace precept::compiler {
namespace {

/// A desktop core runs about this many of a listing's instructions in a nanosecond.
constexpr std::uint32_t cost_per_nanosecond = 8;
/// A larger kernel spends little of its time on reaching a lone match.
constexpr std::uint32_t most_nanoseconds_for_scattered = 4096;
/// A listing up to this cost is emitted twice, with and without tracking. A costlier one spends
/// little of its time on testing whether it is tracked.
constexpr std::uint32_t most_cost_to_split_by_tracking = 1500;
/// A body that costs no more than this besides its records is quickest one match at a time.
constexpr std::uint32_t most_cost_around_records = 24;

/// Whether four visits can share instructions, resources apart. They cannot if one may see what
/// another does to an entity, or if each may address a different element of an array or walk a
/// different list.
bool can_vectorise(const Program& program, const FrameLayout& layout) {
  return layout.visit <= Visit::accumulating && !is_sequential(program) &&
         std::ranges::count(layout.terms, Holding::narrowed_list, &TermShape::holding) == 0 &&
         std::ranges::none_of(program, [](const Node& node) {
           return node.op == Op::element || node.op == Op::store_element;
         });
}

/// Whether updates are a listing's only effects.
bool only_updates(const Steps& steps, const Listing& listing) {
  return std::ranges::none_of(listing.steps, [&](StepId id) {
    const Kind kind = steps[id].kind;
    return kind == Kind::command || kind == Kind::record || kind == Kind::fail ||
           kind == Kind::spend;
  });
}

/// Fills in what the traits say of the condition, from its listing.
void describe_condition(const Steps& steps, const Listing& listing, KernelTraits& traits) {
  traits.pure_condition = true;
  for (const StepId id : listing.steps) {
    const Kind kind = steps[id].kind;
    if (kind == Kind::frame_word || kind == Kind::member || kind == Kind::length ||
        kind == Kind::column || kind == Kind::locate || kind == Kind::peek) {
      traits.pure_condition = false;
    }
    const bool reads = kind == Kind::load || kind == Kind::present || kind == Kind::generation;
    if (reads && std::ranges::count(traits.condition_terms, steps[id].term) == 0) {
      traits.condition_terms.push_back(steps[id].term);
    }
  }
}

/// A program, and what is known of it.
struct Analysed {
  Analysed(Program analysed, const FrameLayout& layout)
      : program(std::move(analysed)), facts(gather_facts(program, layout.terms)) {
    if (can_vectorise(program, layout)) folds = find_folds(program, facts, layout.terms);
  }

  Program program;
  std::vector<Facts> facts;
  /// Only if its visits can share lanes.
  std::optional<Folds> folds;
};

class KernelCompiler {
 public:
  KernelCompiler(Program program, const FrameLayout& layout)
      : layout_(layout), general_(std::move(program), layout) {
    traits_.vectorised = general_.folds.has_value();
    traits_.main_thread_only = calls_host(general_.program);
    if (!traits_.vectorised || layout.kind != FrameKind::page || layout.only_tests) return;
    if (std::optional<LoneMembers> lone = assume_lone_members(general_.program)) {
      lone_.emplace(std::move(lone->program), layout);
      if (lone_->folds) counted_lists_ = std::move(lone->lists);
    }
  }

  Compiled run(const FrameLayout* scattered) && {
    const bool has_condition = std::ranges::count(general_.program, Op::when, &Node::op) != 0;
    if (!layout_.only_tests) {
      traits_.nanoseconds_per_block = add_phase(Phase::whole, general_);
      if (!counted_lists_.empty()) add_phase(Phase::whole, *lone_);
    }
    // The phases are run apart only where no visit can alter another's entity.
    const bool has_phases = layout_.kind == FrameKind::page && layout_.visit <= Visit::accumulating;
    if (has_condition) {
      traits_.condition_nanoseconds_per_block =
          has_phases || layout_.only_tests ? add_phase(Phase::condition, general_) : 1;
    }
    if (layout_.only_tests) {
      traits_.nanoseconds_per_block = traits_.condition_nanoseconds_per_block;
    } else if (traits_.pure_condition) {
      add_phase(Phase::body, general_);
      traits_.sifts_faster = sifts() && !traits_.in_place;
    }
    traits_.takes_scattered =
        scattered != nullptr && traits_.nanoseconds_per_block <= most_nanoseconds_for_scattered;
    if (traits_.takes_scattered) {
      add_path(general_, {*scattered, traits_.vectorised ? Path::gathered : Path::scalar});
      if (traits_.vectorised && traits_.pure_condition && !traits_.scalar_body) {
        add_path(general_, {*scattered, Path::gathered, Phase::body});
      }
    }
    return {std::move(module_), std::move(traits_)};
  }

 private:
  [[nodiscard]] bool sifts() const {
    return layout_.kind == FrameKind::page && has_plain_condition(general_.program);
  }

  Lowered lower_for(const Analysed& source, const Target& target) {
    const bool folds = source.folds && target.path != Path::scalar;
    return lower(source.program, source.facts, folds ? *source.folds : Folds{}, target, module_);
  }

  bool tests_bytes() {
    const Target target{layout_, Path::bytes, Phase::condition};
    const Lowered lowered = lower_for(general_, target);
    return has_only_byte_tests(lowered.steps, list_steps(lowered, target.width()));
  }

  /// Records are written lane by lane, so such a body gains nothing from sharing instructions.
  bool mostly_writes_records() {
    const auto makes_record = [](const Node& node) {
      return node.op == Op::spawn || node.op == Op::attach;
    };
    if (std::ranges::none_of(general_.program, makes_record)) return false;
    const Lowered lowered = lower_for(general_, {layout_, Path::scalar, Phase::body});
    const Listing listing = list_steps(lowered, 1);
    return listing.record_cost != 0 &&
           listing.cost - listing.record_cost <= most_cost_around_records;
  }

  /// Returns a rough time for a block.
  std::uint32_t add_phase(Phase phase, const Analysed& source) {
    Target target{layout_, Path::scalar, phase};
    if (phase == Phase::whole) target.counted_lists = counted_lists_;
    target.for_lone_members = &source != &general_;
    if (phase == Phase::condition && sifts() && tests_bytes()) {
      target.path = Path::bytes;
      return add_path(source, target);
    }
    if (phase == Phase::body) traits_.scalar_body = !traits_.vectorised || mostly_writes_records();
    if (phase == Phase::body ? traits_.scalar_body
                             : !traits_.vectorised && !(phase == Phase::condition && sifts())) {
      return add_path(source, target);
    }
    target.path = layout_.kind == FrameKind::page ? Path::masked : Path::gathered;
    target.takes_all_blocks =
        source.folds && std::ranges::any_of(source.folds->stores, [](const auto& store) {
          return store.second.keeps_order;
        });
    const std::uint32_t nanoseconds = add_path(source, target);
    if (target.path == Path::gathered || target.takes_all_blocks) return nanoseconds;
    target.path = Path::full;
    return add_path(source, target);
  }

  std::uint32_t add_sequence(Target target) {
    target.sequential = true;
    std::vector<Version> versions;
    for (const bool speculating : {true, false}) {
      // What the host has printed cannot be taken back.
      if (speculating && traits_.main_thread_only) continue;
      const Program program = specialise(general_.program, speculating);
      const std::vector<Facts> facts = gather_facts(
          program, layout_.terms,
          speculating ? gather_demands(program, layout_.terms) : std::vector<Demand>{});
      versions.push_back(make_version(lower(program, facts, {}, target, module_)));
      const Version& version = versions.back();
      const bool may_retry = std::ranges::any_of(version.sequence.steps, [&](StepId id) {
        return version.steps[id].kind == Kind::checked || version.steps[id].kind == Kind::retry;
      });
      if (!may_retry) break;
    }
    emit_path(versions, target, module_);
    return 1 + (versions[0].sequence.cost * lanes_per_block / cost_per_nanosecond);
  }

  std::uint32_t add_path(const Analysed& source, Target target) {
    if (target.path == Path::scalar && is_sequential(source.program)) return add_sequence(target);
    Lowered lowered = lower_for(source, target);
    if (target.path == Path::scalar) pair_lanes(lowered);
    const Steps& steps = lowered.steps;
    const Listing listing = list_steps(lowered, target.width());
    const auto stores = [&](StepId id) { return steps[id].kind == Kind::store; };
    target.is_split_by_tracking = listing.cost <= most_cost_to_split_by_tracking &&
                                  std::ranges::any_of(listing.steps, stores);
    emit_path(steps, listing, target, module_);
    if (target.is_split_by_tracking) {
      target.tracks = false;
      emit_path(steps, listing, target, module_);
    }
    if (target.phase == Phase::condition) describe_condition(steps, listing, traits_);
    const bool is_whole = target.phase == Phase::whole && !target.for_lone_members;
    if (is_whole) traits_.only_updates = only_updates(steps, listing);
    if (is_whole && target.path == Path::full) {
      traits_.in_place = layout_.visit == Visit::independent && layout_.columns == 0 &&
                         traits_.only_updates &&
                         std::ranges::count(layout_.terms, Holding::list, &TermShape::holding) == 0;
    }
    return 1 + (listing.cost * (lanes_per_block / target.width()) / cost_per_nanosecond);
  }

  const FrameLayout& layout_;
  Analysed general_;
  /// See `LoneMembers`. It is used if there are `counted_lists_`.
  std::optional<Analysed> lone_;
  std::vector<std::uint32_t> counted_lists_;
  Module module_;
  KernelTraits traits_;
};

}  // namespace

Compiled compile(const Program& program, const FrameLayout& layout, const FrameLayout* scattered,
                 Precision precision) {
  check_terms(program, layout.terms);
  const bool rounds = precision == Precision::fast;
  return KernelCompiler(rounds ? round_singles(program, layout.terms) : program, layout)
      .run(scattered);
}

}  // namespace precept::compiler
