#include "core/visit/visit_chain.hpp"

#include <algorithm>
#include <utility>

namespace precept {

VisitChain::VisitChain(Store& store, const QueryPlan& plan,
                       std::span<const std::unique_ptr<MemberList>> lists, std::uint32_t narrowed,
                       BoundKernel& kernel, std::uint32_t thread)
    : own_(*lists[plan.each_lists.front()]), kernel_(kernel), thread_(thread) {
  const Desk& model = kernel.desk(thread);
  CommandBuffer* const commands = model.frame.commands;
  if (PlainCells::suit(plan)) plain_cells_.emplace(store, plan, *commands);
  desks_.reserve(length);
  for (std::size_t link = 0; link < length; ++link) {
    Desk& desk = desks_.emplace_back(store, plan, kernel.shapes());
    std::ranges::copy(model.bindings, desk.bindings.begin());
    desk.frame.commands = commands;
    if (plain_cells_) {
      plain_cells_->bind_on(desk, link);
    } else {
      cells_.push_back(
          std::make_unique<VisitCells>(store, plan, lists, kernel.shapes(), desk, commands));
    }
    desk.bind_list(plan, kernel.shapes(), narrowed, narrowed_[link]);
  }
}

void VisitChain::restart(const double* records) noexcept {
  for (const auto& cells : cells_) cells->restart();
  for (Desk& desk : desks_) desk.frame.random_key = kernel_.desk(thread_).frame.random_key;
  for (ListView& view : narrowed_) view.records = records;
}

bool VisitChain::visit(std::span<const std::uint32_t> words) {
  const Slot* const keys = own_.keys().data();
  const std::uint32_t* const end = words.data() + words.size();
  for (const std::uint32_t* next = words.data(); next != end;) {
    std::size_t count = 0;
    for (; count < length && next != end; ++count) {
      const auto [member, neighbours] = std::pair(next[0], next[1]);
      members_[count] = member;
      slots_[count] = keys[member];
      narrowed_[count].length = neighbours;
      // The count of an empty list serves as its readable member 0.
      narrowed_[count].order = next + (neighbours == 0 ? 1 : 2);
      next += 2 + neighbours;
    }
    if (!run(count)) return false;
  }
  return true;
}

bool VisitChain::run(std::size_t count) {
  const std::span<const Slot> slots = std::span(slots_).first(count);
  const std::span cells = std::span(cells_).first(plain_cells_ ? 0 : count);
  Frame* first = nullptr;
  Desk* const desks = desks_.data();
  for (std::size_t link = count; link-- > 0;) {
    Frame& frame = desks[link].frame;
    frame.match = frame.first_slot = slots[link];
    frame.next = std::exchange(first, &frame);
  }
  if (plain_cells_) plain_cells_->aim(slots);
  // Nothing that the rule does takes effect in time to rule a member out.
  for (std::size_t link = 0; link < cells.size(); ++link) cells[link]->bind(&members_[link]);

  try {
    if (check_status(kernel_.kernel().run(desks->frame, thread_)) != kernel_done) return false;
    if (plain_cells_) plain_cells_->commit(slots);
    for (const auto& visited : cells) visited->commit();
  } catch (...) {
    if (plain_cells_) plain_cells_->mark_unfinished_writes(slots);
    for (const auto& visited : cells) visited->mark_unfinished_writes();
    throw;
  }
  return true;
}

}  // namespace precept
