#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/store/bitset.hpp"
#include "core/store/layout.hpp"

namespace precept {

/// Stands for a string, a list or an object. The kinds share one set of numbers, and a freed number
/// is given out again. 0 is the empty string and no object, and is never freed.
using Handle = std::uint32_t;

/// A world's strings, each kept once, and the numbers under which its host keeps objects. A handle
/// lasts until a sweep finds it neither pinned nor marked. A list is kept as a string: see
/// lists.hpp. Any threads may call `intern` and `text` at once, while none calls anything else.
class Handles {
 public:
  Handles();
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles();

  /// Equal content gives one handle. Any code units are allowed, lone surrogates too.
  [[nodiscard]] Handle intern(std::u16string_view text);
  [[nodiscard]] Handle add_object();
  /// Whether a field of this meaning may hold `value`.
  [[nodiscard]] bool is_live(double value, Meaning meaning) const;
  /// Valid while the handle is, and empty for any number but a string's. The units are aligned for
  /// a double.
  [[nodiscard]] std::u16string_view text(Handle handle) const;
  /// A table for kernels, of pairs of words. The first word is a mask. Then, for each number within
  /// that, come the address and the length of its `text`. It has every handle made so far, and
  /// stays readable as more are made.
  [[nodiscard]] const std::uintptr_t* directory() const {
    return directory_.load(std::memory_order_acquire);
  }
  /// A `Digest` of the text's bytes.
  [[nodiscard]] std::uint64_t digest(Handle handle) const;
  /// Unlike its handle, this never stands for another string. It is 0 for the empty one.
  [[nodiscard]] std::uint64_t serial(Handle handle) const;

  /// Pins are counted. These throw `invalid_argument` for a handle that is not live, or not pinned.
  void pin(Handle handle);
  void unpin(Handle handle);

  void note_tick() noexcept { ++ticks_; }
  /// Whether enough has been made, or enough ticks have passed, to pay for marking and sweeping.
  [[nodiscard]] bool sweep_is_due() const;
  /// Keeps the handle through the next sweep. Any number may be given.
  void mark(Handle handle) noexcept {
    if (handle < size()) marked_.insert(handle);
    ++marks_;
  }
  /// The same for live handles, 64 at a time.
  void mark(const Bitset& handles) noexcept {
    marked_.merge(handles);
    marks_ += handles.size();
  }
  /// Returns the handles that it freed, valid until the next is made.
  std::span<const Handle> sweep() noexcept;

  [[nodiscard]] std::uint32_t string_count() const { return string_count_; }
  [[nodiscard]] std::uint32_t object_count() const { return live_count() - string_count(); }
  [[nodiscard]] std::size_t bytes() const;
  void validate() const;

 private:
  /// What comes before a string's code units, in one allocation with them.
  struct Text;

  struct Entry {
    /// Null for anything but a string.
    Text* text = nullptr;
    /// The next string in its bucket, or 0.
    Handle next = 0;
    std::uint32_t pins = 0;
    bool live = false;
  };

  /// Entries never move, so they lie in segments, each twice as long as the one before.
  static constexpr std::uint32_t first_segment_size = 16;
  static constexpr std::size_t most_segments = 26;
  /// A string's memory is rounded up to a size class. The smaller classes have free lists.
  static constexpr std::size_t size_class_bytes = 32;
  static constexpr std::size_t reused_size_classes = 128;

  [[nodiscard]] std::uint32_t size() const { return size_.load(std::memory_order_acquire); }
  [[nodiscard]] Entry& entry(Handle handle) const {
    const std::uint32_t place = handle + first_segment_size;
    const auto segment = static_cast<std::uint32_t>(std::bit_width(place / first_segment_size)) - 1;
    return segments_[segment][place - (first_segment_size << segment)];
  }
  [[nodiscard]] const Text& text_of(Handle handle) const;
  [[nodiscard]] Handle& bucket(std::uint64_t digest) {
    return buckets_[static_cast<std::size_t>(digest) & (buckets_.size() - 1)];
  }
  /// Roughly the bytes that a handle keeps in use.
  [[nodiscard]] static std::uint64_t weight_of(const Entry& entry);
  /// How many handles are in use, besides 0.
  [[nodiscard]] std::uint32_t live_count() const {
    return static_cast<std::uint32_t>(size() - 1 - free_.size());
  }
  /// After this, `occupy` allocates nothing.
  void make_room();
  Handle occupy(Text* text) noexcept;
  /// Brings the handle's entry in the directory up to date.
  void publish(Handle handle) noexcept;
  /// Puts every string in its bucket.
  void fill_buckets() noexcept;
  [[nodiscard]] static std::size_t size_class_of(std::size_t units);
  [[nodiscard]] void* allocate_text(std::size_t units);
  void release_text(Text* text) noexcept;
  void empty_free_lists() noexcept;

  // NOLINTNEXTLINE(*-avoid-c-arrays)
  std::array<std::unique_ptr<Entry[]>, most_segments> segments_;
  std::uint32_t segment_count_ = 0;
  /// One for each segment, with all the handles up to its end. The last is `directory_`.
  std::array<std::vector<std::uintptr_t>, most_segments> directories_;
  std::atomic<std::uintptr_t*> directory_ = nullptr;
  std::atomic<std::uint32_t> size_ = 0;
  /// Has the capacity for every entry, so that a sweep allocates nothing.
  std::vector<Handle> free_;
  /// For the next sweep. It has room for every entry.
  Bitset marked_;
  /// The first string of each digest's low bits. There are at least as many as entries.
  std::vector<Handle> buckets_;
  /// By size class: the memory of the strings that the last sweep freed.
  std::array<Text*, reused_size_classes> free_lists_{};
  std::uint32_t string_count_ = 0;
  std::uint64_t last_serial_ = 0;
  /// Held within `intern`.
  std::atomic_flag lock_;

  /// The sum of `weight_of` for the handles that survived the last sweep, and for those made since.
  std::uint64_t old_weight_ = 0;
  std::uint64_t new_weight_ = 0;
  /// The calls of `note_tick` and of `mark` since the last sweep.
  std::uint64_t ticks_ = 0;
  std::uint64_t marks_ = 0;
  /// The marks and entries that the last sweep went through.
  std::uint64_t sweep_steps_ = 0;
};

}  // namespace precept
