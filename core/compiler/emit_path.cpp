#include "core/compiler/emit_path.hpp"

#include <cstddef>

#include "core/compiler/emit_lines.hpp"

namespace precept::compiler {
namespace {

/// A full block's groups are unrolled until a pass of the loop costs this much.
constexpr std::uint32_t unrolled_cost = 128;
/// The cost of finding whether a store is a change.
constexpr std::uint32_t tracking_cost = 12;
/// A block with this many matches has one in nearly every group of four.
constexpr std::uint32_t dense_matches = 22;
/// A kernel up to this cost has a second loop, which takes all of a dense block's groups in turn.
constexpr std::uint32_t most_cost_for_dense = 160;
/// Costlier records would make a block's room large.
constexpr std::uint32_t most_cost_of_block_room = 200;

class PathEmitter {
 public:
  PathEmitter(const Steps& steps, const Listing& listing, const Target& target, Module& module)
      : group_(target),
        code_(group_.code),
        module_(module),
        lines_(group_, steps, listing, module),
        cost_(listing.cost) {
    for (const StepId id : listing.steps) {
      declare_locals(steps[id]);
      if (steps[id].kind == Kind::store && target.tracks) cost_ += tracking_cost;
    }
    if (target.phase == Phase::body && target.path == Path::scalar) declare_rooms(steps, listing);
  }

  void emit(std::span<const Version> versions = {}) {
    versions_ = versions;
    for (const Version& version : versions) {
      for (const StepId id : version.sequence.steps) declare_locals(version.steps[id]);
      cost_ = most_cost_for_dense + 1;
    }
    const Local blocks = code_.new_local(ValueType::i64);
    push_own_blocks();
    code_.tee(blocks).op(Plain::i64_eqz).open(Plain::if_then);
    code_.i32(kernel_done).op(Plain::leave).end();
    if (!group_.counted_lists.empty()) leave_unless_lengths_suit();
    bind_terms();
    lines_.emit_scope(frame_scope);
    lines_.folds().start();

    code_.open(Plain::loop).get(blocks).op(Plain::i64_ctz).op(Plain::i32_wrap).set(group_.block);
    begin_block();
    if (group_.path == Path::full || group_.path == Path::bytes) {
      walk_all_lanes(lanes_per_block);
    } else if (cost_ <= most_cost_for_dense && !commits_ && group_.path != Path::gathered) {
      const bool masks = group_.path == Path::masked;
      push_block_matches();
      code_.op(Plain::i64_popcnt).op(Plain::i32_wrap).i32(masks ? dense_matches : lanes_per_block);
      code_.op(Plain::i32_lt_u).open(Plain::if_then);
      walk_matches();
      code_.op(Plain::otherwise);
      walk_all_lanes(4 * group_.width());
      code_.end();
    } else {
      walk_matches();
    }
    end_block();
    lines_.update_branch_profiles();
    push_without_lowest_bit(blocks);
    repeat_while_any(blocks);
    lines_.folds().finish();
    PathUse use{group_.phase, group_.layout.kind, std::nullopt};
    if (group_.is_split_by_tracking) use.tracks = group_.tracks;
    module_.add_path(use, code_.i32(kernel_done));
  }

 private:
  void declare_locals(const Step& step) {
    const auto word = [&] { return code_.new_local(ValueType::i32); };
    const auto declare = [&](std::map<std::uint32_t, Local>& locals) {
      if (!locals.contains(step.term)) locals[step.term] = word();
    };
    const bool accesses = step.kind == Kind::load || step.kind == Kind::store ||
                          step.kind == Kind::fold || step.kind == Kind::generation;
    const bool in_column = accesses && group_.in_column(step.term);
    const bool uses_row = accesses && !in_column && step.kind != Kind::generation;
    const bool uses_list = step.kind == Kind::member || step.kind == Kind::length ||
                           (step.kind == Kind::loop && step.code != 0);
    if (uses_row || (in_column && group_.width() == 1)) declare(group_.rows);
    if (uses_row || uses_list || step.kind == Kind::present || step.kind == Kind::set_present) {
      declare(group_.bindings);
    }
    if (uses_list && !group_.lists.contains(step.term)) {
      group_.lists[step.term] = {word(), word(), word()};
    }
    const bool tracks = step.kind == Kind::store && group_.tracks;
    if (tracks) declare(group_.tracked);
    const bool commands = step.kind == Kind::command ||
                          (step.kind == Kind::record && group_.commits_records(step.term));
    const bool commits = commands && group_.layout.visit == Visit::immediate;
    const bool tallies = (tracks && !group_.in_cell(step.term)) || step.kind == Kind::keep ||
                         (step.kind == Kind::command && !commits);
    if (tallies && !group_.tallies.contains(TallyKey::of(step))) {
      group_.tallies[TallyKey::of(step)] = code_.new_local(ValueType::i64);
    }
    commits_ = commits_ || commits;
    spends_ = spends_ || step.kind == Kind::spend;
  }

