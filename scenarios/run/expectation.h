// Holds the results of a job that ended well to what its scenario expects.
#pragma once

#include "lowtide/scenarios/run/assembly.h"

namespace lowtide::scenarios {

struct Findings {
  std::vector<replay::Blame> wrong;
  std::vector<std::string> notes;  ///< What could not be checked, and why.
};

Findings check_results(const Scenario& scenario, const replay::RunSpec& spec, JobState state,
                       const Assembly& assembly, const RecordsByName& results);

/// Whether what comes out of the pipeline depends on the policy for timers left at the end.
bool depends_on_end_timers(const Scenario& scenario);

}  // namespace lowtide::scenarios
