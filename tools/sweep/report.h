// The findings of a sweep, in each form that they take. No form holds a wall-clock reading, so
// equal sweeps give equal reports.
#pragma once

#include "lowtide/tools/cli/console.h"
#include "lowtide/tools/sweep/tally.h"

namespace lowtide::tools {

struct Report {
  std::vector<Tally> tallies{};

  /// The first wrong result, hang, crash or divergence; failing that, the first other failure.
  const FailureGroup* first_failure() const;
  /// A sweep that was cut short, or that ran nothing, is not ok.
  ExitCode code() const;
  /// Adds to the tally of the same input, or else as a new one. Throws InputError.
  void merge(const Report& other);
};

/// "wrong", "hang" and the like, with all that is known of the group.
Text group_text(const FailureGroup& group);
/// How far its drains and faults reached, what was never varied, and its runs' notes.
Text coverage_text(const Coverage& coverage);
Text report_text(const Report& report);
std::string report_junit(const Report& report);

Json report_json(const Report& report);
/// Reads what `report_json` wrote. Throws InputError.
Report read_report(const std::string& path);

/// Gives the console the report, and writes JUnit unless its path is empty.
ExitCode present_report(const Report& report, Console& console, const std::string& junit_path,
                        const std::vector<std::string>& inputs);

}  // namespace lowtide::tools
