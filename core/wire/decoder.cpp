#include "core/wire/decoder.hpp"

#include <algorithm>
#include <cmath>

#include "core/store/digest.hpp"
#include "core/store/time.hpp"

namespace precept {
namespace {

constexpr const char* unknown_entity = "it has an entity that has not been introduced";

bool is_object(const Definition& definition, std::uint32_t field) {
  return definition.layout.fields[field].meaning == Meaning::object;
}

std::uint32_t field_limit(const Definition& definition) {
  return static_cast<std::uint32_t>(definition.layout.fields.size());
}

}  // namespace

template <class Read>
void Decoder::read_section(Schema::Kind kind, const Read& read) {
  const std::vector<std::uint32_t>& ids = stream_->schema.ids[kind];
  for (std::uint32_t last = 0;;) {
    const std::uint32_t next = in_->count(static_cast<std::uint32_t>(ids.size()));
    if (next == 0) return;
    in_->require(next > last, "its definitions are out of order");
    last = next;
    const Schema& schema = stream_->schema;
    read(Listed{next - 1, ids[next - 1], schema.sent(state_, kind, next - 1),
                schema.translation(kind, next - 1)});
  }
}

const Patch& Decoder::decode(ByteReader& in, const BatchHeader& header, Stream& stream,
                             std::span<const std::unique_ptr<Stream>> streams) {
  in_ = &in;
  stream_ = &stream;
  patch_.clear();
  edits_.begin(header.kind == BatchKind::delta);
  reconciler_.begin(stream, header, streams);
  columns_.begin(in, header, stream);

  if (header.kind != BatchKind::records) read_state(header);
  read_section(Schema::events, [&](const Listed& event) { read_event(event); });
  if (in.remaining() != 0) in.require(!in.name().empty(), "it goes on after its end");
  in.finish();
  columns_.intern(state_.handles);
  return patch_;
}

void Decoder::read_state(const BatchHeader& header) {
  if (!header.is_full()) read_destroyed();
  read_introduced(header);
  if (header.is_full()) {
    reconciler_.drop_the_rest();
    // What the state lists is all that is left of its components, and of the streams it replaces.
    std::vector<bool> stale(state_.store.component_count());
    const auto mark_stale = [&](const Stream* of) {
      for (const ComponentId id : of->schema.ids[Schema::components]) {
        if (id != Schema::unknown) stale[id] = true;
      }
    };
    mark_stale(stream_);
    std::ranges::for_each(reconciler_.replaced(), mark_stale);
    read_section(Schema::components, [&](const Listed& component) {
      read_added(component);
      if (component.id == Schema::unknown) return;
      remove_stale(component.id, slots_);
      stale[component.id] = false;
    });
    for (ComponentId id = 0; id < stale.size(); ++id) {
      if (stale[id]) remove_stale(id, {});
    }
  } else {
    read_section(Schema::components, [&](const Listed& component) {
      add_step(read_slots(Patch::Action::remove, component.id));
      if (!header.is_version_1) add_step(read_slots(Patch::Action::renew, component.id));
      read_added(component);
      read_changed(component);
    });
  }
  read_section(Schema::resources, [&](const Listed& resource) { read_resource(resource); });
}

void Decoder::add_step(const Patch::Step& step) {
  if (step.definition == Schema::unknown) return;
  in_->spend(sizeof step);
  patch_.steps.push_back(step);
}

void Decoder::read_column(const Listed& listed, std::uint32_t field, Patch::Step step,
                          const StepBases& bases) {
  step.first_value = columns_.read(listed.sent, field, step.count, EntityForm::slot, bases);
  step.field = listed.own_field(field);
  if (step.field == Translation::no_field) return;
  translate(listed, field, std::span(patch_.values).last(step.count));
  add_step(step);
}

void Decoder::translate(const Listed& listed, std::uint32_t field, std::span<double> values) {
  if (listed.translation == nullptr) return;
  const bool has_lists = is_list(listed.sent.layout.fields[field].meaning);
  listed.translation->convert(field, has_lists ? columns_.last_elements() : values);
}

void Decoder::read_destroyed() {
  slots_.clear();
  in_->spend(in_->ascending(max_entities, slots_) * (StreamEdits::edit_bytes + sizeof(Slot)));
  for (const Slot slot : slots_) {
    in_->require(stream_->id_at(slot) != 0, unknown_entity);
    reconciler_.destroy(slot);
    edits_.set(stream_->known[slot], 0);
  }
}

void Decoder::read_introduced(const BatchHeader& header) {
  // About what the id allocator and the readers of changes take for a page.
  constexpr std::uint64_t page_bytes = 40 * 1024;
  if (!header.is_version_1) {
    const std::uint64_t digest = Digest().add(header.sender).add(header.era).value();
    edits_.set(stream_->first_birth, static_cast<std::uint32_t>(digest) | Entities::foreign_birth);
  }
  births_.clear();
  slots_.clear();
  numbers_.clear();
  const std::uint32_t count = in_->ascending(max_entities, slots_);
  in_->packed(count, numbers_);
  if (!header.is_version_1) in_->packed(count, births_);
  in_->spend(count * (StreamEdits::edit_bytes + sizeof(EntityId)));
  for (std::uint32_t index = 0; index < count; ++index) {
    const Slot slot = slots_[index];
    if (!stream_->known.has_room(block_of(slot))) in_->spend(page_bytes);
    std::uint32_t& known = StreamEdits::entry(stream_->known, slot, *in_);
    in_->require(known == 0 && numbers_[index] <= last_generation, "it has an impossible entity");
    edits_.set(known, numbers_[index] + 1);
    if (!header.is_version_1 && (births_[index] != 0 || stream_->births.has_room(block_of(slot)))) {
      edits_.set(StreamEdits::entry(stream_->births, slot, *in_), births_[index]);
    }
    reconciler_.introduce(slot);
  }
}

Patch::Step Decoder::read_slots(Patch::Action action, ComponentId id) {
  slots_.clear();
  const std::uint32_t count = in_->ascending(max_entities, slots_);
  in_->spend(std::uint64_t{count} * sizeof(Slot));
  const Patch::Step step{action, id, 0, count, patch_.slots.size()};
  for (const Slot slot : slots_) {
    in_->require(stream_->id_at(slot) != 0, unknown_entity);
    patch_.slots.push_back(reconciler_.will_live(slot) ? slot : Patch::skipped);
  }
  return step;
}

void Decoder::read_added(const Listed& component) {
  Patch::Step step = read_slots(Patch::Action::add, component.id);
  if (step.count == 0) return;
  if (component.id != Schema::unknown) {
    const Component& own = state_.store.component(component.id);
    Block last = ~Block{0};
    for (const Slot slot : slots_) {
      const Block block = block_of(slot);
      if (block != last && own.set.lanes(block) == 0) {
        in_->spend(own.definition.layout.row_bytes +
                   (page_of(block) != page_of(last) ? sizeof(Page) : 0));
      }
      last = block;
    }
  }
  add_step(step);

  step.action = Patch::Action::write;
  for (std::uint32_t field = 0; field < field_limit(component.sent); ++field) {
    if (is_object(component.sent, field)) continue;
    read_column(component, field, step,
                {&stream_->steps[component.position][field], slots_, false});
  }
}

void Decoder::read_changed(const Listed& component) {
  const Definition& definition = component.sent;
  fields_.clear();
  if (in_->ascending(field_limit(definition), fields_) == 0) return;
  const Patch::Step all = read_slots(Patch::Action::write, component.id);
  for (const std::uint32_t field : fields_) {
    in_->require(!is_object(definition, field), "it changes an object field");
    Patch::Step step = all;
    numbers_.clear();
    if (const std::uint32_t some = in_->ascending(all.count, numbers_); some != 0) {
      in_->spend(std::uint64_t{some} * sizeof(Slot));
      step.count = some;
      step.first_slot = patch_.slots.size();
      for (std::uint32_t& number : numbers_) {
        patch_.slots.push_back(Slot{patch_.slots[all.first_slot + number]});
        number = slots_[number];
      }
    }
    read_column(
        component, field, step,
        {&stream_->steps[component.position][field], numbers_.empty() ? slots_ : numbers_, true});
  }
}

void Decoder::remove_stale(ComponentId id, std::span<const Slot> kept) {
  const BlockSet& set = state_.store.component(id).set;
  Patch::Step step{Patch::Action::remove, id, 0, 0, patch_.slots.size()};
  reconciler_.survivors().for_each_block([&](BlockLanes survivors) {
    for_each_bit(survivors.lanes & set.lanes(survivors.block), [&](std::uint32_t lane) {
      const Slot slot = slot_at(survivors.block, lane);
      while (!kept.empty() && kept.front() < slot) kept = kept.subspan(1);
      if (!kept.empty() && kept.front() == slot) return;
      patch_.slots.push_back(slot);
      ++step.count;
    });
  });
  add_step(step);
}

void Decoder::read_resource(const Listed& resource) {
  const ResourceId id = resource.id;
  const bool present = in_->count(1) != 0;
  in_->require(present || id != time_resource, "it removes Time");
  add_step({present ? Patch::Action::add_resource : Patch::Action::remove_resource, id});
  if (!present) return;
  const Definition& definition = resource.sent;
  fields_.clear();
  in_->ascending(field_limit(definition), fields_);
  for (const std::uint32_t field : fields_) {
    if (is_object(definition, field)) continue;
    if (definition.layout.fields[field].meaning == Meaning::buffer) {
      read_buffer(resource, field);
      continue;
    }
    read_column(resource, field, {Patch::Action::write_resource, id, 0, 1});
    const double value = patch_.values.back();
    in_->require(id != time_resource || resource.own_field(field) != time_tick ||
                     (value >= 0 && value < 0x1p53 && value == std::floor(value)),
                 "its tick is not a count");
  }
}

void Decoder::read_buffer(const Listed& resource, std::uint32_t field) {
  const FieldLayout& layout = resource.sent.layout.fields[field];
  const std::uint32_t size = bytes_of(layout.element);
  const auto form =
      static_cast<BufferForm>(in_->count(static_cast<std::uint32_t>(BufferForm::whole)));
  const std::uint32_t own = resource.own_field(field);
  const std::uint32_t id = own != Translation::no_field ? resource.id : Schema::unknown;
  if (form == BufferForm::filled) {
    const double value = read_field(in_->raw(size).data(), {layout.element}, 0);
    add_step({Patch::Action::fill_buffer, id, own, 1, 0, columns_.append(1, value)});
  }
  Patch::Step step{Patch::Action::write_buffer, id, own, layout.buffer_length, patch_.slots.size(),
                   patch_.elements.size()};
  if (form != BufferForm::whole) step.count = in_->ascending(layout.buffer_length, patch_.slots);
  const std::span<const std::byte> elements = in_->raw(std::uint64_t{step.count} * size);
  in_->spend(elements.size());
  patch_.elements.insert(patch_.elements.end(), elements.begin(), elements.end());
  add_step(step);
}

void Decoder::read_event(const Listed& event) {
  const std::uint32_t count = in_->count(max_backlog);
  const std::size_t first = patch_.values.size();
  if (event.id != Schema::unknown) {
    const Layout& own = state_.event(event.id).definition.layout;
    in_->spend(std::uint64_t{count} * own.fields.size() * sizeof(double));
    for (const FieldLayout& field : own.fields)
      columns_.append(count, field.meaning != Meaning::object ? field.initial : 0);
  }
  add_step({Patch::Action::emit, event.id, 0, count, 0, first});
  for (std::uint32_t field = 0; field < field_limit(event.sent); ++field) {
    const std::uint32_t own = event.own_field(field);
    const std::size_t at =
        own != Translation::no_field ? first + (std::size_t{own} * count) : columns_.append(count);
    columns_.read_into(at, event.sent, field, count, EntityForm::id);
    translate(event, field, std::span(patch_.values).subspan(at, count));
  }
}

}  // namespace precept
