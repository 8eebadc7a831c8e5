#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace precept {

/// Members sorted into numbered buckets. Each bucket keeps them in the order in which they came.
class Buckets {
 public:
  struct Entry {
    std::uint32_t bucket = 0;
    std::uint32_t member = 0;
  };

  void build(std::uint32_t bucket_count, std::span<const Entry> entries);

  [[nodiscard]] std::span<const std::uint32_t> members(std::uint32_t bucket) const {
    return std::span(members_).subspan(starts_[bucket], starts_[bucket + 1] - starts_[bucket]);
  }

  /// The size of the fullest bucket.
  [[nodiscard]] std::uint32_t crowding() const { return crowding_; }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> members_;
  std::uint32_t crowding_ = 0;
};

/// Members grouped by a well-mixed 64-bit hash: `reset`, `add` each, `seal`, and then `find`.
class HashGroups {
 public:
  void reset(std::uint32_t capacity);
  void add(std::uint64_t hash, std::uint32_t member);
  void seal() { groups_.build(static_cast<std::uint32_t>(hashes_.size()), entries_); }

  [[nodiscard]] std::span<const std::uint32_t> find(std::uint64_t hash) const;
  [[nodiscard]] std::uint32_t crowding() const { return groups_.crowding(); }

 private:
  /// The place in `table_` that has, or would have, the group of `hash`.
  [[nodiscard]] std::size_t place_of(std::uint64_t hash) const;

  /// Open addressing, at most half full: a group's number plus 1, or 0.
  std::vector<std::uint32_t> table_;
  /// By group.
  std::vector<std::uint64_t> hashes_;
  std::vector<Buckets::Entry> entries_;
  Buckets groups_;
};

}  // namespace precept
