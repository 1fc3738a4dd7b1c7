// What a real run came to. The run and its replay both ask one, and so agree.
//
// A real run is held to every invariant, but is never called a hang: the world outside may yet
// answer. One that has not ended is inconclusive, with whatever holds it as its blame.
#pragma once

#include "lowtide/replay/state/run_state.h"
#include "lowtide/replay/verdict/outcome_log.h"

namespace lowtide::scenarios {

/// Passes events and observations on to `sink`, which may be null.
class RealRunJudge final : public replay::TraceSink {
 public:
  RealRunJudge(const replay::RunSpec& spec, replay::TraceSink* sink);

  void event(const replay::Stamp& stamp, const Event& event) override;
  void observation(const replay::Stamp& stamp, const replay::Observation& observation) override;

  const replay::RunState& state() const { return judge_.state(); }
  /// Ends the run, and tells the sink.
  replay::Outcome finish();

 private:
  replay::Ruling rule_on_unfinished() const;

  replay::TraceSink* sink_;
  replay::OutcomeLog log_;
  replay::Stamp now_;
  replay::Judge judge_;
};

}  // namespace lowtide::scenarios
