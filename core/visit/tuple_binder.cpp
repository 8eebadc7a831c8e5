#include "core/visit/tuple_binder.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/store/unaligned.hpp"
#include "core/store/vectors.hpp"

namespace precept {
namespace {

/// Stands for the row of a tag, and for the address of a follow that has a target.
constexpr Word present_address = 2 * absent_address;
/// Past so many changed targets and their holders, binding every match again is quicker.
constexpr std::int64_t mended_per_tile = 16;

// Out of line, these loops get V8's few registers to themselves.

/// Any slots may be asked about, unless they are known to be `members`.
[[gnu::noinline]] void find_addresses(const BlockSet& set, bool members,
                                      std::span<const Word> slots, Word* __restrict addresses) {
  const Word tag_row = set.row_bytes() == 0 ? present_address : 0;
  const PageTable pages = set.pages();
  const auto address_in = [&](const Page& page, Slot slot) {
    return reinterpret_cast<Word>(page.rows[place_of(block_of(slot))]) + tag_row +
           (Word{lane_of(slot)} * bytes_per_addressed_lane);
  };
  if (members) {
    for (const Slot slot : slots) *addresses++ = address_in(*pages[slot / slots_per_page], slot);
    return;
  }
  for (const Slot slot : slots) {
    const Page& page = page_with(pages, slot);
    const Word mask = -static_cast<Word>(page.has(slot));
    *addresses++ = ((address_in(page, slot) ^ absent_address) & mask) ^ absent_address;
  }
}

/// Reads the entity field at `offset` in the rows of any slots. It is 0 for those that have none.
[[gnu::noinline]] void read_ids(const PageTable pages, std::uint32_t offset,
                                std::span<const Word> slots, double* __restrict ids) {
  for (const Slot slot : slots) {
    const Page& page = page_with(pages, slot);
    const std::byte* const row = page.rows[place_of(block_of(slot))];
    *ids++ = page.has(slot) ? load<double>(row + offset, lane_of(slot)) : 0;
  }
}

}  // namespace

[[gnu::cold]] TupleBinder::TupleBinder(State& state, const QueryPlan& plan,
                                       const FrameLayout& layout, bool settled)
    : state_(state), store_(state.store), plan_(plan), layout_(layout) {
  for (std::uint32_t each = 0; each < plan.each_lists.size(); ++each) {
    const TermGroup& list = plan.lists[plan.each_lists[each]];
    if (list.source != Source::entities) continue;
    Party& member = add_party(list, layout.kind == FrameKind::page ? layout.columns : each);
    member.rivals.resize(member_count_++);
    std::iota(member.rivals.begin(), member.rivals.end(), 0U);
  }
  for (const TermGroup& follow : plan.follows) {
    if (!plan.is_in_all(follow.term)) add_follow(follow, settled);
  }
}

[[gnu::cold]] TupleBinder::Party& TupleBinder::add_party(const TermGroup& group,
                                                         std::uint32_t slots) {
  Party& party = parties_.emplace_back(Party{&group, slots});
  for (const std::uint32_t index : group.terms) {
    const Term& term = plan_.terms[index];
    const std::uint32_t column = layout_.terms[index].column;
    if (term.subject == Subject::entity && column != no_column) party.ids.push_back(column);
    if (term.subject != Subject::component || term.access == Access::any) continue;
    const Demand demand = term.access == Access::without ? Demand::absent : Demand::present;
    if (term.optional && column == no_column) continue;
    party.probes.push_back({&store_.component(term.definitions.front()).set, column,
                            term.optional ? Demand::none : demand});
  }
  return party;
}

[[gnu::cold]] void TupleBinder::add_follow(const TermGroup& follow, bool settled) {
  const auto party_of = [&](std::uint32_t term) -> const Party& {
    return *std::ranges::find(parties_, plan_.terms[term].parent,
                              [](const Party& party) { return party.group->term; });
  };
  const auto [via_term, via_field] = plan_.terms[follow.term].via;
  const Term& source = plan_.terms[via_term];
  const TermShape& shape = layout_.terms[via_term];
  Via via{.in_record = shape.holding == Holding::member};
  if (via.in_record) {
    via.column = shape.column;
    via.offset = (shape.record_offset + via_field) * sizeof(double);
  } else if (source.subject == Subject::resource) {
    via.cell = &store_.resource(source.definitions.front()).cell;
  } else {
    via.column = party_of(via_term).slots;
    via.presence = party_of(via_term).presence;
    if (source.subject != Subject::entity)
      via.set = &state_.store.component(source.definitions[0]).set;
  }
  if (!via.in_record && source.subject != Subject::entity) {
    via.offset = shape.layouts.front()->fields[via_field].offset;
    // The dead are in no set, and their slots are not taken until the rule ends.
    via.settled = settled;
  }

  Party& party = add_party(follow, layout_.terms[follow.term].slot_column);
  party.presence = layout_.terms[follow.term].column;
  if (plan_.is_in_follow(follow.term)) party.outer_presence = party_of(follow.term).presence;
  party.via = via;
  if (via.set != nullptr) {
    party.reader =
        std::make_unique<ChangeLog::SetReader>(state_.changes, *via.set, Marks::references);
    party.structure = std::make_unique<ReaderGroup>(state_.store, state_.changes);
    for (const ComponentId id : follow.components)
      party.structure->follow(state_.store.component(id).set, Marks::structure);
  }
  const auto write_alike = [&, &terms = plan_.terms](std::uint32_t one, std::uint32_t other) {
    return terms[one].subject == Subject::component && plan_.name_alike(one, other) &&
           terms[one].access == Access::write && terms[other].access == Access::write;
  };
  for (std::uint32_t earlier = 0; earlier + 1 < parties_.size(); ++earlier) {
    const std::vector<std::uint32_t>& terms = parties_[earlier].group->terms;
    if (std::ranges::find_first_of(terms, follow.terms, write_alike) != terms.end())
      party.rivals.push_back(earlier);
  }
  const auto own = std::ranges::find(party.probes, party.presence, &Probe::column);
  party.targets = own != party.probes.end() ? own->set : &store_.entities().alive();
  if (own != party.probes.end()) party.probes.erase(own);
}

void TupleBinder::bind(TileRange tuples, bool altered) const {
  for (const Party& party : parties_) {
    const Word* const slots = tuples.column(party.slots);
    const bool is_follow = party.presence != no_column;
    if (is_follow) find_targets(party, tuples);
    for (const auto [set, column, demand] : party.probes) {
      const bool are_members = !is_follow && !altered && demand == Demand::present;
      if (column == no_column) continue;
      find_addresses(*set, are_members, tuples.of(party.slots), tuples.of(column).data());
    }
    const bool has_more = !party.probes.empty() || !party.ids.empty() || !party.rivals.empty() ||
                          !party.group->filter.any_of.empty();
    const LaneMask absent = is_follow && has_more ? unmatched(party, tuples) : 0;
    for (const std::uint32_t column : party.ids) {
      for (std::uint32_t lane = tuples.first; lane < tuples.last; ++lane) {
        tuples.column(column)[lane] = absent_address;
        if ((absent & bit(lane)) != 0) continue;
        const std::uint32_t* const generations =
            store_.entities().generations(block_of(slots[lane]));
        tuples.column(column)[lane] = reinterpret_cast<Word>(generations + lane_of(slots[lane]));
      }
    }
    for_each_bit(absent, [&](std::uint32_t lane) {
      tuples.column(party.presence)[lane] = absent_address;
      for (const Probe& probe : party.probes) {
        if (probe.column != no_column) tuples.column(probe.column)[lane] = absent_address;
      }
    });
  }
}

[[gnu::noinline]] void TupleBinder::find_targets(const Party& follow, TileRange tuples) const {
  const Via via = follow.via;
  const std::span<Word> slots = tuples.of(follow.slots);
  std::array<double, lanes_per_block> ids;
  if (via.in_record) {
    for (double* id = ids.data(); const Word record : tuples.of(via.column)) {
      *id++ = load<double>(reinterpret_cast<const std::byte*>(record + via.offset), 0);
    }
  } else if (via.set != nullptr) {
    read_ids(via.set->pages(), via.offset, tuples.of(via.column), ids.data());
  } else if (via.cell != nullptr) {
    ids.fill(via.cell->present != 0 ? load<double>(via.cell->row + via.offset, 0) : 0);
  }
  if (via.in_record || via.set != nullptr || via.cell != nullptr) {
    store_.entities().find_slots({ids.data(), slots.size()}, via.settled, slots.data());
  } else {
    std::ranges::copy(tuples.of(via.column), slots.begin());
  }
  for (const std::uint32_t column : {via.presence, follow.outer_presence}) {
    for (std::uint32_t lane = tuples.first; column != no_column && lane < tuples.last; ++lane) {
      if (tuples.column(column)[lane] == absent_address) slots[lane - tuples.first] = no_slot;
    }
  }
  find_addresses(*follow.targets, false, slots, tuples.of(follow.presence).data());
}

LaneMask TupleBinder::unmatched(const Party& party, TileRange tuples) const {
  LaneMask failed = 0;
  const auto require = [&, slots = tuples.column(party.slots)](const auto& holds) {
    for (std::uint32_t lane = tuples.first; lane < tuples.last; ++lane) {
      failed |= LaneMask{!holds(lane, static_cast<Slot>(slots[lane]))} << lane;
    }
  };
  const Filter& filter = party.group->filter;
  if (!filter.any_of.empty() || (filter.required.empty() && party.presence == no_column)) {
    require([&](std::uint32_t, Slot slot) { return is_match(store_, filter, slot); });
  }
  if (party.presence != no_column) {
    require([&](std::uint32_t lane, Slot) {
      return tuples.column(party.presence)[lane] != absent_address;
    });
  }
  for (const auto [set, column, demand] : party.probes) {
    if (demand == Demand::none) continue;
    require([&](std::uint32_t lane, Slot slot) {
      if (column != no_column) return tuples.column(column)[lane] != absent_address;
      return set->contains(slot) == (demand == Demand::present);
    });
  }
  for (const std::uint32_t index : party.rivals) {
    require([&, &rival = parties_[index]](std::uint32_t lane, Slot slot) {
      return tuples.column(rival.slots)[lane] != slot ||
             (rival.presence != no_column && tuples.column(rival.presence)[lane] == absent_address);
    });
  }
  return failed;
}

LaneMask TupleBinder::spent(TileRange tuples) const {
  LaneMask lanes = 0;
  for (const Party& member : std::span(parties_).first(member_count_)) {
    lanes |= unmatched(member, tuples);
  }
  return lanes;
}

LaneMask TupleBinder::mentioning(const Word* tile, Slot slot) const {
  LaneMask lanes = 0;
  for (const Party& party : parties_) {
    for (std::uint32_t first = 0; first < lanes_per_block; first += 16) {
      const Word* const slots = tile + (party.slots * lanes_per_block) + first;
      const auto equal = [&](int lane) {
        const auto at = [&](int index) { return static_cast<Slot>(slots[lane + index]); };
        return FourWords{at(0), at(1), at(2), at(3)} == slot;
      };
      lanes |= LaneMask{lanes_set(equal(0), equal(4), equal(8), equal(12))} << first;
    }
  }
  return lanes;
}

// A target that is destroyed needs no watching, since the fields that named it are set to 0.
bool TupleBinder::take_changes(std::uint32_t tiles, LaneSet* redirected) {
  std::uint64_t edition = 0;
  for (const Party& member : std::span(parties_).first(member_count_)) {
    for (const Probe& probe : member.probes) {
      if (probe.column != no_column) edition += probe.set->edition();
    }
  }
  // If this throws, the next call says that all has changed.
  bool changed = std::exchange(members_edition_, std::nullopt) != edition;
  for (const Party& follow : std::span(parties_).subspan(member_count_)) {
    // What is not a component has no marks.
    changed |= !follow.reader;
    if (!follow.reader) continue;
    follow.reader->collect();
    follow.structure->collect();
    const bool is_left = redirected != nullptr && follow.via.presence == no_column;
    if (is_left) redirected->merge(follow.reader->pending());
    changed |= !is_left && !follow.reader->pending().used_pages().empty();
    const auto [term, field] = plan_.terms[follow.group->term].via;
    changed = changed || !state_.references.insert_holders(
                             follow.structure->pending(), plan_.terms[term].definitions[0], field,
                             mended_per_tile * (tiles + 1), is_left ? redirected : nullptr);
    follow.reader->clear();
    follow.structure->clear();
  }
  members_edition_ = edition;
  return changed;
}

}  // namespace precept
