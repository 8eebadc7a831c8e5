#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/feeds/feed.hpp"
#include "core/state/held_handles.hpp"
#include "core/wire/difference.hpp"
#include "core/wire/header.hpp"
#include "core/wire/schema.hpp"

namespace precept {

/// What the encoders of one world share, as they write one batch at a time.
struct EncoderScratch {
  ColumnScratch columns;
  Difference difference;
  std::vector<std::uint32_t> numbers;
  std::vector<std::uint32_t> places;
  std::vector<std::uint32_t> generations;
  std::vector<std::uint32_t> births;
  std::vector<std::byte> values;
};

/// Writes one event's part of a section. Returns the memory that reading it takes.
std::uint64_t write_records(ColumnWriter& out, std::uint32_t position, const Definition& event,
                            RecordSpan records);

/// Turns a feed's batches into bytes. It mirrors what the feed has reported, which gives it both
/// the fields that a batch changes and the whole state as of a take. It never reads the world's
/// values, so the world may move on between a take and its encoding.
class Encoder {
 public:
  /// The feed must not have been taken. `header` has what all of its batches have in common.
  Encoder(const State& state, const Feed& feed, const BatchHeader& header, EncoderScratch& scratch);

  /// The last batch, and the whole state as of it. Each is encoded only once for a take.
  std::span<const std::byte> encode();
  std::span<const std::byte> encode_state();
  /// Takes the last batch into the mirrors, after which it cannot be encoded. Call before each
  /// take. If it throws, the call can be repeated.
  void release_batch();
  /// Call after `release_batch` and `Feed::refresh`. The next batch is whole.
  void refresh(const Definition& definition) noexcept;

  void for_each_handle(const HandleVisitor& visit) const;

 private:
  static constexpr std::uint64_t no_batch = ~std::uint64_t{0};

  struct ResourceMirror {
    const Definition* definition = nullptr;
    bool present = false;
    std::vector<double> values;
  };

  void update_mirrors();
  void begin(ColumnWriter& out, BatchKind kind);
  void write_full(ColumnWriter& out, BatchKind kind);
  void write_delta(ColumnWriter& out);
  /// Adds to `reading_bytes_` for entities in these slots, which rise.
  void count_blocks_and_pages(std::span<const Slot> slots, std::uint64_t block_bytes,
                              std::uint64_t page_bytes);
  void count_added(std::span<const Slot> slots, const Definition& definition);
  /// Adds to the list that `write_introduced` writes.
  void introduce(EntityId id, std::uint32_t birth);
  void write_introduced(ColumnWriter& out);
  void write_members(ColumnWriter& out, std::uint32_t index);
  void write_changes(ColumnWriter& out, std::uint32_t index);
  /// Without `before`, every field is written.
  void write_resource(ColumnWriter& out, std::uint32_t index, const std::vector<double>* before,
                      const std::vector<double>* now);
  void write_events(ColumnWriter& out);

  const State& state_;
  const Feed& feed_;
  const Batch& batch_;
  Schema schema_;
  BatchHeader header_;
  std::vector<std::unique_ptr<Mirror>> components_;
  std::vector<ResourceMirror> resources_;

  /// The numbers of the batches that are in the mirrors, released, and in the two writers.
  std::uint64_t mirrored_ = 0;
  std::uint64_t released_ = 0;
  std::uint64_t encoded_ = no_batch;
  std::uint64_t encoded_state_ = no_batch;
  /// The number of the last batch that has the whole state, as the first does, and whether mirrors
  /// wait for it.
  std::uint64_t full_batch_number_ = 1;
  bool has_invalid_mirrors_ = false;
  /// While writing: no less than a `Decoder` spends on rows, pages and records.
  std::uint64_t reading_bytes_ = 0;
  ColumnWriter batch_bytes_;
  ColumnWriter state_bytes_;
  EncoderScratch& scratch_;
};

}  // namespace precept
