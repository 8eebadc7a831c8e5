#include "core/visit/tuple_binder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/combine/vectors.hpp"
#include "core/store/unaligned.hpp"

namespace precept {
namespace {

/// Stands for the row of a tag, and for the address of a follow that has a target.
constexpr Word present_address = 2 * absent_address;

/// The address of a slot in a set that has it.
Word address_of_member(const BlockSet& set, Slot slot) {
  return reinterpret_cast<Word>(set.row(block_of(slot))) +
         (Word{lane_of(slot)} * bytes_per_addressed_lane);
}

/// Any slot may be asked about. `tag_row` is `present_address` for a tag, and otherwise 0.
Word address_in(const BlockSet& set, Slot slot, Word tag_row) {
  const Page* page = set.page(slot / slots_per_page);
  if (page == nullptr) return absent_address;
  const std::uint32_t place = place_of(block_of(slot));
  const Word address = reinterpret_cast<Word>(page->rows[place]) + tag_row +
                       (Word{lane_of(slot)} * bytes_per_addressed_lane);
  const Word mask = -static_cast<Word>((page->lanes[place] >> lane_of(slot)) & 1U);
  return ((address ^ absent_address) & mask) ^ absent_address;
}

void find_addresses(const Component& component, const Word* __restrict slots,
                    Word* __restrict addresses, TileRange tuples) {
  const Word tag_row = component.definition.layout.row_bytes == 0 ? present_address : 0;
  for (std::uint32_t lane = tuples.first; lane < tuples.last; ++lane) {
    addresses[lane] = address_in(component.set, static_cast<Slot>(slots[lane]), tag_row);
  }
}

Word generation_address(const Entities& entities, Slot slot) {
  return reinterpret_cast<Word>(entities.generations(block_of(slot)) + lane_of(slot));
}

/// The slot of the entity that an id names, unless another has taken it since; or else one that is
/// in no page. The dead need no test, as they match nothing.
Slot slot_in_unsettled(const Entities& entities, double id) {
  // Any number gives some slot, whose own id then decides.
  const Slot slot = slot_in_settled(id);
  if (entities.alive().page(slot / slots_per_page) == nullptr) return ~Slot{0};
  // No branch may wait for the generation, which is seldom in the cache.
  return slot | -static_cast<Slot>(id_as_field(entities.id(slot)) != id);
}

/// The lanes of a column that have this word.
LaneMask lanes_equal(const Word* column, Word word) {
  LaneMask lanes = 0;
  for (std::uint32_t first = 0; first < lanes_per_block; first += 16) {
    std::array<FourInts, 4> equal;
    for (std::uint32_t lane = 0; lane < 16; lane += 4) {
      const Word* const four = column + first + lane;
      equal[lane / 4] =
          FourInts{static_cast<int>(four[0]), static_cast<int>(four[1]), static_cast<int>(four[2]),
                   static_cast<int>(four[3])} == static_cast<int>(word);
    }
    lanes |= LaneMask{lanes_set(equal)} << first;
  }
  return lanes;
}

bool writes_alike(const QueryPlan& plan, const TermGroup& first, const TermGroup& second) {
  return std::ranges::any_of(first.terms, [&](std::uint32_t one) {
    return std::ranges::any_of(second.terms, [&](std::uint32_t other) {
      const auto [a, b] = std::pair(&plan.terms[one], &plan.terms[other]);
      return a->subject == Subject::component && b->subject == Subject::component &&
             a->access == Access::write && b->access == Access::write &&
             a->definitions == b->definitions;
    });
  });
}

}  // namespace

[[gnu::cold]] TupleBinder::TupleBinder(State& state, const QueryPlan& plan,
                                       const FrameLayout& layout, bool settled)
    : state_(state), store_(state.store), plan_(plan), layout_(layout) {
  for (std::uint32_t each = 0; each < plan.each_lists.size(); ++each) {
    const TermGroup& list = plan.lists[plan.each_lists[each]];
    if (list.source != Source::entities) continue;
    add_party(list, layout.kind == FrameKind::page ? layout.columns : each);
    ++member_count_;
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
    party.probes.push_back({&store_.component(term.definitions.front()), column,
                            term.optional ? Demand::none : demand});
  }
  return party;
}

const TupleBinder::Party& TupleBinder::party_of(std::uint32_t term) const {
  return *std::ranges::find(parties_, plan_.terms[term].parent,
                            [](const Party& party) { return party.group->term; });
}

[[gnu::cold]] void TupleBinder::add_follow(const TermGroup& follow, bool settled) {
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
  }
  if (!via.in_record && source.subject != Subject::entity) {
    via.offset = shape.layouts.front()->fields[via_field].offset;
    // The dead have no components, and their slots are not taken until the rule ends.
    via.settled = settled && !follow.filter.required.empty();
  }
  if (source.subject == Subject::component) {
    Component& component = state_.store.component(source.definitions.front());
    via.component = &component;
    const bool is_own = via.presence == no_column;
    via_readers_.insert(
        is_own ? via_readers_.begin() : via_readers_.end(),
        std::make_unique<ChangeLog::SetReader>(state_.changes, component.set, Marks::references));
    own_vias_ += is_own ? 1 : 0;
  } else {
    has_unmarked_via_ = true;
  }

