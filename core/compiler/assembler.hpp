#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/store/layout.hpp"

namespace precept::compiler {

using Bytes = std::vector<std::uint8_t>;

enum class Simd : std::uint8_t {
#define SIMD(name, opcode) name = (opcode),
#include "core/compiler/simd.def"
#undef SIMD
};

/// The other WebAssembly instructions that kernels use.
enum class Plain : std::uint8_t {
  block = 0x02,
  loop = 0x03,
  if_then = 0x04,
  otherwise = 0x05,
  end = 0x0b,
  branch = 0x0c,
  branch_if = 0x0d,
  leave = 0x0f,
  call = 0x10,
  select = 0x1b,
  local_get = 0x20,
  local_set = 0x21,
  local_tee = 0x22,
  i32_load = 0x28,
  i64_load = 0x29,
  f32_load = 0x2a,
  f64_load = 0x2b,
  i32_load8_s = 0x2c,
  i32_load8_u = 0x2d,
  i32_load16_s = 0x2e,
  i32_load16_u = 0x2f,
  i32_store = 0x36,
  i64_store = 0x37,
  f32_store = 0x38,
  f64_store = 0x39,
  i32_store8 = 0x3a,
  i32_store16 = 0x3b,
  i32_const = 0x41,
  i64_const = 0x42,
  f32_const = 0x43,
  f64_const = 0x44,
  i32_eqz = 0x45,
  i32_eq = 0x46,
  i32_ne = 0x47,
  i32_lt_s = 0x48,
  i32_lt_u = 0x49,
  i32_gt_s = 0x4a,
  i64_eqz = 0x50,
  i64_ne = 0x52,
  f64_ne = 0x62,
  i32_clz = 0x67,
  i32_add = 0x6a,
  i32_sub = 0x6b,
  i32_mul = 0x6c,
  i32_div_s = 0x6d,
  i32_rem_s = 0x6f,
  i32_and = 0x71,
  i32_or = 0x72,
  i32_xor = 0x73,
  i32_shl = 0x74,
  i32_shr_s = 0x75,
  i32_shr_u = 0x76,
  i64_ctz = 0x7a,
  i64_popcnt = 0x7b,
  i64_add = 0x7c,
  i64_sub = 0x7d,
  i64_mul = 0x7e,
  i64_and = 0x83,
  i64_or = 0x84,
  i64_xor = 0x85,
  i64_shl = 0x86,
  i64_shr_u = 0x88,
  f64_add = 0xa0,
  i32_wrap = 0xa7,
  i64_extend_s = 0xac,
  i64_extend_u = 0xad,
  f64_from_i32 = 0xb7,
  i64_from_bits = 0xbd,
  f32_from_bits = 0xbe,
};

enum class ValueType : std::uint8_t { i32 = 0x7f, i64 = 0x7e, f32 = 0x7d, f64 = 0x7c, v128 = 0x7b };

using Local = std::uint32_t;
using Words = std::array<std::uint32_t, 4>;

void append_unsigned(Bytes& bytes, std::uint64_t value);

/// Writes the body of a function with one `i32` parameter, which is local 0. Calls chain.
class Assembler {
 public:
  Local new_local(ValueType type);

  Assembler& op(Plain code);
  Assembler& op(Simd code);
  /// A branch, call or access to a local.
  Assembler& op(Plain code, std::uint32_t index);
  /// Opens a block, loop or `if` with no result.
  Assembler& open(Plain code);
  Assembler& end() { return op(Plain::end); }

  Assembler& get(Local local) { return op(Plain::local_get, local); }
  Assembler& set(Local local) { return op(Plain::local_set, local); }
  Assembler& tee(Local local) { return op(Plain::local_tee, local); }

  Assembler& i32(std::int64_t value);
  Assembler& i64(std::int64_t value);
  /// A float of these bits.
  Assembler& real(ValueType type, std::uint64_t bits);
  Assembler& vector(const Words& words);
  Assembler& splat(std::uint32_t word) { return vector({word, word, word, word}); }

  /// A load or store at a constant offset from the address on the stack.
  Assembler& access(Plain code, std::size_t offset);
  Assembler& access(Simd code, std::size_t offset);
  /// Completes an instruction that names a lane.
  Assembler& lane(std::uint32_t index);

  /// Picks 32-bit words, numbered 0 to 7, from the two vectors on the stack.
  Assembler& shuffle(const Words& words);
  Assembler& shuffle_bytes(const std::array<std::uint8_t, 16>& bytes);

  /// Of one number, in a type of 32 bits or more.
  Assembler& load(Storage storage, std::size_t offset);
  Assembler& store(Storage storage, std::size_t offset);

  /// The function's entry in the code section, without its size.
  [[nodiscard]] Bytes finish() const;

 private:
  void append_signed(std::int64_t value);
  Assembler& memory_argument(std::size_t offset);

  std::vector<ValueType> locals_;
  Bytes code_;
};

}  // namespace precept::compiler
