#include "wasm/js_kernel.hpp"

#include <emscripten/bind.h>
#include <emscripten/emscripten.h>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/kernel/lookup.hpp"
#include "core/kernel/random.hpp"
#include "wasm/boundary.hpp"

namespace precept {

extern "C" {

/// In js_kernel.js.
KernelStatus precept_open_visitor(emscripten::EM_VAL visitor, Frame* frame);
KernelStatus precept_run_visitor(emscripten::EM_VAL visitor, Frame* frame);
KernelStatus precept_close_visitor(emscripten::EM_VAL visitor);

}  // extern "C"

namespace {

using emscripten::val;

constexpr std::uint32_t nanoseconds_per_visit = 200;

val to_js(const TermShape& term) {
  val widths = val::array();
  val offsets = val::array();
  for (const Layout* layout : term.layouts) {
    widths.call<void>("push", static_cast<std::uint32_t>(layout->fields.size()));
  }
  if (!term.layouts.empty()) {
    for (const FieldLayout& field : term.layouts[0]->fields)
      offsets.call<void>("push", field.offset);
  }
  val shape = val::object();
  shape.set("holding", static_cast<std::uint32_t>(term.holding));
  shape.set("column", term.column);
  shape.set("slotColumn", term.slot_column);
  shape.set("recordOffset", term.record_offset);
  shape.set("recordWidth", term.record_width);
  shape.set("recordsPresence", term.records_presence);
  shape.set("widths", widths);
  shape.set("offsets", offsets);
  shape.set("rowBytes", term.layouts.empty() ? 0 : term.layouts[0]->row_bytes);
  return shape;
}

val to_js(const FrameLayout& layout) {
  val shapes = val::array();
  for (const TermShape& term : layout.terms) shapes.call<void>("push", to_js(term));
  val described = val::object();
  described.set("shapes", shapes);
  described.set("columns", layout.columns);
  described.set("commits", layout.visit == Visit::immediate);
  return described;
}

class JsKernel final : public Kernel {
 public:
  explicit JsKernel(val visitor)
      : visitor_(std::move(visitor)), opens_(visitor_["opens"].isTrue()) {}

  KernelTraits prepare(const FrameLayout& layout, const FrameLayout* /*scattered*/) override {
    constexpr std::uint32_t nanoseconds = nanoseconds_per_visit * lanes_per_block;
    KernelTraits traits{.main_thread_only = true, .nanoseconds_per_block = nanoseconds};
    const auto inputs = visitor_.call<val>("prepare", to_js(layout));
    if (!inputs.isUndefined()) {
      traits.pure_condition = true;
      traits.condition_terms = emscripten::vecFromJSArray<std::uint32_t>(inputs);
    }
    if (visitor_["hasCondition"].isTrue()) traits.condition_nanoseconds_per_block = nanoseconds / 2;
    return traits;
  }

  KernelStatus run(Frame& frame, std::uint32_t /*thread*/) override {
    return precept_run_visitor(visitor_.as_handle(), &frame);
  }

  KernelStatus open(Frame& frame) override {
    return opens_ ? precept_open_visitor(visitor_.as_handle(), &frame) : kernel_done;
  }

  KernelStatus close() override {
    return opens_ ? precept_close_visitor(visitor_.as_handle()) : kernel_done;
  }

  KernelStatus combine(Frame& frame, std::vector<std::uint32_t>& members) override {
    const val chosen = val::array();
    const auto status =
        visitor_.call<KernelStatus>("combine", address_of(&frame), to_js(*frame.layout), chosen);
    for (const auto member : emscripten::vecFromJSArray<std::uint32_t>(chosen)) {
      members.push_back(member);
    }
    return status;
  }

 private:
  val visitor_;
  bool opens_;
};

val kernel_abi() {
  val abi = val::object();
  const auto set = [&](const char* name, std::int32_t value) { abi.set(name, value); };
#define ABI(name, value) set(#name, static_cast<std::int32_t>(value));
#include "wasm/kernel_abi.def"
#undef ABI
  return abi;
}

}  // namespace

std::unique_ptr<Kernel> make_js_kernel(val visitor) {
  return std::make_unique<JsKernel>(std::move(visitor));
}

extern "C" {

EMSCRIPTEN_KEEPALIVE double precept_visit_entity(const Frame* frame, std::uint32_t place,
                                                 std::uint32_t term) {
  return frame->id(term, place);
}

EMSCRIPTEN_KEEPALIVE double precept_visit_locate(const Frame* frame, std::uint32_t term,
                                                 double id) {
  return locate(frame, term, id);
}

EMSCRIPTEN_KEEPALIVE double precept_visit_key(const Frame* frame, std::uint32_t place) {
  return frame->key(place);
}

EMSCRIPTEN_KEEPALIVE double precept_visit_random(const Frame* frame, std::uint32_t place,
                                                 std::uint32_t call) {
  return random_bits(frame->random_key, frame->stream(place), call) * 0x1p-32;
}

EMSCRIPTEN_KEEPALIVE double precept_visit_commit(Frame* frame, std::uint32_t place) {
  return guarded([&] {
    commit_visit(frame, place);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_visit_issue(Frame* frame, std::uint32_t place,
                                                std::uint32_t term, std::uint32_t command) {
  return guarded([&] {
    issue(frame, command, term, place / lanes_per_block, bit(place % lanes_per_block));
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_visit_record(Frame* frame, std::uint32_t place,
                                                 std::uint32_t term, std::uint32_t index) {
  return guarded([&] {
    double* record = reserve_records(frame, term);
    record[record_key] = frame->key(place);
    record[record_segment] = 0;
    record[record_index] = index;
    return address_of(record + record_header_size);
  });
}

}  // extern "C"

EMSCRIPTEN_BINDINGS(js_kernel) { emscripten::function("kernelAbi", &kernel_abi); }

}  // namespace precept
