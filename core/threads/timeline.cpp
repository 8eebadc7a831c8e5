#include "core/threads/timeline.hpp"

#include "core/threads/clock.hpp"

namespace precept {

Timeline::Tick::Tick(Timeline& timeline, std::uint64_t number) noexcept : timeline_(timeline) {
  if (timeline.tracks_.empty()) return;
  timeline.clear();
  timeline.recording_ = true;
  timeline.tick_ = number;
  timeline.origin_nanoseconds_ = monotonic_nanoseconds();
}

Timeline::Tick::~Tick() {
  if (!timeline_.recording_) return;
  timeline_.recording_ = false;
  timeline_.milliseconds_ = timeline_.elapsed();
}

void Timeline::make_room(std::uint32_t threads, std::size_t spans_per_thread) {
  if (threads != tracks_.size()) {
    tracks_ = std::vector<Track>(threads);
    clear();
  }
  for (Track& track : tracks_) track.spans.reserve(spans_per_thread);
}

void Timeline::clear() noexcept {
  tick_ = 0;
  milliseconds_ = 0;
  for (Track& track : tracks_) {
    track.spans.clear();
    track.dropped = 0;
  }
}

double Timeline::elapsed() const {
  return static_cast<double>(monotonic_nanoseconds() - origin_nanoseconds_) / 1e6;
}

Timeline::Track* Timeline::open(std::uint32_t thread, SpanLabel label) noexcept {
  Track& track = tracks_[thread];
  if (track.in_span) return nullptr;
  track.in_span = true;
  track.latest = {label, elapsed()};
  return &track;
}

void Timeline::close(Track& track) const noexcept {
  track.in_span = false;
  track.latest.end = elapsed();
  if (track.spans.size() < track.spans.capacity()) {
    track.spans.push_back(track.latest);
  } else {
    ++track.dropped;
  }
}

}  // namespace precept
