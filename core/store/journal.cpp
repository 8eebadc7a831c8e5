#include "core/store/journal.hpp"

#include <algorithm>
#include <cstring>

#include "core/store/unaligned.hpp"

namespace precept {
namespace {

/// A compaction waits until the edits and versions have doubled, and grown by this many.
constexpr std::size_t least_journal_growth = 1024;

/// Appends the elements of one word that differ.
void add_changes(std::uint32_t word, std::uint64_t before, std::uint64_t now, std::uint32_t size,
                 BufferChanges& out) {
  const std::uint32_t per_word = Journal::word_bytes / size;
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - (8 * size));
  for (std::uint32_t place = 0; place < per_word; ++place) {
    const std::uint32_t shift = 8 * size * place;
    if ((((before ^ now) >> shift) & mask) == 0) continue;
    out.indices.push_back((word * per_word) + place);
    for (std::uint32_t part = 0; part < size; ++part) {
      out.values.push_back(static_cast<std::byte>(now >> (shift + (8 * part))));
    }
  }
}

/// Makes `out` the bytes of a version, in whole words.
void copy_words(const JournalPosition& version, std::vector<std::byte>& out) {
  const Journal& journal = *version.journal;
  const std::span<const std::byte> latest = std::as_bytes(journal.words());
  out.assign(latest.begin(), latest.end());
  const std::span<const Journal::Edit> edits = journal.edits_since(version);
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    put(out.data(), edit->word, edit->before);
  }
}

}  // namespace

Journal::Journal(std::span<const std::byte> elements)
    : size_(elements.size()), words_((size_ + word_bytes - 1) / word_bytes) {
  std::memcpy(words_.data(), elements.data(), size_);
}

void Journal::record(const std::byte* elements, std::size_t first, std::size_t end) {
  end = std::min(end, words_.size());
  for (std::size_t word = first; word < end; ++word) {
    const auto now = load<std::uint64_t>(elements, word);
    if (now == words_[word]) continue;
    edits_.push_back({words_[word], static_cast<std::uint32_t>(word)});
    words_[word] = now;
  }
}

BufferVersion Journal::version() {
  if (!versions_.empty()) {
    if (auto last = versions_.back().lock(); last && last->edits == edits_.size()) return last;
  }
  auto made = std::make_shared<JournalPosition>(JournalPosition{shared_from_this(), edits_.size()});
  versions_.push_back(made);
  return made;
}

void Journal::compact_if_due() {
  if (edits_.size() + versions_.size() < (2 * compacted_count_) + least_journal_growth) return;
  seen_.resize(words_.size());
  std::erase_if(versions_, [](const auto& version) { return version.expired(); });
  std::size_t kept = 0;
  for (std::size_t index = 0; index < versions_.size(); ++index) {
    const std::shared_ptr<JournalPosition> version = versions_[index].lock();
    const std::size_t end =
        index + 1 < versions_.size() ? versions_[index + 1].lock()->edits : edits_.size();
    const std::size_t first_kept = kept;
    for (std::size_t at = version->edits; at < end; ++at) {
      if (seen_[edits_[at].word]) continue;
      seen_[edits_[at].word] = true;
      edits_[kept++] = edits_[at];
    }
    for (std::size_t at = first_kept; at < kept; ++at) seen_[edits_[at].word] = false;
    version->edits = first_kept;
  }
  const bool is_roomy = edits_.capacity() > 4 * edits_.size();
  edits_.resize(kept);
  if (is_roomy) edits_.shrink_to_fit();
  compacted_count_ = kept + versions_.size();
}

void Journal::list_all(const JournalPosition& version, BufferChanges& out) {
  out.is_whole = true;
  out.indices.clear();
  copy_words(version, out.values);
  out.values.resize(version.journal->size_);
}

void Journal::list_changes(const BufferVersion& earlier, const JournalPosition& version,
                           Storage element, BufferChanges& out) {
  if (!earlier) return list_all(version, out);
  const std::uint32_t size = bytes_of(element);
  out.is_whole = false;
  out.indices.clear();
  out.values.clear();
  if (earlier->journal != version.journal) {
    // A hot reload has come between them.
    std::vector<std::byte> before;
    std::vector<std::byte> now;
    copy_words(*earlier, before);
    copy_words(version, now);
    for (std::uint32_t word = 0; word < now.size() / word_bytes; ++word) {
      add_changes(word, load<std::uint64_t>(before.data(), word),
                  load<std::uint64_t>(now.data(), word), size, out);
    }
    return;
  }
  const Journal& journal = *version.journal;
  const std::span<const Edit> edits = journal.edits_since(*earlier);
  const std::size_t between = version.edits - earlier->edits;
  // Each edit's word, and below that its position.
  std::vector<std::uint64_t> order(edits.size());
  for (std::size_t at = 0; at < edits.size(); ++at) {
    order[at] = (std::uint64_t{edits[at].word} << 32U) | at;
  }
  if (!std::ranges::is_sorted(order)) std::ranges::sort(order);
  for (auto next = order.begin(); next != order.end();) {
    const Edit& first = edits[static_cast<std::uint32_t>(*next)];
    const Edit* later = nullptr;
    for (; next != order.end() && *next >> 32U == first.word; ++next) {
      const auto at = static_cast<std::uint32_t>(*next);
      if (later == nullptr && at >= between) later = &edits[at];
    }
    const std::uint64_t now = later != nullptr ? later->before : journal.words_[first.word];
    add_changes(first.word, first.before, now, size, out);
  }
}

}  // namespace precept
