// Puts one planted defect through a sweep, bisect and shrink, and holds each to the truth.
#pragma once

#include <array>

#include "lowtide/replay/search/shrink.h"
#include "lowtide/scenarios/driver/frontend.h"

namespace lowtide::scenarios {

inline constexpr std::array kSchedulers = {sim::Scheduling::kFifo, sim::Scheduling::kUniform,
                                           sim::Scheduling::kPct};

struct Effort {
  std::uint64_t tries = 20;   ///< Sweeps for each scheduler, each from its own first seed.
  std::uint64_t studies = 1;  ///< How many of the failures to bisect and shrink.
};

struct Study {
  /// The median of the tries, for each scheduler. Nothing if most tries found no failure.
  std::array<std::optional<std::uint64_t>, kSchedulers.size()> seeds_to_failure{};
  // Of the first failure that was studied.
  replay::Outcome failure;
  sim::Step lost_step = 0;
  bool lost_at_strike = false;
  replay::RunSize before;
  replay::RunSize after;
  // The slowest of each, in processor time.
  double find_s = 0;
  double bisect_s = 0;
  double shrink_s = 0;
  /// Each way in which Lowtide fell short.
  std::vector<std::string> misses;
};

Study study_defect(Frontend& frontend, const std::string& path, const Effort& effort);

}  // namespace lowtide::scenarios
