#include "core/error.hpp"

#include <cassert>

namespace precept {

void MessagePart::append_to(std::string& message) const {
  if (is_number_) {
    message += std::to_string(number_);
  } else {
    message += text_;
  }
}

void throw_formatted(ErrorCode code, std::string_view pattern,
                     std::initializer_list<MessagePart> parts) {
  constexpr std::string_view gap = "{}";
  std::string message;
  for (const MessagePart& part : parts) {
    const std::size_t at = pattern.find(gap);
    assert(at != std::string_view::npos);
    message += pattern.substr(0, at);
    part.append_to(message);
    pattern.remove_prefix(at + gap.size());
  }
  message += pattern;
  throw Error(code, message);
}

}  // namespace precept
