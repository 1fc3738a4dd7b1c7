// Finds a failed run's point of no return: the first step after which it cannot recover.
//
// A continuation repeats the run up to a step and then goes on fairly, without faults. One that
// ends ok proves that the step was not yet fatal. Failures prove less, so the point is confirmed by
// many, and later steps are sampled in case recovery is not monotone.
#pragma once

#include "lowtide/replay/process/run_channel.h"

namespace lowtide::replay {

/// The fewest failures that bound the chance of recovery below 5% at 95% confidence.
inline constexpr std::uint32_t kUsualContinuations = 59;

struct BisectOptions {
  std::uint32_t continuations = kUsualContinuations;
  /// A stall takes far longer to judge than any other verdict. Unless this is set, only the first
  /// few continuations that confirm one are judged, and the rest are abandoned while still running.
  bool thorough = false;
  const Descriptor* server = nullptr;  ///< For Checkpoints.
};

struct Bisection {
  /// 0 means that no race and no fault is needed: the run is lost before it begins.
  sim::Step step = 0;
  /// Branches from the step before, and ends ok. There is none for step 0.
  std::optional<RunSpec> witness{};
  /// What the continuations from `step` came to. None is ok.
  std::map<Verdict, std::uint32_t> verdicts{};
  /// How many more were abandoned, and after how many steps of their own.
  std::uint32_t abandoned = 0;
  sim::Step patience_steps = 0;
  std::uint32_t later_steps_checked = 0;
  std::uint64_t runs = 0;
  sim::Step saved_steps = 0;  ///< By checkpoints.
};

/// `spec` has no branch, and gives `failure`. Throws InputError if it turns out not to.
Bisection bisect(const RunSpec& spec, const Outcome& failure, const Runner& runner,
                 const BisectOptions& options = {});

/// The chance of recovery that so many failures in a row rule out, at 95% confidence.
double recovery_bound(std::uint32_t failures);

}  // namespace lowtide::replay
