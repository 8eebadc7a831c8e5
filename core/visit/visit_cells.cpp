#include "core/visit/visit_cells.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/store/values.hpp"

namespace precept {
namespace {

constexpr std::uint32_t only_member = 0;

AlignedBytes blank_row(const Layout& layout) {
  AlignedBytes row = allocate_aligned(layout.row_bytes);
  std::memset(row.get(), 0, layout.row_bytes);
  return row;
}

}  // namespace

VisitCells::VisitCells(Store& store, const QueryPlan& plan,
                       std::span<const std::unique_ptr<MemberList>> lists,
                       std::span<const TermShape> shapes, Desk& desk, CommandBuffer* deferred)
    : store_(store), plan_(plan), deferred_(deferred), eaches_(plan.each_lists.size()) {
  for (std::size_t index = 0; index < eaches_.size(); ++index) {
    const std::uint32_t list = plan.each_lists[index];
    Target& target = eaches_[index];
    target.list = lists[list].get();
    target.view = {nullptr, &only_member, 1};
    if (plan.lists[list].source == Source::entities) {
      add_probes(target, plan.lists[list], desk);
    } else {
      target.record_width = plan.lists[list].record_width;
      desk.bind_list(plan, shapes, list, target.view);
    }
  }
  follows_.reserve(plan.follows.size());
  for (const Holder& follow : plan.follows) {
    if (!plan.is_in_all(follow.term)) add_follow(follow, shapes, desk);
  }
  find_writes();
}

void VisitCells::add_probes(Target& target, const Holder& holder, Desk& desk) {
  const bool is_follow = holder.subject == Subject::follow;
  // A member matched as the rule started, so only what the rule itself changes can rule it out.
  const auto may_fail = [&](const Term& term) {
    return is_follow || (deferred_ == nullptr && plan_.writes(term));
  };
  target.id_cell.row = reinterpret_cast<std::byte*>(&target.id);
  target.probes.reserve(holder.terms.size() + 1);
  bool proves_life = false;
  for (const std::uint32_t index : holder.terms) {
    const Term& term = plan_.terms[index];
    if (term.subject == Subject::entity) {
      target.gives_id = true;
      desk.bindings[index] = &target.id_cell;
      if (term.access == Access::write) destroyable_.push_back(&target);
    }
    if (term.subject != Subject::component) continue;
    if (term.access == Access::any) {
      if (may_fail(term)) target.alternatives = &holder.filter;
      continue;
    }
    const bool gives_value = plan_.gives_value(index);
    if (!gives_value && !may_fail(term)) continue;
    Probe& probe = target.probes.emplace_back();
    if (!term.optional) probe.refuses = term.access == Access::without ? 1 : 0;
    probe.set = &store_.component(term.definitions.front()).set;
    probe.target = &target;
    probe.term = index;
    proves_life |= probe.refuses == 0;
    if (!gives_value) continue;
    desk.bindings[index] = &probe.cell;
    if (term.optional || is_follow) probe.spare = blank_row(layout_of(probe));
    if (term.access == Access::write) written_.push_back(&probe);
  }
  if (!proves_life && !is_follow && plan_.destroys && deferred_ == nullptr) {
    target.probes.push_back({.refuses = 0, .set = &store_.entities().alive()});
  }
}

void VisitCells::add_follow(const Holder& follow, std::span<const TermShape> shapes, Desk& desk) {
  const Term& term = plan_.terms[follow.term];
  Target& target = follows_.emplace_back();
  add_probes(target, follow, desk);
  desk.bindings[follow.term] = &target.presence;
  if (plan_.is_in_follow(follow.term)) {
    target.outer = &*std::ranges::find_if(follows_, [&](const Target& earlier) {
      return &earlier.presence == desk.bindings[term.parent];
    });
  }

  const TermShape& via = shapes[term.via.term];
  if (via.holding == Holding::list) {
    target.via_list = static_cast<const ListView*>(desk.bindings[term.via.term]);
    target.via_offset = (via.record_offset + term.via.field) * sizeof(double);
  } else {
    target.via_cell = static_cast<const Cell*>(desk.bindings[term.via.term]);
    if (!via.layouts.empty())
      target.via_offset = via.layouts.front()->fields[term.via.field].offset;
  }
}

void VisitCells::find_writes() {
  // They are nearly in order, and few.
  for (auto next = written_.begin(); next != written_.end(); ++next) {
    std::iter_swap(next, std::ranges::min_element(next, written_.end(), {}, &Probe::term));
  }
  for (auto later = written_.begin(); later != written_.end(); ++later) {
    Probe& probe = **later;
    for (const Probe* earlier : std::span(written_.begin(), later)) {
      // Two `each` lists never hold one entity.
      const bool one_follows = earlier->target->list == nullptr || probe.target->list == nullptr;
      if (earlier->set != probe.set || !one_follows) continue;
      overlaps_.emplace_back(earlier, &probe);
      probe.original.resize(layout_of(probe).fields.size());
      if (!probe.spare) probe.spare = blank_row(layout_of(probe));
    }
  }
}

void VisitCells::restart() noexcept {
  for (Target& target : eaches_) {
    target.slot = no_slot;
    if (target.record_width == 0) target.keys = target.list->keys().data();
  }
  for (const auto& [earlier, later] : overlaps_) later->is_copy = false;
  outdated_ = false;
}

void VisitCells::bind_follows() {
  const Entities& entities = store_.entities();
  for (Target& target : follows_) {
    double value = 0;
    if (target.outer == nullptr || target.outer->slot != no_slot) {
      if (target.via_list != nullptr) {
        value = target.via_list->records[target.via_offset / sizeof(double)];
      } else if (const Cell& via = *target.via_cell; via.present != 0) {
        std::memcpy(&value, via.row + target.via_offset + (via.lane * sizeof value), sizeof value);
      }
    }
    const EntityId id = id_in_field(value);
    const Slot slot = slot_of_id(id);
    const bool found =
        id != 0 && entities.alive().contains(slot) && entities.id(slot) == id && aim(target, slot);
    target.presence.present = found ? 1 : 0;
    if (found) continue;
    target.slot = no_slot;
    target.id_cell.present = 0;
    for (Probe& probe : target.probes) {
      probe.cell = {probe.spare.get(), 0};
      probe.was_present = 0;
    }
  }
  for (const auto& [earlier, later] : overlaps_) separate(*earlier, *later);
}

/// The later term writes to a copy, so that what it changes can be told from what it leaves.
void VisitCells::separate(const Probe& earlier, Probe& later) {
  if (earlier.target->slot != later.target->slot || later.was_present == 0 || later.is_copy) return;
  Cell& cell = later.cell;
  read_fields(cell.row, layout_of(later), cell.lane, later.original);
  cell.row = later.spare.get();
  write_fields(cell.row, layout_of(later), cell.lane, later.original);
  cell.touched = 1;
  later.is_copy = true;
  outdated_ = true;
}

void VisitCells::commit(Probe& probe) {
  const Slot slot = probe.target->slot;
  probe.cell.touched = 0;
  if (slot == no_slot) return;
  const bool present = probe.cell.present != 0;
  if (present == (probe.was_present != 0)) {
    if (probe.is_copy) return merge_copy(probe);
    if (present) mark_updated(probe);
    return;
  }
  outdated_ = true;
  if (present) return add(probe);
  if (deferred_ != nullptr)
    return deferred_->add_mask({MaskCommand::remove, probe.term, only(slot)});
  store_.detach(plan_.terms[probe.term].definitions.front(), only(slot));
}

void VisitCells::mark_updated(const Probe& probe) noexcept {
  const BlockLanes updated = only(probe.target->slot);
  if (deferred_ == nullptr) return probe.set->touch(updated);
  probe.set->touch_shared(updated);
}

void VisitCells::merge_copy(Probe& probe) {
  const Slot slot = probe.target->slot;
  if (!probe.set->contains(slot)) return;
  const std::vector<FieldLayout>& fields = layout_of(probe).fields;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const double value = read_field(probe.cell.row, fields[field], lane_of(slot));
    if (std::bit_cast<std::uint64_t>(value) !=
            std::bit_cast<std::uint64_t>(probe.original[field]) &&
        write_field(probe.set->row(block_of(slot)), fields[field], lane_of(slot), value)) {
      mark_updated(probe);
    }
  }
}

