#pragma once

#include <cstdint>
#include <string>

#include "core/error.hpp"
#include "core/schedule/kernel.hpp"

namespace precept {

/// Rules and sets are numbered together, from 0 in the order they were added, listed or not.
using RuleId = std::uint32_t;

/// A rule ended a tick or a run. If its kernel returned a fault, the code is `rule_failed` and
/// `status()` is the fault. If its kernel threw, or its commands could not be applied, `status()`
/// is 0 and the code and message are the cause's own (`out_of_memory` for `std::bad_alloc`). The
/// message does not name the rule.
class RuleFailure : public Error {
 public:
  RuleFailure(ErrorCode code, const std::string& message, RuleId rule, KernelStatus status)
      : Error(code, message), rule_(rule), status_(status) {}

  [[nodiscard]] RuleId rule() const { return rule_; }
  [[nodiscard]] KernelStatus status() const { return status_; }

 private:
  RuleId rule_;
  KernelStatus status_;
};

/// Call from a `catch` block: throws the exception being handled as a `RuleFailure`.
[[noreturn]] void blame_rule(RuleId rule);

}  // namespace precept
