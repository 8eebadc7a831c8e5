#include "core/visit/visit_chain.hpp"

namespace precept {
namespace {

constexpr std::size_t chain_links = 32;

}  // namespace

VisitChain::VisitChain(Store& store, const QueryPlan& plan,
                       std::span<const std::unique_ptr<MemberList>> lists, std::uint32_t narrowed,
                       BoundKernel& kernel, std::uint32_t thread)
    : own_(*lists[plan.each_lists.front()]), kernel_(kernel), thread_(thread) {
  const Desk& model = kernel.desk(thread);
  links_.reserve(chain_links);
  while (links_.size() < chain_links) {
    Link& link = links_.emplace_back(Link{{store, plan, kernel.shapes()}, nullptr, {}});
    std::ranges::copy(model.bindings, link.desk.bindings.begin());
    link.desk.frame.commands = model.frame.commands;
    link.cells = std::make_unique<VisitCells>(store, plan, lists, kernel.shapes(), link.desk,
                                              model.frame.commands);
    link.desk.bind_list(plan, kernel.shapes(), narrowed, link.narrowed);
  }
}

void VisitChain::restart(const double* records) noexcept {
  for (Link& link : links_) {
    link.cells->restart();
    link.desk.frame.random_key = kernel_.desk(thread_).frame.random_key;
    link.narrowed.records = records;
  }
}

bool VisitChain::visit(std::span<const std::uint32_t> words) {
  const Slot* const slots = own_.keys().data();
  const bool plain = links_.front().cells->is_plain();
  const std::uint32_t* const end = words.data() + words.size();
  for (const std::uint32_t* next = words.data(); next != end;) {
    Link* link = links_.data();
    for (Link* const last = link + chain_links; link != last && next != end; ++link) {
      // Nothing that the rule does takes effect in time to rule a member out.
      const Slot slot = slots[next[0]];
      if (plain) {
        link->cells->bind_plain(slot);
      } else {
        link->cells->bind(next);
      }
      Frame& frame = link->desk.frame;
      frame.match = frame.first_slot = slot;
      // The count of an empty list serves as its readable member 0.
      link->narrowed.length = next[1];
      link->narrowed.order = next + (next[1] == 0 ? 1 : 2);
      next += 2 + next[1];
      frame.next = link + 1 != last && next != end ? &link[1].desk.frame : nullptr;
    }
    const std::span<Link> bound(links_.data(), link);
    try {
      if (check_status(kernel_.kernel().run(bound[0].desk.frame, thread_)) != kernel_done)
        return false;
      for (Link& visited : bound) visited.cells->commit();
    } catch (...) {
      for (Link& visited : bound) visited.cells->mark_unfinished_writes();
      throw;
    }
  }
  return true;
}

}  // namespace precept
