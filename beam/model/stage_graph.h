// The engine's graph for a job's fused stages, whose processors call the job's adapter.
#pragma once

#include "lowtide/beam/model/job_context.h"

namespace lowtide::beam {

Graph graph_of(const std::shared_ptr<JobContext>& job);

}  // namespace lowtide::beam
