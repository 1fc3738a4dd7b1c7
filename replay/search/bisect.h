// Finds a failed run's point of no return: the first step after which it cannot recover.
//
// A continuation repeats the run up to a step and then goes on fairly, without faults. One that
// ends ok proves that the step was not yet fatal. Failures prove less, so the point is confirmed by
// many, each run to its full verdict, and later steps are sampled in case recovery is not monotone.
#pragma once

#include "lowtide/replay/trace.h"

namespace lowtide::replay {

/// The fewest failures that bound the chance of recovery below 5% at 95% confidence.
inline constexpr std::uint32_t kUsualContinuations = 59;

struct Bisection {
  /// 0 means that no race and no fault is needed: the run is lost before it begins.
  sim::Step step = 0;
  /// Branches from the step before, and ends ok. There is none for step 0.
  std::optional<RunSpec> witness{};
  /// What the continuations from `step` came to. None is ok.
  std::map<Verdict, std::uint32_t> verdicts{};
  std::uint32_t later_steps_checked = 0;
  std::uint64_t runs = 0;
};

/// `spec` has no branch, and gives `failure`. Throws InputError if it turns out not to.
Bisection bisect(const RunSpec& spec, const Outcome& failure, const Runner& runner,
                 std::uint32_t continuations = kUsualContinuations);

/// The chance of recovery that so many failures in a row rule out, at 95% confidence.
double recovery_bound(std::uint32_t failures);

}  // namespace lowtide::replay
