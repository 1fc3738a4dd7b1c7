// The forms of what decides a run: faults, the schedule and moments.
#pragma once

#include "lowtide/engine/events/job.h"
#include "lowtide/scenarios/yaml/form.h"
#include "lowtide/sim/plan.h"

namespace lowtide::scenarios::yaml {

/// The workers that a simulated job has, spare ones included.
std::uint32_t simulated_workers(const JobOptions& options);

/// Reads and writes only the plan's faults, on a cluster with this many workers.
Form<sim::Plan> faults_form(std::uint32_t workers);
/// Reads and writes the rest of the plan, but for `start_us`.
Form<sim::Plan> schedule_form();
/// A time or a step.
Form<sim::Moment> moment_form();

}  // namespace lowtide::scenarios::yaml
