#include "core/compiler/emit_memory.hpp"

#include <array>
#include <cstddef>

#include "core/kernel/lookup.hpp"

namespace precept::compiler {
namespace {

/// Writing this much of a record that is not wanted costs less than a branch on whether it is.
constexpr std::size_t most_words_written_in_vain = 9;

}  // namespace

MemoryEmitter::MemoryEmitter(Group& group, Values& values, Module& module)
    : group_(group),
      code_(group.code),
      values_(values),
      module_(module),
      before_(code_.new_local(ValueType::v128)),
      after_(code_.new_local(ValueType::v128)),
      pointer_(code_.new_local(ValueType::i32)) {}

MemoryEmitter::Place MemoryEmitter::place_of(const Step& step) const {
  const FieldLayout field =
      step.kind == Kind::generation
          ? FieldLayout{.storage = Storage::u32}
          : field_of(group_.terms[step.term], static_cast<std::uint32_t>(step.immediate));
  const bool in_page = group_.terms[step.term].holding == Holding::page;
  const bool one_lane = group_.in_cell(step.term) || group_.width() == 1;
  return {step, field.storage,
          field.offset + (in_page ? group_.lane_offset * bytes_of(field.storage) : 0), one_lane,
          !one_lane && !in_page};
}

/// An absent term has no row. Its loads then read the start of memory, and mean nothing.
Assembler& MemoryEmitter::address(const Place& place, std::uint32_t lane) {
  const Step& step = place.step;
  const TermShape& term = group_.terms[step.term];
  if (place.scattered) {
    group_.word(term.column, lane);
  } else {
    code_.get(group_.rows.at(step.term));
  }
  if (step.operands.size() == (step.kind == Kind::load ? 1 : 3)) {
    const auto first = static_cast<std::uint32_t>(step.immediate);
    values_.get_lane(step.operands.back(), 0);
    code_.i32(field_of(term, first + 1).offset - field_of(term, first).offset);
    code_.op(Plain::i32_mul).op(Plain::i32_add);
  }
  std::int64_t lane_bytes = bytes_of(place.storage);
  if (term.holding == Holding::page) {
    code_.get(group_.lane);
  } else if (term.holding == Holding::column && lane_bytes != bytes_per_addressed_lane) {
    group_.word(term.slot_column, lane).i32(lanes_per_block - 1).op(Plain::i32_and);
    lane_bytes -= bytes_per_addressed_lane;
  } else {
    return code_;
  }
  return code_.i32(lane_bytes).op(Plain::i32_mul).op(Plain::i32_add);
}

/// A position out of range reads member 0.
void MemoryEmitter::push_member(const Step& step, std::uint32_t lane) {
  const ListLocals& list = group_.lists.at(step.term);
  values_.get_lane(step.operands[0], lane);
  if (step.code == 0) {
    code_.tee(pointer_).i32(0).get(pointer_).get(list.length).op(Plain::i32_lt_u).op(Plain::select);
  }
  code_.i32(sizeof(std::uint32_t)).op(Plain::i32_mul).get(list.order).op(Plain::i32_add);
  code_.access(Plain::i32_load, 0).i32(static_cast<std::int64_t>(step.immediate));
  code_.op(Plain::i32_mul).get(list.records).op(Plain::i32_add);
}

void MemoryEmitter::load_small(const Place& place, std::uint32_t lane) {
  const bool is_signed = place.storage == Storage::i8 || place.storage == Storage::i16;
  const Plain load8 = is_signed ? Plain::i32_load8_s : Plain::i32_load8_u;
  const Plain load16 = is_signed ? Plain::i32_load16_s : Plain::i32_load16_u;
  address(place, lane).access(bytes_of(place.storage) == 1 ? load8 : load16, place.offset);
}

void MemoryEmitter::gather(const Place& place, std::uint32_t first, std::uint32_t count) {
  const bool wide = place.storage == Storage::f64;
  for (std::uint32_t lane = count; lane-- > 0;) address(place, first + lane);
  code_.access(wide ? Simd::load64_zero : Simd::load32_zero, place.offset);
  for (std::uint32_t lane = 1; lane < count; ++lane) {
    code_.access(wide ? Simd::load64_lane : Simd::load32_lane, place.offset).lane(lane);
  }
}

void MemoryEmitter::load(const Place& place, std::uint32_t half) {
  const std::uint32_t bytes = bytes_of(place.storage);
  const bool is_signed = place.storage == Storage::i8 || place.storage == Storage::i16;
  if (bytes < 4 && (place.one_lane || place.scattered)) {
    for (std::uint32_t lane = 0; lane < (place.one_lane ? 1 : 4); ++lane) {
      load_small(place, lane);
      lane == 0 ? code_.op(Simd::i32_splat) : code_.op(Simd::i32_replace).lane(lane);
    }
  } else if (place.scattered) {
    gather(place, half * 2, 16 / bytes);
  } else if (bytes >= 4 || group_.path == Path::bytes) {
    const Simd splat = bytes == 4 ? Simd::load32_splat : Simd::load64_splat;
    address(place).access(place.one_lane ? splat : Simd::load, place.offset + (half * 16));
  } else if (bytes == 2) {
    address(place).access(is_signed ? Simd::load16x4_s : Simd::load16x4_u, place.offset);
  } else {
    address(place).access(Simd::load32_zero, place.offset);
    code_.op(is_signed ? Simd::i16_extend_s : Simd::i16_extend_u);
    code_.op(is_signed ? Simd::i32_extend_s : Simd::i32_extend_u);
  }
}

void MemoryEmitter::write_lane(const Place& place, std::size_t offset, std::uint32_t lane) {
  const std::uint32_t bytes = bytes_of(place.storage);
  const Simd small = bytes == 1 ? Simd::store8_lane : Simd::store16_lane;
  const Simd large = bytes == 4 ? Simd::store32_lane : Simd::store64_lane;
  code_.get(after_).access(bytes < 4 ? small : large, offset);
  code_.lane(bytes < 4 ? lane * 4 / bytes : lane);
}

/// A lane outside the mask may have no row, so it stores to the frame's sink.
void MemoryEmitter::scatter(const Place& place, std::uint32_t half) {
  const StepId mask = place.step.operands[0];
  const std::uint32_t count = place.storage == Storage::f64 ? 2 : 4;
  for (std::uint32_t lane = 0; lane < count; ++lane) {
    address(place, (half * 2) + lane);
    if (values_.step(mask).kind == Kind::constant) {
      write_lane(place, place.offset, lane);
      continue;
    }
    code_.i32(place.offset).op(Plain::i32_add);
    code_.get(Group::frame).i32(offsetof(Frame, sink)).op(Plain::i32_add);
    values_.get(mask, half).op(Simd::i32_extract).lane(lane * 4 / count).op(Plain::select);
    write_lane(place, 0, lane);
  }
}

void MemoryEmitter::write(const Place& place, std::uint32_t half) {
  if (place.scattered) return scatter(place, half);
  const std::uint32_t bytes = bytes_of(place.storage);
  address(place);
  if (place.one_lane) {
    write_lane(place, place.offset, 0);
  } else if (bytes >= 4) {
    code_.get(after_).access(Simd::store, place.offset + (half * 16));
  } else if (bytes == 2) {
    code_.get(after_).get(after_).shuffle_bytes({0, 1, 4, 5, 8, 9, 12, 13});
    code_.access(Simd::store64_lane, place.offset).lane(0);
  } else {
    code_.get(after_).get(after_).shuffle_bytes({0, 4, 8, 12});
    code_.access(Simd::store32_lane, place.offset).lane(0);
  }
}

void MemoryEmitter::emit_load(StepId id) {
  const Step& step = values_.step(id);
  const Place place = place_of(step);
  const bool promotes = place.storage == Storage::f32 && step.lanes == Lanes::f64;
  for (std::uint32_t half = 0; half < values_.halves(id); ++half) {
    if (!promotes || place.one_lane) {
      load(place, half);
    } else if (place.scattered) {
      gather(place, half * 2, 2);
    } else {
      address(place).access(Simd::load64_zero, place.offset + (half * 8));
    }
    if (promotes) code_.op(Simd::f64_promote);
    values_.set(id, half);
  }
}

/// Compares `before_` and `after_` as stored bits, with all NaNs alike.
void MemoryEmitter::note_changes(const Place& place, std::uint32_t half) {
  const std::uint32_t bytes = bytes_of(place.storage);
  const bool wide = bytes == 8;
  if (place.storage == Storage::f32 || wide) {
    const Simd is_number = wide ? Simd::f64_eq : Simd::f32_eq;
    code_.get(before_).get(before_).op(is_number).get(after_).get(after_).op(is_number);
    code_.op(Simd::bit_or).get(before_).get(after_).op(wide ? Simd::i64_eq : Simd::i32_eq);
    code_.op(Simd::bit_and_not);
  } else {
    const std::uint32_t unstored_bits = 32 - (bytes * 8);
    code_.get(before_).i32(unstored_bits).op(Simd::i32_shl);
    code_.get(after_).i32(unstored_bits).op(Simd::i32_shl).op(Simd::i32_ne);
  }
  if (group_.in_cell(place.step.term)) {
    code_.op(Simd::any_true).open(Plain::if_then);
    touch_cell(place.step.term);
    code_.end();
    return;
  }
  if (place.scattered) values_.get(place.step.operands[0], half).op(Simd::bit_and);
  code_.op(wide ? Simd::i64_bitmask : Simd::i32_bitmask);
  add_to_tally(TallyKey::of(place.step), half * 2);
}

/// In a page, lanes outside the mask are written back as they were. Only this kernel call may
/// touch the row.
void MemoryEmitter::emit_store(const Step& step) {
  const Place place = place_of(step);
  const StepId mask = step.operands[0];
  const bool masked = values_.step(mask).kind != Kind::constant;
  const bool blends = masked && !place.one_lane && !place.scattered;
  const bool branches = masked && (place.one_lane || group_.terms[step.term].optional);
  if (branches) values_.any(mask).open(Plain::if_then);
  const std::uint32_t halves = place.storage == Storage::f64 && !place.one_lane ? 2 : 1;
  for (std::uint32_t half = 0; half < halves; ++half) {
    values_.get(step.operands[1], half);
    if (blends) {
      load(place, half);
      code_.tee(before_);
      values_.get(mask, half).op(Simd::select);
    }
    code_.set(after_);
    if (group_.tracks) {
      code_.get(group_.tracked.at(step.term)).open(Plain::if_then);
      if (!blends) {
        load(place, half);
        code_.set(before_);
      }
      note_changes(place, half);
      code_.end();
    }
    write(place, half);
  }
  if (branches) code_.end();
}

void MemoryEmitter::store_cell_field(const Step& step, Local value) {
  const Place place = place_of(step);
  load(place, 0);
  code_.set(before_).get(value).set(after_);
  note_changes(place, 0);
  write(place, 0);
}

void MemoryEmitter::spread_bits(std::uint32_t first) {
  if (group_.width() == 1) {
    code_.i32(1).op(Plain::i32_and).i32(-1).op(Plain::i32_mul).op(Simd::i32_splat);
    return;
  }
  // A table leaves the vector units to the rule's own work.
  std::array<double, 64> masks{};
  for (std::uint32_t at = 0; at < masks.size(); ++at)
    masks[at] = ((at / 4) >> (at % 4) & 1U) * -1.0;
  code_.i32(first).op(Plain::i32_shr_u).i32(15).op(Plain::i32_and).i32(16).op(Plain::i32_mul);
  code_.access(Simd::load, module_.integer_table(masks));
}

void MemoryEmitter::emit_present(std::uint32_t term) {
  const Local binding = group_.bindings.at(term);
  if (group_.in_cell(term)) {
    code_.get(binding).access(Simd::load32_splat, offsetof(Cell, present));
    code_.splat(0).op(Simd::i32_ne);
    return;
  }
  group_.block_element(binding, sizeof(LaneMask)).access(Plain::i64_load, offsetof(Page, lanes));
  group_.first_lane().op(Plain::i64_extend_u).op(Plain::i64_shr_u).op(Plain::i32_wrap);
  spread_bits(0);
}

void MemoryEmitter::reserve(std::uint32_t term, std::uint32_t records, Local next) {
  const std::size_t bytes = command_record_width(group_.terms[term]) * sizeof(double);
  const auto push = [&](std::size_t end) -> Assembler& {
    code_.get(Group::frame).access(Plain::i32_load, offsetof(Frame, rooms));
    return code_.access(Plain::i32_load, (term * sizeof(RecordRoom)) + end);
  };
  push(offsetof(RecordRoom, end));
  push(offsetof(RecordRoom, next)).tee(next).op(Plain::i32_sub);
  code_.i32(static_cast<std::int64_t>(bytes * records)).op(Plain::i32_lt_u).open(Plain::if_then);
  code_.get(Group::frame).i32(term).i32(records);
  code_.op(Plain::call, module_.import(&reserve_records, Signature::reserve_records));
  code_.set(next).end();
}

void MemoryEmitter::give_back_room(std::uint32_t term, Local next) {
  code_.get(Group::frame).access(Plain::i32_load, offsetof(Frame, rooms)).get(next);
  code_.access(Plain::i32_store, (term * sizeof(RecordRoom)) + offsetof(RecordRoom, next));
}

/// Room is made for every lane of the group, so a narrow record can be written whether or not its
/// lane wants it. The next one then takes its place.
void MemoryEmitter::emit_record(const Step& step) {
  const StepId mask = step.operands[0];
  const auto bytes =
      static_cast<std::int64_t>(command_record_width(group_.terms[step.term]) * sizeof(double));
  const bool is_masked = group_.width() > 1 && values_.step(mask).kind != Kind::constant;
  const bool branches = is_masked && step.operands.size() > most_words_written_in_vain;
  const bool has_room = group_.rooms.contains(step.term);
  const Local next = has_room ? group_.rooms.at(step.term).next : pointer_;
  const bool is_certain = values_.is_true(mask);
  if (!is_certain) values_.any(mask).open(Plain::if_then);
  if (!has_room) reserve(step.term, group_.width(), next);
  for (std::uint32_t lane = 0; lane < group_.width(); ++lane) {
    if (branches) values_.get_lane(mask, lane).open(Plain::if_then);
    for (std::size_t word = 0; word + 1 < step.operands.size(); ++word) {
      code_.get(next);
      values_.get(step.operands[word + 1], lane / 2);
      code_.access(Simd::store64_lane, word * sizeof(double)).lane(lane % 2);
    }
    code_.get(next).i32(bytes);
    if (is_masked && !branches) values_.get_lane(mask, lane).op(Plain::i32_and);
    code_.op(Plain::i32_add).set(next);
    if (branches) code_.end();
  }
  if (!has_room) give_back_room(step.term, next);
  if (group_.commits_records(step.term)) code_.i32(1).set(group_.uncommitted);
  if (!is_certain) code_.end();
}

void MemoryEmitter::add_to_tally(const TallyKey& key, std::uint32_t first_lane) {
  const Local lanes = group_.tallies.at(key);
  if (group_.width() == 1) code_.i32(1).op(Plain::i32_and);
  code_.op(Plain::i64_extend_u);
  group_.first_lane().i32(first_lane).op(Plain::i32_add).op(Plain::i64_extend_u);
  code_.op(Plain::i64_shl).get(lanes).op(Plain::i64_or).set(lanes);
}

void MemoryEmitter::emit_command(const Step& step) {
  if (group_.layout.visit != Visit::immediate || step.kind == Kind::keep) {
    values_.get(step.operands[0])
        .op(group_.path == Path::bytes ? Simd::i8_bitmask : Simd::i32_bitmask);
    return add_to_tally(TallyKey::of(step));
  }
  values_.any(step.operands[0]).open(Plain::if_then);
  code_.get(Group::frame).i32(step.code).i32(step.term).get(group_.block);
  code_.i64(1).get(group_.lane).op(Plain::i64_extend_u).op(Plain::i64_shl);
  code_.op(Plain::call, module_.import(&issue, Signature::issue));
  code_.i32(1).set(group_.uncommitted).end();
}

void MemoryEmitter::emit_generation(const Step& step) {
  if (group_.in_column(step.term)) return load(place_of(step), 0);
  group_.place().i32(sizeof(std::uint32_t)).op(Plain::i32_mul);
  code_.get(Group::frame).access(Plain::i32_load, offsetof(Frame, generations));
  code_.op(Plain::i32_add).access(group_.width() == 1 ? Simd::load32_splat : Simd::load, 0);
}

void MemoryEmitter::emit_locate(StepId id) {
  const Step& step = values_.step(id);
  for (std::uint32_t lane = 0; lane < (values_.is_uniform(id) ? 1 : 4); ++lane) {
    code_.get(Group::frame).i32(step.term);
    values_.get(step.operands[0], lane / 2).op(Simd::f64_extract).lane(lane % 2);
    code_.op(Plain::call, module_.import(&locate, Signature::locate));
    lane == 0 ? code_.op(Simd::i32_splat) : code_.op(Simd::i32_replace).lane(lane);
  }
}

void MemoryEmitter::touch_cell(std::uint32_t term) {
  code_.get(group_.bindings.at(term)).i32(1).access(Plain::i32_store, offsetof(Cell, touched));
}

void MemoryEmitter::emit(StepId id) {
  const Step& step = values_.step(id);
  switch (step.kind) {
    case Kind::load:
      return emit_load(id);
    case Kind::store:
      return emit_store(step);
    case Kind::record:
      return emit_record(step);
    case Kind::command:
    case Kind::keep:
      return emit_command(step);
    case Kind::set_present:
      values_.any(step.operands[0]).open(Plain::if_then).get(group_.bindings.at(step.term));
      code_.i32(step.immediate != 0 ? 1 : 0).access(Plain::i32_store, offsetof(Cell, present));
      touch_cell(step.term);
      code_.end();
      return;
    case Kind::present:
      emit_present(step.term);
      break;
    case Kind::active:
      code_.get(group_.matches);
      spread_bits(group_.lane_offset);
      break;
    case Kind::slot:
      group_.place().get(Group::frame).access(Plain::i32_load, offsetof(Frame, first_slot));
      code_.op(Plain::i32_add).op(Simd::i32_splat);
      if (group_.width() > 1) code_.vector({0, 1, 2, 3}).op(Simd::i32_add);
      break;
    case Kind::generation:
      emit_generation(step);
      break;
    case Kind::locate:
      emit_locate(id);
      break;
    case Kind::column:
      if (group_.width() == 1) {
        group_.own_word(step.immediate);
        if (!values_.is_word(id)) code_.op(Simd::i32_splat);
      } else {
        code_.get(group_.tuple).access(Simd::load, group_.word_offset(step.immediate));
      }
      break;
    case Kind::length:
      code_.get(group_.lists.at(step.term).length).op(Simd::i32_splat);
      break;
    default:
      code_.get(Group::frame).access(Simd::load32_splat, static_cast<std::size_t>(step.immediate));
  }
  values_.set(id);
}

}  // namespace precept::compiler
