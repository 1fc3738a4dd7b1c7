// Writes a run's options and plan into its scenario.
#pragma once

#include "lowtide/scenarios/data/scenario.h"

namespace lowtide::scenarios {

/// A scenario that makes this very run by itself, and writes no sink's file.
Scenario as_run_by(const replay::RunSpec& spec, Scenario scenario);

}  // namespace lowtide::scenarios