  Party& party = add_party(follow, layout_.terms[follow.term].slot_column);
  party.presence = layout_.terms[follow.term].column;
  if (plan_.is_in_follow(follow.term)) party.outer_presence = party_of(follow.term).presence;
  party.via = via;
  for (std::uint32_t earlier = 0; earlier + 1 < parties_.size(); ++earlier) {
    if (writes_alike(plan_, *parties_[earlier].group, follow)) party.rivals.push_back(earlier);
  }
  party.is_one_probe = party.probes.size() == 1 && party.probes.front().column == party.presence &&
                       party.ids.empty() && party.rivals.empty() && follow.filter.any_of.empty();
}

void TupleBinder::bind(TileRange tuples, bool altered) const {
  for (std::uint32_t party = 0; party < parties_.size(); ++party) {
    if (party < member_count_) {
      bind_member(parties_[party], tuples, altered);
    } else {
      find_targets(parties_[party], tuples);
      bind_target(parties_[party], tuples);
    }
  }
}

void TupleBinder::bind_member(const Party& member, TileRange tuples, bool altered) const {
  const Word* __restrict const slots = tuples.column(member.slots);
  for (const Probe& probe : member.probes) {
    if (probe.column == no_column) continue;
    Word* __restrict const addresses = tuples.column(probe.column);
    if (altered || probe.demand == Demand::none ||
        probe.component->definition.layout.row_bytes == 0) {
      find_addresses(*probe.component, slots, addresses, tuples);
      continue;
    }
    for (std::uint32_t lane = tuples.first; lane < tuples.last; ++lane) {
      addresses[lane] = address_of_member(probe.component->set, static_cast<Slot>(slots[lane]));
    }
  }
  for (const std::uint32_t column : member.ids) {
    for (std::uint32_t lane = tuples.first; lane < tuples.last; ++lane) {
      tuples.column(column)[lane] =
          generation_address(store_.entities(), static_cast<Slot>(slots[lane]));
    }
  }
}

void TupleBinder::find_targets(const Party& follow, TileRange tuples) const {
  const Via via = follow.via;
  Word* __restrict const slots = tuples.column(follow.slots);
  const Word* const sources = via.cell != nullptr ? nullptr : tuples.column(via.column);
  const auto resolve = [&, first = tuples.first, last = tuples.last](const auto& id_of) {
    if (via.settled) {
      for (std::uint32_t lane = first; lane < last; ++lane)
        slots[lane] = slot_in_settled(id_of(lane));
      return;
    }
    const Entities& entities = store_.entities();
    for (std::uint32_t lane = first; lane < last; ++lane) {
      slots[lane] = slot_in_unsettled(entities, id_of(lane));
    }
  };
  if (via.in_record) {
    resolve([&](std::uint32_t lane) {
      return load<double>(reinterpret_cast<const std::byte*>(sources[lane] + via.offset), 0);
    });
  } else if (via.component != nullptr) {
    resolve([&, &set = via.component->set](std::uint32_t lane) {
      const auto holder = static_cast<Slot>(sources[lane]);
      if (!set.contains(holder)) return 0.0;
      return load<double>(set.row(block_of(holder)) + via.offset, lane_of(holder));
    });
  } else if (via.cell != nullptr) {
    const double id = via.cell->present != 0 ? load<double>(via.cell->row + via.offset, 0) : 0;
    resolve([id](std::uint32_t) { return id; });
  } else {
    std::copy(sources + tuples.first, sources + tuples.last, slots + tuples.first);
  }
  for (const std::uint32_t column : {via.presence, follow.outer_presence}) {
    for (std::uint32_t lane = tuples.first; column != no_column && lane < tuples.last; ++lane) {
      if (tuples.column(column)[lane] == absent_address) slots[lane] = no_slot;
    }
  }
}

