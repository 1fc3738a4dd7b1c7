// Takes down what a run's jobs commit and write.
#pragma once

#include "lowtide/replay/compare/dataflow.h"
#include "lowtide/replay/compare/results.h"
#include "lowtide/replay/state/run_state.h"

namespace lowtide::replay {

class ResultLog {
 public:
  /// `baseline` is RunSpec::baseline. Throws InputError.
  explicit ResultLog(std::string_view baseline);

  /// Comes before a job's JobPlanned. A job that starts without it is the last one, run again.
  void describe(Dataflow flow);
  void event(const Event& event);
  void end_job(const RunState& state);

  // Of the current job. A step is a transform, or a part of one.

  /// Whether the collection's elements are of any use.
  bool wants(CollectionNumber collection) const;
  void add(const event::Sighting& element);
  void leave_out(CollectionNumber collection, std::string why);
  void excuse(std::string_view step, const std::string& why);

  /// The lines of a file that the step's own code wrote in this job, counted from 0.
  void add_file(std::size_t job, std::string_view step, const std::vector<std::string>& lines);
  void leave_out_files(std::size_t job, std::string_view step, std::string why);

  const std::vector<Dataflow>& flows() const { return flows_; }
  const Results& results() const { return results_; }
  const Results& baseline() const { return baseline_; }

 private:
  struct Maker {
    std::size_t transform = 0;
    std::size_t output = 0;
  };

  Contents& contents_of(CollectionNumber collection);
  TransformResults* find(std::size_t job, std::string_view step);
  void begin_job();

  Results baseline_;
  std::vector<Dataflow> flows_;
  Results results_;
  std::vector<Maker> makers_;             ///< By collection.
  std::vector<std::int64_t> unfinished_;  ///< Bundles, by stage.
};

}  // namespace lowtide::replay
