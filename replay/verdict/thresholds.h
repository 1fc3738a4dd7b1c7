// How long the judge waits before it says anything. docs/verdicts.md gives the same numbers.
#pragma once

#include "lowtide/replay/blame/reach.h"

namespace lowtide::replay::threshold {

// Rounds in which nothing moves.
inline constexpr std::uint64_t kSuspiciousRounds = 200;
inline constexpr std::uint64_t kRepeatingRounds = 2'000;
/// Whatever a failing bundle depends on is out of sight, so its sameness proves less.
inline constexpr std::uint64_t kFailingRounds = 20'000;
inline constexpr std::uint64_t kTimekeepingRounds = 20'000;
inline constexpr std::uint64_t kChurningRounds = 100'000;
inline constexpr Micros kQuietUs = 10 * kYear;
/// Each jump of idle time is this fraction of the quiet time so far, which is therefore also the
/// most by which anything comes late.
inline constexpr Micros kStretchDivisor = 64;

// Rounds of work that goes on and on.
inline constexpr std::uint64_t kTimerRounds = 100'000;
inline constexpr std::uint64_t kMustEndRounds = 1'000;
inline constexpr std::uint64_t kEndlessStreamRounds = 2'500;
inline constexpr std::uint64_t kUnknownEndRounds = 20'000;

// The default budget. Effort counts events, and a bundle as several, because a step may hold any
// amount of either.
inline constexpr sim::Step kSteps = 50'000'000;
inline constexpr std::uint64_t kBundleEffort = 20;
inline constexpr std::uint64_t kEffort = 100'000'000;
inline constexpr std::uint64_t kHostedEffort = 10'000'000;

/// A job runs on after it has broken an invariant, because what follows tells the cause.
inline constexpr sim::Step kStepsAfterViolation = 10'000;

}  // namespace lowtide::replay::threshold