void TupleBinder::bind_target(const Party& follow, TileRange tuples) const {
  const Word* const slots = tuples.column(follow.slots);
  if (follow.is_one_probe) {
    return find_addresses(*follow.probes.front().component, slots, tuples.column(follow.presence),
                          tuples);
  }
  std::array<Word, lanes_per_block> reached;
  std::array<Word, lanes_per_block> unbound;
  const auto keep = [&](const auto& holds) {
    for (std::uint32_t lane = tuples.first; lane < tuples.last; ++lane) {
      reached[lane] &= -static_cast<Word>(holds(lane));
    }
  };
  reached.fill(~Word{0});
  const Filter& filter = follow.group->filter;
  if (filter.required.empty() || !filter.any_of.empty()) {
    keep([&](std::uint32_t lane) {
      return is_match(store_, filter, static_cast<Slot>(slots[lane]));
    });
  }
  for (const Probe& probe : follow.probes) {
    Word* const addresses =
        probe.column != no_column ? tuples.column(probe.column) : unbound.data();
    find_addresses(*probe.component, slots, addresses, tuples);
    if (probe.demand == Demand::none) continue;
    const bool wanted = probe.demand == Demand::present;
    keep([&](std::uint32_t lane) { return (addresses[lane] != absent_address) == wanted; });
  }
  for (const std::uint32_t rival : follow.rivals) {
    const Word* const taken = tuples.column(parties_[rival].slots);
    const std::uint32_t presence = parties_[rival].presence;
    keep([&](std::uint32_t lane) {
      return taken[lane] != slots[lane] ||
             (presence != no_column && tuples.column(presence)[lane] == absent_address);
    });
  }

  const auto complete = [&](std::uint32_t column, const auto& address_of) {
    Word* __restrict const addresses = tuples.column(column);
    for (std::uint32_t lane = tuples.first; lane < tuples.last; ++lane) {
      addresses[lane] = reached[lane] != 0 ? address_of(addresses[lane], lane) : absent_address;
    }
  };
  bool has_own_column = true;
  for (const Probe& probe : follow.probes) {
    if (probe.column == no_column) continue;
    complete(probe.column, [](Word found, std::uint32_t) { return found; });
    has_own_column &= probe.column != follow.presence;
  }
  if (has_own_column)
    complete(follow.presence, [](Word, std::uint32_t) { return present_address; });
  for (const std::uint32_t column : follow.ids) {
    complete(column, [&](Word, std::uint32_t lane) {
      return generation_address(store_.entities(), static_cast<Slot>(slots[lane]));
    });
  }
}

bool TupleBinder::matches(std::uint32_t each, Slot slot) const {
  return is_match(store_, plan_.lists[plan_.each_lists[each]].filter, slot);
}

LaneMask TupleBinder::matching(TileRange tuples) const {
  LaneMask failed = 0;
  for (const Party& member : std::span(parties_).first(member_count_)) {
    const Word* const slots = tuples.column(member.slots);
    const auto demand = [&](const auto& holds) {
      for (std::uint32_t lane = tuples.first; lane < tuples.last; ++lane) {
        failed |= LaneMask{!holds(lane, static_cast<Slot>(slots[lane]))} << lane;
      }
    };
    const Filter& filter = member.group->filter;
    if (filter.required.empty() || !filter.any_of.empty()) {
      demand([&](std::uint32_t, Slot slot) { return is_match(store_, filter, slot); });
      continue;
    }
    for (const Probe& probe : member.probes) {
      if (probe.demand == Demand::none) continue;
      if (probe.column != no_column) {
        const Word* const addresses = tuples.column(probe.column);
        demand([&](std::uint32_t lane, Slot) { return addresses[lane] != absent_address; });
      } else {
        demand([&](std::uint32_t, Slot slot) {
          return probe.component->set.contains(slot) == (probe.demand == Demand::present);
        });
      }
    }
  }
  return bits_through(tuples.last - 1) & ~(bit(tuples.first) - 1) & ~failed;
}

LaneMask TupleBinder::mentioning(const Word* tile, Slot slot) const {
  LaneMask lanes = 0;
  for (const Party& party : parties_) {
    lanes |= lanes_equal(tile + (party.slots * lanes_per_block), Word{slot});
  }
  return lanes;
}

std::uint64_t TupleBinder::members_edition() const {
  std::uint64_t sum = 0;
  for (const Party& member : std::span(parties_).first(member_count_)) {
    for (const Probe& probe : member.probes) {
      if (probe.column != no_column) sum += probe.component->set.edition();
    }
  }
  return sum;
}

// A target that is destroyed needs no watching, since the fields that named it are set to 0.
bool TupleBinder::take_changed_follows(LaneSet* redirected) {
  std::uint64_t edition = 0;
  for (const Party& follow : std::span(parties_).subspan(member_count_)) {
    for (const std::uint32_t term : follow.group->terms) {
      for (const ComponentId id : plan_.terms[term].definitions) {
        edition += store_.component(id).attachments;
      }
    }
  }
  bool changed = has_unmarked_via_ || edition != targets_edition_;
  for (std::uint32_t via = 0; via < via_readers_.size(); ++via) {
    ChangeLog::SetReader& reader = *via_readers_[via];
    reader.collect();
    if (redirected != nullptr && via < own_vias_) {
      redirected->merge(reader.pending());
    } else {
      changed |= !reader.pending().used_pages().empty();
    }
  }
  for (const auto& reader : via_readers_) reader->clear();
  targets_edition_ = edition;
  return changed;
}

}  // namespace precept
