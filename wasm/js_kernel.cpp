#include "wasm/js_kernel.hpp"

#include <emscripten/bind.h>
#include <emscripten/emscripten.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "core/schedule/random.hpp"
#include "core/store/entity_id.hpp"
#include "wasm/boundary.hpp"

namespace precept {
namespace {

using emscripten::val;

constexpr std::uint32_t nanoseconds_per_visit = 200;

class JsKernel final : public Kernel {
 public:
  explicit JsKernel(val visitor) : visitor_(std::move(visitor)) {}

  KernelTraits prepare(std::span<const TermShape> terms, Visit /*visit*/) override {
    val shapes = val::array();
    for (const TermShape& term : terms) shapes.call<void>("push", to_js(term));
    visitor_.call<void>("prepare", shapes);
    return {.main_thread_only = true,
            .vectorised = false,
            .nanoseconds_per_block = nanoseconds_per_visit * lanes_per_block};
  }

  KernelStatus run(Frame& frame, std::uint32_t /*thread*/) override {
    return visitor_.call<KernelStatus>("run", address_of(&frame));
  }

 private:
  static val to_js(const TermShape& term) {
    val offsets = val::array();
    std::uint32_t row_bytes = 0;
    if (term.subject == Subject::component || term.subject == Subject::resource) {
      const Layout& layout = *term.layouts.front();
      for (const FieldLayout& field : layout.fields) offsets.call<void>("push", field.offset);
      row_bytes = layout.row_bytes;
    }
    val shape = val::object();
    shape.set("tracked", term.tracked);
    shape.set("offsets", offsets);
    shape.set("rowBytes", row_bytes);
    return shape;
  }

  val visitor_;
};

val kernel_abi() {
  val abi = val::object();
  const auto set = [&](const char* name, auto value) {
    abi.set(name, static_cast<std::int32_t>(value));
  };
  set("blocksPerPage", blocks_per_page);
  set("lanesPerBlock", lanes_per_block);
  set("frameMatches", offsetof(Frame, matches));
  set("frameBlocks", offsetof(Frame, blocks));
  set("frameBindings", offsetof(Frame, bindings));
  set("pageLanes", offsetof(Page, lanes));
  set("pageTouched", offsetof(Page, touched));
  set("pageRows", offsetof(Page, rows));
  set("cellRow", offsetof(Cell, row));
  set("cellPresent", offsetof(Cell, present));
  set("cellTouched", offsetof(Cell, touched));
  set("destroy", MaskCommand::destroy);
  set("remove", MaskCommand::remove);
  set("addTag", MaskCommand::add_tag);
  set("done", kernel_done);
  set("idle", kernel_idle);
  return abi;
}

constexpr std::uint32_t place_in_page(std::uint32_t block, std::uint32_t lane) {
  return (block * lanes_per_block) + lane;
}

}  // namespace

std::unique_ptr<Kernel> make_js_kernel(val visitor) {
  return std::make_unique<JsKernel>(std::move(visitor));
}

extern "C" {

EMSCRIPTEN_KEEPALIVE double precept_visit_entity(const Frame* frame, std::uint32_t block,
                                                 std::uint32_t lane) {
  const std::uint32_t place = place_in_page(block, lane);
  return static_cast<double>(make_id(frame->first_slot + place, frame->generations[place]));
}

EMSCRIPTEN_KEEPALIVE double precept_visit_random(const Frame* frame, std::uint32_t block,
                                                 std::uint32_t lane, std::uint32_t call) {
  const Slot slot = frame->first_slot + place_in_page(block, lane);
  return random_bits(frame->random_key, slot, call) * 0x1p-32;
}

EMSCRIPTEN_KEEPALIVE double precept_visit_issue(Frame* frame, std::uint32_t block,
                                                std::uint32_t lane, std::uint32_t term,
                                                std::uint32_t command) {
  return guarded([&] {
    issue(frame, command, term, block, bit(lane));
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_visit_record(Frame* frame, std::uint32_t block,
                                                 std::uint32_t lane, std::uint32_t term,
                                                 std::uint32_t index) {
  return guarded([&] {
    double* record = reserve_record(frame, term);
    record[record_slot] = frame->first_slot + place_in_page(block, lane);
    record[record_segment] = 0;
    record[record_index] = index;
    return address_of(record + record_header_size);
  });
}

}  // extern "C"

EMSCRIPTEN_BINDINGS(js_kernel) { emscripten::function("kernelAbi", &kernel_abi); }

}  // namespace precept
