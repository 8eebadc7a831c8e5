#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/codec/byte_writer.hpp"
#include "core/rollback/snapshot.hpp"
#include "core/store/aligned_bytes.hpp"
#include "core/world.hpp"
#include "wasm/boundary.hpp"
#include "wasm/compiled_kernel.hpp"
#include "wasm/memory_account.hpp"

namespace precept {

/// An id that JavaScript has given. A signed conversion is one instruction.
inline EntityId to_id(double id) { return static_cast<EntityId>(static_cast<std::int64_t>(id)); }

/// Reads the numbers of a request, one after another.
class RequestReader {
 public:
  explicit RequestReader(std::span<const double> request) : next_(request.data()) {}

  double number() { return *next_++; }
  std::uint32_t index() { return static_cast<std::uint32_t>(number()); }

  /// A length, then that many indices.
  void list(std::vector<std::uint32_t>& out) {
    out.resize(index());
    for (std::uint32_t& item : out) item = index();
  }

 private:
  const double* next_;
};

/// A world as JavaScript holds it. A call's lists travel as doubles: in through `request`, and out
/// through `reply`. js/engines/wasm/core/bindings.ts gives the format of each.
struct WorldHandle {
  WorldHandle(const WorldOptions& options, double max_bytes);
  WorldHandle(const WorldHandle&) = delete;
  WorldHandle& operator=(const WorldHandle&) = delete;
  ~WorldHandle();

  /// Runs a call from JavaScript, as `guarded` does, that `maxMemory` may refuse.
  template <class Call>
  double call_capped(const Call& work) noexcept {
    const AccountScope scope(account, Cap::enforced);
    // An earlier query's answer must not be the cause of a refusal.
    matches.trim();
    const double result = guarded(work);
    if (world.is_unsettled()) settle_past_cap();
    return result;
  }
  /// The same for one that reads or removes, and so must work in a full world too.
  template <class Call>
  double call(const Call& work) noexcept {
    const AccountScope scope(account, Cap::waived);
    return guarded(work);
  }

  /// Settles whatever `maxMemory` says, so that a full world has no field that names the dead.
  void settle_past_cap() noexcept;

  [[nodiscard]] const Layout& layout_of(ComponentId component) const {
    return world.store().component(component).definition.layout;
  }

  void begin_reply() { reply.assign(1, 0); }
  void reply_with(std::initializer_list<double> added);
  void reply_with(const Packed& list, std::size_t columns = 0);
  /// Returns the reply's address.
  double send_reply();

  MemoryAccount account;
  /// Engaged while the members below are constructed and destroyed.
  std::optional<AccountScope> lifetime_scope;

  Arenas arenas;
  World world;
  /// Moves only when JavaScript resizes it, and is not cleared then.
  std::span<double> request;
  AlignedBytes request_bytes;
  /// Its own length, then the values. Valid until the next call.
  std::vector<double> reply;
  /// A save on its way in or out. JavaScript empties it afterwards.
  ByteWriter scratch;
  /// A save that has been read, with the memory that it and its bytes take, until `scratch` is
  /// emptied.
  std::unique_ptr<Snapshot> read_save;
  double read_save_bytes = 0;
  /// The handles that the last `free_handles` freed.
  std::span<const Handle> freed;

  // Kept between calls so that small ones do not allocate.
  std::vector<std::uint32_t> numbers;
  Filter filter;
  Packed matches;
};

}  // namespace precept
