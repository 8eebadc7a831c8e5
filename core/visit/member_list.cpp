#include "core/visit/member_list.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <new>
#include <utility>

#include "core/store/values.hpp"
#include "core/visit/frame_layouts.hpp"

namespace precept {

[[gnu::cold]] MemberList::MemberList(RunContext& context, const QueryPlan& plan, std::uint32_t list,
                                     const Cursors& cursors, const RunMode& mode,
                                     std::unique_ptr<Kernel> condition, BoundKernel* rule_test)
    : store_(context.state.store), plan_(plan), list_(plan.lists[list]), index_(list) {
  const bool has_entities = list_.source == Source::entities;
  const FrameKind tested = has_entities && !list_.has_follow ? FrameKind::page : FrameKind::tuples;
  if (condition) {
    condition_ = std::make_unique<BoundKernel>(context, plan, std::move(condition),
                                               condition_layout(plan, list, tested));
  }
  if (has_entities) {
    selection_.emplace(context, plan, list_, cursors, mode,
                       tested == FrameKind::page ? condition_.get() : nullptr, rule_test);
  } else {
    cursor_ = cursors.of(plan.terms[list_.source_term], Since::ever);
    make_room_for_snapshot();
  }
}

Members MemberList::members() const {
  std::uint32_t kind = selection_ ? entity_members : unrelated_members;
  if (list_.source == Source::event) kind = plan_.terms[list_.source_term].definitions.front();
  return {list_.term, list_.subject == Subject::each, count(), kind, keys_.data()};
}

Operand MemberList::operand(FieldRef field) {
  const bool is_id = plan_.terms[field.term].definitions.empty();
  const void* origin = is_id ? nullptr : &plan_.definition(field.term).layout.fields[field.field];
  if (!selection_) {
    const double* const first = view_.records + plan_.record_offsets[field.term] + field.field;
    return {first, list_.record_width, index_, origin};
  }
  auto column = std::ranges::find(columns_, field, &Column::field);
  if (column == columns_.end()) column = columns_.insert(column, {field});
  return {column->values.data(), 1, index_, origin};
}

void MemberList::start() {
  has_snapshot_ = false;
  evaluations_ = 0;
  if (!selection_) return take_records();
  listed_ = false;
  selection_->update();
  evaluations_ = selection_->evaluations();
}

void MemberList::find_members() {
  const std::uint64_t edition = selection_ ? selection_->edition() : 0;
  if (selection_ && (edition == 0 || edition != found_edition_)) {
    blocks_.resize(selection_->block_count());
    found_edition_ = edition;
    BlockLanes* next = blocks_.data();
    count_ = 0;
    PageLanes lanes;
    selection_->pages().for_each([&](PageIndex page) {
      const MatchedBlocks matched = selection_->load(page, lanes);
      for_each_bit(matched.any,
                   [&](std::uint32_t place) { *next++ = {block_at(page, place), lanes[place]}; });
      count_ += count_matched(lanes, matched);
    });
    blocks_.resize(next - blocks_.data());
  }
  if (condition_ && condition_->layout().kind == FrameKind::tuples) keep_passing();
}

void MemberList::keep_only(std::span<const LaneMask> lanes) {
  std::size_t kept = 0;
  found_edition_ = count_ = 0;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    blocks_[kept] = {blocks_[index].block, blocks_[index].lanes & lanes[index]};
    count_ += count_bits(blocks_[kept].lanes);
    kept += blocks_[kept].lanes != 0 ? 1 : 0;
  }
  blocks_.resize(kept);
}

bool MemberList::is_up_to_date(const Column& column) const {
  return std::ranges::all_of(blocks_, [&, known = column.values.data()](BlockLanes block) mutable {
    std::array<double, lanes_per_block> values;
    gather(column.field, {&block, 1}, values.data());
    std::uint64_t differences = 0;
    for (const double value : std::span(values).first(count_bits(block.lanes))) {
      differences |= std::bit_cast<std::uint64_t>(value) ^ std::bit_cast<std::uint64_t>(*known++);
    }
    return differences == 0;
  });
}

