// Version 1 of the scenario format, to and from plain data. docs/scenarios.md specifies it.
#pragma once

#include "lowtide/scenarios/data/scenario.h"

namespace lowtide::scenarios {

/// Reads `input.text` with `input.arguments`, and opens no file. Throws InputError, naming the
/// file, the line and the cause.
Scenario read_scenario(const replay::Input& input);

/// Text that reads back as the same scenario.
std::string write_scenario(const Scenario& scenario);

/// The JSON Schema of the format.
std::string scenario_schema();

}  // namespace lowtide::scenarios
