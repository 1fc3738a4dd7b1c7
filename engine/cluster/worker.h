// One life of a worker: a single task that answers its mail and runs one bundle at a time.
#pragma once

#include "lowtide/engine/cluster/job.h"
#include "lowtide/engine/cluster/store.h"

namespace lowtide::cluster {

/// Returns only when the node is halted.
void run_worker(const Job& job, Node node);

}  // namespace lowtide::cluster
