// What the runner did differently in a run, and which of the user's transforms it did it to.
//
// An assertion fails far from the code that is wrong. Once a run is shrunk, the few decisions left
// point at that code: it is in a stage that was varied, or in one that consumes what was varied.
#pragma once

#include <map>

#include "lowtide/replay/trace.h"

namespace lowtide::replay {

struct Variation {
  /// One line for each fault and each kind of choice, and one for the schedule.
  std::vector<std::string> decisions{};
  /// Transforms by the user's labels, fused ones too. The cause is "varied-by-runner" or
  /// "reads-varied-input", in that order.
  std::vector<Blame> suspects{};
};

class VariationLog : public TraceSink {
 public:
  void begin(const RunSpec& spec) override;
  void event(const Stamp& stamp, const Event& event) override;
  void decision(const Stamp& stamp, const sim::Decision& decision) override;
  void end(const Outcome& outcome) override { transforms_ = outcome.transforms; }

  bool has_decisions() const { return !decisions_.empty(); }
  /// `plain` has heard the same run without any decisions.
  Variation against(const VariationLog& plain) const;

 private:
  struct Stage {
    StageInfo info;                              ///< With its inputs numbered across jobs.
    std::string varied{};                        ///< How, if it was.
    std::map<ShardId, std::uint64_t> commits{};  ///< A hash of each shard's bundles, in order.
    std::uint32_t unfinished_bundles = 0;
    bool has_processing_timers = false;
  };
  struct Decided {
    Stamp stamp;
    sim::Decision decision;
    std::size_t job;  ///< The one running, or else the next: choices also shape a job's plan.
  };

  void add_job(const event::JobPlanned& job);
  std::vector<std::size_t> targets_of(const Decided& decided, const sim::Choice& choice) const;
  std::vector<std::string> describe_decisions(std::vector<Stage>& stages) const;
  static void mark_reordered(std::vector<Stage>& stages, const std::vector<Stage>& plain);
  static std::vector<Blame> suspects_among(const std::vector<Stage>& stages);

  std::vector<Stage> stages_;  ///< Of all jobs, one after another.
  std::vector<std::size_t> job_starts_;
  std::vector<UserTransform> transforms_;
  bool job_running_ = false;
  std::vector<Decided> decisions_;
};

/// Keeps the suspects only where the failed run's own blame has no better one. It leaves out those
/// whose output agrees with the plain run's, so that none is named merely for being fused.
void narrow_suspects(Variation& variation, const Outcome& outcome);

}  // namespace lowtide::replay
