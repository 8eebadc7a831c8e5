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

[[gnu::cold]] KeptFrames::KeptFrames(RunContext& context, const QueryPlan& plan,
                                     const Selection& selection, BoundKernel& kernel)
    : context_(context), selection_(selection), kernel_(kernel) {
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
  pages_ = &selection_.pages();
  pages_->for_each([&](PageIndex page) {
    if (page >= kept_.size()) kept_.resize(page + 1);
    if (kept_[page]) return;
    kept_[page] = std::make_unique<Kept>(kernel_.make_frame(kernel_.layout()));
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
  if (!pages_->contains(page) || kernel_.is_idle()) return 0;
  Kept& kept = *kept_[page];
  if (const std::uint64_t edition = edition_of(page); edition != kept.edition) {
    remake(kept, page, thread);
    kept.edition = edition;
  }
  if (kept.matches != 0) kernel_.call(kept.frame, thread);
  return kept.matches;
}

void KeptFrames::remake(Kept& kept, PageIndex page, std::uint32_t thread) {
  BoundFrame& frame = kept.frame;
  const MatchedBlocks matched = selection_.load(page, frame.matches);
  kept.matches = count_matched(frame.matches, matched);
  if (kept.matches == 0) return;
  kernel_.turn_to(frame, thread, page, matched, Phase::whole);
  fill_gaps(frame);
}

void KeptFrames::fill_gaps(Frame& frame) const {
  BlockMask filled = frame.blocks ^ frame.full_blocks;
  for_each_bit(filled, [&](std::uint32_t place) {
    if (count_groups(frame.matches[place]) < groups_worth_filling) filled ^= bit(place);
  });
  for (const std::uint32_t term : written_terms_) {
    // The gaps would be marked as changed.
    if (kernel_.is_tracked(term)) return;
    const Page& written = *static_cast<const Page*>(frame.bindings[term]);
    for_each_bit(filled, [&](std::uint32_t place) {
      if ((written.lanes[place] & ~frame.matches[place]) != 0) filled ^= bit(place);
    });
  }
  for_each_bit(filled, [&](std::uint32_t place) { frame.matches[place] = all_lanes; });
  frame.full_blocks |= filled;
}

}  // namespace precept
