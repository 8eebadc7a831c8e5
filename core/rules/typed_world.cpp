#include "core/rules/typed_world.hpp"

#include <algorithm>
#include <string>

namespace precept {
namespace {

template <class Key, class Wanted>
std::optional<std::uint32_t> number_in(const std::vector<std::pair<Key, std::uint32_t>>& known,
                                       const Wanted& key) {
  for (const auto& entry : known) {
    if (entry.first == key) return entry.second;
  }
  return std::nullopt;
}

}  // namespace

inline namespace typed {

TypedWorld::TypedWorld(const std::vector<Runnable>& rules, const WorldOptions& options)
    : world_(options), definitions_{{&detail::schema_of<Time>(), time_resource}} {
  set_rules(rules);
}

void TypedWorld::set_rules(const std::vector<Runnable>& rules) {
  KnownRules reached;
  std::vector<RuleId> listed;
  listed.reserve(rules.size());
  try {
    for (const Runnable& runnable : rules)
      listed.push_back(find_or_add(runnable.plan(), Registration::proposed, reached));
    world_.set_rules(listed);
  } catch (...) {
    world_.withdraw();
    throw;
  }
  rules_ = std::move(reached);
}

void TypedWorld::enable(const Runnable& runnable, bool enabled) {
  world_.enable(find_or_add(runnable.plan(), Registration::on_demand, rules_), enabled);
}

void TypedWorld::tick(double dt) {
  try {
    world_.tick(dt);
  } catch (const RuleFailure& failure) {
    name_culprit(failure);
  }
}

void TypedWorld::run(const Runnable& runnable) {
  try {
    world_.run(find_or_add(runnable.plan(), Registration::on_demand, rules_));
  } catch (const RuleFailure& failure) {
    name_culprit(failure);
  }
}

void TypedWorld::name_culprit(const RuleFailure& failure) const {
  const auto culprit = std::ranges::find(rules_, failure.rule(), &KnownRules::value_type::second);
  if (culprit == rules_.end()) throw failure;
  throw RuleFailure(failure.code(),
                    "rule \"" + culprit->first->name + "\" failed: " + failure.what(),
                    failure.rule(), failure.status());
}

std::span<const FieldValue> TypedWorld::updates(std::span<const double> values) {
  updates_.clear();
  for (std::uint32_t field = 0; field < values.size(); ++field)
    updates_.push_back({field, values[field]});
  return updates_;
}

std::vector<Entity> TypedWorld::matches(const Filter& filter) {
  Packed packed;
  world_.entities(filter, packed);
  std::vector<Entity> result;
  result.reserve(packed.size());
  for (const double id : packed.ids()) result.push_back(std::bit_cast<Entity>(id));
  return result;
}

std::uint32_t TypedWorld::add_definition(const detail::Schema& schema, ResourceScope resource_scope,
                                         EventScope event_scope) {
  if (number_in(definitions_, &schema)) {
    throw Error(ErrorCode::invalid_argument,
                schema.name + " is in use; define it before set_rules() and any other use");
  }
  definitions_.reserve(definitions_.size() + 1);
  const std::uint32_t id = schema.kind == detail::DataKind::component
                               ? world_.add_component(schema.name, schema.fields)
                           : schema.kind == detail::DataKind::resource
                               ? world_.add_resource(schema.name, schema.fields, resource_scope)
                               : world_.add_event(schema.name, schema.fields, event_scope);
  definitions_.emplace_back(&schema, id);
  return id;
}

std::uint32_t TypedWorld::id_of(const detail::Schema& schema) {
  if (const auto id = number_in(definitions_, &schema)) return *id;
  return add_definition(schema, ResourceScope::world, EventScope::two_ticks);
}

RuleId TypedWorld::find_or_add(const PlanPointer& plan, Registration registration,
                               KnownRules& reached) {
  if (const auto id = number_in(reached, plan)) return *id;
  plan->check();
  std::vector<RuleId> members;
  members.reserve(plan->members.size());
  for (const PlanPointer& member : plan->members)
    members.push_back(find_or_add(member, registration, reached));

  reached.reserve(reached.size() + 1);
  const auto known = number_in(rules_, plan);
  return reached
      .emplace_back(plan, known ? *known : add_plan(plan, std::move(members), registration))
      .second;
}

RuleId TypedWorld::add_plan(const PlanPointer& plan, std::vector<RuleId> members,
                            Registration registration) {
  std::vector<Term> terms = plan->query.terms;
  for (Term& term : terms) {
    for (std::uint32_t& definition : term.definitions)
      definition = id_of(*plan->query.schemas[definition]);
  }
  if (plan->is_workload()) {
    SetSpec spec{plan->name, std::move(members), std::move(terms)};
    if (plan->condition.function != nullptr) spec.gate = detail::make_kernel(plan);
    return world_.add_set(std::move(spec), registration);
  }

  RuleSpec spec{.name = plan->name,
                .terms = std::move(terms),
                .kernel = detail::make_kernel(plan),
                .constraints = plan->constraints,
                .parents_first = plan->parents_first,
                .parallel = plan->parallel,
                .grain = plan->grain,
                .impure = plan->impure};
  for (const auto& condition : plan->list_conditions) {
    spec.conditions.push_back({condition.list, detail::make_kernel(plan, condition.list)});
  }
  return world_.add_rule(std::move(spec), registration);
}

}  // namespace typed
}  // namespace precept
