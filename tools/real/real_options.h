// `lowtide run --real`: its options, its signals and its recording.
#pragma once

#include "lowtide/replay/outcome.h"
#include "lowtide/tools/cli/console.h"
#include "lowtide/tools/cli/run_options.h"

namespace lowtide::tools {

Text real_outcome_text(const replay::Outcome& outcome);

class RealOptions {
 public:
  void declare(Syntax& syntax);
  /// Whether the run is to be real. Throws InputError for options that do not go together.
  bool wanted(const RunOptions& options, const std::string& path) const;
  /// `recording` may be empty.
  replay::Outcome run(const replay::RunSpec& spec, const std::string& recording) const;

 private:
  bool real_ = false;
  std::string state_;
};

}  // namespace lowtide::tools
