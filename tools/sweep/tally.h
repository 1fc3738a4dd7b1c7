// What a sweep has found in one input. Its size does not grow with the number of seeds.
#pragma once

#include "lowtide/tools/sweep/coverage.h"
#include "lowtide/tools/sweep/guide.h"
#include "lowtide/tools/sweep/plan.h"
#include "lowtide/tools/sweep/warning_groups.h"

namespace lowtide::tools {

/// The failures that share a cause, told through the one with the lowest seed.
struct FailureGroup {
  std::string name{};  ///< "hang in Count: endless-timer-loop".
  std::uint64_t count = 0;
  ExitCode code = ExitCode::kOk;
  replay::Outcome outcome{};
  std::string reproduce{};
  // Paths; each is empty until its file has been written.
  std::string recording{};
  std::string log{};
  std::string shrunk_recording{};
  /// What the runner must vary for the failure to happen, once it has been shrunk.
  std::vector<std::string> needs{};
  std::vector<std::string> runner{};   ///< What it did in the run, needed or not.
  std::optional<sim::Moment> drain{};  ///< That was drawn for the run.
  /// Whether the run had an accepted failure too, which `run` and `shrink` may put first.
  bool beside_accepted = false;
  std::string accept{};  ///< What the settings would need, to accept it.
  /// Of `count`, the runs that were stopped once they looked like a hang that another had proved.
  std::uint64_t unproved = 0;
};

/// What `verdicts` and `times_us` call the runs that end well, and those whose failure is accepted.
inline constexpr const char* kOkRuns = "ok";
inline constexpr const char* kAcceptedRuns = "accepted";

/// A run of a seed that failed in an earlier sweep. It is not among the `seeds` or the `verdicts`.
struct EarlierRun {
  std::uint64_t seed = 0;
  std::uint64_t digest = 0;
  std::string was{};  ///< The name of its group then.
  std::string now{};  ///< That of its group, kOkRuns or kAcceptedRuns.
  bool forgotten = false;

  bool failed() const { return now != kOkRuns && now != kAcceptedRuns; }
};

/// Why not all the seeds ran. Each outranks those before it.
enum class Stop : std::uint8_t { kNone, kTime, kFailures, kEarlierFailure, kUnfinished };

struct Tally {
  std::string path{};
  std::uint64_t identity = 0;
  std::vector<Seeds> seeds{};  ///< Those that ran: one range for each sweep merged into this.
  Stop stop = Stop::kUnfinished;

  std::uint64_t repeated = 0;
  std::uint64_t steps = 0;
  /// A sum over the runs, so that it does not depend on how they were shared out.
  std::uint64_t digest = 0;
  std::map<std::string, std::uint64_t> verdicts{};
  std::map<std::string, std::uint64_t> faults{};
  std::map<std::string, std::uint64_t> rare_paths{};
  std::vector<FailureGroup> groups{};  ///< By their lowest seed.
  WarningGroups warnings{};
  AcceptedGroups accepted{};
  std::vector<EarlierRun> earlier{};
  Coverage coverage{};
  std::optional<Guide> guide{};  ///< Of a guided sweep.
  /// The real time of the runs, by the name of their group, kOkRuns or kAcceptedRuns.
  std::map<std::string, Micros> times_us{};

  /// Of the `seeds`.
  std::uint64_t runs() const;
  std::uint64_t runs_that_end(const std::string& verdict) const;
  /// Whether a sweep's shards are all here.
  bool has_all_shards() const { return seeds.empty() || seeds.size() >= seeds.front().stride; }
  std::uint64_t failures() const;
  /// Those that no failure's blame repeats.
  WarningGroups unblamed_warnings() const;
  AcceptedGroups accepted_that_occurred() const;
  /// Whether it was interrupted, or ran out of time before its first run ended.
  bool cut_short() const {
    return stop == Stop::kUnfinished || (stop == Stop::kTime && runs() == 0);
  }

  /// Counts the next seed of the last range.
  void add(Trial trial, const PlannedInput& input);
  EarlierRun& add_earlier(Trial trial, const PlannedInput& input, const Subject& subject);
  void add_counts_of(const Tally& other);
  /// Takes in other seeds of the same input. Throws InputError if a seed is in both.
  void merge(const Tally& other);
};

}  // namespace lowtide::tools
