// The findings of a sweep, in each form that they take. No form holds a wall-clock reading, so
// equal sweeps give equal reports.
#pragma once

#include "lowtide/tools/cli/findings.h"
#include "lowtide/tools/sweep/tally.h"

namespace lowtide::tools {

struct Report {
  std::vector<Tally> tallies{};
  std::string page{};  ///< The path of its HTML form, if that has been written.

  /// The first wrong result, hang, crash or divergence; failing that, the first other failure.
  const FailureGroup* first_failure() const;
  /// A sweep that was cut short, or that ran nothing, is not ok.
  ExitCode code() const;
  replay::Verdict verdict() const;
  /// Adds to the tally of the same input, or else as a new one. Throws InputError.
  void merge(const Report& other);
};

// The parts that the text, JUnit and the page share.

/// "2 failures in 100 runs".
std::string totals_text(const Report& report);
/// "20 seeds: 3 hang, 17 ok".
std::string seeds_text(const Tally& tally);
/// "3 runs, first seed 9".
std::string runs_text(std::uint64_t runs, std::uint64_t first_seed);
/// Why some seeds are missing, if any are.
Fields stop_fields(const Tally& tally);
Fields group_fields(const FailureGroup& group);
/// "warning in Pay: side-effect-repeated".
std::string warning_name(const WarningGroup& group);
Fields warning_fields(const WarningGroup& group);
/// How far its drains and faults reached, what was never varied or compared, and its runs' notes.
Fields coverage_fields(const Coverage& coverage, bool verbose);
/// The coverage and the digest.
Fields explored_fields(const Tally& tally, bool verbose);

/// "wrong", "hang" and the like, with all that is known of the group.
Text group_text(const FailureGroup& group);
Text warning_text(const WarningGroup& group);
Text report_text(const Report& report, bool verbose);
std::string report_junit(const Report& report);

Json report_json(const Report& report);
/// Reads what `report_json` wrote. Throws InputError.
Report read_report(const std::string& path);

/// Gives the console the report, and writes JUnit unless its path is empty.
ExitCode present_report(const Report& report, Console& console, bool verbose,
                        const std::string& junit_path, const std::vector<std::string>& inputs);

}  // namespace lowtide::tools
