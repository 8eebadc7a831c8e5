#pragma once

// Containers for runs of members. `overrun` more can be read after each run.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/combine/lists.hpp"

namespace precept {

/// Members sorted into numbered buckets, each in the order in which they came: `clear`, `add` each,
/// `seal`, and then read.
class Buckets {
 public:
  void clear() { entries_.clear(); }
  void add(std::uint32_t bucket, std::uint32_t member) { entries_.emplace_back(bucket, member); }
  /// Returns the size of the fullest.
  std::uint32_t seal(std::size_t bucket_count) {
    // Counts are kept two places on, and sums one, so that placing the members leaves the starts.
    starts_.assign(bucket_count + 2, 0);
    for (const auto& [bucket, member] : entries_) ++starts_[bucket + 2];
    const std::uint32_t fullest = std::ranges::max(starts_);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    members_.resize(entries_.size() + overrun);
    for (const auto& [bucket, member] : entries_) members_[starts_[bucket + 1]++] = member;
    return fullest;
  }

  [[nodiscard]] Partners operator[](std::uint32_t bucket) const {
    return {members_.data() + starts_[bucket], members_.data() + starts_[bucket + 1]};
  }

 private:
  std::vector<std::pair<std::uint32_t, std::uint32_t>> entries_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> members_;
};

/// Mixes in a value. Equal values give equal hashes, and after one `hash` no others do.
inline std::uint64_t hash_with(std::uint64_t hash, double value) {
  // The sum turns -0 into 0.
  hash ^= std::bit_cast<std::uint64_t>(value + 0.0);
  hash = (hash ^ (hash >> 32U)) * 0xbf58476d1ce4e5b9U;
  hash = (hash ^ (hash >> 29U)) * 0x94d049bb133111ebU;
  return hash ^ (hash >> 32U);
}

/// `Buckets` that go by a well-mixed hash.
class HashGroups {
 public:
  void clear(std::size_t capacity) {
    // A collision is a mispredicted branch, so a table that stays in the cache is kept emptier.
    const std::size_t roomy = std::min<std::size_t>(32 * capacity, 2048);
    table_.assign(std::bit_ceil(std::max(roomy, (2 * capacity) + 1)), 0);
    hashes_.assign(1, 0);
    groups_.clear();
  }
  void add(std::uint64_t hash, std::uint32_t member) {
    std::uint32_t& group = table_[place_of(hash)];
    if (group == 0) {
      hashes_.push_back(hash);
      group = static_cast<std::uint32_t>(hashes_.size() - 1);
    }
    groups_.add(group, member);
  }
  std::uint32_t seal() { return groups_.seal(hashes_.size()); }

  [[nodiscard]] Partners find(std::uint64_t hash) const { return groups_[table_[place_of(hash)]]; }

 private:
  /// The place in `table_` that has, or would have, the group of `hash`.
  [[nodiscard]] std::size_t place_of(std::uint64_t hash) const {
    const std::size_t mask = table_.size() - 1;
    std::size_t place = hash & mask;
    while (hashes_[table_[place]] != hash && table_[place] != 0) place = (place + 1) & mask;
    return place;
  }

  /// Open addressing, at most half full: a group's number, or that of the empty group 0.
  std::vector<std::uint32_t> table_;
  /// By group.
  std::vector<std::uint64_t> hashes_;
  Buckets groups_;
};

/// Room for runs of members that never move. `clear` keeps the memory.
class MemberArena {
 public:
  void clear() { chunk_ = used_ = 0; }
  [[nodiscard]] std::uint32_t* allocate(std::size_t count) {
    for (;; ++chunk_, used_ = 0) {
      if (chunk_ == chunks_.size()) {
        chunks_.emplace_back(count + (std::size_t{256} << std::min<std::size_t>(chunk_, 10)));
      }
      if (used_ + count + overrun > chunks_[chunk_].size()) continue;
      used_ += count;
      return chunks_[chunk_].data() + used_ - count;
    }
  }
  [[nodiscard]] Partners copy(Partners members) {
    std::uint32_t* const out = allocate(members.size());
    return {out, std::ranges::copy(members, out).out};
  }

 private:
  std::vector<std::vector<std::uint32_t>> chunks_;
  std::size_t chunk_ = 0;
  std::size_t used_ = 0;
};

}  // namespace precept
