#include "core/visit/kept_frames.hpp"

namespace precept {
namespace {

/// Under a mask, a group of a cheap kernel takes about twice as long.
constexpr std::uint32_t groups_worth_filling = 9;

/// How many groups of four lanes have a match.
std::uint32_t count_groups(LaneMask lanes) {
  lanes |= lanes >> 1U;
  return count_bits((lanes | (lanes >> 2U)) & 0x1111'1111'1111'1111U);
}

}  // namespace

KeptFrames::KeptFrames(RunContext& context, const QueryPlan& plan, const Selection& selection,
                       BoundKernel& kernel)
    : context_(context), plan_(plan), selection_(selection), kernel_(kernel) {
  const Store& store = context.state.store;
  if (plan.lists.front().filter.required.empty()) sets_.push_back(&store.entities().alive());
  for (std::uint32_t index = 0; index < plan.terms.size(); ++index) {
    const Term& term = plan.terms[index];
    if (term.subject != Subject::component) continue;
    for (const ComponentId id : term.definitions) sets_.push_back(&store.component(id).set);
    if (term.access == Access::write) written_terms_.push_back(index);
  }
}

const Bitset& KeptFrames::start() {
  idle_.store(false, std::memory_order_relaxed);
  pages_ = &selection_.pages();
  pages_->for_each([&](PageIndex page) {
    if (page >= kept_.size()) kept_.resize(page + 1);
    if (kept_[page]) return;
    kept_[page] = std::make_unique<Kept>(Desk(context_.state.store, plan_, kernel_.shapes()));
  });
  return *pages_;
}

std::uint64_t KeptFrames::edition_of(PageIndex page) const {
  std::uint64_t sum = context_.watching_edition;
  for (const BlockSet* set : sets_) {
    if (const Page* members = set->page(page)) sum += members->edition;
  }
  return sum;
}

std::uint32_t KeptFrames::visit(PageIndex page, std::uint32_t thread) {
  if (!pages_->contains(page) || idle_.load(std::memory_order_relaxed)) return 0;
  Kept& kept = *kept_[page];
  if (const std::uint64_t edition = edition_of(page); edition != kept.edition) {
    remake(kept, page, thread);
    kept.edition = edition;
  }
  if (kept.matches == 0) return 0;
  Frame& frame = kept.desk.frame;
  if (plan_.uses_random) frame.random_key = kernel_.desk(thread).frame.random_key;
  if (check_status(kernel_.kernel().run(frame, thread)) == kernel_idle) {
    idle_.store(true, std::memory_order_relaxed);
  }
  return kept.matches;
}

void KeptFrames::remake(Kept& kept, PageIndex page, std::uint32_t thread) {
  Frame& frame = kept.desk.frame;
  const MatchedBlocks matched = selection_.load(page, frame.matches);
  kept.matches = count_matched(frame.matches, matched);
  if (kept.matches == 0) return;
  kernel_.turn_to(kept.desk, thread, page, matched, Phase::whole);
  fill_gaps(kept.desk);
  frame.stray_count = 0;
  if (kernel_.traits().takes_strays) list_strays(kept);
}

void KeptFrames::fill_gaps(Desk& desk) const {
  Frame& frame = desk.frame;
  BlockMask filled = frame.blocks ^ frame.full_blocks;
  for_each_bit(filled, [&](std::uint32_t place) {
    if (count_groups(frame.matches[place]) < groups_worth_filling) filled ^= bit(place);
  });
  for (const std::uint32_t term : written_terms_) {
    // The gaps would be marked as changed.
    if (kernel_.shapes()[term].tracked) return;
    const Page& written = *static_cast<const Page*>(desk.bindings[term]);
    for_each_bit(filled, [&](std::uint32_t place) {
      if ((written.lanes[place] & ~frame.matches[place]) != 0) filled ^= bit(place);
    });
  }
  for_each_bit(filled, [&](std::uint32_t place) { frame.matches[place] = all_lanes; });
  frame.full_blocks |= filled;
}

void KeptFrames::list_strays(Kept& kept) {
  Frame& frame = kept.desk.frame;
  const BlockMask partial = frame.blocks ^ frame.full_blocks;
  std::uint32_t lanes = 0;
  std::uint32_t groups = 0;
  for_each_bit(partial, [&](std::uint32_t place) {
    lanes += count_bits(frame.matches[place]);
    groups += count_groups(frame.matches[place]);
  });
  if (lanes > max_strays || lanes * 2 > groups * 3) return;
  for_each_bit(partial, [&](std::uint32_t place) {
    for_each_bit(frame.matches[place], [&](std::uint32_t lane) {
      kept.strays[frame.stray_count++] = static_cast<std::uint16_t>(slot_at(place, lane));
    });
  });
  frame.strays = kept.strays.data();
  frame.blocks = frame.full_blocks;
}

}  // namespace precept
