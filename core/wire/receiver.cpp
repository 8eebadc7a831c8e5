#include "core/wire/receiver.hpp"

#include <string>
#include <utility>

#include "core/error.hpp"

namespace precept {
namespace {

constexpr const char* catch_up = "apply the feed's `encodeState()` first";

void check_is_new(const BatchHeader& header, const Stream& stream) {
  if (header.number > stream.header.number) return;
  throw_error(ErrorCode::batch_repeat, "batch {} is a repeat: this world is at batch {}",
              header.number, stream.header.number);
}

}  // namespace

BatchHeader Receiver::apply(std::span<const std::byte> bytes, std::uint64_t budget_bytes) {
  ByteReader in(bytes, "the batch", budget_bytes);
  BatchHeader header = read_header(in);
  if (header.for_clients) header.sender = server_;
  if (header.kind == BatchKind::records) {
    apply_records(in, header);
  } else {
    header.is_full() ? apply_full(in, header) : apply_delta(in, header);
  }
  return header;
}

void Receiver::drop_outdated() noexcept {
  std::erase_if(streams_, [&](const auto& stream) {
    return stream->schema.hash(state_) != stream->own_hash;
  });
}

Stream* Receiver::find(const BatchHeader& header) const {
  Stream* found = nullptr;
  for (const auto& stream : streams_) {
    const BatchHeader& last = stream->header;
    if (last.origin != header.origin || last.sender != header.sender || last.feed != header.feed) {
      continue;
    }
    found = stream.get();
    if (found->header.schema_hash == header.schema_hash) break;
  }
  return found;
}

void Receiver::apply_full(ByteReader& in, const BatchHeader& header) {
  auto stream = std::make_unique<Stream>();
  stream->header = header;
  stream->schema = Schema::read(in, state_, header.for_clients);
  stream->own_hash = stream->schema.hash(state_);
  in.require(header.for_clients || stream->own_hash == header.schema_hash,
             "its schema's hash is wrong");
  const Stream* old = find(header);
  if (header.kind == BatchKind::first && old != nullptr &&
      old->header.schema_hash == header.schema_hash) {
    check_is_new(header, *old);
  }
  for (std::uint32_t position = 0; position < stream->schema.ids[Schema::components].size();
       ++position) {
    stream->steps.emplace_back(
        stream->schema.sent(state_, Schema::components, position).layout.fields.size());
  }
  streams_.reserve(streams_.size() + 1);
  Decoder decoder(state_);
  apply_patch(state_, decoder.decode(in, header, *stream, streams_));
  std::erase_if(streams_,
                [&](const auto& other) { return EntityReconciler::replaces(*stream, *other); });
  streams_.push_back(std::move(stream));
}

void Receiver::apply_records(ByteReader& in, const BatchHeader& header) {
  Stream stream;
  stream.header = header;
  stream.schema = Schema::read(in, state_, true);
  Decoder decoder(state_);
  apply_patch(state_, decoder.decode(in, header, stream, {}));
}

void Receiver::apply_delta(ByteReader& in, const BatchHeader& header) {
  Stream* stream = find(header);
  if (stream == nullptr) {
    throw_error(ErrorCode::batch_gap, "batch {} is from a feed that this world does not follow; {}",
                header.number, catch_up);
  }
  if (stream->header.schema_hash != header.schema_hash) {
    throw_error(ErrorCode::schema_mismatch, "batch {} has other definitions than the one before",
                header.number);
  }
  if (const std::string* name = stream->schema.find_newly_known(state_)) {
    throw_error(ErrorCode::batch_gap,
                "this world has come to know {}, and needs a full state of it", *name);
  }
  if (!header.for_clients) check_is_new(header, *stream);
  if (!header.for_clients && header.number != stream->header.number + 1) {
    throw_error(ErrorCode::batch_gap, "batch {} cannot follow batch {}; {}", header.number,
                stream->header.number, catch_up);
  }
  if (!decoder_) decoder_ = std::make_unique<Decoder>(state_);
  try {
    apply_patch(state_, decoder_->decode(in, header, *stream, streams_));
  } catch (...) {
    decoder_->undo();
    decoder_.reset();
    throw;
  }
  stream->header = header;
}

}  // namespace precept
