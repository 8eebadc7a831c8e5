#pragma once

#include <emscripten/val.h>

#include <array>
#include <memory>
#include <span>

#include "core/kernel/kernel.hpp"
#include "core/kernel/scratch.hpp"
#include "core/threads/pool.hpp"

namespace precept {

/// A world's scratch memory, by thread. Each is made when first needed.
using Arenas = std::array<std::unique_ptr<Arena>, max_threads>;

/// A kernel that compiles the front end's `program` to WebAssembly, and links it into each thread
/// that runs it. `fault_base` is added to its faults. Throws `invalid_program`, here or from
/// `prepare`. `host` is a `KernelHost` (js/engines/wasm/core/bindings.ts), whose methods must not
/// throw.
std::unique_ptr<Kernel> make_compiled_kernel(std::span<const double> program, bool fast,
                                             KernelStatus fault_base, Arenas& arenas,
                                             emscripten::val host);

}  // namespace precept
