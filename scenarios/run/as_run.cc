#include "lowtide/scenarios/run/as_run.h"

#include "lowtide/replay/state/fault_names.h"
#include "lowtide/scenarios/format/plan_forms.h"
#include "lowtide/scenarios/run/expectation.h"

namespace lowtide::scenarios {
namespace {

/// Drops the faults that cannot strike a cluster of this size, which a scenario would refuse.
void fit_faults(std::vector<sim::Fault>& faults, std::uint32_t workers) {
  const auto absent = [workers](NodeId node) { return node != sim::kAny && node > workers; };
  std::erase_if(
      faults, [&](const sim::Fault& fault) { return absent(fault.entity) || absent(fault.peer); });
  for (sim::Fault& fault : faults) {
    if (fault.kind == job_fault::kRescale)
      fault.amount = std::clamp<std::int64_t>(fault.amount, 1, workers);
  }
}

}  // namespace

Scenario as_run_by(const replay::RunSpec& spec, Scenario scenario) {
  JobOptions& options = scenario.options;
  if (spec.end_timers.value_or(options.end_timers) != options.end_timers &&
      depends_on_end_timers(scenario)) {
    scenario.expect.records.clear();
  }
  options.workers = spec.workers.value_or(options.workers);
  options.mode = spec.mode.value_or(options.mode);
  options.end_timers = spec.end_timers.value_or(options.end_timers);
  options.retries = spec.retries.value_or(options.retries);
  scenario.end_timers_given = scenario.end_timers_given || spec.end_timers;
  scenario.plan = spec.plan;
  fit_faults(scenario.plan.faults, yaml::simulated_workers(options));
  scenario.drain = spec.drain;
  scenario.cancel = spec.cancel;
  scenario.until = spec.until;
  scenario.budget = spec.budget;
  if (!spec.defect.empty()) scenario.defect = spec.defect;
  for (Transform& transform : scenario.pipeline) {
    if (auto* sink = std::get_if<kind::Sink>(&transform.kind)) sink->path.clear();
  }
  return scenario;
}

}  // namespace lowtide::scenarios
