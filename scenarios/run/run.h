// Runs a scenario in the simulator and holds it to what it expects.
#pragma once

#include "lowtide/replay/trace.h"
#include "lowtide/scenarios/data/scenario.h"

namespace lowtide::scenarios {

using RecordsByName = std::map<std::string, std::vector<Record>>;

/// The run that a scenario asks for by itself, with no `input`.
replay::RunSpec spec_of(const Scenario& scenario);

/// The plan, drain, cancel, until and budget are the spec's, not the scenario's. If there are
/// `results`, they get each sink's records. Throws InputError.
replay::Outcome run_scenario(const Scenario& scenario, const replay::RunSpec& spec,
                             replay::TraceSink* sink = nullptr, RecordsByName* results = nullptr);

}  // namespace lowtide::scenarios
