#pragma once

#include <cstdint>

namespace precept {

class ByteReader;
class ByteWriter;

enum class BatchKind : std::uint8_t {
  /// What has changed since the batch before.
  delta,
  /// A feed's first batch: a whole state, which a replica takes only once.
  first,
  /// A whole state, which a replica takes at any time.
  state,
  /// Records alone, with their events' definitions. They belong to no feed.
  records,
};

/// How an encoded batch begins. docs/batch-format.md has the whole format.
struct BatchHeader {
  BatchKind kind = BatchKind::delta;
  /// The origin of the sending world.
  std::uint32_t origin = 0;
  std::uint32_t schema_hash = 0;
  /// How many feeds that world had opened before this one.
  std::uint64_t feed = 0;
  std::uint64_t number = 0;
  std::uint64_t tick = 0;
  /// Tells the sending world from any other, such as itself before a restart.
  std::uint32_t sender = 0;
  /// See `Entities`.
  std::uint32_t era = 0;
  std::uint32_t rewinds = 0;
  /// Version 1 of the format has none of those three, nor births, renewals or outliers.
  bool is_version_1 = false;
  /// See `FeedOptions`. Such a batch has no `feed`, `number` or `sender`.
  bool for_clients = false;

  [[nodiscard]] bool is_full() const {
    return kind == BatchKind::first || kind == BatchKind::state;
  }
};

void write_header(ByteWriter& out, const BatchHeader& header);
/// Reads the header, and checks the checksum of the whole batch.
[[nodiscard]] BatchHeader read_header(ByteReader& in);

}  // namespace precept
