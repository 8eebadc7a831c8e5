#pragma once

// What a kernel sees of the world during one call, and the calls that it makes back.

#include <array>
#include <cstdint>
#include <vector>

#include "core/kernel/term.hpp"
#include "core/store/lanes.hpp"
#include "core/store/layout.hpp"
#include "core/store/page.hpp"

namespace precept {

class CommandBuffer;
class Handles;
struct Frame;

/// What the lanes of a frame stand for.
enum class FrameKind : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/kernel/frame_kinds.def"
#undef ENUMERATOR
};

/// What one visit of a rule can see of another, and so in what order they must be made.
enum class Visit : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/kernel/visits.def"
#undef ENUMERATOR
};

/// Which of a rule's functions a frame is for.
enum class Phase : std::uint8_t {
  whole,
  /// Only the condition: the kernel clears the lanes of `Frame::matches` in which it fails, and
  /// may return `kernel_idle` instead if it fails in all.
  condition,
  /// Only the body: the condition is known to hold.
  body,
};

/// One lane's entry in a column: an address, a slot or a count.
using Word = std::uintptr_t;
inline constexpr std::uint32_t no_column = 0xFFFFFFFF;

/// An entity's place in a component, as a column holds it: the row plus this many bytes for each
/// lane. Adding a 32-bit field's offset then gives that field's address.
inline constexpr std::uint32_t bytes_per_addressed_lane = 4;
/// In place of such an address, where there is no value. In WebAssembly it is safe to read from.
inline constexpr Word absent_address = lanes_per_block * bytes_per_addressed_lane;

/// Where a kernel finds a term.
enum class Holding : std::uint8_t {
  /// Nowhere; or for an `entity` term on a page, in the frame's own slots.
  unbound,
  /// Its binding is a `Page`.
  page,
  /// Its binding is a resource's `Cell`, with a row even while absent. Setting `present` after
  /// writing every field adds the value, and clearing it removes it.
  cell,
  /// Its column has an address or `absent_address`, and its slot column has the entity. The
  /// address of an `entity` term is that of the slot's generation. That of a `follow` tells only
  /// whether there is a target; if not, the terms in it are absent and take no commands.
  column,
  /// It is a `lookup` or is in one, and is found by an id: see core/kernel/lookup.hpp.
  lookup,
  /// Its binding is a `ListView`, shared by a list term and all of the terms in it.
  list,
  /// As `list`, but each visit has its own `order` in the column, and `length` in the next.
  narrowed_list,
  /// Its column has the address of one member of a list.
  member,
};

/// Whether the term is read from a list's snapshot, and not from the store.
constexpr bool is_snapshot(Holding holding) { return holding >= Holding::list; }

/// A list's members as they were when the rule started. Member `i` is the run of doubles that
/// begins at `records + order[i] * record_width`. Even an empty list has a readable member 0.
struct ListView {
  const double* records = nullptr;
  const std::uint32_t* order = nullptr;
  std::uint32_t length = 0;
};

struct TermShape {
  Subject subject = Subject::component;
  bool optional = false;
  /// One for each of the term's definitions; they outlive the kernel.
  std::vector<const Layout*> layouts = {};
  Access access = Access::read;
  Holding holding = Holding::unbound;
  std::uint32_t parent = no_term;
  /// In a snapshot: where in a member's doubles the term's fields start, and how many doubles a
  /// member has. A term that only filters takes up none.
  std::uint32_t record_offset = 0;
  std::uint32_t record_width = 0;
  /// Whether the double before its fields is 1 or 0, for present or absent. If not, every member
  /// has it.
  bool records_presence = false;
  std::uint32_t column = no_column;
  std::uint32_t slot_column = no_column;
};

/// How a kernel's frames are laid out. It is fixed when the kernel is prepared.
struct FrameLayout {
  std::vector<TermShape> terms;
  FrameKind kind = FrameKind::page;
  Visit visit = Visit::independent;
  /// Whether every frame is for `Phase::condition`, as those of a list's or a set's `when` are.
  bool only_tests = false;
  /// Each block of a frame has a tile: this many columns, of a word for each lane.
  std::uint32_t columns = 0;
  /// For tuples: the columns of `Frame::key` and `Frame::stream`, if the rule has a use for them.
  std::uint32_t key_column = no_column;
  std::uint32_t stream_column = no_column;

  [[nodiscard]] std::uint32_t tile_words() const { return columns * lanes_per_block; }
};

/// Carries out a visit's commands at once: see `Visit::immediate`.
class Committer {
 public:
  virtual void commit(Frame& frame, std::uint32_t place) = 0;

 protected:
  ~Committer() = default;
};

/// Where a term's next record goes. A kernel may write records up to `end` and move `next` past
/// them; for more room it calls `reserve_records`, and may then give back what it has not used.
struct RecordRoom {
  double* next = nullptr;
  double* end = nullptr;
};

/// What a kernel does to a term in many lanes at a time. `touch` marks the term, which is in a
/// column, as updated.
enum class MaskCommand : std::uint8_t { destroy, remove, add_tag, touch };

struct MaskEntry {
  MaskCommand command = MaskCommand::destroy;
  std::uint32_t term = 0;
  BlockLanes target;
};

/// On a page, a kernel may write entries up to `end` and move `next` past them, in place of
/// `issue`.
struct MaskRoom {
  MaskEntry* next = nullptr;
  MaskEntry* end = nullptr;
};