  /// Every match of a body is likely to write its records. With room for a block's, the loop over
  /// the matches has no call in it, and V8 keeps its values in registers.
  void declare_rooms(const Steps& steps, const Listing& listing) {
    if (listing.lines.size() > visit_scope + 1 || listing.record_cost > most_cost_of_block_room)
      return;
    for (const StepId id : listing.steps) {
      if (steps[id].kind != Kind::record) continue;
      BlockRoom& room = group_.rooms[steps[id].term];
      if (room.records_per_visit++ == 0) room.next = code_.new_local(ValueType::i32);
    }
  }

  void push_own_blocks() {
    const auto push = [&](std::size_t offset) {
      code_.get(Group::frame).access(Plain::i64_load, offset);
    };
    push(group_.path == Path::full ? offsetof(Frame, full_blocks) : offsetof(Frame, blocks));
    if (group_.path != Path::masked || group_.takes_all_blocks) return;
    push(offsetof(Frame, full_blocks));
    code_.op(Plain::i64_xor);
  }

  void leave_unless_lengths_suit() {
    code_.i32(1);
    for (const std::uint32_t list : group_.counted_lists) {
      code_.get(Group::frame).access(Plain::i32_load, offsetof(Frame, bindings));
      code_.access(Plain::i32_load, list * sizeof(void*));
      code_.access(Plain::i32_load, offsetof(ListView, length));
      code_.i32(1).op(Plain::i32_eq).op(Plain::i32_and);
    }
    if (group_.for_lone_members) code_.op(Plain::i32_eqz);
    code_.open(Plain::if_then).i32(kernel_done).op(Plain::leave).end();
  }

  void bind_terms() {
    for (const auto& [term, binding] : group_.bindings) {
      code_.get(Group::frame).access(Plain::i32_load, offsetof(Frame, bindings));
      code_.access(Plain::i32_load, term * sizeof(void*)).set(binding);
    }
    for (const auto& [term, tracked] : group_.tracked) {
      code_.get(Group::frame).access(Plain::i32_load, offsetof(Frame, tracked));
      code_.access(Plain::i32_load8_u, term).set(tracked);
    }
    for (const auto& [term, row] : group_.rows) {
      if (!group_.in_cell(term)) continue;
      code_.get(group_.bindings.at(term)).access(Plain::i32_load, offsetof(Cell, row)).set(row);
    }
    for (const auto& [term, list] : group_.lists) {
      const Local view = group_.bindings.at(term);
      code_.get(view).access(Plain::i32_load, offsetof(ListView, records)).set(list.records);
      code_.get(view).access(Plain::i32_load, offsetof(ListView, order)).set(list.order);
      code_.get(view).access(Plain::i32_load, offsetof(ListView, length)).set(list.length);
    }
  }

  void begin_block() {
    for (const auto& [term, row] : group_.rows) {
      if (group_.terms[term].holding != Holding::page) continue;
      group_.block_element(group_.bindings.at(term), sizeof(void*));
      code_.access(Plain::i32_load, offsetof(Page, rows)).set(row);
    }
    for (const auto& [key, tally] : group_.tallies) code_.i64(0).set(tally);
    for (const auto& [term, room] : group_.rooms) {
      lines_.memory().reserve(term, room.records_per_visit * lanes_per_block, room.next);
    }
    if (group_.layout.columns == 0) return;
    code_.get(Group::frame).access(Plain::i32_load, offsetof(Frame, tiles)).set(tile_);
    group_.block_element(tile_, group_.layout.tile_words() * sizeof(Word)).set(tile_);
  }

