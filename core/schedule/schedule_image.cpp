// A schedule's part in saves and checkpoints.

#include "core/schedule/schedule_image.hpp"

#include <algorithm>
#include <utility>

#include "core/schedule/schedule.hpp"

namespace precept {
namespace {

void add_image(const std::string& name, Progress& progress, bool listed, ScheduleImage& image,
               const std::vector<std::string>& caught_up = {}) {
  const bool has_cursors = !progress.cursors.empty() || !caught_up.empty();
  if (progress.enabled && progress.runs_this_tick == 0 && !has_cursors) return;
  image.rules.push_back({name, progress.enabled, listed,
                         static_cast<std::uint32_t>(progress.runs_this_tick),
                         progress.cursors.image(), caught_up});
}

void rewind_progress(const std::string& name, Progress& progress,
                     const RuleImagesByName& images) noexcept {
  static const RuleImage fresh;
  const auto found = images.find(name);
  const RuleImage& rule = found != images.end() ? *found->second : fresh;
  progress.enabled = rule.enabled;
  progress.runs_this_tick = rule.runs_this_tick;
  progress.cursors.rewind(rule.cursors);
  progress.cursors.catch_up(rule.caught_up);
}

}  // namespace

ScheduleImage Schedule::image() {
  std::vector<bool> listed(rules_.size());
  for (const TickPlan::Place& place : tick_plan_.places()) listed[position(place.rule->id)] = true;
  ScheduleImage image{seed_, {}};
  for (const auto& rule : rules_) {
    if (rule->proposed) continue;
    add_image(rule->plan.name, rule->progress, listed[position(rule->id)], image);
  }
  for (const auto& rule : awaited_)
    add_image(rule->name, rule->progress, false, image, rule->caught_up);
  return image;
}

Schedule::Rewind::Rewind(Schedule& schedule, const ScheduleImage& image)
    : schedule_(schedule), image_(image) {
  if (!schedule.awaited_.empty()) schedule.note_watching_changed();
  for (const RuleImage& rule : image.rules) {
    by_name_.emplace(rule.name, &rule);
    const auto is_it = [&](const auto& known) {
      return !known->proposed && known->plan.name == rule.name;
    };
    if (std::ranges::any_of(schedule.rules_, is_it)) continue;
    schedule.note_watching_changed();
    awaited_.push_back(std::make_unique<AwaitedRule>(
        AwaitedRule{rule.name, {Cursors(schedule.context_.state, rule.cursors)}, rule.caught_up}));
  }
}

void Schedule::Rewind::finish() noexcept {
  schedule_.seed_ = image_.seed;
  schedule_.awaited_ = std::move(awaited_);
  for (const auto& rule : schedule_.rules_) {
    rewind_progress(rule->plan.name, rule->progress, by_name_);
  }
  for (const auto& rule : schedule_.awaited_) rewind_progress(rule->name, rule->progress, by_name_);
}

void Schedule::resume_awaited(Rule& rule) noexcept {
  const auto found = std::ranges::find_if(
      awaited_, [&](const auto& awaited) { return awaited->name == rule.plan.name; });
  if (found == awaited_.end()) return;
  rule.progress.take_over((*found)->progress);
  rule.progress.cursors.catch_up((*found)->caught_up);
  awaited_.erase(found);
}

}  // namespace precept
