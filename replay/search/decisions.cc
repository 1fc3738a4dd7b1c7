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

void DecisionLog::decision(const Stamp& /*stamp*/, const sim::Decision& decision) {
  add_decision(plan_, decision);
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
