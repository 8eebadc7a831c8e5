#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/kernel/rule_failure.hpp"
#include "core/store/aligned_bytes.hpp"

namespace precept {

/// The parts of a rule's run.
enum class Work : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/threads/works.def"
#undef ENUMERATOR
};

struct SpanLabel {
  RuleId rule = 0;
  Work work = Work::visit;

  bool operator==(const SpanLabel&) const = default;
};

/// What each thread did during the last tick, and when. Nothing reads it but people, and until it
/// is given room it reads no clock. A thread writes only its own track, and never allocates.
class Timeline {
 public:
  /// In milliseconds from the start of the tick.
  struct Span {
    SpanLabel label;
    double start = 0;
    double end = 0;
  };

  struct alignas(cache_line_bytes) Track {
    /// In order, and none overlaps another.
    std::vector<Span> spans;
    /// How many spans there was no room for.
    std::uint32_t dropped = 0;
    Span latest;
    bool in_span = false;
  };

  /// Records its lifetime as a span, unless the thread is in one already.
  class Entry {
   public:
    Entry(Timeline& timeline, std::uint32_t thread, SpanLabel label) noexcept
        : timeline_(timeline),
          track_(timeline.recording_ ? timeline.open(thread, label) : nullptr) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() {
      if (track_ != nullptr) timeline_.close(*track_);
    }

   private:
    Timeline& timeline_;
    Track* track_;
  };

  /// The scope of one tick. Spans are recorded while it lasts, and replace those of the tick
  /// before.
  class Tick {
   public:
    Tick(Timeline& timeline, std::uint64_t number) noexcept;
    Tick(const Tick&) = delete;
    Tick& operator=(const Tick&) = delete;
    ~Tick();

   private:
    Timeline& timeline_;
  };

  /// Has ticks recorded from now on, and keeps the last. With no threads it stops, and frees all.
  void make_room(std::uint32_t threads, std::size_t spans_per_thread);
  /// Forgets the last tick.
  void clear() noexcept;

  /// What the main thread is in the middle of, which is what others that help it are doing too.
  [[nodiscard]] SpanLabel main_label() const {
    return recording_ ? tracks_.front().latest.label : SpanLabel{};
  }

  /// The number of the tick that it holds, or 0.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  [[nodiscard]] double milliseconds() const { return milliseconds_; }
  [[nodiscard]] std::span<const Track> tracks() const { return tracks_; }

 private:
  [[nodiscard]] double elapsed() const;
  [[nodiscard]] Track* open(std::uint32_t thread, SpanLabel label) noexcept;
  void close(Track& track) const noexcept;

  std::vector<Track> tracks_;
  bool recording_ = false;
  std::uint64_t tick_ = 0;
  std::uint64_t origin_nanoseconds_ = 0;
  double milliseconds_ = 0;
};

}  // namespace precept
