// What each seed turns on. A run with every fault at one middling rate is much like any other, so
// each seed has its own subset of the kinds and its own rate, onset and cap for each. This is
// swarm testing (Groce and others, ISSTA 2012).
#pragma once

#include <string_view>

#include "lowtide/sim/plan.h"

namespace lowtide::sim {

/// From this step on, the seed draws faults only in bursts, and its schedule is fair.
Step horizon_of(std::uint64_t seed);

struct FaultRate {
  std::uint32_t cap = 0;     ///< How many may be drawn; 0 for a kind that is off.
  std::uint64_t one_in = 1;  ///< For each chance.
  Step onset = 0;
};

FaultRate fault_rate(const Plan& plan, std::string_view kind);

/// How many steps the burst with this key lasts.
Step burst_length(std::uint64_t seed, std::uint64_t key);
/// It has no onset.
FaultRate burst_rate(const Plan& plan, std::uint64_t key, std::string_view kind);

/// The same two for the burst with which a detour begins.
Step detour_length(std::uint64_t seed);
FaultRate detour_rate(const Plan& plan, std::uint64_t seed, std::string_view kind);

/// One in how many answers at a site are other than 0; 0 for a site that is off.
std::uint64_t choice_rate(std::uint64_t seed, std::uint64_t site);

}  // namespace lowtide::sim
