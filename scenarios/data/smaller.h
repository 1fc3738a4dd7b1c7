// Scenarios with less in them, for shrinking.
#pragma once

#include "lowtide/scenarios/data/scenario.h"

namespace lowtide::scenarios {

/// The boldest cut first. Text files must be given as text. A variant writes no file, and is held
/// to the reference in place of listed records, which a cut would make untrue.
std::vector<Scenario> smaller_scenarios(const Scenario& scenario);

/// Those of its sources that have an end. Text files must be given as text.
std::uint64_t count_records(const Scenario& scenario);

}  // namespace lowtide::scenarios
