#pragma once

#include <emscripten/val.h>

#include <memory>

#include "core/kernel/kernel.hpp"

namespace precept {

/// A kernel that hands each frame to JavaScript, on the main thread. `visitor` is a `FrameVisitor`
/// (js/engines/wasm/core/bindings.ts), whose methods must not throw: they are called beneath C++
/// frames.
std::unique_ptr<Kernel> make_js_kernel(emscripten::val visitor);

}  // namespace precept
