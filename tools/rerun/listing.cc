#include "lowtide/tools/rerun/listing.h"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/text/describe.h"

namespace lowtide::tools {
namespace {

bool stage_goes_by(const StageInfo& stage, const std::string& wanted) {
  const auto has_it = [&](const std::string& name) {
    return boost::algorithm::icontains(name, wanted);
  };
  return has_it(stage.label) || std::ranges::any_of(stage.members, has_it);
}

WorkId work_in(const Event& event) {
  return std::visit(
      [](const auto& e) -> WorkId {
        if constexpr (requires { e.work; }) return e.work;
        return kNoWork;
      },
      event);
}

}  // namespace

Listing::Listing(ListingFilter filter, Output output)
    : filter_(std::move(filter)), output_(std::move(output)) {}

void Listing::adopt(const event::JobPlanned& job) {
  stages_ = job.stages;
  most_workers_ = std::max(most_workers_, job.options.all_workers());
  chosen_.clear();
  chosen_work_.clear();
  for (StageId stage = 0; stage < stages_.size(); ++stage) {
    for (const std::string& wanted : filter_.transforms) {
      if (!stage_goes_by(stages_[stage], wanted)) continue;
      chosen_.insert(stage);
      found_.insert(wanted);
    }
  }
}

bool Listing::concerns_chosen_stage(const Event& event) {
  if (filter_.transforms.empty()) return true;
  const std::vector<StageId> stages = replay::stages_of(event);
  const WorkId work = work_in(event);
  if (stages.empty()) return chosen_work_.erase(work) != 0;
  if (std::ranges::none_of(stages, [&](StageId stage) { return chosen_.contains(stage); })) {
    return false;
  }
  if (work != kNoWork) chosen_work_.insert(work);
  return true;
}

void Listing::event(const replay::Stamp& stamp, const Event& event) {
  if (const auto* job = std::get_if<event::JobPlanned>(&event)) adopt(*job);
  if (concerns_chosen_stage(event) && stamp.step >= filter_.first_step &&
      filter_.node.value_or(stamp.node) == stamp.node) {
    output_(stamp, replay::describe(event, stages_));
  }
}

// Deviations are left out: the stamps already tell who ran. A fault may matter to any transform.
void Listing::decision(const replay::Stamp& stamp, const sim::Decision& decision) {
  bool wanted = false;
  if (const auto* fault = std::get_if<sim::Fault>(&decision)) {
    wanted = !filter_.node || filter_.node == fault->entity || filter_.node == fault->peer;
  } else if (const auto* choice = std::get_if<sim::Choice>(&decision)) {
    wanted = filter_.transforms.empty() ? !filter_.node : chosen_.contains(choice->entity);
  }
  if (wanted && stamp.step >= filter_.first_step)
    output_(stamp, replay::describe(decision, stages_));
}

void Listing::check_filter() const {
  if (stages_.empty()) return;
  if (filter_.node > most_workers_) {
    throw InputError(
        fmt::format("--worker {}: the run has workers 1 to {}, and 0 is the coordinator",
                    *filter_.node, most_workers_));
  }
  for (const std::string& wanted : filter_.transforms) {
    if (found_.contains(wanted)) continue;
    std::vector<std::string> labels;
    for (const StageInfo& stage : stages_) labels.push_back(stage.label);
    throw InputError(fmt::format("--transform {}: no transform has that in its name. There are: {}",
                                 wanted, fmt::join(labels, ", ")));
  }
}

}  // namespace lowtide::tools
