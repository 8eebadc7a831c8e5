#include "core/visit/tuple_visitor.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

/// A visit's key must stay below this.
constexpr std::uint32_t max_combinations = 1U << 30U;
/// Tuples are kept if there are no more than this many for each member of the lists.
constexpr std::uint64_t most_kept_per_member = 8;
/// Rough times for one tuple: of binding a column, and of searching for it.
constexpr std::uint64_t nanoseconds_per_column = 1;
constexpr std::uint64_t nanoseconds_per_search = 50;
/// An empty list's `order` must be readable.
constexpr std::uint32_t first_member = 0;

}  // namespace

[[gnu::cold]] TupleVisitor::TupleVisitor(RuleParts& rule, const RuleSpec& spec, Frame* overview)
    : rule_(rule),
      layout_(rule.kernel.tuple_layout()),
      overview_(overview),
      matcher_(rule, spec),
      binder_(rule.context.state, rule.plan, layout_, !rule.mode.binds_singly),
      lookups_(rule.context.state.store, rule.plan.terms),
      tiles_(rule.buffers.size(), std::vector<Word>(Combinations::capacity * layout_.columns)) {}

void TupleVisitor::start() {
  const bool was_complete = finished_.exchange(0) == extent();
  const bool was_kept = std::exchange(is_kept_, false);
  const std::uint64_t last_count = visited_.exchange(0);
  part_size_ = 0;
  altered_ = rule_.mode.binds_singly || rule_.mode.custom_combine;
  bool holds = matcher_.start();
  holds &= !binder_.take_changes(last_count / lanes_per_block);
  if (!holds || altered_ || layout_.columns > most_kept_columns) return;
  std::uint64_t members = 0;
  for (const std::uint32_t list : rule_.plan.each_lists) members += rule_.lists[list]->count();
  if (!was_kept && was_complete && last_count <= most_kept_per_member * members) {
    // Growing by steps would leave up to half of it spare.
    kept_tiles_.reserve((last_count + lanes_per_block) * layout_.columns);
    matcher_.open(0, 0, matcher_.start_count());
    for (kept_count_ = 0; !is_kept_;) {
      const Combinations& found = matcher_.next(0, Combinations::capacity);
      const std::size_t tiles = (kept_count_ + found.count + lanes_per_block - 1) / lanes_per_block;
      kept_tiles_.resize(std::max(kept_tiles_.size(), tiles * layout_.tile_words()));
      write(found, kept_tiles_.data(), kept_count_, kept_count_);
      kept_count_ += found.count;
      is_kept_ = found.count == 0;
    }
  }
  is_kept_ |= was_kept;
}

void TupleVisitor::write_members(const Combinations& found, std::uint32_t first,
                                 TileRange tuples) const {
  const QueryPlan& plan = rule_.plan;
  const std::uint32_t count = tuples.last - tuples.first;
  for (std::uint32_t each = 0; each < plan.each_lists.size(); ++each) {
    const TermGroup& group = plan.lists[plan.each_lists[each]];
    MemberList& list = *rule_.lists[plan.each_lists[each]];
    const std::uint32_t* const members = &found.members[each][first];
    Word* const out = tuples.of(each).data();
    const auto records = reinterpret_cast<Word>(list.view().records);
    const Word bytes = group.record_width * sizeof(double);
    if (const Slot* const slots = list.keys().data(); group.source == Source::entities) {
      std::transform(members, members + count, out, [=](auto member) { return slots[member]; });
    } else {
      std::transform(members, members + count, out,
                     [=](auto at) { return records + (at * bytes); });
    }
  }
  for (std::size_t list = 0; list < found.narrowed.size(); ++list) {
    const std::uint32_t column = layout_.terms[plan.lists[matcher_.narrowed()[list]].term].column;
    Word* const orders = tuples.column(column) + tuples.first;
    for (std::uint32_t index = 0; index < count; ++index) {
      const Partners order = found.narrowed[list][first + index];
      orders[index] = reinterpret_cast<Word>(order.empty() ? &first_member : order.data());
      orders[lanes_per_block + index] = order.size();
    }
  }
}

