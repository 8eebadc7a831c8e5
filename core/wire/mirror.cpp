#include "core/wire/mirror.hpp"

#include <algorithm>

#include "core/store/entity_id.hpp"
#include "core/store/gather.hpp"
#include "core/store/slot_list.hpp"
#include "core/store/unaligned.hpp"

namespace precept {
namespace {

class RowMirror final : public Mirror {
 public:
  explicit RowMirror(const Definition& mirrored)
      : Mirror(mirrored), set_(mirrored.layout.row_bytes) {}

  void list(std::vector<Slot>& out) const override {
    out.clear();
    set_.for_each_block([&](BlockLanes members) {
      for_each_bit(members.lanes,
                   [&](std::uint32_t lane) { out.push_back(slot_at(members.block, lane)); });
    });
  }

  std::span<const std::uint32_t> locate(std::span<const Slot> slots,
                                        std::vector<std::uint32_t>& /*places*/) const override {
    return slots;
  }

  void gather(std::span<const Slot> places, std::uint32_t field, std::byte* out) const override {
    gather_field(set_, places, definition.layout.fields[field], out);
  }

  void update(const ComponentChanges& changes, std::vector<std::uint32_t>& /*scratch*/) override {
    if (invalid_) {
      set_ = BlockSet(definition.layout.row_bytes);
      for (const Slot slot : changes.changed.slots()) set_.insert(only(slot));
      invalid_ = false;
    }
    for (const double id : changes.removed.ids()) set_.erase(only(slot_of_id(id_in_field(id))));
    for (const Slot slot : changes.added.slots()) set_.insert(only(slot));
    for (const Packed* list : {&changes.added, &changes.changed}) {
      for (std::uint32_t field = 0; list->size() != 0 && field < definition.layout.fields.size();
           ++field) {
        scatter_field(set_, list->slots(), definition.layout.fields[field], list->column(field));
      }
    }
  }

  void invalidate() noexcept override {
    set_ = BlockSet(0);
    invalid_ = true;
  }

  void for_each_handle(const HandleVisitor& visit) const override {
    for_each_held_handle(definition, set_, visit);
  }

 private:
  BlockSet set_;
  bool invalid_ = false;
};

/// A record has one lane of each of a row's fields.
class ListMirror final : public Mirror {
 public:
  explicit ListMirror(const Definition& mirrored) : Mirror(mirrored) {}

  void list(std::vector<Slot>& out) const override {
    out.assign(list_.slots().begin(), list_.slots().end());
  }

  std::span<const std::uint32_t> locate(std::span<const Slot> slots,
                                        std::vector<std::uint32_t>& places) const override {
    places.resize(slots.size());
    list_.find(slots, places.data());
    return places;
  }

  void gather(std::span<const std::uint32_t> places, std::uint32_t field,
              std::byte* out) const override {
    with_width(definition.layout.fields[field].storage, [&, offset = offset_of(field)]<class T>(T) {
      for (std::size_t index = 0; index < places.size(); ++index)
        put(out, index, load<T>(list_.record(places[index]) + offset, 0));
    });
  }

  void update(const ComponentChanges& changes, std::vector<std::uint32_t>& scratch) override {
    scratch.reserve(
        std::max({changes.added.size(), changes.changed.size(), changes.removed.size()}));
    if (invalid_) {
      list_ = SlotList(definition.layout.row_bytes / lanes_per_block);
      list_.make_room(changes.changed.size() + changes.added.size());
      list_.insert(changes.changed.slots());
      invalid_ = false;
    } else {
      list_.make_room(changes.added.size());
      scratch.clear();
      for (const double id : changes.removed.ids()) scratch.push_back(slot_of_id(id_in_field(id)));
      list_.erase(scratch);
    }
    list_.insert(changes.added.slots());
    for (const Packed* list : {&changes.added, &changes.changed}) {
      const std::span<const std::uint32_t> places = locate(list->slots(), scratch);
      for (std::uint32_t field = 0; !places.empty() && field < definition.layout.fields.size();
           ++field) {
        with_width(definition.layout.fields[field].storage,
                   [&, offset = offset_of(field), values = list->column(field)]<class T>(T) {
                     for (std::size_t index = 0; index < places.size(); ++index)
                       put(list_.record(places[index]) + offset, 0, load<T>(values, index));
                   });
      }
    }
  }

  void invalidate() noexcept override {
    list_ = SlotList(0);
    invalid_ = true;
  }

  void for_each_handle(const HandleVisitor& visit) const override {
    for (const std::uint32_t field : definition.handle_fields) {
      for (std::size_t place = 0; place < list_.slots().size(); ++place) {
        visit(load<Handle>(list_.record(place) + offset_of(field), 0),
              definition.layout.fields[field].meaning);
      }
    }
  }

 private:
  [[nodiscard]] std::uint32_t offset_of(std::uint32_t field) const {
    return definition.layout.fields[field].offset / lanes_per_block;
  }

  SlotList list_{0};
  bool invalid_ = true;
};

}  // namespace

std::unique_ptr<Mirror> Mirror::make(const Definition& definition, bool for_view) {
  if (for_view) return std::make_unique<ListMirror>(definition);
  return std::make_unique<RowMirror>(definition);
}

}  // namespace precept
