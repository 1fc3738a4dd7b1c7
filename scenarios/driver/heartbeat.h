// Shows a signal handler whether this thread's simulation still takes steps.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace lowtide::scenarios {

struct Heartbeat {
  /// It rises at least every Judge::kReviewSteps steps.
  std::atomic<std::uint64_t> beats = 0;
  /// The label of the stage whose bundle started last, while a job runs.
  std::atomic<const std::string*> transform = nullptr;
};

inline thread_local Heartbeat heartbeat;

}  // namespace lowtide::scenarios