  void end_block() {
    for (const auto& [term, room] : group_.rooms) lines_.memory().give_back_room(term, room.next);
    const Local marks = code_.new_local(ValueType::i32);
    for (const auto& [key, tally] : group_.tallies) {
      const auto& [kind, term, command] = key;
      if (kind == Kind::keep) {
        group_.block_element(Group::frame, sizeof(LaneMask));
        push_block_matches();
        code_.get(tally).op(Plain::i64_and);
        code_.access(Plain::i64_store, offsetof(Frame, matches));
        continue;
      }
      const bool has_room = kind == Kind::command && group_.terms[term].slot_column == no_column;
      if (has_room) open_unless_entered(key, tally, marks);
      code_.get(tally).i64(0).op(Plain::i64_ne).open(Plain::if_then);
      if (kind == Kind::command || group_.in_column(term)) {
        code_.get(Group::frame);
        code_.i32(kind == Kind::command ? command : static_cast<std::uint8_t>(MaskCommand::touch));
        code_.i32(term).get(group_.block).get(tally);
        code_.op(Plain::call, module_.import(&issue, Signature::issue));
      } else {
        group_.block_element(group_.bindings.at(term), sizeof(LaneMask)).tee(marks).get(marks);
        code_.access(Plain::i64_load, offsetof(Page, touched)).get(tally).op(Plain::i64_or);
        code_.access(Plain::i64_store, offsetof(Page, touched));
      }
      code_.end();
      if (has_room) code_.end();
    }
  }

  /// Writes a command's `MaskEntry` if there is room, and opens the arm for when there is none.
  /// Which blocks have a command cannot be predicted, so an empty entry is written and then reused.
  void open_unless_entered(const TallyKey& key, Local tally, Local entry) {
    const auto room = [&]() -> Assembler& {
      return code_.get(Group::frame).access(Plain::i32_load, offsetof(Frame, masks));
    };
    room().access(Plain::i32_load, offsetof(MaskRoom, next)).tee(entry);
    room().access(Plain::i32_load, offsetof(MaskRoom, end)).op(Plain::i32_ne).open(Plain::if_then);
    static_assert(offsetof(MaskEntry, command) == 0 && offsetof(MaskEntry, term) == 4);
    code_.get(entry).i64(key.command | (std::int64_t{key.term} << 32U)).access(Plain::i64_store, 0);
    code_.get(entry).get(Group::frame).access(Plain::i32_load, offsetof(Frame, first_slot));
    code_.i32(lanes_per_block).op(Plain::i32_div_s).get(group_.block).op(Plain::i32_add);
    code_.access(Plain::i32_store, offsetof(MaskEntry, target.block));
    code_.get(entry).get(tally).access(Plain::i64_store, offsetof(MaskEntry, target.lanes));
    room().get(tally).i64(0).op(Plain::i64_ne).i32(sizeof(MaskEntry)).op(Plain::i32_mul);
    code_.get(entry).op(Plain::i32_add).access(Plain::i32_store, offsetof(MaskRoom, next));
    code_.op(Plain::otherwise);
  }

  /// Reads the words of the group's tuples that are kept in locals.
  void bind_tuple() {
    code_.get(group_.lane).i32(sizeof(Word)).op(Plain::i32_mul).get(tile_).op(Plain::i32_add);
    code_.set(group_.tuple);
    for (const auto& [term, row] : group_.rows) {
      if (group_.in_column(term)) group_.word(group_.terms[term].column).set(row);
    }
    for (const auto& [term, list] : group_.lists) {
      if (group_.terms[term].holding != Holding::narrowed_list) continue;
      group_.word(group_.terms[term].column).set(list.order);
      group_.word(group_.terms[term].column + 1).set(list.length);
    }
  }

