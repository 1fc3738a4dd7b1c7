// What the process does when its run reaches RunSpec::pause_step.
#pragma once

#include <functional>

#include "lowtide/replay/run_spec.h"

namespace lowtide::scenarios {

/// It returns in each process that it forks, with the spec that the run is to follow there. It is
/// called between two steps, on the stack that called Simulation::run.
inline thread_local std::function<replay::RunSpec()> on_pause;

}  // namespace lowtide::scenarios
