// Runs many seeds of each input, and keeps what it takes to look into each kind of failure.
//
// Runs are counted in the order of their seeds, and the decision to stop is made in that order too.
// So the report is the same however the runs were shared out.
#pragma once

#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {

/// Keeps report.json up to date as it goes, in the plan's folder, which must exist. Ctrl-C ends it
/// early. Throws InputError.
Report sweep(SweepPlan plan, const Console& console);

}  // namespace lowtide::tools
