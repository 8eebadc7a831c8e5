#include <catch2/catch_test_macros.hpp>
#include <random>

#include "core/codec/byte_reader.hpp"
#include "core/codec/byte_writer.hpp"
#include "core/codec/checksum.hpp"
#include "tests/core/allocations.hpp"
#include "tests/core/worlds.hpp"

namespace precept::test {
namespace {

using Words = std::vector<std::uint32_t>;

ByteReader reader_of(std::span<const std::byte> bytes, std::uint64_t budget = 1U << 20U) {
  return {bytes, "the sample", budget};
}

std::uint32_t checksum_of(std::string_view text) {
  return checksum(std::as_bytes(std::span(text)));
}

}  // namespace

TEST_CASE("the checksum is XXH32", "[codec]") {
  CHECK(checksum_of("") == 0x02cc5d05);
  CHECK(checksum_of("abc") == 0x32d153ff);
  CHECK(checksum_of("Nobody inspects the spammish repetition") == 0xe2293b2f);
}

TEST_CASE("what is written is read back, and every part of it is needed", "[codec]") {
  const std::u16string text{u'a', 0, 0xd800, 0xffff};
  const Words slots{0, 1, 70, 4'000'000'000};
  ByteWriter writer;
  writer.fixed(1.5);
  writer.varint(~std::uint64_t{0});
  writer.name("Name");
  writer.text(text);
  writer.ascending(slots);
  const auto read = [&](std::span<const std::byte> bytes) {
    ByteReader reader = reader_of(bytes);
    REQUIRE((reader.fixed<double>() == 1.5 && reader.varint() == ~std::uint64_t{0} &&
             reader.name() == "Name"));
    std::u16string units;
    reader.text(units);
    Words numbers;
    reader.ascending(slots.back() + 1, numbers);
    reader.finish();
    REQUIRE((units == text && numbers == slots));
  };
  read(writer.bytes());
  writer.varint(0);
  CHECK(refuses(ErrorCode::damaged_bytes, [&] { read(writer.bytes()); }));
  for (std::size_t size = 23; size + 1 < writer.bytes().size(); ++size) {
    REQUIRE(refuses(ErrorCode::damaged_bytes, [&] { read(writer.bytes().first(size)); }));
  }
}

TEST_CASE("packed numbers of every width take their bits and a byte for each group", "[codec]") {
  std::mt19937 random(1);
  for (std::uint32_t width = 0; width <= 32; ++width) {
    const auto greatest = static_cast<std::uint32_t>(bit(width) - 1);
    Words values(67, greatest);
    for (std::size_t index = 1; index < values.size(); index += 2) values[index] &= random();
    ByteWriter writer;
    writer.packed(values);
    CHECK(writer.bytes().size() == 3 + (((67 * width) + 7) / 8));
    Words read;
    reader_of(writer.bytes()).packed(67, read);
    CHECK(read == values);
  }
}

TEST_CASE("numbers that are out of range are refused before memory is taken", "[codec]") {
  ByteWriter writer;
  Words numbers;
  std::u16string text;
  const auto damaged = [&](const auto& read) {
    ByteReader reader = reader_of(writer.bytes());
    return refuses(ErrorCode::damaged_bytes, [&] { read(reader); });
  };
  writer.varint(3'000'000'000);
  CHECK(bytes_allocated_by([&] {
          CHECK(damaged([&](ByteReader& reader) { reader.ascending(~0U, numbers); }));
          CHECK(damaged([&](ByteReader& reader) { reader.text(text); }));
          CHECK(damaged([&](ByteReader& reader) { (void)reader.name(); }));
        }) < 10'000);

  writer.clear();
  writer.ascending(Words{3, 10});
  CHECK(damaged([&](ByteReader& reader) { reader.ascending(10, numbers); }));
  writer.clear();
  for (int index = 0; index < 2; ++index) writer.fixed(~std::uint64_t{0});
  CHECK(damaged([&](ByteReader& reader) { (void)reader.varint(); }));
  CHECK(damaged([&](ByteReader& reader) { reader.packed(1, numbers); }));

  writer.clear();
  writer.packed(Words(1000));
  CHECK(refuses(ErrorCode::too_large, [&] { reader_of(writer.bytes(), 31); }));
  CHECK(
      refuses(ErrorCode::too_large, [&] { reader_of(writer.bytes(), 99).packed(1000, numbers); }));
}

}  // namespace precept::test