/// Up to 4,096 matches, as 64 blocks of 64 lanes. A match's **place** is `64 * block + lane`.
/// Tuples take the first places, and the last one is repeated to fill its group of four lanes.
struct Frame {
  /// Meaningful only for the blocks in `blocks`.
  std::array<LaneMask, blocks_per_page> matches{};
  /// The blocks with at least one match.
  BlockMask blocks = 0;
  /// On a page, those of `blocks` in which every lane matches.
  BlockMask full_blocks = 0;
  /// Where a kernel may put a value that a lane is not to store.
  double sink = 0;
  const FrameLayout* layout = nullptr;
  /// By term, as its `Holding` says. A component with no page here is bound to an empty one, and
  /// one in a column to its `BlockSet`.
  void* const* bindings = nullptr;
  /// The tiles of its blocks, end to end.
  Word* tiles = nullptr;
  /// By term: not 0 if updates that alter a value must be marked, in `Page::touched`, in
  /// `Cell::touched` or by `MaskCommand::touch`. Storing a NaN over a NaN alters nothing.
  const std::uint8_t* tracked = nullptr;
  /// On a page: the generations of its slots, and its first slot.
  const std::uint32_t* generations = nullptr;
  Slot first_slot = 0;
  CommandBuffer* commands = nullptr;
  /// By term: where its next record goes in `commands`.
  RecordRoom* rooms = nullptr;
  MaskRoom* masks = nullptr;
  Committer* committer = nullptr;
  /// The world's strings and lists.
  Handles* handles = nullptr;
  /// `Handles::directory`, with every list that the frame's visits can meet.
  const Word* lists = nullptr;
  /// How many lists this call of the kernel has made.
  std::uint32_t lists_made = 0;
  /// The same for every frame of one run of a rule: see `random_bits`.
  std::array<std::uint32_t, 2> random_key{};
  Phase phase = Phase::whole;
  FrameKind kind = FrameKind::page;
  /// Whether any term is `tracked`.
  bool tracks = false;
  /// Whether other threads are running frames of the same rule.
  bool concurrent = false;

  [[nodiscard]] Word word(std::uint32_t column, std::uint32_t place) const {
    return tiles[(place / lanes_per_block * layout->tile_words()) + (column * lanes_per_block) +
                 (place % lanes_per_block)];
  }
  /// What orders a visit's records. It is below 2^30.
  [[nodiscard]] std::uint32_t key(std::uint32_t place) const {
    return number(layout->key_column, place);
  }
  /// What stands for the visit in `random_bits`.
  [[nodiscard]] std::uint32_t stream(std::uint32_t place) const {
    return number(layout->stream_column, place);
  }
  /// The entity that a term in a page or a column is about.
  [[nodiscard]] Slot slot(std::uint32_t term, std::uint32_t place) const {
    return number(layout->terms[term].slot_column, place);
  }
  /// The row of a term in a column, which must be present.
  [[nodiscard]] std::byte* row(std::uint32_t term, std::uint32_t place) const {
    const Word lane = slot(term, place) % lanes_per_block;
    return reinterpret_cast<std::byte*>(word(layout->terms[term].column, place) -
                                        (lane * bytes_per_addressed_lane));
  }
  /// The id that an `entity` term in a page or a column gives.
  [[nodiscard]] double id(std::uint32_t term, std::uint32_t place) const;
  /// A term in a snapshot, however it is held.
  [[nodiscard]] ListView list(std::uint32_t term, std::uint32_t place) const;

 private:
  [[nodiscard]] std::uint32_t number(std::uint32_t column, std::uint32_t place) const {
    return column == no_column ? first_slot + place
                               : static_cast<std::uint32_t>(word(column, place));
  }
};

/// Gives `command` to `lanes` of the frame's `block`.
void issue(Frame* frame, std::uint32_t command, std::uint32_t term, std::uint32_t block,
           LaneMask lanes);

/// A record adds a component that has fields, spawns an entity or emits an event's record. It is a
/// run of doubles: this header, then for each of the term's definitions 1 or 0 (present or left
/// out) and its fields. Records may be written in any order. They take effect by term, key,
/// segment and index, and one with a negative index cancels its key's whole segment. An event's
/// fields must be numbers that their storage can hold; other fields are converted as they are
/// stored.
enum RecordHeader : std::uint8_t { record_key, record_segment, record_index, record_header_size };

/// A `lookup`'s record has these after its header, and is for the term in it with that number. The
/// records with one segment and index make one command, and take effect in the order written.
enum LookupRecord : std::uint8_t {
  lookup_id = record_header_size,
  lookup_term,
  /// The field that is to have the value, or one of the two below.
  lookup_field,
  lookup_value,
  lookup_record_size,
};
/// Adds the component with its defaults, unless it is there.
inline constexpr std::int32_t lookup_adds = -1;
/// Removes the component, or destroys the entity.
inline constexpr std::int32_t lookup_removes = -2;

/// The doubles in each of the term's records.
inline std::size_t command_record_width(const TermShape& term) {
  if (term.subject == Subject::lookup) return lookup_record_size;
  std::size_t width = record_header_size;
  for (const Layout* layout : term.layouts) width += 1 + layout->fields.size();
  return width;
}

/// Room for records of `term`, end to end, valid until the next call with this frame.
double* reserve_records(Frame* frame, std::uint32_t term, std::uint32_t count = 1);

/// See `Visit::immediate`. It may change the matches and the words of later places.
void commit_visit(Frame* frame, std::uint32_t place);

inline constexpr std::uint32_t max_spawn_terms = 64;
inline constexpr std::uint32_t max_pending_index = 1U << 17U;

/// What stands in an entity field, until the rule ends, for the new entity number `index` that the
/// visit with `key` makes through the rule's `spawns` term number `ordinal` (counting only those).
/// It then becomes that entity's id, or none if there is no such entity.
constexpr double pending_id(std::uint32_t key, std::uint32_t ordinal, std::uint32_t index) {
  return -1 -
         ((((static_cast<double>(key) * max_spawn_terms) + ordinal) * max_pending_index) + index);
}

}  // namespace precept
