#include "wasm/compiled_kernel.hpp"

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/compiler/compile.hpp"
#include "core/compiler/pushdown.hpp"
#include "core/error.hpp"
#include "wasm/boundary.hpp"
#include "wasm/shield.hpp"
#include "wasm/workers.hpp"

namespace precept {

using KernelEntry = KernelStatus (*)(Frame*);

// In link_kernel.js. Both act on the calling thread's function table.
extern "C" KernelEntry precept_link_kernel(const std::uint8_t* bytes, std::size_t size);
extern "C" void precept_unlink_kernel(KernelEntry entry);

namespace {

/// A kernel checks its indices and does not recurse, so it traps only if its one frame overflows
/// the stack. That of a kernel up to this size fits in what js/engines/wasm/core/stack-probe.ts has
/// found.
constexpr std::size_t most_unshielded_bytes = 1U << 14U;

/// One compilation. Function tables are per thread and a parked worker gets no messages, so the
/// bytes lie in memory and each thread instantiates them when it first needs them.
struct Build {
  compiler::Module module;
  compiler::Bytes bytes;
  std::array<KernelEntry, max_threads> entries{};
};

/// The builds that one thread has linked. No other thread can unlink them, so each drops those that
/// have ended whenever it links another.
class LinkedKernels {
 public:
  KernelEntry link(const std::shared_ptr<Build>& build) {
    drop_ended();
    const KernelEntry entry = precept_link_kernel(build->bytes.data(), build->bytes.size());
    if (entry == nullptr) {
      throw_error(ErrorCode::invalid_program, "the WebAssembly engine refused its kernel");
    }
    links_.emplace_back(build, entry);
    return entry;
  }

 private:
  void drop_ended() {
    std::erase_if(links_, [](const auto& link) {
      const bool ended = link.first.expired();
      if (ended) precept_unlink_kernel(link.second);
      return ended;
    });
  }

  std::vector<std::pair<std::weak_ptr<Build>, KernelEntry>> links_;
};

LinkedKernels& linked_kernels_of(std::uint32_t thread) {
  static std::array<LinkedKernels, max_threads> links;
  return links[thread];
}

class CompiledKernel final : public Kernel, KernelHost {
 public:
  CompiledKernel(compiler::Program program, compiler::Precision precision, KernelStatus fault_base,
                 Arenas* arenas, emscripten::val host)
      : program_(std::move(program)),
        precision_(precision),
        fault_base_(fault_base),
        arenas_(compiler::is_sequential(program_) ? arenas : nullptr),
        host_(std::move(host)) {}

  void narrow_uses(std::span<const TermShape> terms, std::span<TermUse> uses) const override {
    compiler::narrow_uses(program_, terms, uses);
  }

  [[nodiscard]] std::unique_ptr<Kernel> push_down(std::span<const TermShape> terms) const override {
    std::optional<compiler::Program> part = compiler::push_down(program_, terms, precision_);
    if (!part) return nullptr;
    return std::make_unique<CompiledKernel>(std::move(*part), compiler::Precision::exact,
                                            fault_base_, nullptr, emscripten::val::undefined());
  }

  KernelTraits prepare(const FrameLayout& layout, const FrameLayout* scattered) override {
    compiler::Compiled compiled =
        compiler::compile(std::exchange(program_, {}), layout, scattered, precision_);
    // Not `make_shared`: a link would keep the block, to be freed on another world's account.
    std::shared_ptr<Build> build = std::make_unique<Build>(std::move(compiled.module));
    build->bytes = build->module.encode(has_workers);
    build->entries[0] = linked_kernels_of(0).link(build);
    build_ = std::move(build);
    calls_host_ = compiled.traits.main_thread_only;
    return compiled.traits;
  }

  KernelStatus run(Frame& frame, std::uint32_t thread) override {
    KernelEntry& entry = build_->entries[thread];
    if (entry == nullptr) entry = linked_kernels_of(thread).link(build_);
    if (arenas_ != nullptr) {
      std::unique_ptr<Arena>& arena = (*arenas_)[thread];
      if (arena == nullptr) arena = std::make_unique<Arena>();
      use_scratch(arena.get(), calls_host_ ? this : nullptr);
    }
    // On a worker, a trap of any cause would hang the caller.
    const bool is_safe = thread == 0 && build_->bytes.size() <= most_unshielded_bytes;
    const KernelStatus status = is_safe ? entry(&frame) : shielded([&] { return entry(&frame); });
    // Nothing closes the kernel of a list's or a set's condition.
    if (calls_host_ && frame.layout->only_tests) close();
    return status > 0 ? status + fault_base_ : status;
  }

  KernelStatus close() override {
    if (calls_host_) host_.call<void>("finish");
    return kernel_done;
  }

 private:
  std::uint32_t answer(std::span<const double> numbers) override {
    const double handle = host_.call<double>("answer", address_of(numbers.data()), numbers.size());
    if (handle < 0) throw std::bad_alloc();
    return static_cast<std::uint32_t>(handle);
  }

  compiler::Program program_;
  compiler::Precision precision_;
  KernelStatus fault_base_;
  /// Null unless the program is sequential.
  Arenas* arenas_;
  emscripten::val host_;
  bool calls_host_ = false;
  std::shared_ptr<Build> build_;
};

}  // namespace

std::unique_ptr<Kernel> make_compiled_kernel(std::span<const double> program, bool fast,
                                             KernelStatus fault_base, Arenas& arenas,
                                             emscripten::val host) {
  return std::make_unique<CompiledKernel>(
      compiler::read_program(program),
      fast ? compiler::Precision::fast : compiler::Precision::exact, fault_base, &arenas,
      std::move(host));
}

}  // namespace precept
