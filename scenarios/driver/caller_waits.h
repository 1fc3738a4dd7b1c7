// A caller that runs its job a span at a time, such as a program that polls it in a loop of sleeps.
//
// It may yet drain or cancel the job, or feed it. But it may also poll a stuck job for ever.
#pragma once

#include "lowtide/sim/plan.h"

namespace lowtide::scenarios {

class CallerWaits {
 public:
  /// One more wait begins. `progress_step` is when the job's data last moved.
  void begin(sim::Step step, sim::Step progress_step) {
    if (waits_++ == 0) first_step_ = step;
    fruitless_ = progress_step == progress_step_ ? fruitless_ + 1 : 0;
    progress_step_ = progress_step;
  }

  /// Whether a source that goes on and on should be let run, since the caller may stop it.
  bool may_order(sim::Step step) const {
    return waits_ <= kSingleWaits || step - first_step_ < kPolledSteps;
  }
  /// Whether the job should run on to its verdict, or until it moves, however short the wait.
  bool exhausted(sim::Step progress_step) const {
    return fruitless_ >= kFruitlessWaits && progress_step == progress_step_;
  }

  static constexpr std::uint64_t kFruitlessWaits = 50'000;
  /// In engine revision 1, the clock of an idle job stood still, and this many waits were enough.
  static constexpr std::uint64_t kIdleWaitsOfRevision1 = 1000;

 private:
  static constexpr std::uint64_t kSingleWaits = 3;
  static constexpr sim::Step kPolledSteps = 300'000;

  std::uint64_t waits_ = 0;
  std::uint64_t fruitless_ = 0;
  sim::Step first_step_ = 0;
  sim::Step progress_step_ = 0;
};

}  // namespace lowtide::scenarios
