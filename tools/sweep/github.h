// A report on GitHub Actions: annotations on the lines of its findings, and the step's summary.
#pragma once

#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {

bool on_github();

/// The runner obeys what looks like a workflow command in the log, also in users' text.
Text without_workflow_commands(const Text& text);

/// Under --json the annotations go to stderr, which the runner reads too.
void report_to_github(const Report& report, const Console& console);

}  // namespace lowtide::tools
