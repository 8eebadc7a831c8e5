#include "wasm/boundary.hpp"

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <cstdint>
#include <exception>
#include <new>
#include <stdexcept>

#include "core/error.hpp"
#include "core/kernel/rule_failure.hpp"
#include "wasm/memory_account.hpp"

namespace precept {
namespace {

using emscripten::val;

struct KeptFailure {
  std::exception_ptr exception;
  Shortage shortage = Shortage::none;
};

/// Only the main thread calls in. Keeping the exception itself allocates nothing.
KeptFailure& kept_failure() {
  static KeptFailure failure;
  return failure;
}

const char* describe_shortage(const char* otherwise) {
  switch (kept_failure().shortage) {
    case Shortage::max_memory:
      return "the world needs more memory than its maxMemory";
    case Shortage::share:
      return "the world needs more WebAssembly memory than one world may take";
    case Shortage::exhausted:
      return "WebAssembly memory is exhausted";
    case Shortage::none:
      break;
  }
  return otherwise;
}

val describe(ErrorCode code, const char* message) {
  if (code == ErrorCode::out_of_memory) message = describe_shortage(message);
  val failure = val::object();
  failure.set("code", static_cast<std::uint32_t>(code));
  failure.set("message", val::u8string(message));
  return failure;
}

val last_failure() {
  try {
    std::rethrow_exception(kept_failure().exception);
  } catch (const RuleFailure& error) {
    val failure = describe(error.code(), error.what());
    failure.set("rule", error.rule());
    failure.set("status", error.status());
    return failure;
  } catch (const Error& error) {
    return describe(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return describe(ErrorCode::out_of_memory, "WebAssembly memory is exhausted");
  } catch (const std::length_error&) {
    return describe(ErrorCode::out_of_memory, "the request exceeds WebAssembly's address space");
  } catch (const std::exception& error) {
    return describe(ErrorCode::invalid_argument, error.what());
  }
}

}  // namespace

void record_failure() noexcept {
  kept_failure() = {std::current_exception(), AccountScope::last_shortage()};
}

EMSCRIPTEN_BINDINGS(boundary) { emscripten::function("lastFailure", &last_failure); }

}  // namespace precept
