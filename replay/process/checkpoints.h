// Saves runs that begin alike from repeating their beginning.
//
// A checkpoint is a process that has made a run as far as some step, and has paused there. For each
// request it forks, and the child goes on under the request's plan. Where there is no checkpoint, a
// run is made from the top. Its outcome is the same either way.
#pragma once

#include <map>

#include "lowtide/replay/process/run_channel.h"

namespace lowtide::replay {

class Checkpoints {
 public:
  /// `server` honours RunSpec::pause_step, and must outlive this. It is null for an input whose
  /// runs cannot be forked.
  explicit Checkpoints(Runner runner, const Descriptor* server = nullptr)
      : runner_(std::move(runner)), server_(server) {}

  /// The run whose beginning later runs share. It drops the checkpoints of the one before.
  void follow(const RunSpec& base);
  /// Whether a run that parts from the base after this step would start at a checkpoint.
  bool reaches(sim::Step step);
  /// `spec` does as the base does up to and including `step`, and differs from it only in its
  /// `stop_step` and in what World::redirect allows.
  Outcome run(const RunSpec& spec, sim::Step step);

  const Runner& runner() const { return runner_; }
  /// The steps that runs did not have to repeat.
  sim::Step saved_steps() const { return saved_steps_; }

 private:
  using BySteps = std::map<sim::Step, std::unique_ptr<Descriptor>>;

  /// Adds checkpoints on the way to the step, where they pay. Returns the last, or the end.
  BySteps::const_iterator approach(sim::Step step);

  Runner runner_;
  const Descriptor* server_;
  RunSpec base_;
  BySteps paused_;
  sim::Step refused_step_ = 0;  ///< The earliest at which the base could not pause.
  sim::Step saved_steps_ = 0;
};

}  // namespace lowtide::replay