void MemberList::list_members() {
  if (listed_) return;
  const std::uint64_t before = edition_;
  if ((found_edition_ == 0 || found_edition_ != keyed_edition_) && blocks_ != keyed_) {
    ++edition_;
    if (keys_.size() < count_ + overrun) keys_.resize(count_ + overrun);
    keyed_ = blocks_;
    std::uint32_t* next = keys_.data();
    for (const BlockLanes members : blocks_) next = append_slots(next, members);
  }
  keyed_edition_ = found_edition_;
  for (Column& column : columns_) {
    if (edition_ == before && column.values.size() == count_ && is_up_to_date(column)) continue;
    ++edition_;
    column.values.resize(count_);
    gather(column.field, blocks_, column.values.data());
  }
  listed_ = true;
}

void MemberList::make_room_for_snapshot() {
  const std::uint64_t size = std::uint64_t{std::max(count_, 1U)} * std::max(list_.record_width, 1U);
  if (size > records_.max_size()) throw std::bad_alloc();
  if (size > records_.size()) records_.resize(static_cast<std::size_t>(size));
  view_ = {records_.data(), count_up_to(positions_, count_), count_};
  has_snapshot_ = true;
}

void MemberList::take_records() {
  const RecordSpan pending = pending_records();
  ++edition_;
  count_ = 0;
  if (cursor_->removals) cursor_->removals->sort(keys_);
  // A condition may have dropped some of the last run's keys.
  if (cursor_->records && condition_) keys_.clear();
  if (cursor_->records) count_up_to(keys_, pending.count);
  count_ = pending.count;
  if (cursor_->records && !condition_ && count_ != 0 && pending.width != 0) {
    // An event's log has them as a snapshot would, and stays as it is until the visits are over.
    view_ = {pending.values, keys_.data(), count_};
    has_snapshot_ = true;
    return;
  }
  make_room_for_snapshot();
  for (const std::uint32_t term : list_.terms) {
    // A removal starts with the id, which is the entity term's one field.
    const std::size_t first = plan_.terms[term].subject == Subject::removed ? 1 : 0;
    const std::uint32_t fields = plan_.field_count(term);
    double* out = records_.data() + plan_.record_offsets[term];
    for (std::size_t member = 0; member < count_; ++member) {
      std::copy_n(pending[keys_[member]].data() + first, fields,
                  out + (member * list_.record_width));
    }
  }
}

void MemberList::take_snapshot() {
  if (has_snapshot_) return;
  list_members();
  make_room_for_snapshot();
  if (count_ == 0) return;
  for (const std::uint32_t term : list_.terms) {
    if (plan_.gives_value(term) && plan_.terms[term].subject != Subject::follow) copy_term(term);
  }
  for (const TermGroup& follow : plan_.follows) {
    if (plan_.list_of[follow.term] == index_) copy_followed(follow);
  }
}

void MemberList::copy_term(std::uint32_t term) {
  const Term& described = plan_.terms[term];
  const std::size_t width = list_.record_width;
  const std::uint32_t fields = plan_.field_count(term);
  double* out = records_.data() + plan_.record_offsets[term];
  double* const presence = plan_.records_presence(term) ? out - 1 : nullptr;
  if (described.subject == Subject::resource) {
    const Resource& resource = store_.resource(described.definitions.front());
    *presence = resource.cell.present != 0 ? 1 : 0;
    read_fields(resource.cell.row, resource.definition.layout, 0, {out, fields});
    for (std::size_t member = 1; member < count_; ++member) {
      std::copy_n(presence, 1 + fields, presence + (member * width));
    }
    return;
  }
  for (std::size_t member = 0; presence != nullptr && member < count_; ++member) {
    const BlockSet& set = store_.component(described.definitions.front()).set;
    presence[member * width] = set.contains(keys_[member]) ? 1 : 0;
  }
  for (std::uint32_t field = 0; field < fields; ++field)
    gather({term, field}, blocks_, out + field, width);
}

