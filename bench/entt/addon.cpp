// One EnTT world as a Node addon. bench/node/entt.ts declares its functions.

#include <node_api.h>

#include <array>
#include <bit>
#include <sstream>
#include <stdexcept>

#include "systems.hpp"

namespace bench {
namespace {

World world;
std::vector<System> schedule;

/// One call from JavaScript. An argument that was not given reads as 0.
class Call {
 public:
  Call(napi_env env, napi_callback_info info) : env_(env) {
    std::size_t count = arguments_.size();
    napi_get_cb_info(env, info, &count, arguments_.data(), nullptr, nullptr);
  }

  [[nodiscard]] double number(std::size_t index) const {
    double value = 0;
    napi_get_value_double(env_, arguments_.at(index), &value);
    return value;
  }

  [[nodiscard]] std::string text(std::size_t index) const {
    std::size_t length = 0;
    napi_get_value_string_utf8(env_, arguments_.at(index), nullptr, 0, &length);
    std::string value(length, ' ');
    napi_get_value_string_utf8(env_, arguments_.at(index), value.data(), length + 1, nullptr);
    return value;
  }

  [[nodiscard]] Entity entity() const { return Entity{static_cast<std::uint32_t>(number(0))}; }

  [[nodiscard]] napi_value give(double number) const {
    napi_value value = nullptr;
    napi_create_double(env_, number, &value);
    return value;
  }

  [[nodiscard]] napi_value give_all(const auto& numbers) const {
    napi_value array = nullptr;
    napi_create_array(env_, &array);
    std::uint32_t index = 0;
    for (const auto number : numbers) napi_set_element(env_, array, index++, give(number));
    return array;
  }

 private:
  napi_env env_;
  std::array<napi_value, 4> arguments_{};
};

struct Part {
  std::string name;
  entt::id_type storage;
  void (*add)(const Call&, entt::id_type);
  napi_value (*read)(const Call&, entt::id_type);
};

/// @param storage 0 for the type's own, or the id of another of that type.
template <class Component, class Field = float>
Part part(std::string name, entt::id_type storage = 0) {
  using Fields = std::array<Field, sizeof(Component) / sizeof(Field)>;
  const auto add = [](const Call& call, entt::id_type id) {
    Fields fields{};
    for (std::size_t i = 0; i < fields.size(); ++i) {
      fields[i] = static_cast<Field>(call.number(2 + i));
    }
    world.registry.storage<Component>(id).emplace(call.entity(), std::bit_cast<Component>(fields));
  };
  const auto read = [](const Call& call, entt::id_type id) -> napi_value {
    const auto& held = world.registry.storage<Component>(id);
    if (!held.contains(call.entity())) return nullptr;
    return call.give_all(std::bit_cast<Fields>(held.get(call.entity())));
  };
  return {std::move(name), storage != 0 ? storage : entt::type_hash<Component>::value(), add, read};
}

template <char Letter>
Part counter(std::string name = {Letter}, entt::id_type storage = 0) {
  return part<Counter<Letter>, std::int32_t>(std::move(name), storage);
}

std::vector<Part> all_parts() {
  std::vector<Part> parts{
      part<Position>("pos"), part<Velocity>("vel"), part<Thrust>("thrust"), part<Weight>("weight"),
      part<Drag>("drag"),    part<Spin>("spin"),    part<Heat>("heat"),     part<Hull>("hull"),
      part<Timer>("timer"),  counter<'a'>(),        counter<'b'>(),         counter<'c'>(),
      counter<'d'>(),        counter<'e'>(),        counter<'z'>(),         counter<'*'>("data")};
  // No system reads the other letters, so they share a type, which is quicker to compile.
  for (char letter = 'f'; letter < 'z'; ++letter) {
    parts.push_back(counter<'e'>({letter}, static_cast<entt::id_type>(letter)));
  }
  return parts;
}

const std::vector<Part> parts = all_parts();

const Part& part_of(const Call& call) { return parts.at(static_cast<std::size_t>(call.number(1))); }

napi_value set_up(const Call& call) {
  std::istringstream names(call.text(0));
  for (std::string name; names >> name;) {
    if (!systems.contains(name)) throw std::invalid_argument("no system is named " + name);
    schedule.push_back(systems.at(name));
  }
  world.grouped = call.number(1) != 0;
  if (world.grouped) world.registry.group<Position, Velocity>();
  return nullptr;
}

napi_value find(const Call& call) {
  const auto found = std::ranges::find(parts, call.text(0), &Part::name);
  if (found == parts.end()) throw std::invalid_argument("no part is named " + call.text(0));
  return call.give(static_cast<double>(found - parts.begin()));
}

napi_value spawn(const Call& call) { return call.give(entt::to_integral(world.registry.create())); }

napi_value add(const Call& call) {
  part_of(call).add(call, part_of(call).storage);
  return nullptr;
}

napi_value destroy(const Call& call) {
  world.registry.destroy(call.entity());
  return nullptr;
}

napi_value read(const Call& call) { return part_of(call).read(call, part_of(call).storage); }

napi_value made(const Call& call) {
  std::vector<std::uint32_t> values;
  world.each<B>([&](const B& b) { values.push_back(b.value); });
  return call.give_all(values);
}

napi_value tick(const Call& /*call*/) {
  for (const System system : schedule) system(world);
  return nullptr;
}

template <napi_value (*Function)(const Call&)>
napi_property_descriptor method(const char* name) {
  const napi_callback callback = [](napi_env env, napi_callback_info info) -> napi_value {
    try {
      return Function(Call(env, info));
    } catch (const std::exception& error) {
      napi_throw_error(env, nullptr, error.what());
      return nullptr;
    }
  };
  return {name, nullptr, callback, nullptr, nullptr, nullptr, napi_default, nullptr};
}

}  // namespace
}  // namespace bench

NAPI_MODULE_INIT() {
  using bench::method;
  const std::array methods{method<bench::set_up>("setUp"),    method<bench::find>("find"),
                           method<bench::spawn>("spawn"),     method<bench::add>("add"),
                           method<bench::destroy>("destroy"), method<bench::read>("read"),
                           method<bench::made>("made"),       method<bench::tick>("tick")};
  napi_define_properties(env, exports, methods.size(), methods.data());
  return exports;
}
