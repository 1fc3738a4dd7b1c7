// A scenario's sinks, for the comparison with the plain run.
#pragma once

#include "lowtide/replay/compare/result_log.h"
#include "lowtide/scenarios/run/assembly.h"

namespace lowtide::scenarios {

/// Its transforms with their lines. Only sinks have collections: the other transforms are
/// Lowtide's own, so a difference that the reference does not allow is the engine's.
replay::Dataflow dataflow_of(const Scenario& scenario, const replay::RunSpec& spec,
                             const Assembly& assembly);

void add_sink_results(const RecordsByName& published, replay::ResultLog& log);

}  // namespace lowtide::scenarios
