#include "lowtide/scenarios/real/real_run_judge.h"

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/blame/trail.h"
#include "lowtide/replay/state/work_text.h"

namespace lowtide::scenarios {

RealRunJudge::RealRunJudge(const replay::RunSpec& spec, replay::TraceSink* sink)
    : sink_(sink), outcome_{.seed = spec.plan.seed}, judge_(spec, {}) {
  state_.begin(spec);
  if (sink_ != nullptr) sink_->begin(spec);
}

void RealRunJudge::event(const replay::Stamp& stamp, const Event& event) {
  now_ = stamp;
  digest_.add(stamp, event);
  judge_.event(stamp, event);
  state_.event(stamp, event);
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
  outcome_.verdict = ruling.value().verdict;
  outcome_.blame = std::move(ruling->blame);
  outcome_.evidence = std::move(ruling->evidence);
  for (const replay::Blame& loss : judge_.losses())
    outcome_.notes.push_back(loss.transform + ": " + loss.detail);
  outcome_.state = judge_.job_state();
  outcome_.digest = digest_.value();
  outcome_.steps = now_.step;
  outcome_.elapsed_us = now_.elapsed_us;
  if (state_.options().resumed) {
    outcome_.notes.emplace_back("it resumed an earlier run, so its invariants were not checked");
  }
  if (sink_ != nullptr) sink_->end(outcome_);
  return outcome_;
}

replay::Ruling RealRunJudge::rule_on_unfinished() const {
  replay::Ruling ruling{.blame = replay::blame_of(replay::find_causes(state_, std::nullopt)),
                        .evidence = {"the run stopped before its job ended; the job can resume"}};
  const replay::Work* owner = replay::lowest_hold_trail(state_).owner;
  if (ruling.blame.empty() && owner != nullptr && owner->as<replay::OpenSplit>() != nullptr) {
    ruling.blame.push_back({state_.stages()[owner->place.stage].label,
                            replay::cause::kSourceNotStopped,
                            replay::describe(*owner, state_) + " is still open"});
  }
  return ruling;
}

}  // namespace lowtide::scenarios
