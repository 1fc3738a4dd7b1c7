// The run that the command line makes of a seed, for a harness that makes its own Simulation.
#pragma once

#include "lowtide/replay/run_spec.h"

namespace lowtide::tools {

/// `spec` as `lowtide run --seed SEED` would run it, with or without `--faults`.
replay::RunSpec run_of_seed(replay::RunSpec spec, std::uint64_t seed, bool faults);

}  // namespace lowtide::tools
