// Takes one input through its runs, on this machine or on Dask, and counts them in order.
#pragma once

#include "lowtide/tools/sweep/failure_artifacts.h"

namespace lowtide::tools {

struct Exploration {
  const PlannedInput& input;
  const SweepOptions& options;
  /// Its `go_on` is asked throughout.
  const FailureArtifacts& artifacts;
  /// With nothing found that could be lost, bad input is then reported as `run` reports it.
  bool is_only_input = false;

  /// Goes on from the runs that the tally has. Throws InputError.
  void run(Tally& tally) const;
};

/// Why the failures so far end the input's sweep, if they do.
Stop stop_for_failures(const PlannedInput& input, const Tally& tally);

}  // namespace lowtide::tools
