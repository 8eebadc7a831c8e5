#include "core/compiler/emit_memory.hpp"

#include <cstddef>

namespace precept::compiler {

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
      field_of(group_.terms[step.term], static_cast<std::uint32_t>(step.immediate));
  const bool in_cell = group_.in_cell(step.term);
  return {step, field.storage,
          field.offset + (in_cell ? 0 : group_.lane_offset * bytes_of(field.storage)),
          in_cell || group_.width() == 1};
}

/// An optional term may have no row. Its loads then read the start of memory, and mean nothing.
Assembler& MemoryEmitter::address(const Place& place) {
  const Step& step = place.step;
  const TermShape& term = group_.terms[step.term];
  code_.get(group_.rows.at(step.term));
  if (step.operands.size() == (step.kind == Kind::load ? 1 : 3)) {
    const auto first = static_cast<std::uint32_t>(step.immediate);
    values_.get_lane(step.operands.back(), 0);
    code_.i32(field_of(term, first + 1).offset - field_of(term, first).offset);
    code_.op(Plain::i32_mul).op(Plain::i32_add);
  }
  if (!group_.in_cell(step.term)) {
    code_.get(group_.lane);
  } else if (term.subject == Subject::component) {
    code_.get(group_.bindings.at(step.term)).access(Plain::i32_load, offsetof(Cell, lane));
  } else {
    return code_;
  }
  return code_.i32(bytes_of(place.storage)).op(Plain::i32_mul).op(Plain::i32_add);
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

void MemoryEmitter::load(const Place& place, std::uint32_t half) {
  const std::uint32_t bytes = bytes_of(place.storage);
  const bool is_signed = place.storage == Storage::i8 || place.storage == Storage::i16;
  address(place);
  if (bytes >= 4) {
    const Simd splat = bytes == 4 ? Simd::load32_splat : Simd::load64_splat;
    code_.access(place.one_lane ? splat : Simd::load, place.offset + (half * 16));
  } else if (place.one_lane) {
    const Plain load8 = is_signed ? Plain::i32_load8_s : Plain::i32_load8_u;
    const Plain load16 = is_signed ? Plain::i32_load16_s : Plain::i32_load16_u;
    code_.access(bytes == 1 ? load8 : load16, place.offset).op(Simd::i32_splat);
  } else if (bytes == 2) {
    code_.access(is_signed ? Simd::load16x4_s : Simd::load16x4_u, place.offset);
  } else {
    code_.access(Simd::load32_zero, place.offset);
    code_.op(is_signed ? Simd::i16_extend_s : Simd::i16_extend_u);
    code_.op(is_signed ? Simd::i32_extend_s : Simd::i32_extend_u);
  }
}

void MemoryEmitter::write(const Place& place, std::uint32_t half) {
  const std::uint32_t bytes = bytes_of(place.storage);
  if (place.one_lane) {
    const Simd small = bytes == 1 ? Simd::store8_lane : Simd::store16_lane;
    const Simd large = bytes == 4 ? Simd::store32_lane : Simd::store64_lane;
    code_.access(bytes < 4 ? small : large, place.offset).lane(0);
  } else if (bytes >= 4) {
    code_.access(Simd::store, place.offset + (half * 16));
  } else if (bytes == 2) {
    code_.get(after_).shuffle_bytes({0, 1, 4, 5, 8, 9, 12, 13});
    code_.access(Simd::store64_lane, place.offset).lane(0);
  } else {
    code_.get(after_).shuffle_bytes({0, 4, 8, 12});
    code_.access(Simd::store32_lane, place.offset).lane(0);
  }
}

void MemoryEmitter::emit_load(StepId id) {
  const Step& step = values_.step(id);
  const Place place = place_of(step);
  const bool promotes = place.storage == Storage::f32 && step.lanes == Lanes::f64;
  for (std::uint32_t half = 0; half < values_.halves(id); ++half) {
    if (promotes && !place.one_lane) {
      address(place).access(Simd::load64_zero, place.offset + (half * 8));
    } else {
      load(place, half);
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
  code_.op(wide ? Simd::i64_bitmask : Simd::i32_bitmask).i32(std::int64_t{half} * 2);
  code_.op(Plain::i32_shl);
  add_to_tally(TallyKey::of(place.step));
}

/// Lanes outside the mask are written back as they were. Only this kernel call may touch the row.
void MemoryEmitter::emit_store(const Step& step) {
  const Place place = place_of(step);
  const TermShape& term = group_.terms[step.term];
  const StepId mask = step.operands[0];
  const bool masked = values_.step(mask).kind != Kind::constant;
  const bool blends = masked && !place.one_lane;
  const bool branches = masked && (place.one_lane || term.optional);
  if (branches) values_.any(mask).open(Plain::if_then);
  const std::uint32_t halves = place.storage == Storage::f64 && !place.one_lane ? 2 : 1;
  for (std::uint32_t half = 0; half < halves; ++half) {
    if (blends || term.tracked) {
      load(place, half);
      code_.set(before_);
    }
    address(place);
    values_.get(step.operands[1], half);
    if (blends) {
      code_.get(before_);
      values_.get(mask, half).op(Simd::select);
    }
    code_.tee(after_);
    write(place, half);
    if (term.tracked) note_changes(place, half);
  }
  if (branches) code_.end();
}

void MemoryEmitter::spread_bits() {
  const Words bits = group_.width() == 1 ? Words{1, 1, 1, 1} : Words{1, 2, 4, 8};
  code_.op(Simd::i32_splat).vector(bits).op(Simd::bit_and).vector(bits).op(Simd::i32_eq);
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
  spread_bits();
}

/// One call reserves the records of all of the group's lanes.
void MemoryEmitter::emit_record(const Step& step) {
  const StepId mask = step.operands[0];
  const std::size_t record_bytes = command_record_width(group_.terms[step.term]) * sizeof(double);
  const bool branches = group_.width() > 1 && values_.step(mask).kind != Kind::constant;
  values_.any(mask).open(Plain::if_then).get(Group::frame).i32(step.term);
  if (branches) {
    values_.get(mask).op(Simd::i32_bitmask).op(Plain::i32_popcnt);
  } else {
    code_.i32(group_.width());
  }
  code_.op(Plain::call, module_.import(&reserve_records, Signature::reserve_records)).set(pointer_);
  for (std::uint32_t lane = 0; lane < group_.width(); ++lane) {
    if (branches) values_.get(mask).op(Simd::i32_extract).lane(lane).open(Plain::if_then);
    for (std::size_t word = 0; word + 1 < step.operands.size(); ++word) {
      code_.get(pointer_);
      values_.get(step.operands[word + 1], lane / 2);
      code_.access(Simd::store64_lane, word * sizeof(double)).lane(lane % 2);
    }
    code_.get(pointer_).i32(static_cast<std::int64_t>(record_bytes)).op(Plain::i32_add);
    code_.set(pointer_);
    if (branches) code_.end();
  }
  code_.end();
}

void MemoryEmitter::add_to_tally(const TallyKey& key) {
  const Local lanes = group_.tallies.at(key).group;
  if (group_.width() == 1) code_.i32(1).op(Plain::i32_and);
  code_.get(lanes).op(Plain::i32_or).set(lanes);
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
      values_.get(step.operands[0]).op(Simd::i32_bitmask);
      return add_to_tally(TallyKey::of(step));
    case Kind::set_present:
      values_.any(step.operands[0]).open(Plain::if_then).get(group_.bindings.at(step.term));
      code_.i32(step.immediate != 0 ? 1 : 0).access(Plain::i32_store, offsetof(Cell, present));
      if (group_.terms[step.term].tracked) touch_cell(step.term);
      code_.end();
      return;
    case Kind::present:
      emit_present(step.term);
      break;
    case Kind::active:
      code_.get(group_.matches);
      spread_bits();
      break;
    case Kind::slot:
      group_.slot_in_page().get(Group::frame).access(Plain::i32_load, offsetof(Frame, first_slot));
      code_.op(Plain::i32_add).op(Simd::i32_splat);
      if (group_.width() > 1) code_.vector({0, 1, 2, 3}).op(Simd::i32_add);
      break;
    case Kind::generation:
      group_.slot_in_page().i32(sizeof(std::uint32_t)).op(Plain::i32_mul);
      code_.get(Group::frame).access(Plain::i32_load, offsetof(Frame, generations));
      code_.op(Plain::i32_add).access(group_.width() == 1 ? Simd::load32_splat : Simd::load, 0);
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
