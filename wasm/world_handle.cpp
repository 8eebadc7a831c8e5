#include "wasm/world_handle.hpp"

#include <exception>

namespace precept {

WorldHandle::WorldHandle(const WorldOptions& options, double max_bytes)
    : account(max_bytes), lifetime_scope(std::in_place, account, Cap::waived), world(options) {
  if (!account.has_room(0)) {
    throw_error(ErrorCode::out_of_memory, "even an empty world needs more memory than maxMemory");
  }
  lifetime_scope.reset();
}

WorldHandle::~WorldHandle() { lifetime_scope.emplace(account, Cap::waived); }

void WorldHandle::settle_past_cap() noexcept {
  const AccountScope scope(account, Cap::waived);
  try {
    world.settle();
  } catch (const std::exception&) {
    // The module itself is full. The next call that needs it tries again.
    return;
  }
}

void WorldHandle::reply_with(std::initializer_list<double> added) {
  for (const double value : added) reply.push_back(value);
}

void WorldHandle::reply_with(const Packed& list, std::size_t columns) {
  const bool empty = list.size() == 0;
  reply_with({static_cast<double>(list.size()), empty ? 0 : address_of(list.ids().data())});
  for (std::uint32_t field = 0; field < columns; ++field) {
    reply.push_back(empty ? 0 : address_of(list.column(field)));
  }
}

double WorldHandle::send_reply() {
  reply.front() = static_cast<double>(reply.size() - 1);
  return address_of(reply.data());
}

}  // namespace precept
