#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/commands/command_buffer.hpp"
#include "core/query/join.hpp"
#include "core/schedule/kernel.hpp"
#include "core/schedule/rule_failure.hpp"
#include "core/store/store.hpp"

namespace precept {

/// A rule in one world: its terms resolved against the store, and the state of its current run.
struct Rule {
  /// Where a term's entry in `Frame::bindings` comes from; at most one is set.
  struct Binding {
    BlockSet* set = nullptr;
    Resource* resource = nullptr;
  };

  /// Checks the terms and prepares the kernel.
  Rule(RuleId rule_id, std::string rule_name, std::vector<Term> query,
       std::unique_ptr<Kernel> rule_kernel, Store& store, std::uint32_t threads);

  /// Prepares the kernel again if what it writes has become watched or unwatched.
  void update_tracking();
  /// Whether every resource that it needs is present, and every one that it excludes absent.
  [[nodiscard]] bool resources_allow() const;

  RuleId id;
  std::string name;
  std::uint64_t name_digest;
  std::vector<Term> terms;
  std::unique_ptr<Kernel> kernel;

  std::vector<Binding> bindings;
  Filter filter;
  std::vector<const Cell*> required_cells;
  std::vector<const Cell*> excluded_cells;
  Visit visit = Visit::once;
  bool destroys = false;
  bool spawns = false;
  bool uses_random = false;

  /// What the kernel was last prepared with, and what it answered.
  std::vector<TermShape> shapes;
  KernelTraits traits;
  std::uint32_t stage = 0;

  /// Counted only with `uses_random`, since nothing else can tell.
  std::uint64_t runs_this_tick = 0;
  std::array<std::uint32_t, 2> random_key{};
  /// One for each thread, and empty between stages.
  std::vector<CommandBuffer> buffers;
  /// In a stage on several threads: a frame has returned `kernel_idle`.
  std::atomic<bool> idle = false;
};

}  // namespace precept
