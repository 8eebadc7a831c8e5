#include "core/visit/combinations.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "core/store/values.hpp"

namespace precept {
namespace {

constexpr std::uint64_t search_nanoseconds = 50;
constexpr std::size_t copied_records_per_part = 4096;
constexpr std::uint32_t stretches_per_thread = 4;
/// Bounds the memory of combinations that are found ahead, by the members of the first `each`.
constexpr std::size_t listed_words_per_member = 64;

}  // namespace

Combinations::Combinations(RunContext& context, const QueryPlan& plan,
                           std::span<const std::unique_ptr<MemberList>> lists,
                           std::vector<Constraint> constraints)
    : context_(context),
      plan_(plan),
      lists_(lists),
      constraints_(std::move(constraints)),
      members_(lists.size()),
      cursors_(context.crew.threads()),
      sweep_scratches_(context.crew.threads()) {
  // The lists are empty, so this does no more than check the constraints.
  try {
    build();
  } catch (const Error& error) {
    plan.refuse((std::string("has a constraint that does not fit. ") + error.what()).c_str());
  }
  for (std::uint32_t list = 0; list < lists.size(); ++list) {
    if (combiner_.narrows(list)) narrowed_.push_back(list);
  }
  pruner_.emplace(context, plan, lists, constraints_);
}

void Combinations::prune(bool parallel) {
  for (Column& column : columns_) column.filled = false;
  pruner_->prune(*this, parallel);
}

void Combinations::build() {
  for (Column& column : columns_) column.filled = false;
  for (std::size_t list = 0; list < lists_.size(); ++list) members_[list] = lists_[list]->members();
  combiner_.build(members_, constraints_, *this);
}

Operand Combinations::operand(FieldRef field) {
  auto column = std::ranges::find_if(columns_, [&](const Column& known) {
    return known.field.term == field.term && known.field.field == field.field;
  });
  if (column == columns_.end()) {
    if (!plan_.gives_field(field) || plan_.is_in_follow(field.term)) {
      throw Error(ErrorCode::invalid_argument, "It names no field of a list or a resource.");
    }
    columns_.push_back({field, {}, {}});
    column = columns_.end() - 1;
  }
  if (column->filled) return column->operand;

  const Term& term = plan_.terms[field.term];
  if (term.subject == Subject::resource) {
    const Resource& resource = context_.state.store.resource(term.definitions.front());
    const FieldLayout& layout = resource.definition.layout.fields[field.field];
    column->values.assign(1, resource.cell.present != 0 ? read_field(resource.cell.row, layout, 0)
                                                        : std::numeric_limits<double>::quiet_NaN());
    column->operand = {column->values.data()};
  } else {
    const MemberList& list = *lists_[plan_.list_of[field.term]];
    std::optional<Operand> shared;
    for (const auto& other : lists_) {
      if (!shared && other.get() != &list) shared = list.operand_from(*other, field);
    }
    column->operand = shared ? *shared : list.operand(field, column->values);
  }
  column->filled = true;
  return column->operand;
}

std::uint64_t Combinations::nanoseconds_per_search() const {
  const bool searches = !constraints_.empty() && plan_.each_lists.size() > 1;
  return search_nanoseconds * (narrowed_.size() + (searches ? 1 : 0));
}

std::span<const Combinations::Stretch> Combinations::find_ahead() {
  const std::uint32_t count = outer_count();
  const std::uint64_t nanoseconds = count * nanoseconds_per_search();
  const std::uint32_t threads = context_.crew.threads_for(nanoseconds, count);
  if (threads == 1) return {};

  const std::uint32_t parts = std::min(count, threads * stretches_per_thread);
  if (stretches_.size() < parts) stretches_.resize(parts);
  context_.crew.split(parts, nanoseconds, [&](std::uint32_t part, std::uint32_t thread) {
    Stretch& stretch = stretches_[part];
    stretch.first = static_cast<std::uint32_t>(std::uint64_t{count} * part / parts);
    stretch.last = static_cast<std::uint32_t>(std::uint64_t{count} * (part + 1) / parts);
    list(stretch, thread);
  });
  return std::span(stretches_).first(parts);
}

bool Combinations::prepare_sweep() {
  if (!combiner_.prepare_sweep(sweep_)) return false;
  const std::size_t width = plan_.lists[narrowed_.front()].record_width;
  const double* const records = lists_[narrowed_.front()]->view().records;
  const std::span<const std::uint32_t> sites = sweep_.sites();
  swept_records_.resize(sites.size() * width);
  const auto parts = static_cast<std::uint32_t>(1 + (sites.size() / copied_records_per_part));
  context_.crew.split(parts, sites.size() * width, [&](std::uint32_t part, std::uint32_t) {
    const std::size_t first = part * copied_records_per_part;
    double* out = swept_records_.data() + (first * width);
    for (const std::uint32_t member :
         sites.subspan(first, std::min(copied_records_per_part, sites.size() - first))) {
      // A loop of single doubles would become a slow call.
      const double* const record = records + (member * width);
      for (std::size_t word = 0; word + 1 < width; word += 2) {
        std::memcpy(out + word, record + word, 2 * sizeof(double));
      }
      if (width % 2 != 0) out[width - 1] = record[width - 1];
      out += width;
    }
  });
  return true;
}

void Combinations::list(Stretch& stretch, std::uint32_t thread) {
  std::vector<std::uint32_t>& words = stretch.words;
  words.clear();
  stretch.listed = false;
  const std::size_t limit = listed_words_per_member * (stretch.last - stretch.first);
  for (CombineCursor& walk = cursor(thread, stretch.first, stretch.last); walk.next();) {
    for (const std::uint32_t each : plan_.each_lists) words.push_back(walk.member(each));
    for (const std::uint32_t all : narrowed_) {
      const std::span<const std::uint32_t> order = walk.order(all);
      words.push_back(static_cast<std::uint32_t>(order.size()));
      words.insert(words.end(), order.begin(), order.end());
    }
    if (words.size() > limit) return;
  }
  stretch.listed = true;
}

}  // namespace precept
