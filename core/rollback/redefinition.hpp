#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/rollback/conversion.hpp"
#include "core/rollback/history.hpp"

namespace precept {

/// A new version of one definition, with all of its values converted, those of checkpoints too. It
/// trades places with the version that the state has, so the change can be taken back. No rule that
/// was prepared for one version may run on the other.
class Redefinition {
 public:
  /// The state must be settled. It is unchanged, and from here on only `apply` and `undo` may
  /// change the definition's values, unless there is to be no `undo`. `history` may be null.
  Redefinition(State& state, History* history, DefinitionId id, std::span<const FieldSpec> fields,
               bool awaited);

  /// Whether the two versions differ in more than their defaults.
  [[nodiscard]] bool changes_fields() const;
  /// If it throws, nothing has changed.
  void apply();
  void undo() noexcept;

 private:
  void convert_rows(const Conversion& conversion);
  void convert_images(const Conversion& conversion);
  /// Also fills in the value of an awaited local that had none.
  [[nodiscard]] Records convert_resource(const Conversion& conversion, const Records& value) const;
  void swap_versions() noexcept;

  State& state_;
  DefinitionId id_;

  // The version that the state does not have.
  Definition definition_;
  bool awaited_;
  /// For a component.
  RowPool pool_;
  std::vector<std::byte*> rows_;
  /// For a resource.
  std::vector<Buffer> buffers_;
  AlignedBytes row_;
  std::uint32_t present_ = 0;
  /// A component's removals, or an event's records.
  Records log_;
  /// The checkpoints' copies, which trade places with `history_sets_` and `history_records_`.
  std::vector<SetImage> sets_;
  std::vector<Records> records_;
  /// Null unless either version has an entity field.
  std::unique_ptr<References> references_;

  std::vector<SetImage*> history_sets_;
  std::vector<Records*> history_records_;
};

}  // namespace precept
