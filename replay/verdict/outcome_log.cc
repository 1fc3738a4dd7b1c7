#include "lowtide/replay/verdict/outcome_log.h"

#include "lowtide/replay/checkers/ledger.h"
#include "lowtide/replay/text/names.h"

namespace lowtide::replay {

void OutcomeLog::event(const Stamp& stamp, const Event& event) {
  digest_.add(stamp, event);
  if (const auto* rare = std::get_if<event::RarePathReached>(&event)) {
    ++outcome_.rare_paths[std::string(name_of(rare->path))];
  } else if (const auto* changed = std::get_if<event::JobChanged>(&event)) {
    if (changed->state == JobState::kDraining) outcome_.explored.drain_us = stamp.elapsed_us;
  }
}

void OutcomeLog::decision(const Stamp& stamp, const sim::Decision& decision) {
  digest_.add(stamp, decision);
  if (const auto* fault = std::get_if<sim::Fault>(&decision)) {
    ++outcome_.faults[fault->kind];
    outcome_.explored.last_fault_us = stamp.elapsed_us;
  }
}

void OutcomeLog::adopt(Ruling ruling) {
  outcome_.unproved = outcome_.unproved || ruling.unproved;
  if (outcome_.verdict != Verdict::kOk || ruling.verdict == Verdict::kOk) return;
  if (ruling.verdict == Verdict::kWrong && stretched_step_ && !ruling.broke_invariant) {
    ruling = in_doubt_of_stretching(std::move(ruling), *stretched_step_);
  }
  outcome_.verdict = ruling.verdict;
  outcome_.grade = ruling.grade;
  outcome_.blame = std::move(ruling.blame);
  outcome_.evidence = std::move(ruling.evidence);
}

void OutcomeLog::withdraw() {
  outcome_.verdict = Verdict::kOk;
  outcome_.grade = Grade::kNone;
  outcome_.blame.clear();
  outcome_.evidence.clear();
  losses_.clear();
}

void OutcomeLog::end_job(const Judge& judge, Ruling ruling) {
  outcome_.state = judge.job_state();
  for (Blame& loss : judge.losses()) {
    note(loss.transform + ": " + loss.detail);
    if (!knows_buffers_ || !is_uncleared_state(loss)) losses_.push_back(std::move(loss));
  }
  adopt(std::move(ruling));
}

void OutcomeLog::time_was_stretched(sim::Step step) {
  if (!stretched_step_) stretched_step_ = step;
}

void OutcomeLog::add_exposures(std::vector<Exposure> exposures) {
  std::ranges::move(exposures, std::back_inserter(outcome_.explored.exposures));
}

Outcome OutcomeLog::outcome(const Stamp& now) const {
  Outcome outcome = outcome_;
  outcome.digest = digest_.value();
  outcome.steps = now.step;
  outcome.elapsed_us = now.elapsed_us;
  if (outcome.verdict == Verdict::kWrong) add_losses(outcome.blame, losses_);
  if (outcome.verdict == Verdict::kOk && stretched_step_) {
    outcome.notes.push_back("idle time was stretched from step " +
                            std::to_string(*stretched_step_) +
                            " on, so polls were fewer than on the true clock");
  }
  return outcome;
}

}  // namespace lowtide::replay
