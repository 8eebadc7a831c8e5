#pragma once

#include "core/compiler/group.hpp"

namespace precept::compiler {

/// Writes the code of the steps that read or change the world.
class MemoryEmitter {
 public:
  MemoryEmitter(Group& group, Values& values, Module& module);

  void emit(StepId id);
  /// Pushes the address of the member whose position is in one lane of the step's operand.
  void push_member(const Step& step, std::uint32_t lane);

  /// These are for the field of a resource that the step names. The second marks any change.
  void push_cell_field(const Step& step) { load(place_of(step), 0); }
  void store_cell_field(const Step& step, Local value);
  void touch_cell(std::uint32_t term);

  /// Sets `next` to where this many of the term's records can go.
  void reserve(std::uint32_t term, std::uint32_t records, Local next);
  /// Says that the records which have been written end at `next`.
  void give_back_room(std::uint32_t term, Local next);

 private:
  /// A field of the group's lanes: push its address, then access memory at `offset`.
  struct Place {
    const Step& step;
    Storage storage;
    std::uint32_t offset;
    bool one_lane;
    /// Each of four lanes has an address of its own.
    bool scattered;
  };

  [[nodiscard]] Place place_of(const Step& step) const;
  /// `lane` counts only for a place that is scattered.
  Assembler& address(const Place& place, std::uint32_t lane = 0);
  /// Pushes a half of the field, in lanes of 32 bits or more.
  void load(const Place& place, std::uint32_t half);
  void load_small(const Place& place, std::uint32_t lane);
  /// Pushes `count` values of 32 or 64 bits, from lane `first` on, in a vector's first lanes.
  void gather(const Place& place, std::uint32_t first, std::uint32_t count);
  /// Stores `after_` as a half of the field.
  void write(const Place& place, std::uint32_t half);
  void write_lane(const Place& place, std::size_t offset, std::uint32_t lane);
  void scatter(const Place& place, std::uint32_t half);

  void emit_load(StepId id);
  void emit_store(const Step& step);
  void emit_present(std::uint32_t term);
  void emit_record(const Step& step);
  void emit_command(const Step& step);
  void emit_generation(const Step& step);
  void emit_locate(StepId id);
  void note_changes(const Place& place, std::uint32_t half);

  /// Turns the bits of the top of the stack, from `first` on, into a mask.
  void spread_bits(std::uint32_t first);
  /// Adds the group's lanes whose bits are on the stack to a tally.
  void add_to_tally(const TallyKey& key, std::uint32_t first_lane = 0);

  Group& group_;
  Assembler& code_;
  Values& values_;
  Module& module_;
  Local before_;
  Local after_;
  Local pointer_;
};

}  // namespace precept::compiler
