#include "core/wire/encoder.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "core/wire/quantiser.hpp"

namespace precept {
namespace {

/// A section lists its definitions by position, from 1, and ends with a 0.
void begin_definition(ByteWriter& out, std::uint32_t index) { out.varint(index + 1); }
void end_section(ByteWriter& out) { out.varint(0); }

bool looks_different(const Definition& definition, std::uint32_t field, double before, double now) {
  if (definition.layout.fields[field].meaning == Meaning::object) return false;
  if (definition.codings[field].step != 0) {
    const Quantiser quantiser(definition.codings[field]);
    if (quantiser.is_within_range(before) && quantiser.is_within_range(now))
      return quantiser.steps(before) != quantiser.steps(now);
  }
  return std::bit_cast<std::uint64_t>(before) != std::bit_cast<std::uint64_t>(now);
}

std::uint32_t count_fields(const Definition& definition) {
  return static_cast<std::uint32_t>(definition.layout.fields.size());
}

}  // namespace

std::uint64_t write_records(ColumnWriter& out, std::uint32_t position, const Definition& event,
                            RecordSpan records) {
  begin_definition(out, position);
  out.varint(records.count);
  for (std::uint32_t field = 0; field < records.width; ++field)
    out.column(event, field, records, EntityForm::id);
  return records.all_values().size() * 2 * sizeof(double);
}

[[gnu::cold]] Encoder::Encoder(const State& state, const Feed& feed, const BatchHeader& header,
                               EncoderScratch& scratch)
    : state_(state),
      feed_(feed),
      batch_(feed.last_batch()),
      header_(header),
      batch_bytes_(state.handles, scratch.columns),
      state_bytes_(state.handles, scratch.columns),
      scratch_(scratch) {
  components_.reserve(batch_.components.size());
  for (const ComponentChanges& changes : batch_.components) {
    schema_.ids[Schema::components].push_back(changes.component);
    components_.push_back(
        Mirror::make(state.store.component(changes.component).definition, feed.view() != nullptr));
  }
  for (const ResourceChanges& changes : batch_.resources) {
    schema_.ids[Schema::resources].push_back(changes.resource);
    resources_.push_back(
        {&state.store.resource(changes.resource).definition, false, changes.values});
  }
  for (const EventChanges& changes : batch_.events) {
    schema_.ids[Schema::events].push_back(changes.event);
  }
  header_.schema_hash = schema_.hash(state);
}

std::span<const std::byte> Encoder::encode() {
  if (batch_.number == released_) {
    throw_error(ErrorCode::invalid_argument, "the feed has no batch to encode; take one");
  }
  if (encoded_ != batch_.number) {
    batch_.number == full_batch_number_ ? write_full(batch_bytes_, BatchKind::first)
                                        : write_delta(batch_bytes_);
    encoded_ = batch_.number;
    // Now, while what the difference has read of them is still in the cache.
    update_mirrors();
  }
  return batch_bytes_.bytes();
}

std::span<const std::byte> Encoder::encode_state() {
  if (has_invalid_mirrors_ && batch_.number < full_batch_number_) {
    throw_error(ErrorCode::invalid_argument,
                "a definition of the feed has changed its fields; take a batch first");
  }
  if (encoded_state_ != batch_.number) {
    // A delta needs the mirrors as they were, and a state as they will be.
    if (batch_.number > 1 && batch_.number != released_) encode();
    write_full(state_bytes_, BatchKind::state);
    encoded_state_ = batch_.number;
  }
  return state_bytes_.bytes();
}

void Encoder::release_batch() {
  released_ = batch_.number;
  if (header_.for_clients && encoded_state_ != no_batch) {
    // A client seldom needs another.
    encoded_state_ = no_batch;
    static_cast<ByteWriter&>(state_bytes_) = {};
  }
  update_mirrors();
}

void Encoder::refresh(const Definition& definition) noexcept {
  full_batch_number_ = batch_.number + 1;
  encoded_state_ = no_batch;
  for (const auto& mirror : components_) {
    if (&mirror->definition != &definition) continue;
    mirror->invalidate();
    has_invalid_mirrors_ = batch_.number != 0;
  }
  for (ResourceMirror& mirror : resources_) {
    if (mirror.definition != &definition) continue;
    mirror.present = false;
    has_invalid_mirrors_ = batch_.number != 0;
  }
}

void Encoder::update_mirrors() {
  if (mirrored_ == batch_.number) return;
  for (std::size_t index = 0; index < components_.size(); ++index) {
    components_[index]->update(batch_.components[index], scratch_.places);
  }
  for (std::size_t index = 0; index < resources_.size(); ++index) {
    const ResourceChanges& changes = batch_.resources[index];
    if (changes.change == ResourceChange::none) continue;
    resources_[index].present = changes.change == ResourceChange::changed;
    resources_[index].values = changes.values;
  }
  mirrored_ = batch_.number;
  has_invalid_mirrors_ = false;
}

void Encoder::for_each_handle(const HandleVisitor& visit) const {
  for (const auto& mirror : components_) mirror->for_each_handle(visit);
  for (const ResourceMirror& mirror : resources_) {
    if (!mirror.present) continue;
    for (const std::uint32_t field : mirror.definition->handle_fields) {
      visit(static_cast<Handle>(mirror.values[field]),
            mirror.definition->layout.fields[field].meaning);
    }
  }
}

void Encoder::begin(ColumnWriter& out, BatchKind kind) {
  if (kind != BatchKind::delta) header_.schema_hash = schema_.hash(state_);
  reading_bytes_ = 0;
  BatchHeader header = header_;
  header.kind = header.for_clients && kind == BatchKind::first ? BatchKind::state : kind;
  header.number = batch_.number;
  header.tick = static_cast<std::uint64_t>(batch_.tick);
  header.era = batch_.era;
  header.rewinds = batch_.rewinds;
  out.restart();
  write_header(out, header);
}

void Encoder::count_blocks_and_pages(std::span<const Slot> slots, std::uint64_t block_bytes,
                                     std::uint64_t page_bytes) {
  if (slots.empty()) return;
  const Block first = block_of(slots.front());
  const Block last = block_of(slots.back());
  const std::uint64_t count = slots.size();
  reading_bytes_ += block_bytes * std::min<std::uint64_t>(count, last - first + 1);
  reading_bytes_ += page_bytes * std::min<std::uint64_t>(count, page_of(last) - page_of(first) + 1);
}

void Encoder::count_added(std::span<const Slot> slots, const Definition& definition) {
  std::uint64_t page_bytes = sizeof(Page);
  for (const FieldCoding& coding : definition.codings) {
    if (coding.step != 0) page_bytes += slots_per_page * sizeof(std::uint32_t);
  }
  count_blocks_and_pages(slots, definition.layout.row_bytes, page_bytes);
}

void Encoder::write_full(ColumnWriter& out, BatchKind kind) {
  update_mirrors();
  begin(out, kind);
  schema_.write(out, state_, header_.for_clients);
  scratch_.numbers.clear();
  scratch_.generations.clear();
  scratch_.births.clear();
  if (const Tracker* tracker = feed_.tracker()) {
    tracker->for_each_known([&](EntityId id, std::uint32_t birth) { introduce(id, birth); });
  }
  write_introduced(out);

  for (std::uint32_t index = 0; index < components_.size(); ++index) write_members(out, index);
  end_section(out);
  for (std::uint32_t index = 0; index < resources_.size(); ++index) {
    const ResourceMirror& mirror = resources_[index];
    // Before the first take, nothing is known of a resource.
    if (batch_.number > 0)
      write_resource(out, index, nullptr, mirror.present ? &mirror.values : nullptr);
  }
  end_section(out);
  if (kind == BatchKind::first) write_events(out);
  end_section(out);
  out.finish(reading_bytes_);
}

void Encoder::write_delta(ColumnWriter& out) {
  begin(out, BatchKind::delta);
  scratch_.numbers.clear();
  for (const double id : batch_.destroyed.ids())
    scratch_.numbers.push_back(slot_of_id(id_in_field(id)));
  out.ascending(scratch_.numbers);
  scratch_.numbers.clear();
  scratch_.generations.clear();
  scratch_.births.clear();
  auto birth = batch_.births.begin();
  for (const double id : batch_.introduced.ids()) introduce(id_in_field(id), *birth++);
  write_introduced(out);

  for (std::uint32_t index = 0; index < components_.size(); ++index) write_changes(out, index);
  end_section(out);
  for (std::uint32_t index = 0; index < resources_.size(); ++index) {
    const ResourceChanges& changes = batch_.resources[index];
    if (changes.change == ResourceChange::none) continue;
    write_resource(out, index, resources_[index].present ? &resources_[index].values : nullptr,
                   changes.change == ResourceChange::changed ? &changes.values : nullptr);
  }
  end_section(out);
  write_events(out);
  end_section(out);
  out.finish(reading_bytes_);
}

void Encoder::introduce(EntityId id, std::uint32_t birth) {
  scratch_.births.push_back(birth);
  scratch_.numbers.push_back(slot_of_id(id));
  scratch_.generations.push_back(generation_of_id(id));
}

void Encoder::write_introduced(ColumnWriter& out) {
  out.ascending(scratch_.numbers);
  out.packed(scratch_.generations);
  out.packed(scratch_.births);
  constexpr std::uint64_t page_bytes = 72 * 1024;
  count_blocks_and_pages(scratch_.numbers, 0, page_bytes);
}

void Encoder::write_members(ColumnWriter& out, std::uint32_t index) {
  const Mirror& mirror = *components_[index];
  mirror.list(scratch_.numbers);
  const auto count = static_cast<std::uint32_t>(scratch_.numbers.size());
  if (count == 0) return;
  const std::span<const std::uint32_t> places = mirror.locate(scratch_.numbers, scratch_.places);
  begin_definition(out, index);
  out.ascending(scratch_.numbers);
  count_added(scratch_.numbers, mirror.definition);
  for (std::uint32_t field = 0; field < count_fields(mirror.definition); ++field) {
    const FieldLayout& layout = mirror.definition.layout.fields[field];
    const std::size_t bytes = bytes_of(layout.storage);
    mirror.gather(places, field, scratch_room(scratch_.values, count * bytes));
    out.column(mirror.definition, field, scratch_.values.data(), count);
  }
}

void Encoder::write_changes(ColumnWriter& out, std::uint32_t index) {
  const Definition& definition = components_[index]->definition;
  const ComponentChanges& changes = batch_.components[index];
  scratch_.difference.find(*components_[index], changes.changed);
  // A destruction says enough. Both lists are in slot order.
  scratch_.numbers.clear();
  std::span<const double> destroyed = batch_.destroyed.ids();
  for (const double id : changes.removed.ids()) {
    const Slot slot = slot_of_id(static_cast<EntityId>(id));
    while (!destroyed.empty() && slot_of_id(static_cast<EntityId>(destroyed.front())) < slot) {
      destroyed = destroyed.subspan(1);
    }
    if (destroyed.empty() || destroyed.front() != id) scratch_.numbers.push_back(slot);
  }
  if (scratch_.numbers.empty() && changes.added.size() + changes.renewed.size() == 0 &&
      scratch_.difference.empty())
    return;
  begin_definition(out, index);
  out.ascending(scratch_.numbers);
  scratch_.numbers.clear();
  for (const double id : changes.renewed.ids())
    scratch_.numbers.push_back(slot_of_id(id_in_field(id)));
  out.ascending(scratch_.numbers);
  out.ascending(changes.added.slots());
  count_added(changes.added.slots(), definition);
  for (std::uint32_t field = 0; field < count_fields(definition); ++field) {
    out.column(definition, field, changes.added.column(field), changes.added.size());
  }
  scratch_.difference.write(out, definition, changes.changed);
}

void Encoder::write_resource(ColumnWriter& out, std::uint32_t index,
                             const std::vector<double>* before, const std::vector<double>* now) {
  const Definition& definition = *resources_[index].definition;
  const ResourceChanges& changes = batch_.resources[index];
  const auto is_buffer = [&](std::uint32_t field) {
    return definition.layout.fields[field].meaning == Meaning::buffer;
  };
  const auto differs = [&](std::uint32_t field) {
    if (!is_buffer(field))
      return looks_different(definition, field, (*before)[field], (*now)[field]);
    const std::size_t number = buffer_number(definition, field);
    return changes.buffers[number] != changes.earlier_buffer(number);
  };
  scratch_.numbers.clear();
  for (std::uint32_t field = 0; now != nullptr && field < now->size(); ++field) {
    if (before == nullptr || differs(field)) scratch_.numbers.push_back(field);
  }
  if (before != nullptr && now != nullptr && scratch_.numbers.empty()) return;
  begin_definition(out, index);
  out.varint(now != nullptr ? 1 : 0);
  if (now == nullptr) return;
  out.ascending(scratch_.numbers);
  for (const std::uint32_t field : scratch_.numbers) {
    if (is_buffer(field)) {
      const std::size_t number = buffer_number(definition, field);
      out.buffer(definition.layout.fields[field],
                 before != nullptr ? changes.earlier_buffer(number) : nullptr,
                 *changes.buffers[number]);
    } else {
      out.column(definition, field, {now->data(), 1, count_fields(definition)}, EntityForm::slot);
    }
  }
}

void Encoder::write_events(ColumnWriter& out) {
  for (std::uint32_t index = 0; index < batch_.events.size(); ++index) {
    const EventChanges& changes = batch_.events[index];
    if (changes.count == 0) continue;
    const Definition& definition = state_.event(changes.event).definition;
    reading_bytes_ += write_records(
        out, index, definition, {changes.values.data(), changes.count, count_fields(definition)});
  }
}

}  // namespace precept
