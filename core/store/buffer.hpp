#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/store/aligned_bytes.hpp"
#include "core/store/definition.hpp"
#include "core/store/journal.hpp"

namespace precept {

inline constexpr std::uint8_t all_marks = 0xff;

/// The elements of one field of a resource, which never move. They are filled up with zeros to a
/// whole chunk, and followed by a byte of marks for each chunk. Whoever alters an element sets that
/// byte to `all_marks`, as kernels do for themselves, so the rest costs only what has changed.
class Buffer {
 public:
  /// Every element starts as the field's `initial`.
  explicit Buffer(const FieldLayout& field);

  [[nodiscard]] Storage storage() const { return storage_; }
  [[nodiscard]] std::uint32_t length() const { return length_; }
  [[nodiscard]] std::span<const std::byte> elements() const {
    return {memory_.get(), std::size_t{length_} * bytes_of(storage_)};
  }

  /// `write`, `assign`, `fill`, `reset` and `restore` return whether they altered anything. Indices
  /// must be in range.
  bool write(std::uint32_t index, double value) noexcept;
  /// Copies in `length()` numbers of any storage, which may be its own elements.
  bool assign(const std::byte* numbers, Storage from) noexcept;
  bool fill(double value) noexcept;
  bool reset() noexcept;
  /// Call `commit` first. A null version stands for the default.
  bool restore(const BufferVersion& version) noexcept;

  [[nodiscard]] bool is_at_default() const noexcept;
  /// The sum of a `Digest` of each chunk's first index and bytes.
  [[nodiscard]] std::uint64_t digest() const noexcept;
  /// Brings its journal up to date, if it has one.
  void commit();
  /// The present contents, as a version to restore or compare with. The first call starts a
  /// journal, which doubles the buffer's memory.
  [[nodiscard]] BufferVersion version();

 private:
  /// Each says that the chunk may differ from what one reader knows.
  enum Mark : std::uint8_t { journal_mark = 1, digest_mark = 2, default_mark = 4 };

  [[nodiscard]] std::uint32_t chunk_count() const {
    return (length_ + elements_per_chunk - 1) / elements_per_chunk;
  }
  [[nodiscard]] std::size_t chunk_bytes() const {
    return std::size_t{elements_per_chunk} * bytes_of(storage_);
  }
  [[nodiscard]] std::span<std::byte> chunk(std::uint32_t number) const;
  /// The first chunk from `number` on with this mark, or `chunk_count()`. Its NaNs are made alike.
  [[nodiscard]] std::uint32_t next_marked(std::uint32_t number, Mark mark) const noexcept;
  void unmark(std::uint32_t number, Mark mark) const noexcept {
    marks_[number] &= static_cast<std::uint8_t>(~mark);
  }
  /// Overwrites one chunk from `elements`. Returns whether that altered it.
  bool copy_chunk(std::uint32_t number, const std::byte* elements) noexcept;

  Storage storage_;
  std::uint32_t length_;
  double initial_;
  AlignedBytes memory_;
  std::uint8_t* marks_;
  /// Each chunk's last digest, and the sum of those.
  mutable std::vector<std::uint64_t> digests_;
  mutable std::uint64_t digest_ = 0;
  std::shared_ptr<Journal> journal_;
};

/// Makes a buffer for each of the definition's `buffer_fields`, and sets that field's default to
/// the buffer's address.
[[nodiscard]] std::vector<Buffer> make_buffers(Definition& definition);

/// The position of a buffer's field among the definition's `buffer_fields`.
[[nodiscard]] std::size_t buffer_number(const Definition& definition, std::uint32_t field);

}  // namespace precept
