// The findings of a sweep, in each form that they take. Only JUnit holds wall-clock readings, so
// equal sweeps give equal reports.
#pragma once

#include <array>

#include "lowtide/tools/cli/findings.h"
#include "lowtide/tools/sweep/tally.h"

namespace lowtide::tools {

inline constexpr int kReportFormat = 1;
/// What the JSON calls each Stop.
inline constexpr std::array<std::string_view, 5> kStopNames = {"", "time", "failures",
                                                               "earlier-failure", "interrupted"};

/// An accepted finding that no run met, though all the seeds of its inputs ran.
struct StaleAcceptance {
  Acceptance acceptance{};
  std::uint64_t runs = 0;
  std::string similar{};  ///< A finding that did occur, and that it may have been meant for.
};

struct Report {
  std::vector<Tally> tallies{};
  std::string page{};  ///< The path of its HTML form, if that has been written.

  /// The first wrong result, hang, crash or divergence; failing that, the first other failure.
  const FailureGroup* first_failure() const;
  /// A sweep that was cut short, or that ran nothing, is not ok.
  ExitCode code() const;
  replay::Verdict verdict() const;
  std::vector<StaleAcceptance> stale() const;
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
/// What became of earlier failures, and why some seeds are missing, if any are.
Fields stop_fields(const Tally& tally);
Fields group_fields(const FailureGroup& group);
/// "warning in Pay: side-effect-repeated".
std::string warning_name(const WarningGroup& group);
Fields warning_fields(const WarningGroup& group);
/// "accepted in Pay: side-effect-repeated".
std::string accepted_name(const AcceptedGroup& group);
Fields accepted_fields(const AcceptedGroup& group);
/// "no longer occurs in Pay: side-effect-repeated".
std::string stale_name(const StaleAcceptance& stale);
Fields stale_fields(const StaleAcceptance& stale);
/// How far its drains and faults reached, what was never varied or compared, and its runs' notes.
Fields coverage_fields(const Coverage& coverage, bool verbose);
/// The coverage and the digest.
Fields explored_fields(const Tally& tally, bool verbose);

/// "wrong", "hang" and the like, with all that is known of the group.
Text group_text(const FailureGroup& group);
Text warning_text(const WarningGroup& group);
Text accepted_text(const AcceptedGroup& group);
Text stale_text(const StaleAcceptance& stale);
Text report_text(const Report& report, bool verbose);
std::string report_junit(const Report& report);
/// It leaves out the findings that would make it longer than `most_bytes`, and says so.
std::string report_markdown(const Report& report, std::size_t most_bytes);

Json report_json(const Report& report);
/// The real times, which go in a file of their own.
Json times_json(const Report& report);
std::string times_beside(const std::string& report_path);
/// Reads what `report_json` wrote, and the times beside it if they are there. Throws InputError.
Report read_report(const std::string& path);

/// Gives the report to the console, to the files that are asked for, and to GitHub Actions.
ExitCode present_report(const Report& report, Console& console, const ReportOptions& options,
                        const std::vector<std::string>& inputs);

}  // namespace lowtide::tools
