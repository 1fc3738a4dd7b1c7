// The jobs of one program, one after another on one simulation and one clock.
//
// A job moves only while the program sleeps or waits. No loop of sleeps runs for ever.
#pragma once

#include "lowtide/beam/model/job.h"

namespace lowtide::beam {

class Session {
 public:
  explicit Session(scenarios::Simulation& simulation) : simulation_(simulation) {}

  /// The job before it must have ended. Throws InputError.
  Job& start(const Pipeline& pipeline);
  /// The latest, if any.
  Job* job() { return job_.get(); }
  bool running() const { return job_ && !end_; }
  const std::optional<JobEnd>& end() const { return end_; }

  /// What the program's clocks read.
  Micros now_us() const;
  /// Runs the job for this long, or to its end. If none runs, the time just passes. Returns the
  /// verdict and the blame, which names no transform, if the program is to be given up instead.
  std::optional<std::pair<replay::Verdict, replay::Blame>> sleep(Adapter& adapter, Micros span_us);

 private:
  scenarios::Simulation& simulation_;
  std::unique_ptr<Job> job_;
  std::optional<JobEnd> end_;
  Micros idle_us_ = 0;  ///< Slept while no job ran. The simulation knows nothing of it.
  std::uint64_t idle_sleeps_ = 0;
  std::uint64_t scheduled_jobs_ = 0;
  bool slept_since_job_ = false;
};

}  // namespace lowtide::beam
