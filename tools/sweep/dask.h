// Runs a batch of trials on a Dask cluster, through the Python module lowtide.dask_relay.
#pragma once

#include "lowtide/tools/sweep/trial.h"

namespace lowtide::tools {

/// Stands in for run_in_processes, given the subject and seeds that `batch` was made of. Throws
/// InputError if the cluster cannot be reached or cannot run them.
void run_on_dask(const Batch& batch, const Subject& subject, const Routes& routes,
                 const std::string& address);

}  // namespace lowtide::tools
