#include "core/compiler/module.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "core/compiler/core_calls.hpp"
#include "core/error.hpp"
#include "core/store/values.hpp"

namespace precept::compiler {
namespace {

enum class Section : std::uint8_t { type = 1, import = 2, function = 3, exported = 7, code = 10 };

constexpr std::uint8_t function_kind = 0;
constexpr std::uint8_t memory_kind = 2;
constexpr std::uint8_t shared_with_maximum = 3;
constexpr std::uint32_t max_memory_pages = 65536;
/// Engines refuse a function of over 7.6 MB, and Chromium's main thread a module of over 8 MB.
constexpr std::size_t max_code_bytes = 7'000'000;

template <class Range>
void append_sized(Bytes& bytes, const Range& content) {
  append_unsigned(bytes, content.size());
  for (const auto item : content) bytes.push_back(static_cast<std::uint8_t>(item));
}

void append_name(Bytes& bytes, std::string_view name) { append_sized(bytes, name); }

void append_section(Bytes& bytes, Section section, const Bytes& content) {
  bytes.push_back(static_cast<std::uint8_t>(section));
  append_sized(bytes, content);
}

/// In the order of `Signature`.
Bytes type_section() {
  using enum ValueType;
  using Types = std::vector<ValueType>;
  Bytes bytes{0};
  const auto add = [&](const Types& parameters, const Types& results) {
    ++bytes[0];
    bytes.push_back(0x60);
    append_sized(bytes, parameters);
    append_sized(bytes, results);
  };
  add({i32}, {i32});
  add({f64, f64}, {f64});
  add({i32, i32, i32, i32, i64}, {});
  add({i32, i32, i32}, {i32});
  add({i32, i32}, {});
  add({i32, i32, f64}, {i32});
  for (const CoreFunction& function : core_functions()) {
    const auto types_of = [](std::string_view letters) {
      Types types;
      for (const char letter : letters) {
        if (letter != 'v') types.push_back(letter == 'd' ? f64 : i32);
      }
      return types;
    };
    add(types_of(function.parameters), types_of({&function.result, 1}));
  }
  return bytes;
}

}  // namespace

std::uint32_t Module::import_address(std::uintptr_t address, Signature signature) {
  const Import wanted{address, signature};
  const auto index = std::ranges::find(imports_, wanted) - imports_.begin();
  if (index == std::ssize(imports_)) imports_.push_back(wanted);
  return static_cast<std::uint32_t>(index);
}

std::uint32_t Module::import(std::uint32_t call) {
  const std::uint32_t signature = static_cast<std::uint32_t>(Signature::first_core_call) + call;
  return import_address(core_functions()[call].address, static_cast<Signature>(signature));
}

std::uintptr_t Module::table(std::span<const double> entries) {
  // Compared as bytes, which tells 0 from -0.
  auto found = std::ranges::find_if(tables_, [&](const std::vector<double>& table) {
    return std::ranges::equal(std::as_bytes(std::span(table)), std::as_bytes(entries));
  });
  if (found == tables_.end()) found = tables_.emplace(found, entries.begin(), entries.end());
  return reinterpret_cast<std::uintptr_t>(found->data());
}

std::uintptr_t Module::integer_table(std::span<const double> entries) {
  std::vector<double> packed((entries.size() + 1) / 2);
  convert_values(Storage::f64, std::as_bytes(entries).data(),
                 static_cast<std::uint32_t>(entries.size()), Storage::i32,
                 reinterpret_cast<std::byte*>(packed.data()));
  return table(packed);
}

void Module::add_path(const PathUse& use, const Assembler& body) {
  paths_.emplace_back(use, body.finish());
  std::size_t code_bytes = 0;
  for (const auto& [_, path] : paths_) code_bytes += path.size();
  if (code_bytes > max_code_bytes) {
    throw_error(ErrorCode::invalid_program,
                "its kernel would be more than 7 MB of code; split the rule");
  }
}

Bytes Module::import_section(bool shared_memory) const {
  Bytes bytes;
  append_unsigned(bytes, imports_.size() + 1);
  append_name(bytes, "core");
  append_name(bytes, "memory");
  bytes.insert(bytes.end(),
               {memory_kind, shared_memory ? shared_with_maximum : std::uint8_t{0}, 1});
  if (shared_memory) append_unsigned(bytes, max_memory_pages);
  for (const Import& function : imports_) {
    append_name(bytes, "core");
    append_name(bytes, std::to_string(function.address));
    bytes.insert(bytes.end(), {function_kind, static_cast<std::uint8_t>(function.signature)});
  }
  return bytes;
}

Bytes Module::entry() const {
  Assembler code;
  const Local status = code.new_local(ValueType::i32);
  for (std::size_t path = 0; path < paths_.size(); ++path) {
    const PathUse& use = paths_[path].first;
    const auto push_whether = [&](std::size_t offset, auto value) -> Assembler& {
      code.get(0).access(Plain::i32_load8_u, offset);
      return code.i32(static_cast<std::uint8_t>(value)).op(Plain::i32_eq);
    };
    push_whether(offsetof(Frame, phase), use.phase);
    push_whether(offsetof(Frame, kind), use.kind).op(Plain::i32_and);
    if (use.tracks) push_whether(offsetof(Frame, tracks), *use.tracks).op(Plain::i32_and);
    code.open(Plain::if_then);
    code.get(0).op(Plain::call, static_cast<std::uint32_t>(imports_.size() + path)).tee(status);
    code.open(Plain::if_then).get(status).op(Plain::leave).end().end();
  }
  return code.get(status).finish();
}

Bytes Module::encode(bool shared_memory) const {
  Bytes bytes{0, 'a', 's', 'm', 1, 0, 0, 0};
  append_section(bytes, Section::type, type_section());
  append_section(bytes, Section::import, import_section(shared_memory));

  Bytes functions;
  append_sized(functions, std::vector(paths_.size() + 1, Signature::kernel));
  append_section(bytes, Section::function, functions);

  Bytes exports{1};
  append_name(exports, "run");
  exports.push_back(function_kind);
  append_unsigned(exports, imports_.size() + (paths_.size() == 1 ? 0 : paths_.size()));
  append_section(bytes, Section::exported, exports);

  Bytes code;
  append_unsigned(code, paths_.size() + 1);
  for (const auto& [use, path] : paths_) append_sized(code, path);
  append_sized(code, entry());
  append_section(bytes, Section::code, code);
  return bytes;
}

}  // namespace precept::compiler