void VisitCells::add(const Probe& probe) {
  const Slot slot = probe.target->slot;
  const Layout& layout = layout_of(probe);
  if (deferred_ == nullptr) {
    store_.attach(plan_.terms[probe.term].definitions.front(), only(slot));
    for (const FieldLayout& field : layout.fields) {
      write_field(probe.set->row(block_of(slot)), field, lane_of(slot),
                  read_field(probe.cell.row, field, lane_of(slot)));
    }
  } else if (layout.fields.empty()) {
    deferred_->add_mask({MaskCommand::add_tag, probe.term, only(slot)});
  } else {
    double* record = deferred_->add_records(probe.term);
    record[record_slot] = slot;
    record[record_segment] = record[record_index] = 0;
    record[record_header_size] = 1;
    read_fields(probe.cell.row, layout, lane_of(slot),
                {record + record_header_size + 1, layout.fields.size()});
  }
}

void VisitCells::destroy(const Target& target) {
  if (target.slot == no_slot) return;
  outdated_ = true;
  if (deferred_ != nullptr)
    return deferred_->add_mask({MaskCommand::destroy, 0, only(target.slot)});
  store_.destroy(only(target.slot));
}

void VisitCells::mark_unfinished_writes() noexcept {
  for (const Probe* probe : written_) {
    if (probe->target->slot != no_slot && probe->was_present != 0) mark_updated(*probe);
  }
}

}  // namespace precept
