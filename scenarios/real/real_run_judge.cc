#include "lowtide/scenarios/real/real_run_judge.h"

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/blame/trail.h"
#include "lowtide/replay/state/work_text.h"

namespace lowtide::scenarios {

RealRunJudge::RealRunJudge(const replay::RunSpec& spec, replay::TraceSink* sink)
    : sink_(sink), log_(spec.plan.seed), judge_(spec, {}) {
  if (sink_ != nullptr) sink_->begin(spec);
}

void RealRunJudge::event(const replay::Stamp& stamp, const Event& event) {
  now_ = stamp;
  log_.event(stamp, event);
  judge_.event(stamp, event);
  if (sink_ != nullptr) sink_->event(stamp, event);
}

void RealRunJudge::observation(const replay::Stamp& stamp, const replay::Observation& observation) {
  now_ = stamp;
  if (sink_ != nullptr) sink_->observation(stamp, observation);
}

replay::Outcome RealRunJudge::finish() {
  std::optional<replay::Ruling> ruling = judge_.review({.now = now_});
  if (!has_ended(judge_.job_state()) && (!ruling || ruling->verdict != replay::Verdict::kWrong)) {
    ruling = rule_on_unfinished();
  }
  log_.end_job(judge_, std::move(ruling.value()));
  if (state().options().resumed)
    log_.note("it resumed an earlier run, so its invariants were not checked");
  replay::Outcome outcome = log_.outcome(now_);
  if (sink_ != nullptr) sink_->end(outcome);
  return outcome;
}

replay::Ruling RealRunJudge::rule_on_unfinished() const {
  replay::Ruling ruling{.blame = replay::blame_of(replay::find_causes(state(), std::nullopt)),
                        .evidence = {"the run stopped before its job ended; the job can resume"}};
  const replay::Work* owner = replay::lowest_hold_trail(state()).owner;
  if (ruling.blame.empty() && owner != nullptr && owner->as<replay::OpenSplit>() != nullptr) {
    ruling.blame.push_back({state().stages()[owner->place.stage].label,
                            replay::cause::kSourceNotStopped,
                            replay::describe(*owner, state()) + " is still open"});
  }
  return ruling;
}

}  // namespace lowtide::scenarios
