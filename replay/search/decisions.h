// Turns what a run drew from its seed into a plan that says it all and draws nothing.
#pragma once

#include <array>

#include "lowtide/replay/trace.h"

namespace lowtide::replay {

/// `plan` with no decisions of any kind: no fault, no varied choice, first come first served.
sim::Plan plain_plan(const sim::Plan& plan);

void add_decision(sim::Plan& plan, const sim::Decision& decision);

/// Collects a run's decisions.
class DecisionLog : public TraceSink {
 public:
  void begin(const RunSpec& spec) override {
    plan_ = plain_plan(spec.plan);
    steps_ = {};
  }
  void decision(const Stamp& stamp, const sim::Decision& decision) override;
  void event(const Stamp& stamp, const Event& event) override;

  /// Repeats the run.
  const sim::Plan& plan() const { return plan_; }
  /// The last step up to which the run would have been the same with only `fewer`'s decisions.
  sim::Step last_step_shared_with(const sim::Plan& fewer) const;
  /// The most that any of the run's jobs began with.
  std::uint32_t workers() const { return workers_; }

 private:
  sim::Plan plan_;
  std::array<std::vector<sim::Step>, 2> steps_;  ///< Of the plan's faults, and of its choices.
  std::uint32_t workers_ = 0;
};

/// The same faults and choices under another schedule, the `attempt`-th that the seed gives.
sim::Plan rescheduled(sim::Plan plan, std::uint64_t attempt);

/// Whether the verdict is kWrong or kHang.
bool has_failed(const Outcome& outcome);
/// Whether the two agree in verdict and in the transform and cause that are blamed first.
bool same_failure(const Outcome& a, const Outcome& b);

}  // namespace lowtide::replay
