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

 private:
  /// A field of the group's lanes: push its address, then access memory at `offset`.
  struct Place {
    const Step& step;
    Storage storage;
    std::uint32_t offset;
    bool one_lane;
  };

  [[nodiscard]] Place place_of(const Step& step) const;
  Assembler& address(const Place& place);
  /// Pushes a half of the field, in lanes of 32 bits or more.
  void load(const Place& place, std::uint32_t half);
  /// Stores the top of the stack, above an address, as a half of the field.
  void write(const Place& place, std::uint32_t half);

  void emit_load(StepId id);
  void emit_store(const Step& step);
  void emit_present(std::uint32_t term);
  void emit_record(const Step& step);
  void note_changes(const Place& place, std::uint32_t half);

  /// Turns the low bits of the top of the stack into a mask.
  void spread_bits();
  /// Adds the lanes whose bits are on the stack to a tally.
  void add_to_tally(const TallyKey& key);
  void touch_cell(std::uint32_t term);

  Group& group_;
  Assembler& code_;
  Values& values_;
  Module& module_;
  Local before_;
  Local after_;
  Local pointer_;
};

}  // namespace precept::compiler
