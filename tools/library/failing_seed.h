// A sweep inside a unit test, whatever the test framework. It runs in the test's own process, so a
// debugger and the framework's assertions work in the program.
#pragma once

#include "lowtide/tools/library/programs.h"

namespace lowtide::tools {

struct SeedOptions {
  std::uint64_t seeds = 100;
  bool drain = false;  ///< Whether each run is drained, at a moment drawn from its seed.
  std::string folder = "lowtide-out";  ///< Where a failure's recording goes.
};

struct SeedTest {
  std::string name{};
  Program program{};
  SeedOptions options{};
  /// The arguments with which this binary runs this test alone.
  std::vector<std::string> selection{};
  /// Whether one of the framework's assertions has failed.
  std::function<bool()> assertion_failed = [] { return false; };
};

/// Runs the seeds as `lowtide sweep` would, or only $LOWTIDE_SEED if that is set, until one fails.
/// Returns what is to be said of it, with the command that repeats it.
std::optional<std::string> find_failing_seed(const SeedTest& test);

}  // namespace lowtide::tools
