#include <catch2/catch_test_macros.hpp>
#include <string>

#include "core/saves/format.hpp"
#include "tests/core/failures.hpp"
#include "tests/core/saves/saga.hpp"

using namespace precept;
using namespace precept::test;

namespace {

Bytes played_save() {
  Saga saga;
  saga.play();
  return saga.save();
}

/// The played save after `edit` has had its tables.
template <class Edit>
Bytes edited_save(const Edit& edit) {
  Save save = decode_save(played_save());
  edit(save);
  ByteWriter out;
  encode_save(save, out);
  return {out.bytes().begin(), out.bytes().end()};
}

Table& first_table(Save& save, TableKind kind) {
  return *std::ranges::find(save.tables, kind, &Table::kind);
}

void require_same_future(Saga& one, Saga& two) {
  for (int round = 0; round < 6; ++round) {
    two.world.validate();
    REQUIRE(two.world.hash() == one.world.hash());
    REQUIRE(two.save() == one.save());
    one.play();
    two.play();
  }
}

}  // namespace

TEST_CASE("A loaded world has the saved one's future, retired slots included", "[saves]") {
  Saga saved;
  Saga loaded;
  for (int round = 0; round < 5; ++round) saved.world.destroy(spawn(saved.world, {}));
  saved.play(5000);
  loaded.play(200);
  loaded.world.load(saved.save());
  require_same_future(saved, loaded);
}

TEST_CASE("A replica's save keeps what it has adopted, for a world of its origin", "[saves]") {
  for (const std::uint32_t origin : {0U, 3U}) {
    Saga server(origin == 0 ? 2 : 0);
    const FeedId feed = server.watch();
    Saga saved(origin);
    Saga loaded(origin);
    for (int round = 0; round < 2; ++round) {
      server.play(100);
      saved.world.apply(server.take(feed));
      saved.play();
    }
    loaded.world.load(saved.save());
    require_same_future(saved, loaded);
    REQUIRE(refuses(ErrorCode::schema_mismatch, [&] { server.world.load(saved.save()); }));
  }
}

TEST_CASE("Every truncation is refused in little memory, even with a good checksum", "[saves]") {
  const Bytes bytes = played_save();
  Saga saga;
  saga.play(70);
  const std::uint64_t before = saga.world.hash();
  for (std::size_t size = 0; size < unsealed(bytes).size(); ++size) {
    CAPTURE(size);
    const Bytes cut = sealed(std::span(bytes).first(size));
    REQUIRE(bytes_allocated_by([&] {
              REQUIRE(refuses(ErrorCode::damaged_bytes, [&] { saga.world.load(cut); }));
            }) < 32 * 1024);
  }
  REQUIRE(saga.world.hash() == before);
}

TEST_CASE("Tables that contradict each other are refused", "[saves]") {
  using Edit = void (*)(Save&);
  const std::pair<Edit, std::string> cases[] = {
      {[](Save& save) { first_table(save, TableKind::living).ids.push_back(1); }, "in one slot"},
      {[](Save& save) { first_table(save, TableKind::free).ids.push_back(0); }, "cannot be one"},
      {[](Save& save) { first_table(save, TableKind::living).ids.clear(); }, "not alive"},
      {[](Save& save) { first_table(save, TableKind::living).ids.push_back(9001); }, "spawned"},
      {[](Save& save) { first_table(save, TableKind::world).numbers[3] = 1e6; }, "skips more"},
      {[](Save& save) { first_table(save, TableKind::event).numbers = {9}; }, "counts records"},
      {[](Save& save) { first_table(save, TableKind::rule).kind = TableKind::world; }, "order"},
      {[](Save& save) { first_table(save, TableKind::component).fields[1].options.clear(); },
       "range"},
      {[](Save& save) { save.strings.resize(2); }, "range"},
      {[](Save& save) { save.tables.push_back({TableKind{127}}); }, "later version"},
      {[](Save& save) { first_table(save, TableKind::rule).name = "caf\xe9"; }, "not UTF-8"},
      {[](Save& save) { first_table(save, TableKind::rule).name = "\xc0\x80"; }, "not UTF-8"},
      {[](Save& save) { first_table(save, TableKind::rule).name = "\xed\xa0\x80"; }, "not UTF-8"},
  };
  Saga saga;
  const std::uint64_t before = saga.world.hash();
  for (const auto& [edit, problem] : cases) {
    const auto error = thrown_by([&] { saga.world.load(edited_save(edit)); });
    REQUIRE(error);
    CAPTURE(error->what());
    REQUIRE(std::string(error->what()).find(problem) != std::string::npos);
  }
  REQUIRE(saga.world.hash() == before);
}

TEST_CASE("A later version's optional tables and extra numbers are skipped", "[saves]") {
  Saga saga;
  saga.world.load(edited_save([](Save& save) {
    first_table(save, TableKind::world).numbers.push_back(7);
    save.tables.insert(save.tables.begin() + 2, {TableKind{128}, "thumbnail", {1}, {0, 0}});
  }));
  REQUIRE(saga.save() == played_save());
}

TEST_CASE("A load that runs out of memory changes nothing", "[saves]") {
  const Bytes bytes = played_save();
  fail_each_allocation<Saga>([](Saga& saga) { saga.watch(); },
                             [&](Saga& saga) { saga.world.load(bytes); }, check_unchanged<Saga>);
}
