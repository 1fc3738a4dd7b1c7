// Reads a pipeline as lowtide.runner.PipelineWriter writes it, and writes the plan of its job.
#pragma once

#include "lowtide/beam/java/native/fields.h"
#include "lowtide/beam/model/job.h"

namespace lowtide::beam::java {

/// Throws UnsupportedError or InputError.
Pipeline read_pipeline(Decoder& in);

/// The fused stages, and the collections that are to be looked at.
void write_plan(Encoder& out, const Job& job);

}  // namespace lowtide::beam::java
