#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/store/layout.hpp"

namespace precept {

class Journal;

/// A buffer's elements at one moment, which later writes do not alter.
struct JournalPosition {
  std::shared_ptr<Journal> journal;
  /// How many of the journal's edits came before it.
  std::size_t edits = 0;
};
using BufferVersion = std::shared_ptr<const JournalPosition>;

/// Some of a buffer's elements.
struct BufferChanges {
  /// Whether `values` has all of them, and `indices` is empty.
  bool is_whole = false;
  /// The indices of the changed elements, which rise.
  std::vector<std::uint32_t> indices;
  std::vector<std::byte> values;
};

/// A copy of a buffer, and what each of its words was before each change. A version is a position
/// among those edits, so making one costs what has changed, whatever the buffer's length. Between
/// two live versions it keeps, in time, at most one edit for each word.
class Journal : public std::enable_shared_from_this<Journal> {
 public:
  static constexpr std::size_t word_bytes = sizeof(std::uint64_t);

  struct Edit {
    std::uint64_t before = 0;
    std::uint32_t word = 0;
  };

  explicit Journal(std::span<const std::byte> elements);

  /// The latest contents, padded with zeros to a whole word.
  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }
  /// Undoing these, last first, turns the words into the version's.
  [[nodiscard]] std::span<const Edit> edits_since(const JournalPosition& version) const {
    return std::span(edits_).subspan(version.edits);
  }
  /// Takes in the buffer's words from `first` up to `end`. If it throws, it has taken in some.
  void record(const std::byte* elements, std::size_t first, std::size_t end);
  /// The words as they are now.
  [[nodiscard]] BufferVersion version();
  /// Drops the edits that no version needs, if they have grown enough to pay for finding them.
  void compact_if_due();

  /// Replaces `out` with all of a version's elements.
  static void list_all(const JournalPosition& version, BufferChanges& out);
  /// The same with those that differ from an `earlier` version of the buffer, if there is one.
  static void list_changes(const BufferVersion& earlier, const JournalPosition& version,
                           Storage element, BufferChanges& out);

 private:
  std::size_t size_;
  std::vector<std::uint64_t> words_;
  /// The edits and the versions are both oldest first.
  std::vector<Edit> edits_;
  std::vector<std::weak_ptr<JournalPosition>> versions_;
  /// How many edits and versions the last compaction left.
  std::size_t compacted_count_ = 0;
  /// By word: whether a compaction has kept an edit of it. It is all false between calls.
  std::vector<bool> seen_;
};

}  // namespace precept
