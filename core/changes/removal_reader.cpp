#include "core/changes/removal_reader.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/store/record_digest.hpp"

namespace precept {

RemovalReader::RemovalReader(Store& store, ComponentId component)
    : component_(store.component(component)),
      cursor_(std::in_place, component_.removals, component_.removals.end()) {}

RemovalReader::~RemovalReader() {
  cursor_.reset();
  component_.removals.forget_before(component_.removals.end());
}

void RemovalReader::sort(std::vector<std::uint32_t>& order) const {
  const RecordSpan records = pending();
  order.resize(records.count);
  std::iota(order.begin(), order.end(), 0U);
  const auto key = [&](std::uint32_t position) {
    return std::pair(slot_of_id(static_cast<EntityId>(records[position].front())), position);
  };
  if (!std::ranges::is_sorted(order, {}, key)) std::ranges::sort(order, {}, key);
}

void RemovalReader::clear() noexcept {
  cursor_->position = component_.removals.end();
  cursor_->keeping_up = true;
  component_.removals.forget_before(cursor_->position);
}

void RemovalReader::rewind(std::uint32_t count) noexcept {
  const RecordLog& log = component_.removals;
  cursor_->position = log.end() - std::min<RecordNumber>(count, log.end() - log.first());
  cursor_->keeping_up = false;
}

std::uint64_t RemovalReader::hash(const Handles& handles) const {
  std::vector<std::uint32_t> order;
  sort(order);
  Digest digest;
  for (const std::uint32_t position : order) {
    const std::span<const double> record = pending()[position];
    digest.add(static_cast<EntityId>(record.front()));
    digest_record(digest, component_.definition.layout, record.subspan(1), handles);
  }
  return digest.value();
}

}  // namespace precept
