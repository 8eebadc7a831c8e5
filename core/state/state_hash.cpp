#include "core/store/state_hash.hpp"

#include <array>
#include <bit>
#include <span>

#include "core/store/digest.hpp"
#include "core/store/values.hpp"

// Where order must not matter, digests are summed.

namespace precept {
namespace {

std::uint64_t hash_entities(const Store& store) {
  const Entities& entities = store.entities();
  Digest digest;
  for (Block block = 0; block < entities.block_limit(); ++block) {
    const LaneMask living = entities.alive().lanes(block);
    digest.add(living).add(std::as_bytes(std::span(entities.generations(block), lanes_per_block)));
    if (living == 0) continue;
    std::uint64_t family = 0;
    for (const ComponentId id : entities.family_of(block)) {
      family += store.component(id).definition.fingerprint;
    }
    digest.add(family);
  }
  return digest.value();
}

std::uint64_t hash_component(const Component& component) {
  if (component.set.size() == 0) return 0;
  Digest digest;
  digest.add(component.definition.fingerprint);
  std::array<std::byte, lanes_per_block * sizeof(double)> packed{};
  component.set.for_each_block([&](BlockLanes members) {
    digest.add(members.block).add(members.lanes);
    for (const FieldLayout& field : component.definition.layout.fields) {
      pack_field(component.set.row(members.block), field, members.lanes, packed.data());
      digest.add(std::span(packed).first(std::size_t{count_bits(members.lanes)} *
                                         bytes_of(field.storage)));
    }
  });
  return digest.value();
}

std::uint64_t hash_resource(const Resource& resource) {
  Digest digest;
  digest.add(resource.definition.fingerprint);
  if (resource.cell.present == 0) return digest.value();
  bool at_defaults = true;
  for (const FieldLayout& field : resource.definition.layout.fields) {
    const double value = read_field(resource.cell.row, field, 0);
    std::array<std::byte, sizeof(double)> scratch{};
    const FieldLayout alone{field.storage, 0, field.initial};
    write_field(scratch.data(), alone, 0, field.initial);
    if (write_field(scratch.data(), alone, 0, value)) at_defaults = false;
    digest.add(std::bit_cast<std::uint64_t>(value));
  }
  return at_defaults ? 0 : digest.value();
}

}  // namespace

std::uint64_t hash_state(const Store& store) {
  std::uint64_t data = 0;
  for (ComponentId id = 0; id < store.component_count(); ++id) {
    data += hash_component(store.component(id));
  }
  for (ResourceId id = 0; id < store.resource_count(); ++id) {
    data += hash_resource(store.resource(id));
  }
  return Digest().add(hash_entities(store)).add(data).value();
}

}  // namespace precept
