// One input of a sweep, and the run that each seed makes of it.
#pragma once

#include "lowtide/scenarios/driver/frontend.h"
#include "lowtide/tools/cli/run_options.h"

namespace lowtide::tools {

struct Subject {
  scenarios::Frontend* frontend = nullptr;
  replay::RunSpec base{};
  RunOptions options{};
  bool draw_drain = false;

  replay::RunSpec spec_of(std::uint64_t seed) const;
  /// The `lowtide run` that makes the same run.
  std::string command_of(std::uint64_t seed) const;
  /// Equal for two subjects if their seeds make the same runs, wherever the files lie.
  std::uint64_t identity() const;
};

/// When a sweep with --drain drains this seed.
sim::Moment drain_of_seed(std::uint64_t seed);

}  // namespace lowtide::tools
