#include "lowtide/replay/search/decisions.h"

#include "lowtide/sim/random.h"

namespace lowtide::replay {

sim::Plan plain_plan(const sim::Plan& plan) {
  return {.seed = plan.seed,
          .scheduling = sim::Scheduling::kFifo,
          .start_us = plan.start_us,
          .revision = plan.revision};
}

void add_decision(sim::Plan& plan, const sim::Decision& decision) {
  if (const auto* fault = std::get_if<sim::Fault>(&decision)) {
    plan.faults.push_back(*fault);
  } else if (const auto* choice = std::get_if<sim::Choice>(&decision)) {
    plan.choices.push_back(*choice);
  } else {
    plan.deviations.push_back(std::get<sim::Deviation>(decision));
  }
}

void DecisionLog::decision(const Stamp& stamp, const sim::Decision& decision) {
  add_decision(plan_, decision);
  if (decision.index() < steps_.size()) steps_[decision.index()].push_back(stamp.step);
}

sim::Step DecisionLog::last_step_shared_with(const sim::Plan& fewer) const {
  const auto first_gone = [](const auto& all, const auto& left) {
    return static_cast<std::size_t>(std::ranges::mismatch(all, left).in1 - all.begin());
  };
  sim::Step parting = std::numeric_limits<sim::Step>::max();
  if (const std::size_t at = first_gone(plan_.faults, fewer.faults); at < plan_.faults.size())
    parting = steps_[0][at];
  if (const std::size_t at = first_gone(plan_.choices, fewer.choices); at < plan_.choices.size())
    parting = std::min(parting, steps_[1][at]);
  if (const std::size_t at = first_gone(plan_.deviations, fewer.deviations);
      at < plan_.deviations.size()) {
    parting = std::min(parting, plan_.deviations[at].step);
  }
  return parting == 0 ? 0 : parting - 1;
}

void DecisionLog::event(const Stamp& /*stamp*/, const Event& event) {
  if (const auto* job = std::get_if<event::JobPlanned>(&event)) {
    workers_ = std::max(workers_, job->options.workers);
  }
}

sim::Plan rescheduled(sim::Plan plan, std::uint64_t attempt) {
  plan.deviations.clear();
  plan.scheduling = attempt % 2 == 0 ? sim::Scheduling::kUniform : sim::Scheduling::kPct;
  plan.seed = sim::Random(plan.seed, sim::key_of("reschedule"), attempt).below(1U << 31U);
  return plan;
}

bool has_failed(const Outcome& outcome) {
  return outcome.verdict == Verdict::kWrong || outcome.verdict == Verdict::kHang;
}

bool same_failure(const Outcome& a, const Outcome& b) {
  if (a.verdict != b.verdict || a.blame.empty() != b.blame.empty()) return false;
  return a.blame.empty() ||
         (a.blame[0].cause == b.blame[0].cause && a.blame[0].transform == b.blame[0].transform);
}

}  // namespace lowtide::replay