void TupleVisitor::write(const Combinations& found, Word* tiles, std::uint32_t place,
                         std::uint32_t number) const {
  TileRange tuples;
  for (std::uint32_t first = 0; first < found.count; first += tuples.last - tuples.first) {
    const std::uint32_t lane = (place + first) % lanes_per_block;
    tuples = {tile_of(tiles, place + first), lane,
              std::min(lane + found.count - first, lanes_per_block)};
    write_members(found, first, tuples);
    if (layout_.key_column != no_column && !rule_.mode.keyed_by_slot) {
      for (Word key = number + first; Word& word : tuples.of(layout_.key_column)) word = key++;
    }
    binder_.bind(tuples, altered_);
  }
  if (!rule_.kernel.traits().vectorised) return;
  for (std::uint32_t lane = tuples.last; lane % 4 != 0; ++lane) {
    for (std::uint32_t column = 0; column < layout_.columns; ++column) {
      tuples.column(column)[lane] = tuples.column(column)[lane - 1];
    }
  }
}

Workload TupleVisitor::estimate() const {
  std::uint64_t each_block = rule_.nanoseconds_per_block();
  if (!is_kept_) {
    each_block += lanes_per_block * ((layout_.columns * nanoseconds_per_column) +
                                     (matcher_.searches() ? nanoseconds_per_search : 0));
  }
  const std::uint32_t grain = is_whole() ? ~0U : std::max(rule_.mode.grain, lanes_per_block);
  return {extent() * each_block / lanes_per_block, 1 + ((std::max(extent(), 1U) - 1) / grain)};
}

std::uint32_t TupleVisitor::cut(std::uint32_t wanted) {
  const std::uint32_t count = std::max(extent(), 1U);
  std::uint32_t size = rule_.mode.grain != 0 ? rule_.mode.grain : 1 + ((count - 1) / wanted);
  if (is_whole()) size = count;
  part_size_ = lanes_per_block * (1 + ((std::min(size, count) - 1) / lanes_per_block));
  return 1 + ((count - 1) / part_size_);
}

void TupleVisitor::visit_part(std::uint32_t part, std::uint32_t thread) {
  if (rule_.mode.custom_combine) matcher_.choose(*overview_);
  const std::uint32_t first = part * part_size_;
  const std::uint32_t last = part_size_ != 0 ? std::min(first + part_size_, extent()) : extent();
  const std::uint64_t before = rule_.counts[thread].matches;
  if (visit_range(first, last, thread)) finished_ += last - first;
  visited_ += rule_.counts[thread].matches - before;
}

bool TupleVisitor::visit_range(std::uint32_t first, std::uint32_t last, std::uint32_t thread) {
  const bool immediate = layout_.visit == Visit::immediate;
  if (is_kept_) {
    const std::uint32_t step = immediate ? lanes_per_block : slots_per_page;
    for (; first < last; first += step) {
      const TileRange tuples{tile_of(kept_tiles_.data(), first), 0, std::min(step, last - first)};
      if (altered_) binder_.bind(tuples, true);
      if (!visit_tuples(tuples.tile, tuples.last, thread)) return false;
    }
    return true;
  }

  const std::uint32_t capacity = rule_.mode.binds_singly ? 1
                                 : immediate || altered_ ? lanes_per_block
                                                         : Combinations::capacity;
  Word* const tiles = tiles_[thread].data();
  matcher_.open(thread, first, last);
  for (std::uint32_t number = 0;;) {
    const Combinations& found = matcher_.next(thread, capacity);
    if (found.count == 0) return true;
    if (number + found.count > max_combinations) {
      throw_error(ErrorCode::rule_failed,
                  "one run has more than 1,073,741,824 combinations; narrow them");
    }
    write(found, tiles, 0, number);
    if (!visit_tuples(tiles, found.count, thread)) return false;
    number += found.count;
    if (altered_) skip_spent(tiles, found.count - 1, thread);
  }
}

