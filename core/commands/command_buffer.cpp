#include "core/commands/command_buffer.hpp"

#include <algorithm>

#include "core/store/block_set.hpp"

namespace precept {
namespace {

constexpr std::size_t least_mask_room = 8;

}  // namespace

CommandBuffer::CommandBuffer(std::span<const TermShape> terms)
    : records_(terms.size()), rooms_(terms.size() + (cache_line_bytes / sizeof(RecordRoom))) {
  for (std::size_t term = 0; term < terms.size(); ++term) {
    records_[term].width = command_record_width(terms[term]);
  }
}

void CommandBuffer::add_mask(const MaskEntry& entry) {
  const std::size_t count = masks().size();
  if (count != 0) {
    // Kernels that visit one entity at a time issue a block's lanes one by one.
    MaskEntry& last = mask_room_.next[-1];
    if (last.target.block == entry.target.block && last.command == entry.command &&
        last.term == entry.term) {
      last.target.lanes |= entry.target.lanes;
      return;
    }
  }
  if (count == masks_.size()) {
    masks_.resize(std::max(2 * count, least_mask_room));
    mask_room_ = {masks_.data() + count, masks_.data() + masks_.size()};
  }
  *mask_room_.next++ = entry;
}

double* CommandBuffer::add_records(std::uint32_t term, std::uint32_t count) {
  has_records_ = true;
  auto& [values, width] = records_[term];
  const std::size_t start = records(term).size();
  const std::size_t end = start + (count * width);
  if (end > values.size()) values.resize(end + (end / 8));
  rooms_[term] = {values.data() + end, values.data() + values.size()};
  return &values[start];
}

void CommandBuffer::clear() noexcept {
  drop_masks();
  if (!has_records_) return;
  std::ranges::fill(rooms_, RecordRoom{});
  has_records_ = false;
}

void CommandBuffer::discard() noexcept {
  constexpr std::size_t most_kept_doubles = 4096;
  clear();
  for (Records& records : records_) {
    if (records.values.size() > most_kept_doubles) records.values = std::vector<double>();
  }
}

void issue(Frame* frame, std::uint32_t command, std::uint32_t term, std::uint32_t block,
           LaneMask lanes) {
  const auto kind = static_cast<MaskCommand>(command);
  const std::uint32_t column = frame->layout->terms[term].slot_column;
  if (column == no_column) {
    if (lanes != 0) {
      frame->commands->add_mask({kind, term, {block_of(frame->first_slot) + block, lanes}});
    }
    return;
  }
  const Word* const slots =
      frame->tiles + (block * frame->layout->tile_words()) + (column * lanes_per_block);
  const auto for_each_target = [&](const auto& visit) {
    for_each_bit(lanes, [&](std::uint32_t lane) { visit(only(static_cast<Slot>(slots[lane]))); });
  };
  auto* const set = static_cast<BlockSet*>(frame->bindings[term]);
  if (kind != MaskCommand::touch) {
    for_each_target([&](BlockLanes target) { frame->commands->add_mask({kind, term, target}); });
  } else if (frame->concurrent) {
    for_each_target([&](BlockLanes target) { set->touch_shared(target); });
  } else {
    for_each_target([&](BlockLanes target) { set->touch(target); });
  }
}

double* reserve_records(Frame* frame, std::uint32_t term, std::uint32_t count) {
  return frame->commands->add_records(term, count);
}

}  // namespace precept
