// A line on the terminal that shows how far a command's runs have come, once they take a while.
#pragma once

#include "lowtide/tools/sweep/child.h"

namespace lowtide::tools {

/// A process of its own draws the line, since a run may spend minutes in one call. Make it before
/// the frontend has forked its servers, or they cannot report to it.
class RunProgress {
 public:
  explicit RunProgress(const std::string& title);
  /// Wipes the line.
  ~RunProgress();
  RunProgress(const RunProgress&) = delete;
  RunProgress& operator=(const RunProgress&) = delete;

 private:
  std::optional<Child> drawer_;
};

}  // namespace lowtide::tools
