// One life of the coordinator: it assigns shards, moves watermarks and decides the job's end.
//
// It tells the workers nothing that is not yet in storage, so a successor never contradicts it.
#pragma once

#include "lowtide/engine/cluster/job.h"
#include "lowtide/engine/cluster/store.h"

namespace lowtide::cluster {

/// Returns when the job has ended.
void run_coordinator(const Job& job, Node node);

}  // namespace lowtide::cluster
