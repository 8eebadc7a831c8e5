#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace precept {

/// Reads what a `ByteWriter` wrote, from bytes that nobody vouches for. Every call throws
/// `damaged_bytes` if they end early or cannot be what is asked for. A count is held against the
/// bytes that are left before anything is allocated for it.
class ByteReader {
 public:
  /// Messages begin with `subject`, such as "the batch". The bytes, and all that is paid for
  /// through `spend`, may come to `budget_bytes`.
  ByteReader(std::span<const std::byte> bytes, const char* subject, std::uint64_t budget_bytes);

  /// Checks the checksum with which the bytes end, and leaves it out of what is left to read.
  void unseal();
  [[nodiscard]] std::size_t remaining() const { return rest_.size(); }
  /// Throws if bytes are left.
  void finish() const;

  /// The result is a part of the bytes given, and is not aligned.
  [[nodiscard]] std::span<const std::byte> raw(std::uint64_t size);
  template <class Number>
  [[nodiscard]] Number fixed() {
    Number value{};
    std::memcpy(&value, raw(sizeof value).data(), sizeof value);
    return value;
  }
  [[nodiscard]] std::uint64_t varint();
  /// A varint that is at most `most`.
  [[nodiscard]] std::uint32_t count(std::uint32_t most);
  [[nodiscard]] std::string_view name();

  /// `text`, `packed` and `ascending` append to `out`, and charge that to the budget.
  void text(std::u16string& out);
  void packed(std::uint32_t count, std::vector<std::uint32_t>& out);
  /// The numbers must be below `limit`. Returns their count.
  std::uint32_t ascending(std::uint32_t limit, std::vector<std::uint32_t>& out);

  /// Charges memory to the budget. Call before allocating a size that the bytes have given. Throws
  /// `too_large` once the budget is spent.
  void spend(std::uint64_t bytes);
  /// Throws `damaged_bytes` unless it holds.
  void require(bool holds, const char* problem) const {
    if (!holds) refuse(problem);
  }

 private:
  [[noreturn]] void refuse(const char* problem) const;

  std::span<const std::byte> bytes_;
  std::span<const std::byte> rest_;
  const char* subject_;
  std::uint64_t budget_bytes_;
  std::uint64_t spent_bytes_ = 0;
};

}  // namespace precept
