// When a sweep with --drain drains each seed: anywhere in the job's life, as a survey found it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lowtide/sim/plan.h"

namespace lowtide::tools {

struct DrainMoments {
  /// Times since the start, from `from_us` to `to_us`.
  struct Interval {
    Micros from_us = 0;
    Micros to_us = 0;
  };

  /// The job's length if it ends, and otherwise the horizon.
  Micros span_us = kMinute;
  /// How many steps the job takes, if it ends.
  sim::Step steps = 0;
  /// Of the seeds that would drain late, only one in so many does, since each costs so much.
  std::uint64_t late_one_in = 1;
  /// When the job had state, timers or open windows. In order, and thinned out to a few.
  std::vector<Interval> busy{};

  bool job_ends() const { return steps != 0; }
  sim::Moment of_seed(std::uint64_t seed) const;

  /// Numbers and spaces, for another process.
  std::string text() const;
  /// Throws InputError.
  static DrainMoments parse(const std::string& text);
};

/// A moment in the job's first few minutes, most often in its first steps.
sim::Moment early_drain_of_seed(std::uint64_t seed);

}  // namespace lowtide::tools
