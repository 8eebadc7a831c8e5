#include "core/visit/member_list.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <numeric>
#include <utility>

#include "core/store/values.hpp"
#include "core/visit/shapes.hpp"

namespace precept {

MemberList::MemberList(RunContext& context, const QueryPlan& plan, std::uint32_t list,
                       const Cursors& cursors, const RunHints& hints,
                       std::unique_ptr<Kernel> condition, BoundKernel* page_kernel)
    : store_(context.state.store),
      plan_(plan),
      list_(plan.lists[list]),
      index_(list),
      on_pages_(page_kernel != nullptr) {
  const bool has_entities = list_.source == Source::entities;
  const Visit visit = has_entities && !list_.has_follow ? Visit::independent : Visit::once;
  if (condition) {
    condition_ =
        std::make_unique<BoundKernel>(context, plan, std::move(condition),
                                      condition_shapes(plan, list, visit), visit, Phase::condition);
    condition_->desk(0).bind_list(plan, condition_->shapes(), list, tested_);
  }
  if (has_entities) {
    selection_.emplace(context, plan, list_, cursors, hints,
                       visit == Visit::once ? nullptr : condition_.get(), page_kernel);
  } else {
    cursor_ = cursors.of(list_.source_term);
  }
}

RecordSpan MemberList::pending_records() const {
  return cursor_->records ? cursor_->records->unread() : cursor_->removals->pending();
}

bool MemberList::may_have_members() const {
  return selection_ ? selection_->may_have_members() : pending_records().count != 0;
}

Members MemberList::members() const {
  std::uint32_t kind = selection_ ? entity_members : unrelated_members;
  if (list_.source == Source::event) kind = plan_.terms[list_.source_term].definitions.front();
  return {list_.term, list_.subject == Subject::each, count(), kind, keys_.data()};
}

void MemberList::start() {
  has_snapshot_ = false;
  if (selection_) {
    selection_->update();
    evaluations_ = selection_->evaluations();
    if (on_pages_) return;
    find_blocks();
  } else {
    evaluations_ = 0;
    copy_records();
  }
  if (condition_ && condition_->visit() == Visit::once) keep_passing();
}

void MemberList::find_blocks() {
  blocks_.clear();
  std::uint32_t count = 0;
  PageLanes lanes;
  selection_->pages().for_each([&](PageIndex page) {
    for_each_bit(selection_->load(page, lanes).any, [&](std::uint32_t place) {
      blocks_.push_back({block_at(page, place), lanes[place]});
      count += count_bits(lanes[place]);
    });
  });
  listed_ = false;
  unlisted_count_ = count;
}

void MemberList::recount() {
  std::size_t kept = 0;
  std::uint32_t count = 0;
  for (const BlockLanes members : blocks_) {
    blocks_[kept] = members;
    kept += members.lanes != 0 ? 1 : 0;
    count += count_bits(members.lanes);
  }
  blocks_.resize(kept);
  unlisted_count_ = count;
}

void MemberList::list_members() {
  if (listed_) return;
  keys_.resize(unlisted_count_);
  listed_ = true;
  std::uint32_t* next = keys_.data();
  for (const BlockLanes members : blocks_) {
    if (members.lanes == all_lanes) {
      std::iota(next, next + lanes_per_block, slot_at(members.block, 0));
      next += lanes_per_block;
    } else {
      for_each_bit(members.lanes,
                   [&](std::uint32_t lane) { *next++ = slot_at(members.block, lane); });
    }
  }
}

void MemberList::make_room_for_snapshot() {
  const std::uint32_t readable = std::max(count(), 1U);
  const std::uint64_t size = std::uint64_t{readable} * std::max(list_.record_width, 1U);
  if (size > records_.max_size()) throw std::bad_alloc();
  if (size > records_.size()) records_.resize(static_cast<std::size_t>(size));
  if (readable > own_order_.size()) {
    own_order_.resize(readable + (readable / 4));
    std::iota(own_order_.begin(), own_order_.end(), 0U);
  }
  view_ = {records_.data(), own_order_.data(), count()};
  has_snapshot_ = true;
}

void MemberList::copy_records() {
  const RecordSpan pending = pending_records();
  if (cursor_->removals) {
    cursor_->removals->sort(keys_);
  } else {
    keys_.resize(pending.count);
    std::iota(keys_.begin(), keys_.end(), 0U);
  }
  make_room_for_snapshot();
  for (const std::uint32_t term : list_.terms) {
    // A removal starts with the id, which is the entity term's one field.
    const std::size_t first = plan_.terms[term].subject == Subject::removed ? 1 : 0;
    const std::uint32_t fields = plan_.field_count(term);
    double* out = records_.data() + plan_.record_offsets[term];
    for (std::size_t member = 0; member < keys_.size(); ++member) {
      std::copy_n(pending[keys_[member]].data() + first, fields,
                  out + (member * list_.record_width));
    }
  }
}

void MemberList::take_snapshot() {
  if (has_snapshot_) return;
  list_members();
  make_room_for_snapshot();
  if (keys_.empty()) return;
  for (const std::uint32_t term : list_.terms) {
    if (plan_.gives_value(term) && plan_.terms[term].subject != Subject::follow) copy_term(term);
  }
  for (const Holder& follow : plan_.follows) {
    if (plan_.list_of[follow.term] == index_) copy_followed(follow);
  }
}

template <class Visit>
void MemberList::for_each_presence(const Term& term, const Visit& visit) const {
  const BlockSet& set = store_.component(term.definitions.front()).set;
  for (std::size_t member = 0; member < keys_.size(); ++member) {
    visit(member, set.contains(keys_[member]));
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
    for (std::size_t member = 1; member < keys_.size(); ++member) {
      std::copy_n(presence, 1 + fields, presence + (member * width));
    }
    return;
  }
  if (presence != nullptr) {
    for_each_presence(
        described, [&](std::size_t member, bool has) { presence[member * width] = has ? 1 : 0; });
  }
  for (std::uint32_t field = 0; field < fields; ++field) {
    gather({term, field}, out + field, width);
  }
}

void MemberList::gather(FieldRef field, double* out, std::size_t stride) const {
  const Term& term = plan_.terms[field.term];
  if (term.subject == Subject::entity) {
    for (std::size_t member = 0; member < keys_.size(); ++member) {
      out[member * stride] = id_as_field(store_.entities().id(keys_[member]));
    }
    return;
  }
  const Component& component = store_.component(term.definitions.front());
  const FieldLayout& layout = component.definition.layout.fields[field.field];
  std::size_t member = 0;
  for (const BlockLanes members : blocks_) {
    if (component.set.lanes(members.block) != 0) {
      read_lanes(component.set.row(members.block), layout, members.lanes, out + (member * stride),
                 stride);
    }
    member += count_bits(members.lanes);
  }
}

void MemberList::copy_followed(const Holder& follow) {
  const std::vector<std::uint32_t>& offsets = plan_.record_offsets;
  const Term& own = plan_.terms[follow.term];
  const bool nested = plan_.is_in_follow(follow.term);
  const bool via_may_lack = plan_.records_presence(own.via.term);
  for (std::size_t member = 0; member < keys_.size(); ++member) {
    double* record = records_.data() + (member * list_.record_width);
    const auto presence = [&](std::uint32_t term) -> double& { return record[offsets[term] - 1]; };
    const bool leads =
        (!via_may_lack || presence(own.via.term) != 0) && (!nested || presence(own.parent) != 0);
    const EntityId id = leads ? id_in_field(record[offsets[own.via.term] + own.via.field]) : 0;
    const Slot slot = slot_of_id(id);
    const bool found =
        id != 0 && store_.entities().find(id) &&
        (join_block(store_, follow.filter, block_of(slot)) & bit(lane_of(slot))) != 0;
    presence(follow.term) = found ? 1 : 0;

    for (const std::uint32_t term : follow.terms) {
      if (!plan_.gives_value(term)) continue;
      const Term& described = plan_.terms[term];
      double* out = record + offsets[term];
      presence(term) = found ? 1 : 0;
      if (described.subject == Subject::entity) *out = id_as_field(id);
      if (!found || described.subject != Subject::component) continue;
      const Component& component = store_.component(described.definitions.front());
      const Layout& layout = component.definition.layout;
      if (component.set.contains(slot)) {
        read_fields(component.set.row(block_of(slot)), layout, lane_of(slot),
                    {out, layout.fields.size()});
      } else {
        presence(term) = 0;
      }
    }
  }
}

void MemberList::keep_passing() {
  take_snapshot();
  evaluations_ += keys_.size();
  const std::size_t width = list_.record_width;
  Frame& frame = condition_->desk(0).frame;
  std::size_t kept = 0;
  for (std::size_t member = 0; member < keys_.size(); ++member) {
    const double* record = records_.data() + (member * width);
    tested_ = {record, own_order_.data(), 1};
    frame.first_slot = frame.match = keys_[member];
    if (!condition_->holds()) continue;
    if (kept != member) std::copy_n(record, width, records_.data() + (kept * width));
    keys_[kept++] = keys_[member];
  }
  keys_.resize(kept);
  view_.length = count();
  if (!selection_) return;
  blocks_.clear();
  for (const Slot slot : keys_) {
    if (blocks_.empty() || blocks_.back().block != block_of(slot)) blocks_.push_back(only(slot));
    blocks_.back().lanes |= bit(lane_of(slot));
  }
}

Operand MemberList::operand(FieldRef field, std::vector<double>& column) const {
  const Term& term = plan_.terms[field.term];
  const bool may_be_absent = term.subject == Subject::component && term.optional;
  if (has_snapshot_ && !may_be_absent) {
    return {records_.data() + plan_.record_offsets[field.term] + field.field, list_.record_width,
            index_};
  }
  column.resize(keys_.size());
  if (!keys_.empty()) gather(field, column.data(), 1);
  if (may_be_absent) {
    for_each_presence(term, [&](std::size_t member, bool has) {
      if (!has) column[member] = std::numeric_limits<double>::quiet_NaN();
    });
  }
  return {column.data(), 1, index_};
}

std::optional<Operand> MemberList::operand_from(const MemberList& other, FieldRef field) const {
  const Term& own = plan_.terms[field.term];
  if (own.subject != Subject::component || own.optional || !listed_ || !other.has_snapshot_ ||
      !other.selection_) {
    return std::nullopt;
  }
  const auto twin = std::ranges::find_if(other.list_.terms, [&](std::uint32_t term) {
    const Term& theirs = plan_.terms[term];
    return theirs.subject == Subject::component && theirs.definitions == own.definitions &&
           plan_.gives_value(term);
  });
  if (twin == other.list_.terms.end() || !members().has_keys_of(other.members()))
    return std::nullopt;
  return Operand{other.records_.data() + plan_.record_offsets[*twin] + field.field,
                 other.list_.record_width, index_};
}

}  // namespace precept
