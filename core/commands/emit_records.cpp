#include "core/commands/emit_records.hpp"

#include <algorithm>
#include <bit>

#include "core/store/values.hpp"
#include "core/store/vectors.hpp"

namespace precept {
namespace {

/// A record's header is followed by whether it is present, and then by its fields.
constexpr std::size_t record_presence = record_header_size;
constexpr std::size_t record_fields = record_presence + 1;

/// Writes the fields of records end to end.
struct FieldCopier {
  [[gnu::always_inline]] void copy(const double* record) {
    const double* const last = record + record_fields + width - 1;
    const double* from = record + record_fields;
    for (; from < last; from += 2, out += 2) {
      const auto two = load_vector<TwoDoubles>(from);
      store_vector(out, two);
      are_plain &= two >= 0;
    }
    if (from == last) are_plain &= (TwoDoubles{} + (*out++ = *from)) >= 0;
  }

  double* out;
  std::size_t width;
  /// Cleared in a lane that has met a NaN, or a negative number such as a pending id.
  decltype(TwoDoubles{} >= 0) are_plain{-1, -1};
};

/// Copies a buffer's records in one pass, as long as each is present and is next in order. Kernels
/// mostly write them so. Returns whether all were.
[[gnu::noinline]] bool copy_as_written(std::span<const double> records, FieldCopier& shared) {
  FieldCopier copier = shared;
  // A key is not negative, so its bits rise as it does.
  const auto bits = [](const double* word) { return std::bit_cast<std::int64_t>(*word); };
  const std::size_t stride = record_fields + copier.width;
  const double* const end = records.data() + records.size();
  std::int64_t last_key = -1;
  for (const double* record = records.data(); record != end; record += stride) {
    const std::int64_t key = bits(record + record_key);
    if (key <= last_key && takes_effect_before(record, record - stride)) [[unlikely]]
      return false;
    if (bits(record + record_index) < 0 || bits(record + record_presence) == 0) [[unlikely]]
      return false;
    last_key = key;
    copier.copy(record);
  }
  shared = copier;
  return true;
}

}  // namespace

void emit_records(State& state, EventLog& event, std::uint32_t term,
                  std::span<const CommandBuffer> buffers, RecordOrder& order,
                  const PendingIds& spawned) {
  const std::size_t width = event.definition.layout.fields.size();
  std::size_t doubles = 0;
  for (const CommandBuffer& buffer : buffers) doubles += buffer.records(term).size();
  if (doubles == 0) return;
  std::size_t count = doubles / (record_fields + width);
  RecordLog& log = event.records();
  log.make_room(count);
  double* const first = log.record(log.end());
  FieldCopier copier{first, width};
  const auto has_all = [&](const auto& buffer) { return buffer.records(term).size() == doubles; };
  const auto only = std::ranges::find_if(buffers, has_all);
  if (only == buffers.end() || !copy_as_written(only->records(term), copier)) {
    count = 0;
    for (const double* const record : order.gather(term, buffers)) {
      if (record[record_presence] == 0) continue;
      copier.copy(record);
      ++count;
    }
  }

  const std::span kept(first, count * width);
  if ((copier.are_plain[0] & copier.are_plain[1]) == 0) {
    for (double& value : kept) value = value == value ? value : NAN;
    for (const std::uint32_t field : event.definition.entity_fields) {
      for (std::size_t at = field; at < kept.size(); at += width) {
        if (kept[at] < 0) kept[at] = spawned.resolve(kept[at]);
      }
    }
  }
  for (const std::uint32_t field : event.definition.entity_list_fields) {
    for (std::size_t at = field; at < kept.size(); at += width) {
      kept[at] = resolve_list(state.handles, static_cast<Handle>(kept[at]), spawned);
    }
  }
  log.append(count);
}

}  // namespace precept
