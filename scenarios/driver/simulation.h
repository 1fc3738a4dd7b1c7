// One run: joins the engine, the simulator, the checkers and a trace sink.
//
// A run holds any number of jobs, one after another, on one clock and one count of steps.
#pragma once

#include "lowtide/engine/model/graph.h"
#include "lowtide/replay/trace.h"
#include "lowtide/scenarios/defects/node_wrapper.h"
#include "lowtide/sim/world.h"

namespace lowtide::replay {
class WarningLog;
}

namespace lowtide::services {
class Services;
}

namespace lowtide::scenarios {

/// Every job gets them, so that a run is the same whether or not its plan could draw a rescale.
inline constexpr std::uint32_t kSpareWorkers = 2;

/// An invariant of one's own. It sees each event, the last of a job being the JobChanged that ends
/// it, and returns whom to blame if the event breaks the invariant. It must not block.
using Checker = std::function<std::optional<replay::Blame>(const replay::Stamp&, const Event&)>;

struct JobResult {
  /// kOk if the job ended DONE, DRAINED, REACHED or CANCELLED and broke no invariant.
  replay::Verdict verdict = replay::Verdict::kInconclusive;
  JobState state = JobState::kRunning;
  std::vector<event::Published> published;
};

/// `options` with the spec's overrides and the spare workers. Throws InputError.
JobOptions job_options(const replay::RunSpec& spec, const Graph& graph, JobOptions options);

class Simulation {
 public:
  /// Calls `sink->begin`. The sink may be null.
  Simulation(const replay::RunSpec& spec, replay::TraceSink* sink);
  ~Simulation();

  const replay::RunSpec& spec() const;
  sim::World& world();
  /// The stand-ins for outside systems, filled from the input's feeds.
  services::Services& services();
  /// What has reached them so far, with its rows.
  std::vector<replay::Sink> sinks() const;

  /// It watches the rest of the run. Once it returns a blame or throws, the job ends with that
  /// step, and the verdict is kWrong.
  void add_checker(Checker checker);

  /// Starts a job, with the spec's overrides applied to `options`. Throws InputError.
  /// A run that draws choices varies `options.end_timers` if it is left at its default, unless the
  /// spec sets it or `fixed_end_timers` says that the input asked for that default.
  /// A defect that the spec names takes the place of `wrapper`.
  /// A job that reads a stand-in's topic is drained once it has settled, unless the spec says when.
  void start(Graph graph, JobOptions options, const NodeWrapper& wrapper = {},
             bool fixed_end_timers = false);
  /// Runs the job for at most `span_us`. Returns its result once it has ended or been judged. A
  /// job that has not moved in 50,000 such calls runs on until it does, or is judged. Throws
  /// std::logic_error if none was started.
  std::optional<JobResult> run(Micros span_us = kForever);
  /// What the current job, or else the last, has published so far.
  const std::vector<event::Published>& published() const;
  /// Gives a job that has not yet run what an earlier run left in storage.
  void restore(const std::vector<Row>& rows);
  /// Starts the budget and all suspicions afresh, after steps that the caller dictated.
  void reprieve();
  void drain();
  void cancel();

  /// Gives the run a verdict found outside the engine, such as a failed expectation. The first
  /// verdict other than kOk stands.
  void report(replay::Verdict verdict, replay::Blame blame);
  /// Makes the verdict kOk again, after a job whose failure was expected.
  void withdraw_verdict();
  void note(std::string text);
  /// For a frontend, to say what its user wrote and what that code does.
  replay::WarningLog& warnings();

  /// The outcome so far, without warnings.
  replay::Outcome outcome() const;
  /// Ends the run and calls `sink->end`.
  replay::Outcome finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lowtide::scenarios
