// One input of a sweep, and the run that each seed makes of it.
#pragma once

#include "lowtide/scenarios/driver/frontend.h"
#include "lowtide/tools/cli/run_options.h"
#include "lowtide/tools/sweep/drain_moments.h"
#include "lowtide/tools/sweep/route.h"

namespace lowtide::tools {

struct Subject {
  scenarios::Frontend* frontend = nullptr;
  replay::RunSpec base{};
  RunOptions options{};
  bool draw_drain = false;
  /// How far into a job that does not end its drains may come. By default a survey decides.
  std::optional<Micros> horizon_us{};
  /// With `draw_drain`, set this from `survey` before any seed runs.
  DrainMoments drain_moments{};
  Bytes baseline{};  ///< Set this from `baseline_of` before any seed runs.
  /// The working folder, from where the command was given, if that is another.
  std::string folder{};
  std::optional<sim::Moment> fixed_drain{};  ///< See `drained_at`.
  bool guided = false;
  bool stops_at_suspicion = false;  ///< For the trials of `batch_of_trials`.

  /// The moment drawn for the seed, if drains are drawn.
  std::optional<sim::Moment> drain_of(std::uint64_t seed) const;
  /// With this moment, if there is one, in place of all that it would draw.
  Subject drained_at(const std::optional<sim::Moment>& moment) const;
  replay::RunSpec spec_of(const Route& route) const;
  /// The `lowtide run` that makes the same run.
  std::string command_of(const Route& route) const;
  /// Equal for two subjects if their seeds make the same runs, wherever the files lie.
  std::uint64_t identity() const;
  /// What `identity` was in engine revision 1, whose reports can be resumed.
  std::uint64_t identity_in_revision_1() const;
};

}  // namespace lowtide::tools
