// Runs many seeds of each input, and keeps what it takes to look into each kind of failure.
//
// Runs are counted in the order of their seeds, and the decision to stop is made in that order too.
// So the report is the same however the runs were shared out.
#pragma once

#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {

struct SweepSettings {
  Seeds seeds{};
  std::uint64_t most_failures = 3;  ///< For each input.
  std::optional<Micros> time_budget_us{};
  std::uint32_t jobs = 1;
  std::string dask_address{};  ///< If not empty, the seeds run there.
  std::string folder{};        ///< It must exist.
  bool shrink = true;
  bool resume = false;
};

/// Keeps FOLDER/report.json up to date as it goes. Ctrl-C ends it early. Throws InputError.
Report sweep(std::vector<Subject> subjects, const SweepSettings& settings, const Console& console);

std::vector<std::string> files_of(const std::vector<Subject>& subjects);

}  // namespace lowtide::tools
