#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

namespace precept {

enum class ErrorCode : std::uint8_t {
#define ENUMERATOR(name, js_name) name,
#include "core/error_codes.def"
#undef ENUMERATOR
};

/// A caller's mistake or a limit. Outside a rule, running out of memory is `std::bad_alloc`.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

/// A text or a whole number in an error's message. It does not own the text.
class MessagePart {
 public:
  explicit MessagePart(std::string_view text) : text_(text) {}
  explicit MessagePart(std::unsigned_integral auto number) : is_number_(true), number_(number) {}

  void append_to(std::string& message) const;

 private:
  bool is_number_ = false;
  std::string_view text_;
  std::uint64_t number_ = 0;
};

[[noreturn]] void throw_formatted(ErrorCode code, std::string_view pattern,
                                  std::initializer_list<MessagePart> parts);

/// Throws an `Error` whose message is `pattern`, with each `{}` replaced by the next of `parts`.
/// The caller is left with one call, where `throw` and `+` would add hundreds of bytes to it.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void throw_error(ErrorCode code, const char* pattern,
                                                        const Parts&... parts) {
  throw_formatted(code, pattern, {MessagePart(parts)...});
}

/// For `validate()`: a broken invariant is the engine's own bug.
inline void check_invariant(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(invariant);
}

}  // namespace precept