void MemberList::gather(FieldRef field, std::span<const BlockLanes> blocks, double* out,
                        std::size_t stride) const {
  const Term& term = plan_.terms[field.term];
  if (term.subject == Subject::entity) {
    for (const BlockLanes members : blocks) {
      for_each_bit(members.lanes, [&](std::uint32_t lane) {
        *out = id_as_field(store_.entities().id(slot_at(members.block, lane)));
        out += stride;
      });
    }
    return;
  }
  const Component& component = store_.component(term.definitions.front());
  const FieldLayout& layout = component.definition.layout.fields[field.field];
  for (const BlockLanes members : blocks) {
    const LaneMask holders = term.optional ? component.set.lanes(members.block) : all_lanes;
    if (holders != 0) {
      read_lanes(component.set.row(members.block), layout, members.lanes, out, stride);
    }
    for_each_bit(members.lanes & ~holders, [&](std::uint32_t lane) {
      out[count_bits(members.lanes & (bit(lane) - 1)) * stride] = NAN;
    });
    out += count_bits(members.lanes) * stride;
  }
}

void MemberList::copy_followed(const TermGroup& follow) {
  const std::vector<std::uint32_t>& offsets = plan_.record_offsets;
  const Term& own = plan_.terms[follow.term];
  const bool nested = plan_.is_in_follow(follow.term);
  const bool via_may_lack = plan_.records_presence(own.via.term);
  for (std::size_t member = 0; member < count_; ++member) {
    double* record = records_.data() + (member * list_.record_width);
    const auto presence = [&](std::uint32_t term) -> double& { return record[offsets[term] - 1]; };
    const bool leads =
        (!via_may_lack || presence(own.via.term) != 0) && (!nested || presence(own.parent) != 0);
    const EntityId id = leads ? id_in_field(record[offsets[own.via.term] + own.via.field]) : 0;
    const Slot slot = slot_of_id(id);
    const bool found = store_.entities().find(id) && is_match(store_, follow.filter, slot);
    presence(follow.term) = found ? 1 : 0;

    for (const std::uint32_t term : follow.terms) {
      if (!plan_.gives_value(term)) continue;
      const Term& described = plan_.terms[term];
      double* out = record + offsets[term];
      presence(term) = found ? 1 : 0;
      if (described.subject == Subject::entity) *out = id_as_field(id);
      if (!found || described.subject != Subject::component) continue;
      const Component& component = store_.component(described.definitions.front());
      presence(term) = component.set.contains(slot) ? 1 : 0;
      if (presence(term) == 0) continue;
      read_fields(component.set.row(block_of(slot)), component.definition.layout, lane_of(slot),
                  {out, plan_.field_count(term)});
    }
  }
}

void MemberList::keep_passing() {
  take_snapshot();
  evaluations_ += count_;
  const std::size_t width = list_.record_width;
  const std::uint32_t count = std::exchange(count_, 0);
  found_edition_ = keyed_edition_ = 0;
  // The keys are about to be other than those of any blocks.
  keyed_.clear();
  std::array<Word, lanes_per_block> tile;
  for (std::uint32_t first = 0; first < count; first += lanes_per_block) {
    for (std::uint32_t lane = 0; lane < lanes_per_block; ++lane) {
      tile[lane] = reinterpret_cast<Word>(&records_[std::min(first + lane, count - 1) * width]);
    }
    const LaneMask passed =
        condition_->test_tuples(tile.data(), std::min(lanes_per_block, count - first));
    for_each_bit(passed, [&](std::uint32_t lane) {
      const std::uint32_t member = first + lane;
      std::memmove(&records_[count_ * width], &records_[member * width], width * sizeof(double));
      keys_[count_++] = keys_[member];
    });
  }
  view_.length = count_;
  if (!selection_) return;
  blocks_.clear();
  for (const Slot slot : keys()) {
    if (blocks_.empty() || blocks_.back().block != block_of(slot)) blocks_.push_back(only(slot));
    blocks_.back().lanes |= bit(lane_of(slot));
  }
  listed_ = false;
  list_members();
}

}  // namespace precept
