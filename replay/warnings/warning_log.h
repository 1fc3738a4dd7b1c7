// What is probably a bug in the user's code, though nothing failed; and where the code is.
#pragma once

#include "lowtide/replay/compare/result_log.h"
#include "lowtide/replay/warnings/buffers.h"

namespace lowtide::replay {

class WarningLog {
 public:
  /// Throws InputError.
  explicit WarningLog(const RunSpec& spec) : spec_(spec), results_(spec.baseline) {}

  ResultLog& results() { return results_; }
  /// The first for a transform and a cause stands.
  void warn(Blame warning);
  /// The innermost frame of the user's own in the error that a step has just raised.
  void raised_at(const std::string& step, std::string file, std::uint32_t line);

  /// Call it once `state` has the event.
  void event(const RunState& state, const Event& event);
  void end_job(const RunState& state, const std::vector<Blame>& losses);

  /// Gives an outcome the user's transforms, and puts what it says of steps in their terms.
  void put_in_user_terms(Outcome& outcome) const;
  /// For the end of the run: also compares its results, and adds the warnings. They lead the blame
  /// of a wrong result as suspects, and with RunSpec::strict they make a passing run wrong.
  void complete(Outcome& outcome) const;

 private:
  struct Errors {
    std::uint64_t count = 0;
    std::string first{};
  };

  /// Adds the differences to the warnings, and returns the guesses.
  std::vector<Blame> compare_jobs(Outcome& outcome) const;

  const RunSpec& spec_;
  ResultLog results_;
  std::vector<Blame> warnings_;
  std::map<std::string, UserTransform> raised_;  ///< By step.
  // Of the current job.
  Buffers buffers_;
  std::map<std::string, Errors> errors_;
};

}  // namespace lowtide::replay
