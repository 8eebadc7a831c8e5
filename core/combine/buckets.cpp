#include "core/combine/buckets.hpp"

#include <algorithm>
#include <bit>

namespace precept {

void Buckets::build(std::uint32_t bucket_count, std::span<const Entry> entries) {
  // Counts are kept two places on, and sums one, so that placing the members leaves the starts.
  starts_.assign(std::size_t{bucket_count} + 2, 0);
  for (const Entry& entry : entries) ++starts_[entry.bucket + 2];
  crowding_ = 0;
  std::uint32_t sum = 0;
  for (std::uint32_t& start : starts_) {
    crowding_ = std::max(crowding_, start);
    sum += start;
    start = sum;
  }
  members_.resize(entries.size());
  for (const Entry& entry : entries) members_[starts_[entry.bucket + 1]++] = entry.member;
}

void HashGroups::reset(std::uint32_t capacity) {
  table_.assign(std::bit_ceil((2 * std::size_t{capacity}) + 1), 0);
  hashes_.clear();
  entries_.clear();
}

std::size_t HashGroups::place_of(std::uint64_t hash) const {
  const std::size_t mask = table_.size() - 1;
  std::size_t place = hash & mask;
  while (table_[place] != 0 && hashes_[table_[place] - 1] != hash) place = (place + 1) & mask;
  return place;
}

void HashGroups::add(std::uint64_t hash, std::uint32_t member) {
  std::uint32_t& group = table_[place_of(hash)];
  if (group == 0) {
    hashes_.push_back(hash);
    group = static_cast<std::uint32_t>(hashes_.size());
  }
  entries_.push_back({group - 1, member});
}

std::span<const std::uint32_t> HashGroups::find(std::uint64_t hash) const {
  const std::uint32_t group = table_[place_of(hash)];
  return group == 0 ? std::span<const std::uint32_t>{} : groups_.members(group - 1);
}

}  // namespace precept
