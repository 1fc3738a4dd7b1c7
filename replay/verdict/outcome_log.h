// Builds a run's Outcome, whether the run is simulated or real.
#pragma once

#include "lowtide/replay/digest.h"
#include "lowtide/replay/verdict/judge.h"

namespace lowtide::replay {

class OutcomeLog {
 public:
  /// With `knows_buffers`, warnings tell which state holds records, and no other is a suspect.
  explicit OutcomeLog(std::uint64_t seed, bool knows_buffers = false)
      : outcome_{.verdict = Verdict::kOk, .seed = seed}, knows_buffers_(knows_buffers) {}

  void event(const Stamp& stamp, const Event& event);
  void decision(const Stamp& stamp, const sim::Decision& decision);

  /// The first verdict other than kOk stands. Once time has been stretched, a wrong result is only
  /// inconclusive, unless it is a broken invariant.
  void adopt(Ruling ruling);
  /// Makes the verdict kOk again.
  void withdraw();
  /// Adopts the ruling on a job, and takes down its state and losses.
  void end_job(const Judge& judge, Ruling ruling);
  /// From this step on, the run's clock is not what its code would truly have seen.
  void time_was_stretched(sim::Step step);
  void note(std::string text) { outcome_.notes.push_back(std::move(text)); }
  void add_exposures(std::vector<Exposure> exposures);

  Outcome outcome(const Stamp& now) const;

 private:
  Outcome outcome_;
  bool knows_buffers_;
  Digest digest_;
  std::vector<Blame> losses_;
  std::optional<sim::Step> stretched_step_;
};

}  // namespace lowtide::replay
