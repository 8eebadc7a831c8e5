#include "core/schedule/rule.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/store/digest.hpp"
#include "core/store/time.hpp"

namespace precept {
namespace {

void check_term(const std::string& rule, const Term& term, const Store& store) {
  const auto refuse = [&](const char* problem) {
    throw Error(ErrorCode::invalid_argument, "rule \"" + rule + "\" " + problem);
  };
  const bool names_data = term.subject == Subject::component || term.subject == Subject::resource;
  if (term.subject != Subject::spawns && term.definitions.size() != (names_data ? 1U : 0U)) {
    refuse("has a term with the wrong number of definitions");
  }
  for (const std::uint32_t id : term.definitions) {
    if (term.subject == Subject::resource) {
      store.check_resource(id);
      if (id == time_resource && term.access == Access::write) refuse("cannot write Time");
    } else {
      store.check_component(id);
      if (std::ranges::count(term.definitions, id) > 1) refuse("spawns a component twice");
    }
  }
}

bool is_tracked(const Term& term, const Rule::Binding& binding) {
  if (term.access != Access::write) return false;
  return (binding.set != nullptr && binding.set->watched()) ||
         (binding.resource != nullptr && binding.resource->watched);
}

TermShape shape_of(const Term& term, const Rule::Binding& binding, const Store& store) {
  TermShape shape{term.subject, term.optional, is_tracked(term, binding), {}, term.access};
  for (const std::uint32_t id : term.definitions) {
    shape.layouts.push_back(term.subject == Subject::resource
                                ? &store.resource(id).definition.layout
                                : &store.component(id).definition.layout);
  }
  return shape;
}

}  // namespace

Rule::Rule(RuleId rule_id, std::string rule_name, std::vector<Term> query,
           std::unique_ptr<Kernel> rule_kernel, Store& store, std::uint32_t threads)
    : id(rule_id),
      name(std::move(rule_name)),
      name_digest(Digest().add(name).value()),
      terms(std::move(query)),
      kernel(std::move(rule_kernel)) {
  if (!kernel) throw Error(ErrorCode::invalid_argument, "rule \"" + name + "\" has no kernel");
  bool per_entity = false;
  bool writes_resource = false;
  for (const Term& term : terms) {
    check_term(name, term, store);
    const bool excludes = term.access == Access::without;
    Binding binding;
    switch (term.subject) {
      case Subject::component:
        per_entity = true;
        binding.set = &store.component(term.definitions.front()).set;
        if (term.optional) break;
        (excludes ? filter.excluded : filter.required).push_back(term.definitions.front());
        break;
      case Subject::resource:
        writes_resource |= term.access == Access::write;
        binding.resource = &store.resource(term.definitions.front());
        if (term.optional) break;
        (excludes ? excluded_cells : required_cells).push_back(&binding.resource->cell);
        break;
      case Subject::entity:
        per_entity = true;
        destroys |= term.access == Access::write;
        break;
      case Subject::random:
        uses_random = true;
        break;
      case Subject::spawns:
        spawns = true;
        break;
    }
    bindings.push_back(binding);
    shapes.push_back(shape_of(term, binding, store));
  }
  if (per_entity) visit = writes_resource ? Visit::ordered : Visit::independent;
  buffers.assign(threads, CommandBuffer(shapes));
  traits = kernel->prepare(shapes, visit);
}

void Rule::update_tracking() {
  const auto is_current = [&](std::size_t term) {
    return shapes[term].tracked == is_tracked(terms[term], bindings[term]);
  };
  std::size_t term = 0;
  while (term < terms.size() && is_current(term)) ++term;
  if (term == terms.size()) return;

  std::vector<TermShape> updated = shapes;
  for (; term < terms.size(); ++term)
    updated[term].tracked = is_tracked(terms[term], bindings[term]);
  traits = kernel->prepare(updated, visit);
  shapes = std::move(updated);
}

bool Rule::resources_allow() const {
  const auto is_present = [](const Cell* cell) { return cell->present != 0; };
  return std::ranges::all_of(required_cells, is_present) &&
         std::ranges::none_of(excluded_cells, is_present);
}

}  // namespace precept
