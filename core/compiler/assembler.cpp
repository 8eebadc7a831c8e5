#include "core/compiler/assembler.hpp"

#include "core/error.hpp"

namespace precept::compiler {
namespace {

constexpr std::uint8_t simd_prefix = 0xfd;
constexpr std::uint8_t no_result = 0x40;
constexpr std::uint8_t more_bytes = 0x80;
constexpr std::uint8_t payload = 0x7f;
/// Engines refuse a function with more.
constexpr std::size_t max_locals = 50'000;

}  // namespace

void append_unsigned(Bytes& bytes, std::uint64_t value) {
  for (; value > payload; value >>= 7U) {
    bytes.push_back(static_cast<std::uint8_t>(value | more_bytes));
  }
  bytes.push_back(static_cast<std::uint8_t>(value));
}

void Assembler::append_signed(std::int64_t value) {
  for (; value < -64 || value > 63; value >>= 7) {
    code_.push_back(static_cast<std::uint8_t>(value | more_bytes));
  }
  code_.push_back(static_cast<std::uint8_t>(value & payload));
}

Local Assembler::new_local(ValueType type) {
  if (locals_.size() + 1 == max_locals) {
    throw_error(ErrorCode::invalid_program,
                "its kernel would hold more than 50,000 values; split the rule");
  }
  locals_.push_back(type);
  return static_cast<Local>(locals_.size());
}

Assembler& Assembler::op(Plain code) {
  code_.push_back(static_cast<std::uint8_t>(code));
  return *this;
}

Assembler& Assembler::op(Simd code) {
  code_.push_back(simd_prefix);
  append_unsigned(code_, static_cast<std::uint8_t>(code));
  return *this;
}

Assembler& Assembler::op(Plain code, std::uint32_t index) {
  append_unsigned(op(code).code_, index);
  return *this;
}

Assembler& Assembler::open(Plain code) {
  op(code).code_.push_back(no_result);
  return *this;
}

Assembler& Assembler::i32(std::int64_t value) {
  op(Plain::i32_const).append_signed(static_cast<std::int32_t>(value));
  return *this;
}

Assembler& Assembler::i64(std::int64_t value) {
  op(Plain::i64_const).append_signed(value);
  return *this;
}

Assembler& Assembler::real(ValueType type, std::uint64_t bits) {
  const bool wide = type == ValueType::f64;
  op(wide ? Plain::f64_const : Plain::f32_const);
  for (std::uint32_t shift = 0; shift < (wide ? 64U : 32U); shift += 8) {
    code_.push_back(static_cast<std::uint8_t>(bits >> shift));
  }
  return *this;
}

Assembler& Assembler::load(Storage storage, std::size_t offset) {
  using enum Plain;
  constexpr std::array codes{f32_load,     f64_load,     i32_load8_s, i32_load8_u,
                             i32_load16_s, i32_load16_u, i32_load,    i32_load};
  return access(codes[static_cast<std::size_t>(storage)], offset);
}

Assembler& Assembler::store(Storage storage, std::size_t offset) {
  using enum Plain;
  constexpr std::array codes{f32_store,   f64_store,   i32_store8, i32_store8,
                             i32_store16, i32_store16, i32_store,  i32_store};
  return access(codes[static_cast<std::size_t>(storage)], offset);
}

Assembler& Assembler::vector(const Words& words) {
  op(Simd::constant);
  for (std::uint32_t byte = 0; byte < 16; ++byte) {
    code_.push_back(static_cast<std::uint8_t>(words[byte / 4] >> (byte % 4 * 8)));
  }
  return *this;
}

Assembler& Assembler::memory_argument(std::size_t offset) {
  code_.push_back(0);  // The alignment hint, which engines do not need.
  append_unsigned(code_, static_cast<std::uint32_t>(offset));
  return *this;
}

Assembler& Assembler::access(Plain code, std::size_t offset) {
  return op(code).memory_argument(offset);
}

Assembler& Assembler::access(Simd code, std::size_t offset) {
  return op(code).memory_argument(offset);
}

Assembler& Assembler::lane(std::uint32_t index) {
  code_.push_back(static_cast<std::uint8_t>(index));
  return *this;
}

Assembler& Assembler::shuffle(const Words& words) {
  op(Simd::shuffle);
  for (std::uint32_t byte = 0; byte < 16; ++byte) lane((words[byte / 4] * 4) + (byte % 4));
  return *this;
}

Assembler& Assembler::shuffle_bytes(const std::array<std::uint8_t, 16>& bytes) {
  op(Simd::shuffle);
  for (const std::uint8_t byte : bytes) lane(byte);
  return *this;
}

Bytes Assembler::finish() const {
  Bytes bytes;
  append_unsigned(bytes, locals_.size());
  for (const ValueType type : locals_) {
    bytes.insert(bytes.end(), {1, static_cast<std::uint8_t>(type)});
  }
  bytes.insert(bytes.end(), code_.begin(), code_.end());
  bytes.push_back(static_cast<std::uint8_t>(Plain::end));
  return bytes;
}

}  // namespace precept::compiler
