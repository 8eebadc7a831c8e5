#include "wasm/shield.hpp"

#include <emscripten/emscripten.h>
#include <emscripten/stack.h>

#include <array>
#include <cstdint>

#include "core/error.hpp"

namespace precept {

struct ShieldedCall {
  KernelStatus (*function)(const void*) = nullptr;
  const void* argument = nullptr;
  KernelStatus status = kernel_done;
};

extern "C" {

/// In shield.js.
bool precept_shield(ShieldedCall* call, std::uintptr_t stack, char* trap, std::size_t trap_size);

EMSCRIPTEN_KEEPALIVE void precept_run_shielded(ShieldedCall* call) {
  call->status = call->function(call->argument);
}

}  // extern "C"

KernelStatus call_shielded(KernelStatus (*function)(const void*), const void* argument) {
  ShieldedCall call{function, argument};
  std::array<char, 256> trap;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  if (precept_shield(&call, emscripten_stack_get_current(), trap.data(), trap.size())) {
    return call.status;
  }
  throw_error(ErrorCode::rule_failed, "it trapped with {}", trap.data());
}

}  // namespace precept