  void visit_group() {
    if (spends_ && versions_.empty()) code_.splat(0).set(group_.passes);
    if (group_.layout.columns != 0) bind_tuple();
    if (versions_.empty()) return lines_.emit_scope(visit_scope);
    code_.open(Plain::block);
    for (const Version& version : versions_) {
      SequenceEmitter emitter(group_, version, module_);
      code_.open(Plain::block);
      emitter.emit();
      code_.op(Plain::branch, 1).end();
      emitter.drop_records();
    }
    code_.end();
  }

  /// If the visit has given a command, has that carried out, and finds the matches after it anew.
  void commit(Local rest) {
    code_.get(group_.uncommitted).open(Plain::if_then).i32(0).set(group_.uncommitted);
    code_.get(Group::frame);
    group_.place().op(Plain::call, module_.import(&commit_visit, Signature::commit_visit));
    push_block_matches();
    code_.i64(-2).get(group_.lane).op(Plain::i64_extend_u).op(Plain::i64_shl);
    code_.op(Plain::i64_and).set(rest).end();
  }

  void push_block_matches() {
    group_.block_element(Group::frame, sizeof(LaneMask));
    code_.access(Plain::i64_load, offsetof(Frame, matches));
  }

  void walk_all_lanes(std::uint32_t longest_stride) {
    std::uint32_t stride = group_.width();
    while (stride < longest_stride && cost_ * stride / group_.width() < unrolled_cost) stride *= 2;
    code_.i32(0).set(group_.lane);
    if (stride < lanes_per_block) code_.open(Plain::loop);
    if (group_.path == Path::masked) {
      push_block_matches();
      take_matches_from_lane();
    }
    for (group_.lane_offset = 0; group_.lane_offset < stride;
         group_.lane_offset += group_.width()) {
      visit_group();
    }
    if (stride == lanes_per_block) return;
    code_.get(group_.lane).i32(stride).op(Plain::i32_add).tee(group_.lane);
    code_.i32(lanes_per_block).op(Plain::i32_ne).op(Plain::branch_if, 0).end();
  }

  /// With a block's mask on the stack.
  void take_matches_from_lane() {
    code_.get(group_.lane).op(Plain::i64_extend_u).op(Plain::i64_shr_u);
    code_.op(Plain::i32_wrap).set(group_.matches);
  }

  void walk_matches() {
    const Local rest = code_.new_local(ValueType::i64);
    push_block_matches();
    code_.set(rest);
    code_.open(Plain::loop).get(rest).op(Plain::i64_ctz).op(Plain::i32_wrap);
    code_.i32(lanes_per_block - group_.width()).op(Plain::i32_and).set(group_.lane);
    if (group_.path == Path::scalar) {
      visit_group();
      push_without_lowest_bit(rest);
      if (commits_) {
        code_.set(rest);
        commit(rest);
        code_.get(rest);
      }
    } else {
      code_.get(rest);
      take_matches_from_lane();
      visit_group();
      code_.i64(-16).get(group_.lane).op(Plain::i64_extend_u).op(Plain::i64_shl);
      code_.get(rest).op(Plain::i64_and);
    }
    repeat_while_any(rest);
  }

  void push_without_lowest_bit(Local mask) {
    code_.get(mask).get(mask).i64(1).op(Plain::i64_sub).op(Plain::i64_and);
  }

  /// Closes a loop, with the mask's new value on the stack.
  void repeat_while_any(Local mask) {
    code_.tee(mask).i64(0).op(Plain::i64_ne).op(Plain::branch_if, 0).end();
  }

  Group group_;
  Assembler& code_;
  Module& module_;
  LineEmitter lines_;
  std::size_t cost_;
  std::span<const Version> versions_;
  /// The address of the block's tile.
  Local tile_ = code_.new_local(ValueType::i32);
  bool commits_ = false;
  bool spends_ = false;
};

}  // namespace

void emit_path(const Steps& steps, const Listing& listing, const Target& target, Module& module) {
  PathEmitter(steps, listing, target, module).emit();
}

void emit_path(std::span<const Version> versions, const Target& target, Module& module) {
  const Listing no_lines{.lines = {{}, {}}};
  PathEmitter(versions[0].steps, no_lines, target, module).emit(versions);
}

}  // namespace precept::compiler
