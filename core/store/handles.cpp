#include "core/store/handles.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "core/error.hpp"
#include "core/store/digest.hpp"

namespace precept {
namespace {

// A sweep waits for new handles that weigh half as much as the survivors of the last one and
// enough to pay for its steps, or for enough ticks to pay for them.
constexpr std::uint64_t min_sweep_weight = 64 * 1024;
constexpr std::uint64_t weight_per_step = 8;
constexpr std::uint64_t min_sweep_ticks = 32;
constexpr std::uint64_t steps_per_tick = 256;

constexpr std::size_t max_string_units = 1U << 24U;

/// A string's entry, its bucket, and the rest of its allocation.
constexpr std::uint64_t string_overhead_bytes = 96;
/// The host's objects are of unknown size, but seldom small.
constexpr std::uint64_t object_weight = 256;

std::uint64_t digest_text(std::u16string_view text) {
  return Digest().add(std::as_bytes(std::span(text))).value();
}

[[noreturn]] void refuse_handle(Handle handle, const char* problem) {
  throw_error(ErrorCode::invalid_argument, "handle {} {}", handle, problem);
}

/// Locks `intern`, which is too brief to be worth sleeping for.
class SpinLock {
 public:
  explicit SpinLock(std::atomic_flag& flag) : flag_(flag) {
    while (flag_.test_and_set(std::memory_order_acquire)) {
      while (flag_.test(std::memory_order_relaxed)) {
      }
    }
  }
  SpinLock(const SpinLock&) = delete;
  SpinLock& operator=(const SpinLock&) = delete;
  ~SpinLock() { flag_.clear(std::memory_order_release); }

 private:
  std::atomic_flag& flag_;
};

}  // namespace

struct Handles::Text {
  [[nodiscard]] std::u16string_view units() const {
    return {reinterpret_cast<const char16_t*>(this + 1), length};
  }

