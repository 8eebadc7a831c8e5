#include "core/visit/member_list.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <new>
#include <numeric>
#include <utility>

#include "core/store/values.hpp"
#include "core/visit/frame_layouts.hpp"

namespace precept {
namespace {

/// For `append_slots`.
constexpr std::uint32_t spare_keys = 3;

}  // namespace

[[gnu::cold]] MemberList::MemberList(RunContext& context, const QueryPlan& plan, std::uint32_t list,
                                     const Cursors& cursors, const RunHints& hints,
                                     std::unique_ptr<Kernel> condition, RuleTests rule_tests)
    : store_(context.state.store), plan_(plan), list_(plan.lists[list]), index_(list) {
  const bool has_entities = list_.source == Source::entities;
  const FrameKind tested = has_entities && !list_.has_follow ? FrameKind::page : FrameKind::tuples;
  if (condition) {
    condition_ = std::make_unique<BoundKernel>(context, plan, std::move(condition),
                                               condition_layout(plan, list, tested));
  }
  if (has_entities) {
    selection_.emplace(context, plan, list_, cursors, hints,
                       tested == FrameKind::page ? condition_.get() : nullptr, rule_tests);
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

bool MemberList::has_members_of(const MemberList& other) const {
  return selection_ && other.selection_ && listed_ && other.listed_ && count_ == other.count_ &&
         std::ranges::equal(blocks(), other.blocks());
}

void MemberList::start() {
  has_snapshot_ = is_cut_ = false;
  evaluations_ = 0;
  if (!selection_) return take_records();
  listed_ = false;
  selection_->update();
  evaluations_ = selection_->evaluations();
}

void MemberList::find_members() {
  if (selection_) find_blocks();
  if (condition_ && condition_->layout().kind == FrameKind::tuples) keep_passing();
}

void MemberList::find_blocks() {
  const std::optional<std::uint64_t> edition = selection_->edition();
  if (!edition || edition != found_edition_) {
    found_edition_.reset();
    has_keys_of_found_ = false;
    found_.resize(selection_->block_count());
    BlockLanes* next = found_.data();
    found_count_ = 0;
    PageLanes lanes;
    selection_->pages().for_each([&](PageIndex page) {
      const MatchedBlocks matched = selection_->load(page, lanes);
      for_each_bit(matched.any,
                   [&](std::uint32_t place) { *next++ = {block_at(page, place), lanes[place]}; });
      found_count_ += count_matched(lanes, matched);
    });
    found_.resize(static_cast<std::size_t>(next - found_.data()));
    found_edition_ = edition;
  }
  count_ = found_count_;
}

void MemberList::keep_only(std::span<const LaneMask> lanes) {
  if (!is_cut_) cut_.resize(found_.size());
  const std::span<const BlockLanes> before = blocks();
  std::size_t kept = 0;
  count_ = 0;
  for (std::size_t index = 0; index < before.size(); ++index) {
    cut_[kept] = {before[index].block, before[index].lanes & lanes[index]};
    count_ += count_bits(cut_[kept].lanes);
    kept += cut_[kept].lanes != 0 ? 1 : 0;
  }
  cut_.resize(kept);
  is_cut_ = true;
}

void MemberList::list_members() {
  if (listed_) return;
  if (!(has_keys_of_found_ && !is_cut_) && !std::ranges::equal(blocks(), keyed_)) {
    has_keys_of_found_ = false;
    keyed_.reserve(blocks().size());
    if (keys_.size() < count_ + spare_keys) keys_.resize(count_ + spare_keys);
    keyed_.assign(blocks().begin(), blocks().end());
    ++edition_;
    std::uint32_t* next = keys_.data();
    for (const BlockLanes members : keyed_) next = append_slots(next, members);
  }
  has_keys_of_found_ = !is_cut_;
  listed_ = true;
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

void MemberList::take_records() {
  const RecordSpan pending = pending_records();
  count_ = 0;
  ++edition_;
  if (cursor_->removals) {
    cursor_->removals->sort(keys_);
  } else {
    keys_.resize(pending.count);
    std::iota(keys_.begin(), keys_.end(), 0U);
  }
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
  for (std::uint32_t field = 0; field < fields; ++field) {
    gather({term, field}, blocks(), out + field, width);
  }
}

void MemberList::gather(FieldRef field, std::span<const BlockLanes> blocks, double* out,
                        std::size_t stride) const {
  if (blocks.empty()) return;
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
      out[count_bits(members.lanes & (bit(lane) - 1)) * stride] =
          std::numeric_limits<double>::quiet_NaN();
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
  evaluations_ += count_;
  const std::size_t width = list_.record_width;
  const std::uint32_t count = std::exchange(count_, 0);
  // The keys are about to be other than those of any blocks.
  keyed_.clear();
  has_keys_of_found_ = false;
  ++edition_;
  std::array<Word, lanes_per_block> tile;
  for (std::uint32_t first = 0; first < count; first += lanes_per_block) {
    for (std::uint32_t lane = 0; lane < lanes_per_block; ++lane) {
      tile[lane] = reinterpret_cast<Word>(&records_[std::min(first + lane, count - 1) * width]);
    }
    const LaneMask passed =
        condition_->test_tuples(tile.data(), std::min(lanes_per_block, count - first));
    for_each_bit(passed, [&](std::uint32_t lane) {
      const std::uint32_t member = first + lane;
      if (count_ != member)
        std::copy_n(&records_[member * width], width, &records_[count_ * width]);
      keys_[count_++] = keys_[member];
    });
  }
  view_.length = count_;
  if (!selection_) return;
  is_cut_ = true;
  cut_.clear();
  for (const Slot slot : keys()) {
    if (cut_.empty() || cut_.back().block != block_of(slot)) cut_.push_back(only(slot));
    cut_.back().lanes |= bit(lane_of(slot));
  }
}

std::optional<Operand> MemberList::in_snapshot(FieldRef field) const {
  if (!has_snapshot_) return std::nullopt;
  return Operand{view_.records + plan_.record_offsets[field.term] + field.field, list_.record_width,
                 index_};
}

bool MemberList::gather_operand(FieldRef field, std::vector<double>& column, bool compares) const {
  constexpr std::size_t step = 8;
  column.resize(count_);
  std::span<const BlockLanes> rest = blocks();
  double* out = column.data();
  while (compares && !rest.empty()) {
    const std::span<const BlockLanes> some = rest.first(std::min(step, rest.size()));
    std::array<double, step * lanes_per_block> values;
    gather(field, some, values.data(), 1);
    std::size_t count = 0;
    for (const BlockLanes members : some) count += count_bits(members.lanes);
    std::uint64_t differences = 0;
    for (std::size_t index = 0; index < count; ++index) {
      differences |=
          std::bit_cast<std::uint64_t>(values[index]) ^ std::bit_cast<std::uint64_t>(out[index]);
    }
    compares = differences == 0;
    if (!compares) break;
    rest = rest.subspan(some.size());
    out += count;
  }
  gather(field, rest, out, 1);
  return compares;
}

}  // namespace precept
