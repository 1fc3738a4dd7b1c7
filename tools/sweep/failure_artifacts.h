// The files that a sweep leaves for a failure. They are made in forked processes, like all its
// runs.
#pragma once

#include "lowtide/tools/sweep/tally.h"

namespace lowtide::tools {

struct FailureArtifacts {
  const Subject& subject;
  std::string stem;  ///< How the files' paths start.
  const std::vector<std::string>& inputs;
  std::function<bool()> go_on;

  /// Runs each group's seed again, for a recording and what the program printed.
  void record(std::vector<FailureGroup>& groups, std::uint32_t jobs) const;
  /// Makes a run to its verdict, and keeps those two if it hangs. Nothing if it was interrupted.
  std::optional<Trial> record_if_hang(const Route& route) const;
  /// Finds the least that the runner must vary, and adds the transforms it touches to the blame.
  void shrink_first_wrong(std::vector<FailureGroup>& groups) const;
};

}  // namespace lowtide::tools
