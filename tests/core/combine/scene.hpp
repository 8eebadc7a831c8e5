#pragma once

#include <array>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include "core/combine/combine_cursor.hpp"

namespace precept::test::combine {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

/// A field's term is its list's position, or this.
inline constexpr std::uint32_t resource = 100;
enum Field : std::uint8_t { x, y, z, reach, team, squad, field_count };
using Record = std::array<double, field_count>;
using Numbers = std::vector<std::uint32_t>;

struct List {
  bool each = true;
  std::uint32_t kind = entity_members;
  Numbers keys;
  std::vector<Record> records;
};

struct Scene final : OperandSource {
  std::vector<List> lists;
  Record resources{};
  std::vector<Constraint> constraints;
  /// Whether all lists have equal records, and give the first's.
  bool share_records = false;

  Operand operand(FieldRef field) override {
    if (field.term == resource) return {&resources[field.field], 0, no_list};
    const std::vector<Record>& records = lists[share_records ? 0 : field.term].records;
    const double* const values = records.empty() ? nullptr : &records[0][field.field];
    return {values, field_count, field.term, share_records ? values : nullptr};
  }

  /// With `share`, no more than that share of each list.
  [[nodiscard]] std::vector<Members> members(double share = 1) const {
    std::vector<Members> all;
    all.reserve(lists.size());
    for (const List& list : lists) {
      all.push_back({static_cast<std::uint32_t>(all.size()), list.each,
                     static_cast<std::uint32_t>(static_cast<double>(list.keys.size()) * share),
                     list.kind, list.keys.data()});
    }
    return all;
  }

  [[nodiscard]] Combiner plan() { return {members(), constraints, *this}; }

  void build(Combiner& combiner, CombineHints hints = {}, double share = 1) {
    static Executor executor(nullptr, 1);
    combiner.build(members(share), *this, executor, hints);
  }

  /// What a cursor's ranges divide.
  [[nodiscard]] std::uint32_t start_count() const {
    const auto first = std::ranges::find_if(lists, &List::each);
    return first != lists.end() ? static_cast<std::uint32_t>(first->keys.size()) : 1;
  }
};

inline Near near(std::uint32_t first, std::uint32_t second, std::variant<double, FieldRef> radius,
                 std::uint32_t nearest = 0, std::uint32_t axes = 2) {
  Near result{{}, {}, radius, nearest};
  for (std::uint32_t axis = 0; axis < axes; ++axis) {
    result.first.push_back({first, axis});
    result.second.push_back({second, axis});
  }
  return result;
}

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : bits_(seed) {}

  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(bits_() % limit); }
  double unit() { return static_cast<double>(bits_()) / 0x1p32; }

  template <class Value>
  Value of(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::mt19937 bits_;
};

/// A list of `count` entities, from the slot `first` on.
template <class Make>
List list_of(bool each, std::uint32_t first, std::uint32_t count, const Make& make) {
  List list{each, entity_members, Numbers(count), std::vector<Record>(count)};
  std::iota(list.keys.begin(), list.keys.end(), first);
  for (std::uint32_t member = 0; member < count; ++member) list.records[member] = make(member);
  return list;
}

}  // namespace precept::test::combine