bool TupleVisitor::visit_tuples(Word* tiles, std::uint32_t count, std::uint32_t thread) {
  BoundFrame& frame = rule_.kernel.frame(thread);
  RunCounts& counts = rule_.counts[thread];
  rule_.kernel.turn_to_tuples(frame, Phase::whole, part_size_ != 0);
  frame.hold_tuples(tiles, count);
  frame.committer = this;
  counts.matches += count;
  const LaneMask listed = frame.matches[0];
  if (layout_.visit == Visit::immediate) listed_ = listed;
  if (altered_) frame.matches[0] &= ~binder_.spent({tiles, 0, count});
  const bool is_idle = frame.matches[0] != 0 && !rule_.kernel.call(frame, thread);
  counts.evaluations += count - count_bits(listed & ~frame.matches[0]);
  if (is_idle) return false;
  return !rule_.plan.writes_resource || rule_.plan.resources_allow();
}

void TupleVisitor::skip_spent(const Word* tile, std::uint32_t lane, std::uint32_t thread) {
  const QueryPlan& plan = rule_.plan;
  for (std::uint32_t each = 0; each + 1 < plan.each_lists.size(); ++each) {
    const TermGroup& list = plan.lists[plan.each_lists[each]];
    const auto slot = static_cast<Slot>(tile[(each * lanes_per_block) + lane]);
    if (list.source != Source::entities) continue;
    if (is_match(rule_.context.state.store, list.filter, slot)) continue;
    rule_.counts[thread].matches += matcher_.skip(thread, each + 1);
    return;
  }
}

void TupleVisitor::commit(Frame& frame, std::uint32_t place) {
  Store& store = rule_.context.state.store;
  CommandBuffer& commands = *frame.commands;
  const auto component_of = [&](std::uint32_t term) {
    return rule_.plan.terms[term].definitions.front();
  };
  LaneMask affected = 0;
  Slot noted = no_slot;
  const auto note = [&](Slot slot, bool destroyed) {
    if (destroyed) matcher_.remove(slot);
    altered_ = true;
    if (std::exchange(noted, slot) != slot) affected |= binder_.mentioning(frame.tiles, slot);
  };
  for (std::uint32_t term = 0; term < layout_.terms.size(); ++term) {
    if (layout_.terms[term].subject != Subject::component || commands.records(term).empty())
      continue;
    const double* const fields = commands.records(term).data() + record_header_size + 1;
    const Slot slot = frame.slot(term, place);
    const Layout& layout = *layout_.terms[term].layouts.front();
    store.attach(component_of(term), only(slot));
    write_fields(store.component(component_of(term)).set.row(block_of(slot)), layout, lane_of(slot),
                 {fields, layout.fields.size()});
    commands.drop_records(term);
    note(slot, false);
  }
  for (const bool destroying : {false, true}) {
    for (const auto& [command, term, target] : commands.masks()) {
      if ((command == MaskCommand::destroy) != destroying) continue;
      const Slot slot = frame.slot(term, place);
      if (command == MaskCommand::remove) store.detach(component_of(term), target);
      if (command == MaskCommand::add_tag) store.attach(component_of(term), target);
      if (destroying) store.destroy(target);
      note(slot, destroying);
    }
  }
  commands.drop_masks();
  for (const TermGroup& lookup : rule_.plan.lookups) {
    for (const auto [slot, destroyed] : lookups_.apply(lookup.term, lookup.filter, commands)) {
      note(slot, destroyed);
    }
  }

  // The tuples that are affected often lie side by side, as those of one outer member do.
  for (affected &= listed_ & ~bits_through(place); affected != 0;) {
    const std::uint32_t first = lowest_bit(affected);
    const TileRange tuples{frame.tiles, first,
                           first + static_cast<std::uint32_t>(std::countr_one(affected >> first))};
    const LaneMask rest = affected & ~bits_through(tuples.last - 1);
    binder_.bind(tuples, true);
    frame.matches[0] = (frame.matches[0] | (affected ^ rest)) & ~binder_.spent(tuples);
    affected = rest;
  }
}

void TupleVisitor::describe(RuleReport& report) const {
  report.kept = is_kept_;
  matcher_.describe(report.indexes);
}

}  // namespace precept
