#include "wasm/cpp/guarded_kernel.hpp"

#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "core/rules/loop_budget.hpp"
#include "wasm/shield.hpp"

constinit thread_local std::uint64_t precept_passes_left =
    std::numeric_limits<std::uint64_t>::max();

namespace precept {
namespace {

class GuardedKernel final : public Kernel {
 public:
  explicit GuardedKernel(std::unique_ptr<Kernel> kernel) : kernel_(std::move(kernel)) {}

  void narrow_uses(std::span<const TermShape> terms, std::span<TermUse> uses) const override {
    kernel_->narrow_uses(terms, uses);
  }

  KernelTraits prepare(const FrameLayout& layout, const FrameLayout* scattered) override {
    return kernel_->prepare(layout, scattered);
  }

  // The budget must end with the call. The linker keeps one copy of each template, so the engine
  // may be using one whose loops count.
  KernelStatus run(Frame& frame, std::uint32_t thread) override {
    const std::uint64_t outside = precept_passes_left;
    try {
      const KernelStatus status = shielded([&] { return kernel_->run(frame, thread); });
      precept_passes_left = outside;
      return status;
    } catch (...) {
      if (std::exchange(precept_passes_left, outside) != 0) throw;
      throw_error(ErrorCode::loop_budget, "it ran {} passes of its loops in 64 visits or fewer",
                  detail::cpp_loop_budget);
    }
  }

 private:
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace

std::unique_ptr<Kernel> guard(std::unique_ptr<Kernel> kernel) {
  return std::make_unique<GuardedKernel>(std::move(kernel));
}

}  // namespace precept