  std::uint64_t digest = 0;
  std::uint64_t serial = 0;
  Text* next_free = nullptr;
  std::uint32_t length = 0;
};

Handles::Handles() {
  make_room();
  entry(size_++).live = true;
}

Handles::~Handles() {
  for (Handle handle = 1; handle < size(); ++handle) ::operator delete(entry(handle).text);
  empty_free_lists();
}

Handle Handles::intern(std::u16string_view text) {
  if (text.empty()) return 0;
  if (text.size() > max_string_units) {
    throw_error(ErrorCode::too_large, "a string can have at most 16,777,216 code units");
  }
  const std::uint64_t digest = digest_text(text);
  const SpinLock lock(lock_);
  for (Handle handle = bucket(digest); handle != 0; handle = entry(handle).next) {
    const Text& other = *entry(handle).text;
    if (other.digest == digest && other.units() == text) return handle;
  }
  make_room();
  auto* made =
      new (allocate_text(text.size())) Text{.digest = digest,
                                            .serial = ++last_serial_,
                                            .length = static_cast<std::uint32_t>(text.size())};
  std::memcpy(static_cast<void*>(made + 1), text.data(), text.size() * sizeof(char16_t));
  const Handle handle = occupy(made);
  entry(handle).next = std::exchange(bucket(digest), handle);
  ++string_count_;
  return handle;
}

Handle Handles::add_object() {
  make_room();
  return occupy(nullptr);
}

void Handles::make_room() {
  const std::uint32_t added = first_segment_size << segment_count_;
  if (!free_.empty() || size() < added - first_segment_size) return;
  if (segment_count_ == most_segments) throw std::bad_alloc();
  free_.reserve(2 * std::size_t{added});
  marked_.make_room(2 * added);
  segments_[segment_count_] = std::make_unique<Entry[]>(added);  // NOLINT(*-avoid-c-arrays)
  std::vector<std::uintptr_t>& table = directories_[segment_count_];
  table.resize(2 + (4 * std::size_t{added}));
  for (std::size_t at = 2; at < table.size(); at += 2) {
    table[at] = reinterpret_cast<std::uintptr_t>(text(0).data());
  }
  if (size() != 0) std::copy_n(directory() + 2, 2 * std::size_t{size()}, &table[2]);
  table[0] = (2 * added) - 1;
  buckets_.resize(2 * std::size_t{added});
  directory_.store(table.data(), std::memory_order_release);
  ++segment_count_;
  fill_buckets();
}

Handle Handles::occupy(Text* text) noexcept {
  const Handle handle = free_.empty() ? size() : free_.back();
  new_weight_ += weight_of(entry(handle) = {.text = text, .live = true});
  if (free_.empty()) {
    size_.store(handle + 1, std::memory_order_release);
  } else {
    free_.pop_back();
  }
  publish(handle);
  return handle;
}

void Handles::publish(Handle handle) noexcept {
  std::uintptr_t* const pair = &directories_[segment_count_ - 1][2 + (2 * std::size_t{handle})];
  pair[0] = reinterpret_cast<std::uintptr_t>(text(handle).data());
  pair[1] = text(handle).size();
}

void Handles::fill_buckets() noexcept {
  std::ranges::fill(buckets_, 0);
  for (Handle handle = 1, end = size(); handle < end; ++handle) {
    Entry& each = entry(handle);
    if (each.text != nullptr) each.next = std::exchange(bucket(each.text->digest), handle);
  }
}

std::size_t Handles::size_class_of(std::size_t units) {
  return (sizeof(Text) + (units * sizeof(char16_t)) + size_class_bytes - 1) / size_class_bytes;
}

void* Handles::allocate_text(std::size_t units) {
  const std::size_t size_class = size_class_of(units);
  if (size_class >= reused_size_classes || free_lists_[size_class] == nullptr) {
    return ::operator new(size_class * size_class_bytes);
  }
  return std::exchange(free_lists_[size_class], free_lists_[size_class]->next_free);
}

void Handles::release_text(Text* text) noexcept {
  const std::size_t size_class = size_class_of(text->length);
  if (size_class >= reused_size_classes) return ::operator delete(text);
  text->next_free = std::exchange(free_lists_[size_class], text);
}

void Handles::empty_free_lists() noexcept {
  for (Text*& first : free_lists_) {
    while (first != nullptr) ::operator delete(std::exchange(first, first->next_free));
  }
}

std::uint64_t Handles::weight_of(const Entry& entry) {
  if (entry.text == nullptr) return object_weight;
  return string_overhead_bytes + (entry.text->length * sizeof(char16_t));
}

bool Handles::is_live(double value, Meaning meaning) const {
  if (!(value >= 0 && value < static_cast<double>(size()))) return false;
  const auto handle = static_cast<Handle>(value);
  const Entry& found = entry(handle);
  return handle == value && found.live &&
         (handle == 0 || (found.text == nullptr) == (meaning == Meaning::object));
}

const Handles::Text& Handles::text_of(Handle handle) const {
  static constexpr Text empty;
  const Text* text = handle < size() ? entry(handle).text : nullptr;
  return text != nullptr ? *text : empty;
}

std::u16string_view Handles::text(Handle handle) const { return text_of(handle).units(); }

std::uint64_t Handles::digest(Handle handle) const {
  const Text& text = text_of(handle);
  return text.length != 0 ? text.digest : digest_text({});
}

std::uint64_t Handles::serial(Handle handle) const { return text_of(handle).serial; }

void Handles::pin(Handle handle) {
  if (handle >= size() || !entry(handle).live) refuse_handle(handle, "is not live");
  ++entry(handle).pins;
}

void Handles::unpin(Handle handle) {
  if (handle >= size() || entry(handle).pins == 0) refuse_handle(handle, "is not pinned");
  --entry(handle).pins;
}

bool Handles::sweep_is_due() const {
  if (live_count() == 0) return false;
  return new_weight_ >= min_sweep_weight + (old_weight_ / 2) + (sweep_steps_ * weight_per_step) ||
         ticks_ >= min_sweep_ticks + (sweep_steps_ / steps_per_tick);
}

std::span<const Handle> Handles::sweep() noexcept {
  const std::size_t free_before = free_.size();
  // Nothing has wanted these since the last sweep.
  empty_free_lists();
  old_weight_ += std::exchange(new_weight_, 0);
  marked_.insert(0);
  marked_.for_each_absent(size(), [&](Handle handle) {
    Entry& each = entry(handle);
    if (!each.live || each.pins != 0) return;
    old_weight_ -= weight_of(each);
    if (each.text != nullptr) {
      Handle* link = &bucket(each.text->digest);
      while (*link != handle) link = &entry(*link).next;
      *link = each.next;
      release_text(each.text);
      --string_count_;
    }
    each = {};
    publish(handle);
    free_.push_back(handle);
  });
  marked_.clear();
  sweep_steps_ = marks_ + size();
  ticks_ = 0;
  marks_ = 0;
  return std::span(free_).subspan(free_before);
}

std::size_t Handles::bytes() const {
  const std::uint64_t strings = old_weight_ + new_weight_ - (object_count() * object_weight);
  const std::size_t per_bucket = sizeof(Entry) + sizeof(Handle) + (4 * sizeof(std::uintptr_t));
  return (buckets_.size() * per_bucket) + static_cast<std::size_t>(strings);
}

void Handles::validate() const {
  std::uint64_t weight = 0;
  std::size_t strings = 0;
  std::size_t dead = 0;
  for (Handle handle = 1; handle < size(); ++handle) {
    const Entry& each = entry(handle);
    dead += each.live ? 0 : 1;
    weight += each.live ? weight_of(each) : 0;
    if (each.text == nullptr) continue;
    ++strings;
    Handle found = buckets_[digest_text(each.text->units()) % buckets_.size()];
    while (found != 0 && text(found) != text(handle)) found = entry(found).next;
    check_invariant(found == handle, "a string is found by its text");
  }
  check_invariant(strings == string_count_, "the strings are counted");
  check_invariant(weight == old_weight_ + new_weight_, "the handles' weight is right");
  check_invariant(dead == free_.size() &&
                      std::ranges::none_of(free_, [&](Handle free) { return entry(free).live; }),
                  "the free handles are listed");
}

}  // namespace precept
