// One pipeline's life on a simulation. It moves only while someone runs it.
//
// An adapter tells the simulation's WarningLog what it sees the user's code do.
#pragma once

#include "lowtide/beam/model/dataflow.h"
#include "lowtide/beam/model/job_context.h"
#include "lowtide/replay/warnings/warning_log.h"
#include "lowtide/scenarios/driver/simulation.h"

namespace lowtide::beam {

struct JobEnd {
  replay::Verdict verdict = replay::Verdict::kInconclusive;
  JobState state = JobState::kRunning;
};

class Job {
 public:
  /// Plans the job and starts it, in place of any before it. The user's clocks are
  /// `clock_offset_us` ahead of the simulation's. Throws InputError.
  Job(scenarios::Simulation& simulation, const Pipeline& pipeline, Micros clock_offset_us);

  scenarios::Simulation& simulation() const { return simulation_; }
  /// By StageId.
  const std::vector<FusedStage>& stages() const { return context_->stages; }

  const std::map<CollectionId, UserCollection>& user_collections() const {
    return dataflow_.collections();
  }
  /// For a collection that is `before_windowing`: it holds an element with the last timestamp of
  /// the global window.
  void saw_end_of_global_window(replay::CollectionNumber collection) { at_end_.insert(collection); }

  /// Runs the job for at most `span_us`. Returns its end once it has ended or been judged. What the
  /// adapter throws, other than a UserError, must be no `std::exception`, and passes through.
  std::optional<JobEnd> run(Adapter& adapter, Micros span_us);

  /// What committed bundles have given to `publish_metrics`, each once.
  std::vector<Bytes> metrics() const;

  /// Adds to the run's notes what the profile has changed, if anything. It is called when the job
  /// fails, and should be when the program fails afterwards.
  void explain_profile();

  /// The program has caught this job's failure and gone on, so the run is not wrong for it. Returns
  /// false if the verdict stands: that of a hang or a broken invariant does, and that of a failed
  /// assertion unless the program has `asserted` that the job fails, as `assertRaises` does.
  bool excuse_failure(bool asserted);

 private:
  bool is_assertion(const std::string& transform) const;
  bool finished_in_plain_run() const;
  void start();
  std::optional<JobEnd> advance(Micros span_us);
  void report_unchecked_assertions(JobState state);

  scenarios::Simulation& simulation_;
  std::shared_ptr<JobContext> context_;
  UserDataflow dataflow_;
  std::set<replay::CollectionNumber> at_end_;
  bool restarts_ = false;
  std::optional<JobEnd> end_;
  std::vector<event::Published> published_;  ///< Once it has ended.
};

}  // namespace lowtide::beam
