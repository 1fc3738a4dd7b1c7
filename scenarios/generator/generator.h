// Random scenarios, each of which a correct engine must run to the verdict "ok".
#pragma once

#include "lowtide/scenarios/data/scenario.h"

namespace lowtide::scenarios {

/// The same for the same number, on every build. It is in streaming mode, runs with that number as
/// its seed, draws faults and choices, and expects what the reference evaluator gives.
Scenario generate_scenario(std::uint64_t number);

/// Whether batch mode accepts the scenario.
bool all_bounded(const Scenario& scenario);

}  // namespace lowtide::scenarios
