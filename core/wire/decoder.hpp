#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/wire/column_reader.hpp"

namespace precept {

/// Reads the body of a batch into a patch. It changes nothing of the state but its strings, and
/// those only once the whole batch has been found sound.
class Decoder {
 public:
  explicit Decoder(State& state) : state_(state) {}

  /// `stream` is new for a full state, and otherwise one of `streams`, which this edits.
  const Patch& decode(ByteReader& in, const BatchHeader& header, Stream& stream,
                      std::span<const std::unique_ptr<Stream>> streams);
  /// Takes back the edits of the last `decode`, finished or not.
  void undo() noexcept { edits_.undo(); }

 private:
  /// A definition that a section lists.
  struct Listed {
    std::uint32_t position = 0;
    /// Its id in this world, or `Schema::unknown`.
    std::uint32_t id = 0;
    const Definition& sent;
    const Translation* translation = nullptr;

    [[nodiscard]] std::uint32_t own_field(std::uint32_t field) const {
      return translation != nullptr ? translation->own_field(field) : field;
    }
  };

  /// Calls `read(listed)` for each definition that the section lists.
  template <class Read>
  void read_section(Schema::Kind kind, const Read& read);
  void read_destroyed();
  void read_introduced(const BatchHeader& header);
  /// Reads the slots of known entities into `slots_`, and appends them to the patch's.
  Patch::Step read_slots(Patch::Action action, ComponentId id);
  void read_state(const BatchHeader& header);
  void read_added(const Listed& component);
  void read_changed(const Listed& component);
  void read_resource(const Listed& resource);
  void read_buffer(const Listed& resource, std::uint32_t field);
  void read_event(const Listed& event);
  /// Puts this world's options in the column that has just been read, which has these values.
  void translate(const Listed& listed, std::uint32_t field, std::span<double> values);
  /// Reads one of the sender's fields, for the slots of a step that writes, and adds that step.
  void read_column(const Listed& listed, std::uint32_t field, Patch::Step step,
                   const StepBases& bases = {});
  /// For a full state: removes the component from the survivors, apart from those in `kept`.
  void remove_stale(ComponentId id, std::span<const Slot> kept);
  /// Adds a step to the patch, unless it is about a definition that this world lacks.
  void add_step(const Patch::Step& step);

  State& state_;
  ByteReader* in_ = nullptr;
  Stream* stream_ = nullptr;
  Patch patch_;
  StreamEdits edits_;
  EntityReconciler reconciler_{state_.store.entities(), patch_};
  ColumnReader columns_{patch_, reconciler_, edits_};

  std::vector<Slot> slots_;
  std::vector<std::uint32_t> births_;
  std::vector<std::uint32_t> fields_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace precept
